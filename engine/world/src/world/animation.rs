//! Animation's stage of the tick: marks and root motion, props in their sockets, and then cloth.
//!
//! A character that has none of these is never visited. Its pose is a closed form of the time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use rainshadow_animation::{Cloth, ClothInputs, Mark, Pose, RootMotion};
use rainshadow_core::id::ThingId;
use rayon::prelude::*;

use super::World;
use crate::objects::{ObjectInstance, Transform, Travel};

/// Rain of this many millimetres an hour soaks cloth as fast as any can.
const SOAKING_RAINFALL: f32 = 8.0;

/// A wearer counts as at least this far off for each that is nearer, which bounds the cost of a crowd.
const METRES_PER_RANK: f32 = 2.0;

/// Where a prop is held.
pub(crate) struct Socket {
    pub holder: ThingId,
    pub joint: String,
    pub transform: Transform,
}

/// The cloths of one wearer, in the order of its garments.
pub(crate) struct Outfit {
    pub cloths: Vec<Cloth>,
    /// The wearer's, at the last step.
    jumps: u32,
}

#[derive(Default)]
pub(crate) struct AnimationState {
    /// The characters that report marks or root motion.
    reporting: BTreeSet<ThingId>,
    /// By their props.
    pub sockets: BTreeMap<ThingId, Socket>,
    pub outfits: BTreeMap<ThingId, Outfit>,
    marks: Vec<(ThingId, Mark)>,
    /// The objects' time when the stage last ran, in seconds.
    done_until: f64,
}

impl World {
    /// Brings root motion, props and cloth up to the present tick, and returns the marks that clips have
    /// passed. Call it once a tick, after moving the characters. A simulation does so itself.
    ///
    /// Left out, [`Self::advance`] does it a tick late, and the marks are lost. Clips play either way.
    pub fn animate(&mut self) -> Vec<(ThingId, Mark)> {
        profiling::function_scope!();
        let now = self.objects.seconds();
        let seconds = now - std::mem::replace(&mut self.animation.done_until, now);
        if seconds > 0.0 {
            Vec::from_iter(self.animation.reporting.iter().copied())
                .into_iter()
                .for_each(|id| self.catch_up(id));
            self.follow_sockets(Travel::Smooth);
            self.step_cloth(seconds as f32);
            self.objects_changed();
        }
        std::mem::take(&mut self.animation.marks)
    }

    /// Waits until every garment has been built and fitted to its wearer. Until then it is drawn skinned,
    /// so call this first where a run has to be the same every time.
    pub fn wait_for_cloth(&mut self) {
        let mut outfits = std::mem::take(&mut self.animation.outfits);
        for (id, outfit) in &mut outfits {
            let pose =
                self.objects.slot_of(*id).and_then(|slot| self.pose_of(self.objects.object(slot)));
            pose.iter().for_each(|pose| {
                outfit.cloths.iter_mut().for_each(|cloth| cloth.wait(pose.morph_weights()))
            });
        }
        self.animation.outfits = outfits;
    }

    /// Takes note of what an object that is always in memory now needs of the tick.
    pub(super) fn note_character(&mut self, slot: u32) {
        let ObjectInstance { id, character, jumps, .. } = self.objects.object(slot);
        let AnimationState { reporting, outfits, .. } = &mut self.animation;
        match character.as_ref().is_some_and(|character| character.animator.reports()) {
            true => _ = reporting.insert(*id),
            false => _ = reporting.remove(id),
        }
        let mut old = outfits.remove(id).map(|outfit| outfit.cloths).unwrap_or_default();
        let garments = character.iter().flat_map(|character| &character.garments);
        let cloths = Vec::from_iter(garments.map(|garment| {
            let kept = old.iter().position(|cloth| cloth.garment() == garment);
            kept.map_or_else(|| Cloth::new(garment), |place| old.swap_remove(place))
        }));
        outfits.extend((!cloths.is_empty()).then_some((*id, Outfit { cloths, jumps: *jumps })));
    }

    /// At the latest tick.
    pub(super) fn pose_of(&self, object: &ObjectInstance) -> Option<Pose> {
        let character = object.character.as_ref()?;
        let mut pose = character.animator.pose_at(self.objects.seconds() - character.epoch);
        character.plant_feet(&mut pose, &object.world_from_model, &self.terrain, 1.0);
        Some(pose)
    }

