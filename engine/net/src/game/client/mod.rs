//! The client. Its tick has the order of the server's:
//!
//! ```text
//! the clock → what is due of the server's → followers → animation → physics → the player
//! ```

mod clock;
pub(crate) mod decoder;
mod fetching;
mod follower;
mod joining;
mod prediction;
pub(crate) mod session;
mod things;
mod tick;

use std::time::Duration;

use glam::DVec3;
use rainshadow_physics::{Physics, PhysicsEvent, Walker, WalkerInput, WalkerState};
use rainshadow_sim::internals::Figure;
use rainshadow_world::views::objects::{ObjectView, WorldSummary};
use rainshadow_world::{Event, Mark, ObjectId, ThingId, Transform, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::{GameError, GameResult};
use super::invite::Invite;
use super::player::{GameMessage, PlayerId, host_bytes};
use super::transport::{Ending, Link};
use super::wire::control::{MAX_MESSAGE_UP, ToServer};
use super::wire::{TICK_SECONDS, decode};
use clock::ShownClock;
use fetching::Fetcher;
pub use joining::JoinOptions;
use joining::Rejoining;
use prediction::Prediction;
use session::Session;
use things::{Replica, ShownThings};
use tick::Pending;

/// What a client's own host adds takes its ids from here on, far beyond the server's.
const LOCAL_IDS: u64 = 1 << 62;

/// Something that happened as a client was updated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The server's host sent something.
    Message(GameMessage),
    /// A thing's [properties](Client::property) have changed.
    Properties(ThingId),
    /// The player saw lightning or heard thunder.
    Weather(Event),
    /// Something broke, or a body struck something here.
    Physics(PhysicsEvent),
    /// An object's clip passed a marked time.
    Mark(ThingId, Mark),
    /// The connection is lost, for this reason. The world stands still while the client tries to join again.
    Disconnected(String),
    /// It has joined again, and its world is becoming as the server's now is.
    Reconnected,
    /// The server's files have been edited, and this world's have not been in the same way. It says how they differ.
    OutOfDate(String),
}

/// How a client is doing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ClientStats {
    /// Whether it has a connection now.
    pub is_connected: bool,
    /// From making an input to hearing that the server has it.
    pub round_trip: Duration,
    /// The server's tick that it shows.
    pub tick: u64,
    /// The objects that it has been told of.
    pub things: usize,
    /// The breaks that it has made.
    pub breaks: u64,
    /// Those of them that it made after their tick.
    pub late_breaks: u64,
    /// How often something in view was too far out to be moved smoothly.
    pub snaps: u64,
    /// How often the server has ended the player's own move elsewhere.
    pub corrections: u64,
}

/// One player in a server's world. It borrows its own copy of that world for each call, and takes the place
/// of a `Simulation`.
pub struct Client {
    options: JoinOptions,
    invite: Invite,
    summary: WorldSummary,
    edition: u64,
    physics: Physics,
    things: ShownThings,
    /// All that lasts for one connection.
    visit: Visit,
    rejoining: Option<Rejoining>,
    ending: Option<Ending>,
}

struct Visit {
    player: PlayerId,
    figure: ObjectId,
    session: Session,
    clock: ShownClock,
    /// The latest that has been run.
    tick: u32,
    prediction: Prediction,
    pending: Pending,
    fetcher: Fetcher,
}

