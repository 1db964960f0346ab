//! Making a client's world as the server's records say, once they are due.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::time::Duration;

use glam::{DVec3, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_physics::Physics;
use rainshadow_physics::internals::{BodyReport, Carriage, SharedBody, mark_moving};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{ObjectId, ThingId, Transform, World};
use rustc_hash::FxHashMap;

use super::decoder::Record;
use super::follower::{Approach, Follower};
use crate::game::state::assets::AssetStore;
use crate::game::state::look::{DatedLook, Origin};
use crate::game::state::properties::PropertyValues;
use crate::game::state::{Dressed, dress, find_object, is_on_joint};
use crate::game::wire::motion::{PackedMotion, Presence};
use crate::game::wire::snapshot::ThingKey;
use crate::game::wire::{TICK_SECONDS, decode};

/// What is first heard of is put in place if it is more metres off than this, as when joining late.
const FIRST_SIGHT: f64 = 1.0;
/// Those that wait for their parents are tried again in one tick of so many.
const RETRY_INTERVAL: u32 = 4;

#[derive(Default)]
struct ShownThing {
    index: u32,
    look: DatedLook,
    /// The tick of a look that has been asked for.
    awaited_look: Option<u32>,
    motion: PackedMotion,
    tick: u32,
    /// Once its look has been applied, with its scale.
    object: Option<(ObjectId, DVec3)>,
    is_dressed: bool,
    /// Of the last motion that was applied.
    jumps: Option<u8>,
    gait_speed: f32,
    has_warned: bool,
}

/// What records are applied to.
pub struct Replica<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    /// The tick that is being run.
    pub now: u32,
    pub viewer: DVec3,
}

#[derive(Default)]
pub struct ShownThings {
    all: FxHashMap<ThingId, ShownThing>,
    followers: BTreeMap<ThingId, Follower>,
    waiting: BTreeSet<ThingId>,
    /// The plants that have been changed, each with its box and whether it was felled at first.
    plants: FxHashMap<ThingId, (Bounds, bool)>,
    pub properties: FxHashMap<ThingId, PropertyValues>,
    pub assets: AssetStore,
    /// The player's own figure, which prediction moves.
    pub own: Option<ThingId>,
    /// For the client to take: what to ask the server for, and whose properties have changed.
    pub wanted_assets: BTreeSet<u64>,
    pub wanted_looks: Vec<ThingId>,
    pub changed_properties: Vec<ThingId>,
    pub snaps: u64,
}

impl ShownThings {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn is_settled(&self) -> bool {
        self.followers.is_empty() && self.waiting.is_empty()
    }

    pub fn take(&mut self, replica: &mut Replica<'_>, record: Record) -> Result<(), String> {
        if let Some(ThingKey::Body(SharedBody::Object(former))) = record.replaces
            && self.all.get(&former).is_some_and(|own| own.index == record.index)
        {
            self.forget(replica, former);
        }
        let (motion, age) =
            (record.motion, f64::from(replica.now.saturating_sub(record.tick)) * TICK_SECONDS);
        match record.key {
            ThingKey::Body(SharedBody::Object(id)) => self.take_object(replica, id, record)?,
            ThingKey::Body(body) => {
                let report = BodyReport { motion: motion.unpacked(), age, is_jump: false };
                replica.physics.queue_report(body, motion.is_placed().then_some(report));
            }
            ThingKey::Plant(id) => {
                let is_felled = motion.presence == Presence::Gone;
                if let Some(look) = &record.look {
                    let [min, max] =
                        decode::<[[f32; 3]; 2]>(look)?.map(|corner| Vec3::from(corner).as_dvec3());
                    self.plants
                        .entry(id)
                        .or_insert((Bounds { min, max }, replica.world.is_felled(id)));
                }
                let (bounds, _) = self.plants.get(&id).ok_or("it names a plant that never came")?;
                replica
                    .world
                    .tend_plant(id, *bounds, is_felled)
                    .map_err(|error| error.to_string())?;
            }
        }
        Ok(())
    }

