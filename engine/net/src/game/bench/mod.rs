//! Measuring a server under load. It serves `bench-server` and the tests, and may change with any release.
//!
//! Every client is a QUIC connection that walks, decodes all that it is sent and acknowledges it. One machine cannot
//! hold a world for each, so only the first few also show one, and those give the errors and the snaps.

mod local;
mod referee;
mod relay;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::math::Random;
use rainshadow_physics::{Physics, WalkerInput};
use rainshadow_sim::TickTimes;
use rainshadow_sim::internals::agent_sites;
use rainshadow_world::World;
use rainshadow_world::views::objects::{ObjectView, WorldSummary};

use super::client::session::Session;
use super::error::GameResult;
pub use super::transport::simulated::{MemoryWire, NetworkConditions};
use super::wire::input::{MAX_INPUTS, PackedInput};
use super::wire::{RATE, step_of};
use super::{Client, GameError, JoinOptions, PlayerId, Server, ServerOptions, ServerStats};
use crate::runtime::runtime;
pub use local::{is_drained, is_settled, join_locally, rejoin_locally, set_paused};
pub use referee::{Referee, disagreements};
use relay::Relay;

/// Each client walks round a place that is between so many metres from something that moves, on a circle of this radius.
const DISTANCES: [f32; 2] = [15.0, 30.0];
const STROLL: f64 = 4.0;
/// In m/s.
const WALKING_SPEED: f64 = 2.0;
/// Ticks before the start, for clocks to settle, and the most after the end.
const WARM_UP: u32 = 2 * RATE;
const LONGEST_DRAIN: u32 = 300 * RATE;
/// In kbit/s. Draining is not measured, so it need not take as long as it would in play.
const DRAIN_BUDGET: f64 = 1000.0;

pub struct BenchPlan {
    pub clients: usize,
    pub ticks: u32,
    pub conditions: NetworkConditions,
    /// Where the server and the first client record their physics.
    pub recordings: Option<[PathBuf; 2]>,
}

#[derive(Default)]
pub struct BenchOutcome {
    /// For each measured tick: its whole time, the simulation's stages, and the server's own figures.
    pub ticks: Vec<(Duration, TickTimes, ServerStats)>,
    pub bytes_sent: u64,
    /// In metres, in order.
    pub errors: Vec<f32>,
    pub missing: u64,
    pub breaks: u64,
    pub late_breaks: u64,
    pub snaps: u64,
    pub corrections: u64,
    pub disagreements: usize,
}

enum Bot {
    Showing(Box<(Client, World)>),
    Listening(Box<Session>),
}

struct Bench<'a> {
    server: Server,
    world: &'a mut World,
    relay: Option<Relay>,
    /// Each with the angle at which it starts on its circle.
    bots: Vec<(Bot, f64)>,
    referee: Referee,
    /// The first client's, and the tick after which it is to start.
    recording: Option<(PathBuf, u32)>,
}

/// There is a showing client for each of `copies`.
pub fn run(
    world: &mut World,
    copies: Vec<World>,
    plan: &BenchPlan,
) -> Result<(BenchOutcome, Server), GameError> {
    let mut server = ServerOptions::new().max_players(plan.clients).start(world)?;
    server.is_paused = true;
    let relay =
        (plan.conditions != NetworkConditions::default()).then(|| Relay::start(server.address()));
    let relay = relay.transpose().map_err(|error| GameError::network("the relay", error))?;
    let mut bench = Bench {
        server,
        world,
        relay,
        bots: Vec::new(),
        referee: Referee::default(),
        recording: None,
    };
    bench.connect(copies, plan.clients)?;
    bench.relay.iter().for_each(|relay| relay.set_conditions(plan.conditions));
    (0..WARM_UP).try_for_each(|_| bench.step(false).map(drop))?;
    if let Some([own, theirs]) = &plan.recordings {
        bench.server.simulation_mut().physics_mut().record(own)?;
        bench.recording = Some((theirs.clone(), bench.server.tick));
    }

    let (mut outcome, sent) = (BenchOutcome::default(), bench.server.stats().bytes_sent);
    bench.server.is_paused = false;
    for _ in 0..plan.ticks {
        let time = bench.step(true)?;
        outcome.ticks.push((time, bench.server.simulation().tick_times()[0], bench.server.stats()));
    }
    outcome.bytes_sent = bench.server.stats().bytes_sent - sent;
    bench.count(&mut outcome);
    bench.drain()?;
    bench.finish(outcome)
}

/// The objects that a body or a route moves, the agents, and the blasts.
fn sites(world: &World) -> Vec<DVec3> {
    let set = ObjectView::of(world).added();
    let objects = (0..set.slots() as u32).filter_map(|slot| set.at(slot));
    let moving =
        objects.filter(|own| own.flags.contains(rainshadow_world::Flags::MOVING) && !own.is_agent);
    moving
        .map(|own| own.centre)
        .chain(agent_sites(world))
        .chain(Physics::blast_sites(world))
        .collect()
}