impl Visit {
    fn begin(
        link: Link,
        world: &mut World,
        physics: &mut Physics,
        things: &mut ShownThings,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let (session, welcome) = Session::begin(link)?;
        let (player, feet) = (PlayerId(welcome.player), DVec3::from(welcome.feet));
        physics.start_replica(world, Duration::from_nanos(welcome.time))?;
        things.reset(&mut Replica { world, physics, now: welcome.tick, viewer: feet });
        things.own = Some(player.figure());
        world.skip_to_object_seconds(welcome.object_seconds);
        world.advance(Duration::ZERO, &[feet])?;
        welcome.environment.apply(world)?;
        welcome.structures.into_iter().for_each(|change| physics.queue_change(change, 0));

        let walker = Walker::of_figures(welcome.walker)?;
        let object = Figure::person()?.object(Transform::at(feet.x, feet.y, feet.z), 0.0)?;
        let figure = world.add_agent_object(player.figure(), object)?;
        world.set_object_visible(figure, false)?;
        let prediction =
            Prediction::new(world, physics, (walker.carrying(figure), welcome.top_speed), feet)?;
        let (clock, pending, fetcher) =
            (ShownClock::new(welcome.tick), Pending::default(), Fetcher::new());
        Ok(Self {
            player,
            figure,
            session,
            clock,
            tick: welcome.tick,
            prediction,
            pending,
            fetcher,
        })
    }
}

impl Client {
    /// [`JoinOptions::join`], as a new player.
    pub fn join(invite: &Invite, world: &mut World) -> Result<Self, GameError> {
        JoinOptions::new().join(invite, world)
    }

    /// All that is slow, which is done before the server's clock starts to matter.
    pub(super) fn prepare(world: &mut World) -> GameResult<Physics> {
        Figure::person()?;
        Ok(Physics::new(world)?)
    }

    pub(super) fn begin(
        (options, invite): (JoinOptions, Invite),
        (summary, mut physics): (WorldSummary, Physics),
        link: Link,
        world: &mut World,
    ) -> GameResult<Self> {
        world.skip_added_ids(LOCAL_IDS);
        let mut things = ShownThings::default();
        let visit = Visit::begin(link, world, &mut physics, &mut things);
        let visit = visit.map_err(|cause| GameError::network(&invite.address, cause))?;
        Ok(Self {
            options,
            invite,
            summary,
            edition: world.edition(),
            physics,
            things,
            visit,
            rejoining: None,
            ending: None,
        })
    }

    /// Takes in what the server has sent, runs the ticks that are due once `elapsed` more has passed, and sends the
    /// player's inputs. Call it once a frame. It never waits for the network, and fails once the game is over for good.
    pub fn update(
        &mut self,
        world: &mut World,
        elapsed: Duration,
    ) -> Result<Vec<ClientEvent>, GameError> {
        profiling::function_scope!();
        let mut events = Vec::new();
        self.keep_connected(world, &mut events);
        if let Some(ending) = &self.ending {
            return Err(ending.clone().into_error(&self.invite.address));
        }
        if std::mem::replace(&mut self.edition, world.edition()) != world.edition() {
            self.summary = WorldSummary::of(world);
            self.things.assets.read_files(world);
            self.things.show_again();
        }
        if self.rejoining.is_none() {
            self.run_ticks(world, elapsed.as_secs_f64() / TICK_SECONDS, &mut events)?;
        }
        events.extend(self.things.changed_properties.drain(..).map(ClientEvent::Properties));
        Ok(events)
    }

    fn keep_connected(&mut self, world: &mut World, events: &mut Vec<ClientEvent>) {
        match (&mut self.rejoining, self.visit.session.link.ending()) {
            _ if self.ending.is_some() => {}
            (None, None) => {}
            (None, Some(ending)) if ending.may_pass() => {
                events.push(ClientEvent::Disconnected(rainshadow_core::error::printable(
                    &ending.cause,
                )));
                self.rejoining = Some(Rejoining::start(&self.options, &self.invite, &self.summary));
            }
            (None, Some(ending)) => self.ending = Some(ending.clone()),
            (Some(rejoining), _) => {
                match rejoining.outcome().map(|outcome| self.rejoin(world, outcome?)) {
                    Some(Ok(())) => events.push(ClientEvent::Reconnected),
                    Some(Err(ending)) => self.ending = Some(ending),
                    None => {}
                }
            }
        }
    }

