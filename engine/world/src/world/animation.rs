//! Animation's stage of the tick: marks and root motion, props in their sockets, and then cloth.
//!
//! A character that has none of these is never visited. Its pose is a closed form of the time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rainshadow_animation::{Mark, Pose, RootMotion};
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{ObjectInstance, Transform, Travel};

/// Where a prop is held.
pub(crate) struct Socket {
    pub holder: ThingId,
    pub joint: String,
    pub transform: Transform,
}

#[derive(Default)]
pub(crate) struct AnimationState {
    /// The characters that report marks or root motion.
    reporting: BTreeSet<ThingId>,
    /// By their props.
    pub sockets: BTreeMap<ThingId, Socket>,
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

    /// Takes note of what an object that is always in memory now needs of the tick.
    pub(super) fn note_character(&mut self, slot: u32) {
        let object = self.objects.object(slot);
        match object.character.as_ref().is_some_and(|character| character.animator.reports()) {
            true => _ = self.animation.reporting.insert(object.id),
            false => _ = self.animation.reporting.remove(&object.id),
        }
        self.outfits.note(object);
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
        let sockets = self.animation.sockets.iter();
        let mut all = Vec::from_iter(sockets.map(|(prop, socket)| (socket.holder, *prop)));
        all.sort_unstable();
        for held in all.chunk_by(|a, b| a.0 == b.0) {
            self.follow_holder(held[0].0, &Vec::from_iter(held.iter().map(|at| at.1)), how);
        }
    }

    /// Moves some of a holder's props. Where they are is gameplay, so it is posed whether or not it is
    /// seen, but only as far as they need. A socket goes with its prop, its holder or that one's joint.
    pub(super) fn follow_holder(&mut self, holder: ThingId, props: &[ThingId], how: Travel) {
        let pose = self.objects.find(holder).and_then(|object| {
            let character = object.character.as_ref()?;
            let joints = props.iter().map(|prop| self.animation.sockets[prop].joint.as_str());
            let time = self.objects.seconds() - character.epoch;
            let mut pose = character.animator.pose_of_joints(time, joints);
            character.plant_feet(&mut pose, &object.world_from_model, &self.terrain, 1.0);
            Some(pose)
        });
        for prop in props {
            let held = || {
                let Socket { joint, transform, .. } = &self.animation.sockets[prop];
                let slot = self.objects.slot_of(*prop)?;
                let is_held = self.objects.object(self.objects.parent(slot)?).id == holder;
                let joint = pose.as_ref().filter(|_| is_held)?.joint(joint).ok()?;
                let (scale, rotation, position) =
                    joint.as_daffine3().to_scale_rotation_translation();
                let joint = Transform { position, rotation: rotation.normalize(), scale };
                Some((slot, joint.compose(transform)))
            };
            match held() {
                // A clip may scale a joint to nothing, and the prop then stays where it last was.
                Some((slot, pose)) => _ = self.objects.move_to(slot, pose, how),
                None => _ = self.animation.sockets.remove(prop),
            }
        }
    }
}