impl Bench<'_> {
    fn connect(&mut self, copies: Vec<World>, count: usize) -> GameResult<()> {
        let address = self.relay.as_ref().map_or(self.server.address(), |relay| relay.address);
        let (invite, summary) =
            (self.server.invite().at(&address.to_string())?, WorldSummary::of(self.world));
        let (sites, mut random, mut copies) =
            (sites(self.world), Random::new(1), copies.into_iter());
        for _ in 0..count {
            let mut copy = copies.next();
            let physics = copy.as_mut().map(Client::prepare).transpose()?;
            let (options, (sender, dialled)) = (JoinOptions::new(), std::sync::mpsc::channel());
            let dial = options.dial(&invite, &summary);
            runtime().spawn(async move { _ = sender.send(dial.await) });
            let link = loop {
                match dialled.recv_timeout(Duration::from_millis(2)) {
                    Ok(outcome) => {
                        break outcome.map_err(|ending| ending.into_error(invite.address()))?;
                    }
                    Err(_) => _ = self.exchange(false)?,
                }
            };
            let (bot, player) = match copy.zip(physics) {
                Some((mut copy, physics)) => {
                    let client = Client::begin(
                        (options, invite.clone()),
                        (summary.clone(), physics),
                        link,
                        &mut copy,
                    )?;
                    let player = client.player();
                    (Bot::Showing((client, copy).into()), player)
                }
                None => {
                    let (session, welcome) =
                        Session::begin(link).map_err(|cause| GameError::network(address, cause))?;
                    (Bot::Listening(session.into()), PlayerId(welcome.player))
                }
            };
            let angle = f64::from(random.unit()) * std::f64::consts::TAU;
            if let Some(site) = sites.get(random.bits() as usize % sites.len().max(1)) {
                let (terrain, away) =
                    (self.world.terrain(), f64::from(random.between(DISTANCES[0], DISTANCES[1])));
                let margin = (terrain.size() / 2.0).min(DVec2::splat(2.0 * STROLL + 1.0));
                let at = (site.xz() + DVec2::from_angle(angle) * away)
                    .clamp(margin, terrain.size() - margin);
                let feet = DVec3::new(at.x, terrain.height_at(at.x, at.y), at.y);
                self.server.teleport(self.world, player, feet)?;
            }
            self.bots.push((bot, angle));
        }
        Ok(())
    }

    /// One tick of everyone's, in real time if the machine keeps up. Returns how long the server's took.
    fn step(&mut self, is_measured: bool) -> GameResult<Duration> {
        self.relay.iter().for_each(|relay| relay.advance(step_of(0)));
        self.server.wait_for_tick();
        self.exchange(is_measured)
    }

    fn exchange(&mut self, is_measured: bool) -> GameResult<Duration> {
        let start = Instant::now();
        let events = self.server.tick(self.world)?;
        let time = start.elapsed();
        for event in events {
            if let super::ServerEvent::Left { player, cause } = event {
                return Err(GameError::network(player, format!("it was dropped: {cause}")));
            }
        }
        if is_measured {
            self.referee.watch_server(&self.server, self.world);
        }
        let turned = f64::from(self.server.tick) / f64::from(RATE) * WALKING_SPEED / STROLL;
        for (bot, angle) in &mut self.bots {
            let way =
                DVec2::from_angle(*angle + turned) * if is_measured { WALKING_SPEED } else { 0.0 };
            let input = WalkerInput::moving(DVec3::new(way.x, 0.0, way.y));
            match bot {
                Bot::Showing(own) => {
                    let (client, world) = &mut **own;
                    if let Some((path, tick)) =
                        self.recording.take_if(|(_, tick)| client.stats().tick >= (*tick).into())
                    {
                        // The server's physics stood still while its clients joined.
                        let ahead = step_of(0) * (client.stats().tick as u32 - tick);
                        client.physics_mut().set_time(ahead);
                        client.physics_mut().record(path)?;
                    }
                    client.set_input(input);
                    client.update(world, step_of(0))?;
                    if is_measured {
                        self.referee.watch_client(client, world);
                    }
                }
                Bot::Listening(session) => {
                    session.receive().map_err(|cause| GameError::network("the server", cause))?;
                    while session.link.take_message().is_some() {}
                    if is_measured && session.unacknowledged_inputs() < MAX_INPUTS {
                        session.add_input(PackedInput::of(input));
                    }
                    session.send(1.0);
                }
            }
        }
        Ok(time)
    }

    fn showing(&self) -> impl Iterator<Item = &(Client, World)> {
        self.bots
            .iter()
            .filter_map(|(bot, _)| if let Bot::Showing(own) = bot { Some(&**own) } else { None })
    }

    fn count(&self, outcome: &mut BenchOutcome) {
        outcome.corrections = self.showing().map(|(client, _)| client.stats().corrections).sum();
    }

    fn drain(&mut self) -> GameResult<()> {
        self.server.is_paused = true;
        self.server.set_budget(DRAIN_BUDGET);
        for _ in 0..LONGEST_DRAIN {
            self.step(false)?;
            if is_drained(&self.server) && self.showing().all(|(client, _)| client.is_settled()) {
                break;
            }
        }
        Ok(())
    }

    fn finish(mut self, mut outcome: BenchOutcome) -> GameResult<(BenchOutcome, Server)> {
        self.server.simulation_mut().physics_mut().finish_recording()?;
        for (bot, _) in &mut self.bots {
            let session = match bot {
                Bot::Listening(session) => session,
                Bot::Showing(own) => {
                    let (client, world) = &mut **own;
                    client.physics_mut().finish_recording()?;
                    let stats = client.stats();
                    outcome.breaks += stats.breaks;
                    outcome.late_breaks += stats.late_breaks;
                    outcome.snaps += stats.snaps;
                    outcome.disagreements += disagreements(self.world, client, world).len();
                    client.session()
                }
            };
            outcome.disagreements += referee::undelivered(&self.server, session);
        }
        self.referee.errors.sort_unstable_by(f32::total_cmp);
        (outcome.errors, outcome.missing) = (self.referee.errors, self.referee.missing);
        Ok((outcome, self.server))
    }
}
