//! From a ragdoll's bodies back to its skeleton. A joint that has no body keeps the place within its
//! parent that it had when the ragdoll began.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rainshadow_asset::rig::{Skeleton, Trs};
use rapier3d_f64::prelude::Pose as Frame;

use super::fit::RagdollPlan;
use super::frame::joint_at;

pub struct PoseDriver {
    /// As the ragdoll began: each joint in the model, and within its parent.
    start: Vec<Affine3A>,
    locals: Vec<Trs>,
}

/// It is `None` under a parent that has been scaled to nothing.
fn local_of(
    skeleton: &Skeleton,
    joints: &[Affine3A],
    joint: usize,
    placed: Affine3A,
) -> Option<Trs> {
    let within = skeleton.joints[joint]
        .parent
        .map_or(placed, |parent| joints[parent as usize].inverse() * placed);
    let (scale, rotation, translation) = within.to_scale_rotation_translation();
    Some(Trs { translation, rotation: rotation.normalize(), scale })
        .filter(|local| local.matrix().is_finite())
}

impl PoseDriver {
    pub fn new(skeleton: &Skeleton, start: &[Affine3A]) -> Self {
        let hidden = Trs { scale: Vec3::ZERO, ..Trs::at(Vec3::ZERO) };
        let local = |(joint, placed): (usize, &Affine3A)| {
            local_of(skeleton, start, joint, *placed).unwrap_or(hidden)
        };
        Self { start: start.into(), locals: start.iter().enumerate().map(local).collect() }
    }

    /// Each joint within its parent, and a box round the skin, given the frame of each of the plan's parts.
    pub fn pose(
        &self,
        plan: &RagdollPlan,
        frames: impl Iterator<Item = Frame>,
    ) -> (Arc<[Trs]>, [Vec3; 2]) {
        let (skeleton, mut locals, mut joints) =
            (plan.skeleton(), self.locals.clone(), Vec::<Affine3A>::new());
        let mut driven = plan.parts.iter().map(|part| part.joint).zip(frames).peekable();
        for (joint, local) in locals.iter_mut().enumerate() {
            if let Some((_, frame)) = driven.next_if(|(own, _)| *own == joint) {
                let placed = joint_at(frame, &self.start[joint], plan.scale);
                let driven = local_of(skeleton, &joints, joint, placed).unwrap_or(*local);
                // A hard blow parts the solver's joints for a moment, which must not stretch the skin.
                *local = if joint == plan.parts[0].joint {
                    driven
                } else {
                    Trs { rotation: driven.rotation, ..*local }
                };
            }
            let parent = skeleton.joints[joint].parent;
            joints.push(
                parent.map_or(Affine3A::IDENTITY, |parent| joints[parent as usize])
                    * local.matrix(),
            );
        }
        (locals.into(), plan.bounds(&joints))
    }
}
