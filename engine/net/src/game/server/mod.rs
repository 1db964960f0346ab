//! The server, and its tick:
//!
//! ```text
//! arrivals → inputs → the simulation → players → find what changed → write datagrams → send → save
//! ```

mod admission;
mod hosting;
mod inputs;
mod options;
mod players;
pub(crate) mod save;
mod saver;

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use glam::DVec3;
use rainshadow_core::error::Error;
use rainshadow_sim::internals::Figure;
use rainshadow_sim::{SimEvent, Simulation};
use rainshadow_world::views::objects::WorldSummary;
use rainshadow_world::views::packs::CollisionPrefetch;
use rainshadow_world::{ThingId, World};
use rayon::prelude::*;

use super::error::{GameError, GameResult};
use super::invite::Invite;
use super::offer::Offerer;
use super::player::{GameMessage, PlayerId};
use super::replication::{Connection, Table, TickView};
use super::state::properties::ThingProperties;
use super::transport::identity::{ServerIdentity, sha256};
use super::transport::listen::{Arrival, Listener};
use super::wire::control::{Environment, ToClient};
use super::wire::step_of;
use admission::{Roll, usual_spawn};
pub use options::ServerOptions;
use players::Player;
use save::TakenSave;
use saver::Saver;

/// A server that has fallen further behind than this does not hurry to make it up.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);
/// The host's edits of the weather are sent no more often than once in so many ticks.
const ENVIRONMENT_INTERVAL: u32 = 6;

/// How often the weather has been edited, and the data layers.
type EnvironmentVersion = (u64, Vec<(String, bool)>);

/// Something that happened in a server's tick.
#[derive(Debug)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A player is in the world.
    #[non_exhaustive]
    Joined {
        /// Who it is.
        player: PlayerId,
        /// Whether it has played before, and is back where it left.
        has_returned: bool,
    },
    /// A player has gone, and so has its figure.
    #[non_exhaustive]
    Left {
        /// Who it was.
        player: PlayerId,
        /// Why, for a log.
        cause: String,
    },
    /// A player's program [sent](crate::game::Client::send) something.
    #[non_exhaustive]
    Message {
        /// Who sent it.
        player: PlayerId,
        /// What it is.
        message: GameMessage,
    },
    /// A save is on the disk, or has failed. The one before it then stays, and the server goes on.
    Saved(Result<(), Error>),
    /// It happened in the simulation.
    Simulation(SimEvent),
}

/// What a server has, and what its latest tick cost.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ServerStats {
    /// Those who are connected.
    pub players: usize,
    /// The things that are no longer as the world's files have them.
    pub things: usize,
    /// Those of them that have changed in the last half second.
    pub movers: usize,
    /// To all players since it started, with all headers.
    pub bytes_sent: u64,
    /// Reading inputs and moving the players.
    pub player_time: Duration,
    /// Finding what has changed, and writing every connection's datagrams.
    pub replicate_time: Duration,
    /// Handing those to the transport, which encrypts and sends them on threads of its own.
    pub send_time: Duration,
}

/// Runs a world for its players, at 60 ticks a second. It borrows the world for each call, so a host uses the
/// world and the [simulation](Self::simulation_mut) between ticks as it would alone.
pub struct Server {
    options: ServerOptions,
    simulation: Simulation,
    pub(super) tick: u32,
    next_tick_at: Instant,
    /// Time passes and the network runs, but nothing moves.
    pub(super) is_paused: bool,
    prefetch: CollisionPrefetch,
    players: Vec<Player>,
    listener: Listener,
    pub(super) local_arrivals: VecDeque<Arrival>,
    invite: Invite,
    offerer: Arc<Offerer>,
    roll: Roll,
    spawn: DVec3,
    figure: Option<Figure>,
    pub(super) table: Table,
    properties: BTreeMap<ThingId, ThingProperties>,
    summary: WorldSummary,
    edition: u64,
    /// What the players have been told of, and when.
    told: (Option<EnvironmentVersion>, u32),
    saver: Option<Saver>,
    is_resumed: bool,
    stats: ServerStats,
    bytes_of_former_players: u64,
}