    fn take_object(
        &mut self,
        replica: &mut Replica<'_>,
        id: ThingId,
        record: Record,
    ) -> Result<(), String> {
        if let Some(bytes) = &record.properties {
            let values: PropertyValues = decode(bytes)?;
            if self.properties.insert(id, values.clone()).unwrap_or_default() != values {
                self.changed_properties.push(id);
            }
        }
        if self.own == Some(id) {
            return Ok(());
        }
        let thing = self.all.entry(id).or_default();
        (thing.index, thing.motion, thing.tick) = (record.index, record.motion, record.tick);
        match record.look.as_deref() {
            Some([]) if thing.awaited_look.replace(record.tick).is_none() => {
                self.wanted_looks.push(id)
            }
            Some([]) | None => {}
            Some(bytes) => thing.take_look(decode(bytes)?),
        }
        self.show(replica, id);
        Ok(())
    }

    /// One that was too large for a datagram. `tick` is the latest that had come when it was sent, or later.
    pub fn take_look(&mut self, id: ThingId, bytes: &[u8], tick: u32) -> Result<(), String> {
        let Some(thing) = self.all.get_mut(&id) else { return Ok(()) };
        // It may have changed again since it was asked for.
        if thing.awaited_look.take().is_some_and(|latest| latest > tick) {
            thing.awaited_look = Some(tick);
            self.wanted_looks.push(id);
        }
        if !bytes.is_empty() {
            thing.take_look(decode(bytes)?);
        }
        self.waiting.insert(id);
        Ok(())
    }

    fn show(&mut self, replica: &mut Replica<'_>, id: ThingId) {
        self.waiting.remove(&id);
        if let Err(error) = self.try_to_show(replica, id)
            && let Some(thing) = self.all.get_mut(&id)
            && !std::mem::replace(&mut thing.has_warned, true)
        {
            log::warn!("the server's object {id} is not shown as it is: {error}");
        }
    }

    fn try_to_show(
        &mut self,
        replica: &mut Replica<'_>,
        id: ThingId,
    ) -> Result<(), Box<dyn Error>> {
        let Some(thing) = self.all.get_mut(&id) else { return Ok(()) };
        let Replica { world, physics, now, viewer } = replica;
        match thing.motion.presence {
            Presence::Unplaced => return Ok(()),
            Presence::Gone => {
                self.followers.remove(&id);
                return Ok(thing.hide(world, physics, id)?);
            }
            Presence::Moving | Presence::Resting => {}
        }
        let motion = thing.motion.unpacked();
        if thing.awaited_look.is_some() && thing.look.tick == 0 {
            return Ok(());
        }
        // A child is removed with its parent.
        if !thing.is_dressed
            || thing.object.is_none_or(|(object, _)| world.object_pose(object).is_err())
        {
            let (DVec3 { x, y, z }, look) = (motion.position, &thing.look.look);
            let age = Duration::from_secs_f64(
                f64::from(now.saturating_sub(thing.look.tick)) * TICK_SECONDS,
            );
            let pose = Transform::at(x, y, z).with_rotation(motion.rotation);
            let Dressed::Done(object, scale) =
                dress((world, physics), id, look, (pose, age), &mut self.assets)?
            else {
                self.wanted_assets
                    .extend(look.assets().filter(|asset| !self.assets.assets.contains_key(asset)));
                self.waiting.insert(id);
                return Ok(());
            };
            (thing.object, thing.is_dressed) = (Some((object, scale)), true);
        }
        let (object, scale) = thing.object.ok_or("it has no object")?;
        let is_jump = match thing.jumps.replace(thing.motion.jumps) {
            Some(before) => before != thing.motion.jumps,
            None => {
                world.object_transform(object)?.position.distance(motion.position) > FIRST_SIGHT
            }
        };
        let before = self.followers.remove(&id);
        match physics.carriage(id) {
            Carriage::Own(_) => {
                let age = f64::from(now.saturating_sub(thing.tick)) * TICK_SECONDS;
                physics.queue_report(
                    SharedBody::Object(id),
                    Some(BodyReport { motion, age, is_jump }),
                );
            }
            Carriage::Assembled { .. } => {}
            Carriage::Free if is_on_joint(world, id) => thing.is_dressed &= !is_jump,
            Carriage::Free => {
                let is_figure = thing.look.look.origin == Origin::Figure;
                let (follower, approach) = Follower::new(
                    world,
                    (object, scale, is_figure),
                    (motion, thing.tick),
                    (before.as_ref(), *now),
                    is_jump,
                )?;
                let at = world.object_pose(object)?.position.xz();
                let is_seen = Area { min: at, max: at }.distance_to(viewer.xz())
                    <= ObjectView::of(world).streaming_radius();
                self.snaps += u64::from(approach == Approach::Snap && is_seen);
                self.followers.insert(id, follower);
                if !motion.is_resting && before.is_none() {
                    mark_moving(world, object)?;
                }
                let speed = motion.velocity.xz().length() as f32;
                if is_figure && std::mem::replace(&mut thing.gait_speed, speed) != speed {
                    world.set_gait_speed(object, speed)?;
                }
            }
        }
        Ok(())
    }

