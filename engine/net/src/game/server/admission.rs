//! Letting players in and out, and remembering them for when they come back.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_physics::{WalkerInput, WalkerState};
use rainshadow_sim::internals::Figure;
use rainshadow_world::views::objects::WorldSummary;
use rainshadow_world::{Transform, World};
use serde::{Deserialize, Serialize};

use super::players::Player;
use super::{Server, ServerEvent};
use crate::game::error::Refusal;
use crate::game::player::PlayerId;
use crate::game::replication::Connection;
use crate::game::transport::identity::sha256;
use crate::game::transport::listen::Arrival;
use crate::game::transport::{Ending, Link};
use crate::game::wire::control::{Environment, ToClient, Welcome};
use crate::game::wire::step_of;

/// So many are let in in a tick.
const ARRIVALS_PER_TICK: usize = 4;
/// Beyond this many, those who left longest ago are forgotten.
const MAX_REMEMBERED: usize = 65_536;
/// Players count for so many other things.
const PLAYER_PRIORITY: f32 = 4.0;

/// Saves hold these, so they can never change.
#[derive(Clone, Serialize, Deserialize)]
struct RollEntry {
    id: PlayerId,
    feet: Option<[f64; 3]>,
    /// The number of its latest visit, among those of all players.
    visit: u64,
}

/// Everyone who has played, by the SHA-256 of their secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Roll {
    entries: BTreeMap<[u8; 32], RollEntry>,
    players: u32,
    visits: u64,
}

impl Roll {
    pub fn note_places<'a>(&mut self, players: impl IntoIterator<Item = &'a Player>) {
        let places = BTreeMap::from_iter(
            players.into_iter().map(|own| (own.id, own.state.position.to_array())),
        );
        self.entries
            .values_mut()
            .for_each(|entry| entry.feet = places.get(&entry.id).copied().or(entry.feet));
    }
}

/// The ground under the world's default camera, kept within the terrain.
pub fn usual_spawn(world: &World) -> DVec3 {
    let (terrain, camera) = (world.terrain(), world.default_camera().position);
    let at = camera.xz().clamp(terrain.size() * 0.02, terrain.size() * 0.98);
    DVec3::new(at.x, terrain.height_at(at.x, at.y), at.y)
}

impl Server {
    pub(super) fn admit_arrivals(&mut self, world: &mut World, events: &mut Vec<ServerEvent>) {
        for _ in 0..ARRIVALS_PER_TICK {
            let Some(Arrival { link, secret, summary }) =
                self.local_arrivals.pop_front().or_else(|| self.listener.arrivals.try_recv().ok())
            else {
                return;
            };
            let key = sha256(&secret.0);
            let returning = self.roll.entries.get(&key).map(|entry| entry.id);
            let former = self.players.iter().position(|player| Some(player.id) == returning);
            match self.objection(&summary, former.is_some()) {
                Some((refusal, cause)) => {
                    log::info!("a player is refused: {cause}");
                    link.close(refusal, &cause);
                }
                None => {
                    if let Some(place) = former {
                        self.players[place]
                            .link
                            .close(Refusal::Removed, "the same player has joined again");
                        self.remove_ended(world, events);
                    }
                    match self.admit(world, link, key) {
                        Ok(player) => events.push(ServerEvent::Joined {
                            player,
                            has_returned: returning.is_some(),
                        }),
                        Err(error) => log::warn!("a player cannot join: {error}"),
                    }
                }
            }
        }
    }

    fn objection(&self, summary: &[u8], is_here: bool) -> Option<(Refusal, String)> {
        let Ok(theirs) = WorldSummary::from_bytes(summary) else {
            return Some((Refusal::Misconduct, "its greeting is malformed".into()));
        };
        if let Some(difference) = theirs.difference(&self.summary) {
            return Some((Refusal::World, format!("yours is another world: {difference}")));
        }
        let most = self.options.max_players;
        (!is_here && self.players.len() >= most)
            .then(|| (Refusal::Full, format!("it is full, with {most} players")))
    }

