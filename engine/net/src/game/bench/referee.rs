//! Comparing what a client shows with what the server had.

use std::collections::VecDeque;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_physics::Physics;
use rainshadow_physics::internals::{SharedBody, SharedMotion};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{ThingId, World};

use crate::game::client::session::Session;
use crate::game::wire::motion::Presence;
use crate::game::wire::snapshot::ThingKey;
use crate::game::{Client, Server};

/// The server's states of so many ticks are kept.
const KEPT_TICKS: usize = 120;
/// At rest, in metres and radians. Rounding takes up to half of each.
const TOLERANCES: [f64; 2] = [0.005, 0.002];

fn motion_of(world: &World, physics: &Physics, body: SharedBody) -> Option<SharedMotion> {
    let SharedBody::Object(id) = body else { return physics.shared_motion(body) };
    let pose = ObjectView::of(world).added().find(id)?.transform;
    Some(SharedMotion {
        position: pose.position,
        rotation: pose.rotation,
        ..SharedMotion::default()
    })
}

#[derive(Default)]
pub struct Referee {
    /// For each tick, where all that moved was.
    past: VecDeque<(u32, Vec<(SharedBody, DVec3)>)>,
    /// In metres, one for each moving thing in view of each client in each tick.
    pub errors: Vec<f32>,
    /// How often a client did not yet have such a thing.
    pub missing: u64,
}

impl Referee {
    pub fn watch_server(&mut self, server: &Server, world: &World) {
        let moving = server.table.moving().filter_map(|(key, _)| {
            let ThingKey::Body(body) = key else { return None };
            Some((body, motion_of(world, server.simulation().physics(), body)?.position))
        });
        self.past.push_back((server.tick, moving.collect()));
        self.past.drain(..self.past.len().saturating_sub(KEPT_TICKS));
    }

    /// Where the server had an object that was moving.
    pub fn place_at(&self, tick: u64, object: ThingId) -> Option<DVec3> {
        let (_, moving) = self.past.iter().find(|(own, _)| u64::from(*own) == tick)?;
        moving.iter().find(|(body, _)| *body == SharedBody::Object(object)).map(|(_, at)| *at)
    }

    /// Its own figure is left out, as that is shown ahead of the server.
    pub fn watch_client(&mut self, client: &Client, world: &World) {
        let Some((_, moving)) =
            self.past.iter().find(|(tick, _)| u64::from(*tick) == client.stats().tick)
        else {
            return;
        };
        let (viewer, radius) =
            (client.walker_state().position.xz(), ObjectView::of(world).streaming_radius());
        let own = SharedBody::Object(client.player().figure());
        for (body, position) in
            moving.iter().filter(|(body, at)| *body != own && at.xz().distance(viewer) <= radius)
        {
            match motion_of(world, client.physics(), *body) {
                Some(shown) => self.errors.push(shown.position.distance(*position) as f32),
                None => self.missing += 1,
            }
        }
    }
}

/// The objects that show on one side and not on the other, or in another place. That takes in every piece of
/// a ruin, and so also which pieces hang together.
pub fn disagreements(server_world: &World, client: &Client, world: &World) -> Vec<ThingId> {
    let sets = [server_world, world].map(|own| ObjectView::of(own).added());
    let shown = |side: usize| {
        (0..sets[side].slots() as u32).filter_map(move |slot| Some(sets[side].at(slot)?.id))
    };
    let differs = |id: &ThingId| {
        let is_filed = [server_world, world].iter().any(|side| side.filed_object(*id).is_some());
        let [theirs, own] = [server_world, world].map(|side| {
            let set = ObjectView::of(side).added();
            match set.slot_of(*id) {
                Some(slot) => set.at(slot).and(side.held_object(slot)).map(|held| held.local),
                // One that is still in its cell is as the files have it.
                None => is_filed.then(|| side.object_pose(side.object_id(*id).ok()?).ok())?,
            }
        });
        theirs.zip(own).is_none_or(|(theirs, own)| {
            theirs.position.distance(own.position) > TOLERANCES[0]
                || theirs.rotation.angle_between(own.rotation) > TOLERANCES[1]
                || theirs.scale != own.scale
        })
    };
    let mut all = Vec::from_iter(
        shown(0).chain(shown(1)).filter(|id| *id != client.player().figure()).filter(differs),
    );
    all.sort_unstable();
    all.dedup();
    all
}

/// The same for a client that has no world, by the latest record that it has of each thing.
pub fn undelivered(server: &Server, session: &Session) -> usize {
    let differs = |(index, thing): &(usize, &crate::game::replication::Thing)| {
        let (sample, own) =
            (server.table.sample(thing), session.decoder.things.get(*index).copied().flatten());
        let is_moot =
            sample.changed_at == 0 || sample.motion.presence == Presence::Gone && !thing.is_filed;
        own.map_or(!is_moot, |own| own != (thing.key, sample.motion))
    };
    server.table.things.iter().enumerate().filter(differs).count()
}
