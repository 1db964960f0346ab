//! The threads that build tiles.
//!
//! A tile is taken in a fixed number of ticks after it was started, however soon it was done. If it is late,
//! the tick waits. So nothing that agents do depends on the speed of the machine.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{LazyLock, Mutex, PoisonError};

use glam::IVec2;
use rainshadow_core::error::Result;
use rainshadow_world::World;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::build::TileInputs;
use crate::mesh::Tile;

pub const MOST_JOBS: usize = 8;
const MOST_THREADS: usize = 4;
const STARTS_PER_TICK: usize = 2;
/// In ticks.
const LATENCY: u64 = 12;

/// Apart from the global pool, where the tick's own parallel work would queue behind a build.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = rayon::current_num_threads().min(MOST_THREADS);
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|_| "rainshadow-tiles".into())
        .build()
        .ok()
});

type Built = Result<Option<Tile>>;

pub struct Job {
    pub inputs: TileInputs,
    pub revision: u64,
    /// Something in it has changed since it was started.
    pub is_stale: bool,
    due: u64,
    receiver: Mutex<Receiver<Built>>,
    built: Option<Built>,
}

#[derive(Default)]
pub struct Builders(VecDeque<Job>);

/// rerecast indexes without checks of its own, and the geometry is the user's.
fn build(inputs: &TileInputs) -> Built {
    let built = catch_unwind(AssertUnwindSafe(|| inputs.build()));
    built.unwrap_or_else(|_| Err(inputs.fault("its geometry could not be meshed")))
}

impl Builders {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    /// How many threads they may be keeping busy.
    pub fn threads(&self) -> usize {
        self.0.len().min(MOST_THREADS)
    }

    pub fn has(&self, key: IVec2) -> bool {
        self.0.iter().any(|job| job.inputs.key == key)
    }

    /// How many may be started in this tick.
    pub fn room(&self) -> usize {
        MOST_JOBS.saturating_sub(self.0.len()).min(STARTS_PER_TICK)
    }

    pub fn start(&mut self, inputs: TileInputs, now: u64, revision: u64) {
        let ((sender, receiver), own) = (channel(), inputs.clone());
        if let Some(pool) = &*POOL {
            pool.spawn_fifo(move || _ = sender.send(build(&own)));
        }
        let (due, receiver) = (now + LATENCY, receiver.into());
        self.0.push_back(Job { inputs, revision, is_stale: false, due, receiver, built: None });
    }

    /// The terrain is read while a tile is built, so an edit of that ends the job. All else is a snapshot.
    pub fn spoil(&mut self, touches: impl Fn(IVec2) -> bool, is_ground: bool) {
        self.0.iter_mut().for_each(|job| job.is_stale |= touches(job.inputs.key));
        self.0.retain(|job| !(is_ground && touches(job.inputs.key)));
    }

    pub fn wait(&mut self, until: u64) {
        for job in self.0.iter_mut().take_while(|job| job.due <= until) {
            let receiver = job.receiver.get_mut().unwrap_or_else(PoisonError::into_inner);
            job.built = job.built.take().or_else(|| receiver.recv().ok());
        }
    }

    /// The next that is due by `until`.
    pub fn finish(&mut self, world: &World, until: u64) -> Option<(Job, Result<Tile>)> {
        self.wait(until);
        let mut job = self.0.pop_front_if(|job| job.due <= until)?;
        // The terrain was edited somewhere else meanwhile, or there is no thread to be had.
        let built = job.built.take().and_then(Result::transpose).or_else(|| {
            job.inputs.snapshot.renew_ground(world);
            build(&job.inputs).transpose()
        });
        let built = built.unwrap_or_else(|| Err(job.inputs.fault("its ground could not be read")));
        Some((job, built))
    }
}