impl ServerOptions {
    /// Starts to listen, and goes on from the save if there is one. Open the world with
    /// [`rainshadow_sim::registry`]. A save that cannot be used is an error, and is left as it is.
    pub fn start(self, world: &mut World) -> Result<Server, GameError> {
        self.check()?;
        let (summary, spawn) =
            (WorldSummary::of(world), self.spawn.unwrap_or_else(|| usual_spawn(world)));
        let figure = self.figure.clone().map(|model| Figure::new(model, None)).transpose()?;
        // No tick should wait for this.
        figure.clone().map_or_else(Figure::person, Ok)?;
        let mut simulation = Simulation::new(world)?;
        let saver =
            self.save.as_ref().map(|(path, interval)| Saver::open(path, *interval)).transpose()?;
        let saved = saver
            .as_ref()
            .map(|saver| resume(saver, world, &mut simulation, &summary))
            .transpose()?
            .flatten();

        let mut identity =
            saver.as_ref().and_then(Saver::identity).unwrap_or_else(ServerIdentity::new);
        let offerer = Arc::new(Offerer::new(self.offer.clone(), self.overrides.clone()));
        let listener = Listener::start(self.address, &identity, offerer.clone())?;
        identity.port = listener.address.port();
        saver.iter().try_for_each(|saver| saver.keep_identity(&identity))?;
        let host = Some(listener.address.ip()).filter(|ip| !ip.is_unspecified());
        let address =
            SocketAddr::new(host.unwrap_or(IpAddr::V4(Ipv4Addr::LOCALHOST)), identity.port)
                .to_string();

        let mut server = Server {
            table: Table::new(world, simulation.physics_mut()),
            invite: Invite {
                address,
                certificate: sha256(&identity.certificate),
                token: identity.token,
            },
            edition: world.edition(),
            is_resumed: saved.is_some(),
            options: self,
            simulation,
            tick: 0,
            next_tick_at: Instant::now(),
            is_paused: false,
            prefetch: CollisionPrefetch::default(),
            players: Vec::new(),
            listener,
            local_arrivals: VecDeque::new(),
            offerer,
            roll: Roll::default(),
            spawn,
            figure,
            properties: BTreeMap::new(),
            summary,
            told: Default::default(),
            saver,
            stats: ServerStats::default(),
            bytes_of_former_players: 0,
        };
        if let Some(saved) = saved {
            server.roll = saved.roll;
            for (id, properties) in saved.properties {
                server.edit_properties(ThingId::from_bits(id), |own| *own = properties);
            }
        }
        Ok(server)
    }
}

fn resume(
    saver: &Saver,
    world: &mut World,
    simulation: &mut Simulation,
    summary: &WorldSummary,
) -> GameResult<Option<save::SavedGame>> {
    let Some(saved) = saver.read()? else { return Ok(None) };
    let fault = |cause: String| {
        Error::file(
            &saver.path,
            format!("cannot go on from it: {cause}; move it away to start afresh"),
        )
    };
    let difference = saved.difference(summary).map_err(fault)?;
    let changed = difference
        .as_ref()
        .map(|it| format!(" (the world has changed since: {it})"))
        .unwrap_or_default();
    saved.restore(world, simulation).map_err(|cause| fault(format!("{cause}{changed}")))?;
    if let Some(difference) = difference {
        // What no longer fits is left out of the next save.
        let copy = saver.path.with_added_extension("before-edit");
        rainshadow_core::fs::OutputFile::check(&copy)?
            .write(&rainshadow_core::fs::read_file(&saver.path)?)?;
        log::warn!(
            "the world has changed since it was saved: {difference}. That save is kept as {}",
            copy.display()
        );
    }
    Ok(Some(saved))
}

impl Server {
    /// What a player needs to join. If it listens on every interface, this names loopback, so give others
    /// [one with the name that they reach it by](Invite::at).
    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// Whether it went on from a save. What the host had added to the world is then there again.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// Its bodies and agents.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The same, to change them between ticks. Leave its ticks and their rate to the server.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Its counts and times, as of the latest tick.
    pub fn stats(&self) -> ServerStats {
        let bytes: u64 = self.players.iter().map(|player| player.link.outlet.bytes_sent()).sum();
        let (players, things, movers) =
            (self.players.len(), self.table.things.len(), self.table.mover_count());
        ServerStats {
            players,
            things,
            movers,
            bytes_sent: bytes + self.bytes_of_former_players,
            ..self.stats
        }
    }

    /// Sleeps until the next tick is due.
    pub fn wait_for_tick(&mut self) {
        let now = Instant::now();
        std::thread::sleep(self.next_tick_at.saturating_duration_since(now));
        self.next_tick_at = self.next_tick_at.max(now.checked_sub(LONGEST_CATCH_UP).unwrap_or(now))
            + step_of(self.tick);
    }