    /// Takes in what a character's animator has to report since it was last asked.
    pub(super) fn catch_up(&mut self, id: ThingId) {
        if !self.animation.reporting.contains(&id) {
            return;
        }
        let (now, slot) = (self.objects.seconds(), self.objects.slot_of(id));
        let Some((slot, character)) =
            slot.and_then(|slot| Some((slot, self.objects.character_mut(slot)?)))
        else {
            self.animation.reporting.remove(&id);
            return;
        };
        let character = Arc::make_mut(character);
        let step = character.animator.advance_to(now - character.epoch);
        self.animation.marks.extend(step.marks.into_iter().map(|mark| (id, mark)));
        if step.root_motion != RootMotion::default() {
            let RootMotion { translation, yaw, .. } = step.root_motion;
            let mut pose = self.objects.local(slot);
            let before = pose.position;
            pose.position += pose.rotation * (pose.scale * translation.as_dvec3());
            pose.rotation = (pose.rotation * DQuat::from_rotation_y(yaw.into())).normalize();
            // It keeps its height above the ground.
            let ground = |at: DVec3| self.terrain.height_at(at.x, at.z);
            if self.objects.parent(slot).is_none() {
                pose.position.y += ground(pose.position) - ground(before);
            }
            if let Err(error) = self.objects.move_to(slot, pose, Travel::Smooth) {
                log::warn!("root motion does not move the object {id}: {error}");
            }
        }
    }

    pub(super) fn follow_sockets(&mut self, how: Travel) {
        Vec::from_iter(self.animation.sockets.keys().copied())
            .into_iter()
            .for_each(|prop| self.follow_socket(prop, how));
    }

    /// A socket goes with its prop, its holder or that one's joint.
    pub(super) fn follow_socket(&mut self, prop: ThingId, how: Travel) {
        let held = || {
            let (Socket { holder, joint, transform }, slot) =
                (self.animation.sockets.get(&prop)?, self.objects.slot_of(prop)?);
            let parent = Some(self.objects.object(self.objects.parent(slot)?))
                .filter(|at| at.id == *holder)?;
            let (scale, rotation, position) = self
                .pose_of(parent)?
                .joint(joint)
                .ok()?
                .as_daffine3()
                .to_scale_rotation_translation();
            Some((
                slot,
                Transform { position, rotation: rotation.normalize(), scale }.compose(transform),
            ))
        };
        match held() {
            // A clip may scale a joint to nothing, and the prop then stays where it last was.
            Some((slot, pose)) => _ = self.objects.move_to(slot, pose, how),
            None => _ = self.animation.sockets.remove(&prop),
        }
    }

    fn step_cloth(&mut self, seconds: f32) {
        let mut outfits = std::mem::take(&mut self.animation.outfits);
        outfits.retain(|id, _| self.objects.slot_of(*id).is_some());
        if outfits.is_empty() {
            return;
        }
        let weather = self.weather.first().conditions(&self.weather.climate, self.clock);
        let mut wearers = Vec::from_iter(outfits.iter_mut().filter_map(|(id, outfit)| {
            let object = self.objects.find(*id)?;
            let distances = self.viewers.iter().map(|viewer| object.bounds().distance_to(*viewer));
            Some((distances.fold(f64::INFINITY, f64::min) as f32, object, outfit))
        }));
        wearers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let step =
            |(rank, (distance, object, outfit)): (usize, (f32, &ObjectInstance, &mut Outfit))| {
                let distance = distance.max(rank as f32 * METRES_PER_RANK);
                if !Cloth::is_simulated_at(distance) && !outfit.cloths.iter().any(Cloth::is_active)
                {
                    return;
                }
                let (Some(pose), origin) =
                    (self.pose_of(object), object.world_from_model.translation)
                else {
                    return;
                };
                let inputs = ClothInputs {
                    seconds,
                    palette: pose.palette(),
                    morph_weights: pose.morph_weights(),
                    world_from_model: object.world_from_model,
                    has_jumped: std::mem::replace(&mut outfit.jumps, object.jumps) != object.jumps,
                    wind: Vec3::new(weather.wind.x, 0.0, weather.wind.y),
                    rain: (weather.rainfall / SOAKING_RAINFALL).min(1.0),
                    distance,
                    // What is under the terrain, as in a cellar, has a floor of its own.
                    ground: Some(self.terrain.height_at(origin.x, origin.z).min(origin.y)),
                };
                outfit.cloths.iter_mut().for_each(|cloth| cloth.step(inputs));
            };
        wearers.into_par_iter().enumerate().for_each(step);
        self.animation.outfits = outfits;
    }
}