    /// Once a tick, before the physics. `share` of each error goes.
    pub fn step(&mut self, replica: &mut Replica<'_>, share: f64) {
        if replica.now.is_multiple_of(RETRY_INTERVAL) {
            std::mem::take(&mut self.waiting).into_iter().for_each(|id| self.show(replica, id));
        }
        let is_free = |physics: &Physics, id| matches!(physics.carriage(id), Carriage::Free);
        self.followers.retain(|id, own| {
            is_free(replica.physics, *id)
                && own.step(replica.world, replica.now, share).unwrap_or(false)
        });
    }

    /// For when the world's files have been read again, which may have put objects back.
    pub fn show_again(&mut self) {
        self.all.values_mut().for_each(|thing| thing.is_dressed = false);
        self.waiting.extend(self.all.keys());
    }

    fn forget(&mut self, replica: &mut Replica<'_>, id: ThingId) {
        _ = self.all.remove(&id).map(|mut thing| thing.hide(replica.world, replica.physics, id));
        (_, _, _) =
            (self.followers.remove(&id), self.waiting.remove(&id), self.properties.remove(&id));
    }

    /// Makes all as the files have it again, for a new connection.
    pub fn reset(&mut self, replica: &mut Replica<'_>) {
        let Self { all, plants, mut assets, properties, snaps, .. } = std::mem::take(self);
        let Replica { world, physics, .. } = replica;
        plants
            .into_iter()
            .for_each(|(id, (bounds, was_felled))| _ = world.tend_plant(id, bounds, was_felled));
        let mut all = Vec::from_iter(all);
        all.sort_unstable_by_key(|(id, _)| (world.filed_object(*id).is_none(), *id));
        for (id, mut thing) in all {
            let Some(pose) = world.filed_object(id).map(|filed| filed.local) else {
                _ = thing.object.is_some().then(|| thing.hide(world, physics, id));
                continue;
            };
            let dressed = dress(
                (world, physics),
                id,
                &Default::default(),
                (pose, Duration::ZERO),
                &mut assets,
            );
            if let (Ok(Dressed::Done(object, _)), false) = (dressed, is_on_joint(world, id)) {
                _ = world.teleport_object(object, pose);
            }
        }
        (self.changed_properties, self.snaps) = (properties.into_keys().collect(), snaps);
        self.assets.read_files(world);
    }
}

impl ShownThing {
    /// One that is repeated until it is acknowledged is applied once.
    fn take_look(&mut self, look: DatedLook) {
        if look.tick > self.look.tick {
            (self.look, self.is_dressed, self.has_warned) = (look, false, false);
        }
    }

    /// One of the files' is only hidden, as a server that goes back to its save may have it again.
    fn hide(
        &mut self,
        world: &mut World,
        physics: &mut Physics,
        id: ThingId,
    ) -> Result<(), rainshadow_world::Error> {
        (self.object, self.is_dressed, self.jumps, self.gait_speed) = Default::default();
        let origin = &self.look.look.origin;
        let Some(object) = find_object(world, id, origin)
            .filter(|_| !id.is_added() || *origin != Origin::Resident)
        else {
            return Ok(());
        };
        if matches!(origin, Origin::Resident | Origin::Streamed(_)) {
            return world.set_object_visible(object, false);
        }
        physics.set_capsule(object, None);
        for child in world.object_children(object)? {
            world.set_object_parent(child, None)?;
        }
        world.remove_object(object)
    }
}