    /// Runs one tick, and tells the players of it. Nothing that a client does can fail it or make it wait.
    pub fn tick(&mut self, world: &mut World) -> Result<Vec<ServerEvent>, GameError> {
        profiling::function_scope!();
        let (mut events, start) = (Vec::new(), Instant::now());
        self.players
            .iter_mut()
            .for_each(|player| player.receive(&self.table, self.tick + 1, &mut events));
        self.remove_ended(world, &mut events);
        self.send_environment(world);
        self.admit_arrivals(world, &mut events);
        let receiving = start.elapsed();

        // With no viewer at all, the whole world would run in full detail.
        let viewers = Vec::from_iter(
            std::iter::once(self.spawn).chain(self.players.iter().map(Player::eyes)),
        );
        // To wait for a pack on the web would leave the players unanswered.
        let is_held = self.is_paused || !self.prefetch.is_ready(world, &viewers);
        if is_held {
            world.advance(step_of(self.tick), &viewers)?;
        } else {
            events.extend(
                self.simulation.tick(world, &viewers)?.into_iter().map(ServerEvent::Simulation),
            );
        }
        self.tick += 1;
        let start = Instant::now();
        for player in self.players.iter_mut().filter(|_| !is_held) {
            if let Err(error) =
                player.walk(world, self.simulation.physics_mut(), self.options.top_speed)
            {
                player
                    .link
                    .close(super::Refusal::Removed, &format!("it cannot walk there: {error}"));
            }
        }
        self.stats.player_time = receiving + start.elapsed();

        self.follow_files(world);
        self.replicate(world, is_held);
        self.send_datagrams();
        self.welcome_newcomers(world);
        events.extend(
            self.saver.as_mut().and_then(|saver| saver.take_outcome(false)).map(ServerEvent::Saved),
        );
        if self.saver.as_ref().is_some_and(|saver| saver.is_due(self.tick)) {
            self.start_saving(world);
        }
        Ok(events)
    }

    fn follow_files(&mut self, world: &World) {
        if std::mem::replace(&mut self.edition, world.edition()) != world.edition() {
            self.summary = WorldSummary::of(world);
            self.table.assets.read_files(world);
            self.offerer.is_stale.store(true, Ordering::Relaxed);
            self.told = Default::default();
            let welcomed = self.players.iter().filter(|player| player.connection.is_some());
            welcomed
                .for_each(|player| player.link.send(&ToClient::Edited(self.summary.to_bytes())));
        }
    }

    fn replicate(&mut self, world: &World, is_paused: bool) {
        profiling::function_scope!();
        let Self { table, players, tick, .. } = self;
        let (physics, start) = (self.simulation.physics_mut(), Instant::now());
        // Within the pool, its threads stay awake from one pass to the next.
        rayon::scope(|_| {
            table.gather(world, physics, *tick, is_paused);
            let view = TickView { table, tick: *tick };
            players.par_iter_mut().with_max_len(2).for_each(|player| {
                let (viewer, verdict) = (player.eyes().as_vec3(), player.verdict());
                if let Some(connection) = &mut player.connection {
                    (connection.viewer, connection.verdict) = (viewer, verdict);
                    connection.update(view);
                }
            });
        });
        let acknowledged = self.connections().map(Connection::journal_acknowledged).min();
        self.table.journal.trim(acknowledged.unwrap_or(self.table.journal.end()));
        self.stats.replicate_time = start.elapsed();
    }

    pub(super) fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.players.iter().flat_map(|player| &player.connection)
    }

    pub(super) fn set_budget(&mut self, kilobits_a_second: f64) {
        let all = self.players.iter_mut().flat_map(|player| &mut player.connection);
        all.for_each(|connection| connection.set_budget(kilobits_a_second));
    }

    /// Before a tick, so that a client too meets a strike that the host has just called down.
    fn send_environment(&mut self, world: &World) {
        let now = Some((world.weather_edits(), Vec::from_iter(world.layers())));
        if now == self.told.0 || self.tick - self.told.1 < ENVIRONMENT_INTERVAL {
            return;
        }
        self.told = (now, self.tick);
        for (place, player) in self.players.iter().enumerate() {
            let (environment, cuts) = (Environment::of(world, place + 1), world.weather_cuts());
            player.link.send(&ToClient::Environment { tick: self.tick, environment, cuts });
        }
    }

    fn send_datagrams(&mut self) {
        profiling::function_scope!();
        let start = Instant::now();
        for Player { link, connection, .. } in &self.players {
            connection
                .iter()
                .flat_map(Connection::datagrams)
                .for_each(|own| link.outlet.send_datagram(own));
        }
        self.stats.send_time = start.elapsed();
    }

    fn start_saving(&mut self, world: &World) {
        let Some(saver) = &mut self.saver else { return };
        self.roll.note_places(&self.players);
        saver.start(
            TakenSave::of(
                (world, &mut self.simulation),
                &self.summary,
                &self.properties,
                self.roll.clone(),
            ),
            self.tick,
        );
    }

    /// Saves now, if it has a file for that, and waits until that is on the disk.
    pub fn save(&mut self, world: &World) -> Result<(), GameError> {
        self.saver.iter_mut().for_each(|saver| _ = saver.take_outcome(true));
        self.start_saving(world);
        Ok(self.saver.as_mut().and_then(|saver| saver.take_outcome(true)).unwrap_or(Ok(()))?)
    }

    /// Saves, and tells the players that it is stopping. Dropping it does the second alone.
    pub fn stop(mut self, world: &World) -> Result<(), GameError> {
        self.save(world)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.players
            .iter()
            .for_each(|player| player.link.close(super::Refusal::Closing, "it is stopping"));
        self.saver.iter_mut().for_each(|saver| _ = saver.take_outcome(true));
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Server").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
