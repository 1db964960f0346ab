//! Root motion: the level travel of one joint is taken out of the pose, and given to the object.

use glam::{Affine3A, Quat, Vec3};
use rainshadow_asset::model::AnimationSet;
use rainshadow_asset::rig::{Clip, Trs};

use crate::hierarchy::{lineage, rest_pose};
use crate::keyframes::sample_joints;

/// A step over the ground, in the model's axes and units: a move, and then a turn about the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// Its Y is zero.
    pub translation: Vec3,
    /// About +Y, in radians.
    pub yaw: f32,
}

impl RootMotion {
    fn rotation(self) -> Quat {
        Quat::from_rotation_y(self.yaw)
    }

    pub(crate) fn then(self, next: Self) -> Self {
        let translation = self.translation + self.rotation() * next.translation;
        Self { translation, yaw: self.yaw + next.yaw }
    }

    fn inverse(self) -> Self {
        Self { translation: self.rotation().inverse() * -self.translation, yaw: -self.yaw }
    }

    /// By squaring, as a long step may span any number of loops.
    fn repeated(self, count: i64) -> Self {
        match count {
            0 => Self::default(),
            ..0 => self.inverse().repeated(-count),
            _ if count % 2 == 1 => self.then(self.repeated(count - 1)),
            _ => self.then(self).repeated(count / 2),
        }
    }

    pub(crate) fn towards(self, other: Self, share: f32) -> Self {
        let translation = self.translation.lerp(other.translation, share);
        Self { translation, yaw: self.yaw + (other.yaw - self.yaw) * share }
    }
}

/// The joint whose travel moves the object.
#[derive(Clone)]
pub(crate) struct RootJoint {
    pub joint: u32,
    /// Whether its heading turns the object too.
    pub turns: bool,
    model_from_parent: Affine3A,
}

impl RootJoint {
    pub fn new(set: &AnimationSet, joint: u32, turns: bool) -> Self {
        let ancestors = lineage(&set.skeleton, joint).skip(1);
        let rests = ancestors.map(|at| set.skeleton.joints[at as usize].rest.matrix());
        let model_from_parent = rests.fold(Affine3A::IDENTITY, |below, above| above * below);
        Self { joint, turns, model_from_parent }
    }

    fn parent_rotation(&self) -> Quat {
        self.model_from_parent.to_scale_rotation_translation().1.normalize()
    }

    /// What a clip has travelled between its start and `time`.
    fn travel(&self, set: &AnimationSet, clip: &Clip, time: f32) -> RootMotion {
        let joint = self.joint as usize;
        let [start, now] = [0.0, time].map(|time| {
            let mut locals = Vec::from_iter(rest_pose(&set.skeleton).take(joint + 1));
            sample_joints(clip, time, &mut locals, |at| at == joint);
            locals[joint]
        });
        let parent = self.parent_rotation();
        let turn = parent * now.rotation * start.rotation.inverse() * parent.inverse();
        // The twist about Y, of a swing and a twist.
        let twist = 2.0 * (turn.y * turn.w.signum()).atan2(turn.w.abs());
        let yaw = if self.turns { twist } else { 0.0 };
        let place = |local: Trs| self.model_from_parent.transform_point3(local.translation);
        let translation = place(now) - Quat::from_rotation_y(yaw) * place(start);
        RootMotion { translation: translation.with_y(0.0), yaw }
    }

    /// Between two phases of a clip, which are in loops.
    pub fn between(&self, set: &AnimationSet, clip: &Clip, [from, to]: [f64; 2]) -> RootMotion {
        use std::f32::consts::{PI, TAU};
        let within =
            |phase: f64| self.travel(set, clip, (phase - phase.floor()) as f32 * clip.seconds);
        let loops =
            self.travel(set, clip, clip.seconds).repeated((to.floor() - from.floor()) as i64);
        let step = within(from).inverse().then(loops).then(within(to));
        RootMotion { yaw: (step.yaw + PI).rem_euclid(TAU) - PI, ..step }
    }

    /// Takes the travel out of a clip's `sampled` joints.
    pub fn hold(&self, set: &AnimationSet, clip: &Clip, time: f32, sampled: &mut [Trs]) {
        let (back, local) =
            (self.travel(set, clip, time).inverse(), &mut sampled[self.joint as usize]);
        let place = self.model_from_parent.transform_point3(local.translation);
        let place = back.translation + back.rotation() * place;
        local.translation = self.model_from_parent.inverse().transform_point3(place);
        let parent = self.parent_rotation();
        local.rotation = parent.inverse() * back.rotation() * parent * local.rotation;
    }
}