    fn admit(&mut self, world: &mut World, link: Link, key: [u8; 32]) -> Result<PlayerId> {
        if self.roll.entries.len() >= MAX_REMEMBERED {
            self.forget_oldest();
        }
        let roll = &mut self.roll;
        let entry = roll.entries.entry(key).or_insert_with(|| {
            roll.players += 1;
            RollEntry { id: PlayerId(roll.players), feet: None, visit: 0 }
        });
        roll.visits += 1;
        entry.visit = roll.visits;
        // A sunflower's spiral keeps newcomers apart.
        let (id, seat) = (entry.id, f64::from((entry.id.0 - 1) % 256));
        let aside = DVec2::from_angle(seat * 2.4) * seat.sqrt();
        let DVec3 { x, y, z } =
            entry.feet.map_or(self.spawn + DVec3::new(aside.x, 0.0, aside.y), Into::into);

        let look = self.figure.clone().map_or_else(Figure::person, Ok)?;
        let figure =
            world.add_agent_object(id.figure(), look.object(Transform::at(x, y, z), seat)?)?;
        let physics = self.simulation.physics_mut();
        let walker =
            physics.add_walker(world, self.options.walker.carrying(figure), DVec3::new(x, y, z));
        let walker = walker.inspect_err(|_| _ = world.remove_object(figure))?;
        let state: WalkerState =
            physics.drive_walker(world, walker, WalkerInput::default(), step_of(0))?;
        self.players.push(Player::new(id, link, (walker, figure), state));
        self.edit_properties(id.figure(), |own| {
            (own.owner, own.priority) = (Some(id), own.priority.max(PLAYER_PRIORITY))
        });
        Ok(id)
    }

    fn forget_oldest(&mut self) {
        let away = self
            .roll
            .entries
            .iter()
            .filter(|(_, entry)| self.players.iter().all(|own| own.id != entry.id));
        if let Some((key, id)) =
            away.min_by_key(|(_, entry)| entry.visit).map(|(key, entry)| (*key, entry.id))
        {
            self.roll.entries.remove(&key);
            self.clear_properties(id.figure());
        }
    }

    /// At the end of a tick, so that the present state is that of a whole one.
    pub(super) fn welcome_newcomers(&mut self, world: &World) {
        let physics = self.simulation.physics();
        for (place, player) in
            self.players.iter_mut().enumerate().filter(|(_, own)| own.connection.is_none())
        {
            player.link.send(&ToClient::Welcome(Box::new(Welcome {
                player: player.id.0,
                tick: self.tick,
                time: physics.time().as_nanos() as u64,
                object_seconds: world.object_seconds(),
                walker: self.options.walker.figures(),
                top_speed: self.options.top_speed,
                feet: player.state.position.into(),
                environment: Environment::of(world, place + 1),
                journal: self.table.journal.end(),
                structures: physics.structures(world),
            })));
            player.connection =
                Some(Connection::new(player.id, &self.table, self.tick, self.options.budget));
        }
    }

    pub(super) fn remove_ended(&mut self, world: &mut World, events: &mut Vec<ServerEvent>) {
        while let Some(place) =
            self.players.iter().position(|player| player.link.ending().is_some())
        {
            let player = self.players.remove(place);
            self.roll.note_places([&player]);
            // One that has only just come is no viewer yet, and the host may have removed its figure.
            _ = world.remove_viewer(place + 1);
            _ = self.simulation.physics_mut().remove_walker(world, player.walker);
            _ = world.remove_object(player.figure);
            self.bytes_of_former_players += player.link.outlet.bytes_sent();
            let cause =
                player.link.ending().map(|Ending { cause, .. }| cause.clone()).unwrap_or_default();
            let cause =
                rainshadow_core::error::printable(String::from_iter(cause.chars().take(200)));
            events.push(ServerEvent::Left { player: player.id, cause });
        }
    }
}
