//! The window's ticks, on a thread of their own.
//!
//! After each frame the simulation is sent there with the time that it is owed, and it comes back
//! when that has been run. The thread takes turns at the world with the frames, and needs none while
//! the solver runs. So a heavy step slows the world, and never a frame.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use rainshadow::glam::DVec3;
use rainshadow::{World, WorldError};
use rainshadow_sim::{SimEvent, Simulation};

use super::turns::Turn;
use crate::Result;

/// How long a frame waits for the ticks. Light ones are then always in time, and motion is smooth.
const PATIENCE: Duration = Duration::from_millis(4);
/// Ticks that are late are owed no more than this, or one frame's time if that is more.
const MOST_OWED: Duration = Duration::from_millis(50);

pub type Ticked = std::result::Result<Vec<SimEvent>, WorldError>;
/// Waits for a turn at the world.
type WorldLock<'a> = &'a dyn Fn() -> Turn<World>;

struct Batch {
    simulation: Simulation,
    elapsed: Duration,
    viewer: DVec3,
}

pub struct Ticker {
    /// Absent while the thread has it, in a server's game, and while the world is stopped.
    simulation: Option<Simulation>,
    is_running: bool,
    owed: Duration,
    batches: Sender<Batch>,
    returns: Receiver<(Simulation, Ticked)>,
}

impl Ticker {
    pub fn new(simulation: Option<Simulation>, world: &Turn<World>) -> Result<Self> {
        Self::running(simulation, world, |simulation, lock, elapsed, viewer| {
            simulation.update_shared(lock, elapsed, &[viewer])
        })
    }

    fn running(
        simulation: Option<Simulation>,
        world: &Turn<World>,
        update: impl Fn(&mut Simulation, WorldLock<'_>, Duration, DVec3) -> Ticked + Send + 'static,
    ) -> Result<Self> {
        let ((batches, received), (sender, returns), world) = (channel(), channel(), world.share());
        std::thread::Builder::new().name("ticks".into()).spawn(move || {
            let lock = || {
                let mut turn = world.share();
                turn.hold();
                turn
            };
            for Batch { mut simulation, elapsed, viewer } in received {
                simulation.set_catch_up(elapsed);
                let ticked = update(&mut simulation, &lock, elapsed, viewer);
                _ = sender.send((simulation, ticked));
            }
        })?;
        Ok(Self { simulation, is_running: false, owed: Duration::ZERO, batches, returns })
    }

    /// It is not to be had while ticks are running.
    pub fn simulation(&mut self) -> Option<&mut Simulation> {
        self.simulation.as_mut()
    }

    pub fn has_simulation(&self) -> bool {
        self.is_running || self.simulation.is_some()
    }

    /// Once [`Self::finish`] has ended its ticks.
    pub fn take(&mut self) -> Option<Simulation> {
        self.simulation.take()
    }

    /// For another world, once [`Self::finish`] has ended the ticks of the last.
    pub fn replace(&mut self, simulation: Simulation) {
        (self.simulation, self.owed) = (Some(simulation), Duration::ZERO);
    }

    /// Starts the ticks that are due once `elapsed` more has passed, unless earlier ones are running.
    pub fn start(&mut self, elapsed: Duration, viewer: DVec3) {
        self.owed = (self.owed + elapsed).min(elapsed.max(MOST_OWED));
        if let Some(simulation) = self.simulation.take() {
            let elapsed = std::mem::take(&mut self.owed);
            self.is_running = true;
            // If the thread has gone, `collect` finds out.
            _ = self.batches.send(Batch { simulation, elapsed, viewer });
        }
    }

    /// What the ticks gave, if they have ended or soon do.
    pub fn collect(&mut self, world: &mut Turn<World>) -> Ticked {
        self.wait(world, PATIENCE)
    }

    /// Waits for the ticks, however long they take.
    pub fn finish(&mut self, world: &mut Turn<World>) -> Ticked {
        self.wait(world, Duration::MAX)
    }

    fn wait(&mut self, world: &mut Turn<World>, patience: Duration) -> Ticked {
        if !self.is_running {
            return Ok(Vec::new());
        }
        match world.lend(|| self.returns.recv_timeout(patience)) {
            Ok((simulation, ticked)) => {
                (self.simulation, self.is_running) = (Some(simulation), false);
                ticked
            }
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => panic!("the ticks' thread has panicked"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    const DEADLINE: Duration = Duration::from_secs(600);
    const FRAME: Duration = Duration::from_millis(20);

    #[test]
    fn frames_go_on_while_a_tick_is_held_up_and_its_lost_time_is_dropped() {
        let text = "format = 1
            terrain = { size = 100, layers = [{}] }
            objects = [{ model = 'builtin:fence', position = [50, 9, 50], body = {} }]";
        let mut world = crate::console::open_options().parse(text, ".").unwrap();
        let simulation = Simulation::new(&mut world).unwrap();
        let (mut world, (stall, stalled), (resume, resumed)) =
            (Turn::new(world), channel(), channel());
        // The second lock is the one that follows the first step of the solver.
        let locks = Cell::new(0);
        let ticker =
            Ticker::running(Some(simulation), &world, move |simulation, lock, elapsed, viewer| {
                let slow = || {
                    if locks.replace(locks.get() + 1) == 1 {
                        stall.send(()).unwrap();
                        resumed.recv_timeout(DEADLINE).unwrap()
                    }
                    lock()
                };
                simulation.update_shared(slow, elapsed, &[viewer])
            });
        let (mut ticker, viewer) = (ticker.unwrap(), DVec3::new(50.0, 2.0, 60.0));
        ticker.start(FRAME, viewer);
        world.lend(|| stalled.recv_timeout(DEADLINE)).unwrap();
        for _frame in 0..25 {
            assert!(ticker.collect(&mut world).is_ok() && ticker.simulation().is_none());
            assert_eq!(world.terrain().size().x, 100.0);
            ticker.start(FRAME, viewer);
        }
        resume.send(()).unwrap();
        ticker.finish(&mut world).unwrap();
        ticker.start(FRAME, viewer);
        ticker.finish(&mut world).unwrap();
        // The first frame's 20 ms, and 50 of the 520 since, end within the fifth tick.
        assert_eq!(ticker.simulation().unwrap().ticks(), 5);
    }
}
