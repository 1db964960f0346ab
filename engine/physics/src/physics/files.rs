//! Starting what the world's files describe, and following them as they are edited.

use std::collections::BTreeMap;
use std::time::Duration;

use rainshadow_core::error::Result;
use rainshadow_world::{ThingId, Transform, World};
use rapier3d_f64::prelude::Pose;

use super::Physics;
use super::following::is_same;
use crate::body::Body;
use crate::breaking::PendingPrefab;
use crate::budget::BreakBudget;
use crate::file::{FiledBlasts, FiledBody, FiledJoint, FiledJoints};
use crate::joints::JointId;
use crate::settings::PhysicsSettings;
use crate::shapes::pose_of;

/// The pieces that a blast needs are asked for this long before it goes off.
const FUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct FileState {
    pub edition: Option<u64>,
    /// Each with the pose that it started from.
    bodies: BTreeMap<ThingId, (Body, Transform)>,
    joints: Vec<(FiledJoint, JointId)>,
    /// The blasts before this time have had their pieces asked for.
    pub anticipated: Duration,
}

impl FileState {
    pub fn body(&self, object: ThingId) -> Option<Body> {
        self.bodies.get(&object).map(|(body, _)| *body)
    }
}

impl Physics {
    pub(super) fn read_files(&mut self, world: &mut World) -> Result<()> {
        (self.files.edition, self.files.anticipated) = (Some(world.edition()), self.time);
        let settings = world.section::<PhysicsSettings>().copied().unwrap_or_default();
        let old = std::mem::replace(&mut self.settings, settings);
        if (old.breaks_per_step, old.break_patience)
            != (settings.breaks_per_step, settings.break_patience)
        {
            self.budget = BreakBudget::new(settings.breaks_per_step, settings.break_patience)?;
        }
        self.solver.rapier.gravity = glam::DVec3::NEG_Y * settings.gravity;
        for id in self.breaking.outdated(world)? {
            self.clear_ruin(world, id);
        }
        let has_restarted = self.read_bodies(world)?;
        self.read_joints(world, has_restarted)
    }

    /// A body whose table has changed starts again, and the others go on. Returns whether any did.
    fn read_bodies(&mut self, world: &mut World) -> Result<bool> {
        let filed =
            Vec::from_iter(world.resident_data::<FiledBody>().map(|(id, body)| (id, body.0)));
        let (mut old, mut has_restarted) = (std::mem::take(&mut self.files.bodies), false);
        for (id, body) in filed {
            let (object, was) = (world.object_id(id)?, old.remove(&id));
            let now = world.object_pose(object)?;
            // The world puts an object back if the rest of its table has changed.
            let shown = self.solver.carrier(id).map(|handle| self.solver.state(handle).shown);
            let is_put_back = shown.is_some_and(|shown| !is_same(shown, pose_of(now)));
            let start = was
                .filter(|_| !is_put_back && shown.is_some())
                .map_or(now, |(_, start)| start.with_scale(now.scale));
            if is_put_back || was.is_none_or(|(was, _)| was != body) {
                self.clear_ruin(world, id);
                if start != now {
                    world.teleport_object(object, start)?;
                }
                self.set_body(world, object, Some(body))?;
                has_restarted = true;
            }
            self.files.bodies.insert(id, (body, start));
        }
        for id in old.into_keys() {
            self.drop_body(id);
            world.object_id(id).map_or(Ok(()), |object| self.follow_family(world, object))?;
        }
        Ok(has_restarted)
    }

    fn read_joints(&mut self, world: &World, has_restarted: bool) -> Result<()> {
        let filed = world.section::<FiledJoints>().map_or(&[][..], |all| &all.0);
        let is_alike = filed.len() == self.files.joints.len()
            && filed.iter().zip(&self.files.joints).all(|(new, (old, _))| new.is_like(old));
        if is_alike && !has_restarted {
            return Ok(());
        }
        for (_, id) in std::mem::take(&mut self.files.joints) {
            // It may have gone with its body.
            _ = self.remove_joint(id);
        }
        for filed in filed {
            let find = |id, key| {
                world
                    .object_id(id)
                    .map_err(|_| filed.error(&format!("no one object has the name in `{key}`")))
            };
            let (body, to) =
                (find(filed.body, "body")?, filed.to.map(|id| find(id, "to")).transpose()?);
            if self.solver.carrier(filed.body).is_none() {
                return Err(filed.error("the object in `body` has no dynamic `body` of its own"));
            }
            // Its points are for the bodies as they started.
            let start =
                |object: rainshadow_world::ObjectId| match self.files.bodies.get(&object.into()) {
                    Some((_, start)) => Ok(pose_of(*start)),
                    None => world.object_pose(object).map(pose_of),
                };
            let poses = [to.map_or(Ok(Pose::IDENTITY), start)?, start(body)?];
            let id = self
                .join(world, &filed.joint, (body, to), poses)
                .map_err(|error| filed.error(&error.to_string()))?;
            self.files.joints.push((filed.clone(), id));
        }
        Ok(())
    }

    /// Lines up the files' blasts whose times lie within the coming step.
    pub(super) fn time_blasts(&mut self, world: &World, step: Duration) -> Result<()> {
        self.blasts.extend(
            blasts_between(world, self.time, self.time + step).iter().map(|(_, blast)| blast),
        );
        self.anticipate_blasts(world).map(drop)
    }

    pub(super) fn anticipate_blasts(&mut self, world: &World) -> Result<Vec<PendingPrefab>> {
        let (from, mut all) =
            (std::mem::replace(&mut self.files.anticipated, self.time + FUSE), Vec::new());
        for (_, blast) in blasts_between(world, from, self.time + FUSE) {
            all.extend(self.breaking.anticipate_blast(world, &self.solver, blast)?);
        }
        Ok(all)
    }
}

fn blasts_between(
    world: &World,
    from: Duration,
    to: Duration,
) -> &[(Duration, crate::blast::Blast)] {
    let all = world.section::<FiledBlasts>().map_or(&[][..], |all| &all.0);
    let [first, last] = [from.min(to), to].map(|time| all.partition_point(|(at, _)| *at < time));
    &all[first..last]
}