    pub(super) fn rejoin(&mut self, world: &mut World, link: Link) -> Result<(), Ending> {
        let Visit { figure, prediction, .. } = &self.visit;
        let (is_shown, corrections) =
            (world.is_object_visible(*figure).unwrap_or(false), prediction.corrections);
        _ = self.physics.remove_walker(world, prediction.walker);
        _ = world.remove_object(*figure);
        self.visit =
            Visit::begin(link, world, &mut self.physics, &mut self.things).map_err(Ending::lost)?;
        (self.visit.prediction.corrections, self.rejoining) = (corrections, None);
        world.set_object_visible(self.visit.figure, is_shown).map_err(Ending::lost)
    }

    /// Tells the server that the player is going, and waits a moment for that to be sent. Dropping the client
    /// does not wait, so if the program then ends, the server finds out only after ten seconds.
    pub fn leave(self) {
        drop(self);
        std::thread::sleep(Duration::from_millis(50));
    }

    /// Who the player is.
    pub fn player(&self) -> PlayerId {
        self.visit.player
    }

    /// The object that walks where the player is predicted to. It is the built-in person, and is hidden until a host
    /// that wants a third-person view shows it.
    pub fn figure(&self) -> ObjectId {
        self.visit.figure
    }

    /// Sets what the player does from the next tick on. A jump is tried once. The server limits the speed.
    pub fn set_input(&mut self, input: WalkerInput) {
        let own = &mut self.visit.prediction.input;
        *own = input.jumping(input.jumps || own.jumps);
    }

    /// The player's predicted state, at the latest tick.
    pub fn walker_state(&self) -> WalkerState {
        self.visit.prediction.state()
    }

    /// Where the next frame has the player's feet, with corrections smoothed out. A camera follows this.
    pub fn drawn_position(&self, world: &World) -> DVec3 {
        self.visit.prediction.drawn_position(ObjectView::of(world).blend())
    }

    /// Sends the server's host a message of up to 4 KiB. A client that keeps up more than 60 a second may be dropped.
    /// Messages come in order, and are lost only with the connection.
    pub fn send(&self, message: &impl Serialize) -> Result<(), GameError> {
        let message = ToServer::Message(host_bytes("message", message, MAX_MESSAGE_UP)?);
        let ending = self.visit.session.link.ending().cloned();
        ending.map_or(Ok(()), |ending| {
            Err(GameError::network(
                &self.invite.address,
                format!("not connected: {}", ending.cause),
            ))
        })?;
        self.visit.session.link.send(&message);
        Ok(())
    }

    /// A [property](crate::game::Server::set_property), if one of this name and type has come.
    pub fn property<T: DeserializeOwned>(
        &self,
        thing: impl Into<ThingId>,
        name: &str,
    ) -> Option<T> {
        decode(self.things.properties.get(&thing.into())?.get(name)?).ok()
    }

    /// Its bodies, as it shows them.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// The same, to cast rays, to record, or to turn debris on. Nothing done here reaches the server.
    pub fn physics_mut(&mut self) -> &mut Physics {
        &mut self.physics
    }

    /// Its counts, since it first joined.
    pub fn stats(&self) -> ClientStats {
        let counts = self.physics.replica_counts();
        ClientStats {
            is_connected: self.visit.session.link.ending().is_none(),
            round_trip: Duration::from_secs_f64(self.visit.session.round_trip * TICK_SECONDS),
            tick: self.visit.tick.into(),
            things: self.things.count(),
            breaks: counts.breaks,
            late_breaks: counts.late_breaks,
            snaps: counts.snaps + self.things.snaps,
            corrections: self.visit.prediction.corrections,
        }
    }

    /// Whether it has done all that it has been told.
    pub(super) fn is_settled(&self) -> bool {
        self.visit.pending.is_empty()
            && self.things.is_settled()
            && self.physics.is_replica_settled()
    }

    pub(super) fn session(&self) -> &Session {
        &self.visit.session
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Client").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
