//! Poses a skeleton by forward and two-bone inverse kinematics, and samples poses into clips.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use crate::rig::{Bone, Clip, Interpolation, Joint, Skeleton, Track, TrackTarget, Trs};

/// The root is joint 0 and never moves. Its child, the hips, is the only joint that slides.
pub const HIPS: usize = 1;

/// A skeleton that is bound with no joint turned, so that a joint's axes are the model's.
#[derive(Default)]
pub struct Armature {
    /// Each joint's name, parent and place in the model.
    joints: Vec<(String, Option<usize>, Vec3)>,
}

impl Armature {
    pub fn add(&mut self, name: &str, parent: Option<usize>, place: Vec3) -> usize {
        self.joints.push((name.into(), parent, place));
        self.joints.len() - 1
    }

    /// Adds a chain of joints on the left, and then its mirror image.
    pub fn add_limbs(&mut self, parent: usize, chain: &[(&str, Vec3)]) {
        for (suffix, side) in [("l", 1.0), ("r", -1.0)] {
            chain.iter().fold(parent, |parent, (name, place)| {
                self.add(&format!("{name}_{suffix}"), Some(parent), place.with_x(place.x * side))
            });
        }
    }

    pub fn skeleton(&self) -> Skeleton {
        let joint = |index: usize| Joint {
            name: self.joints[index].0.clone(),
            parent: self.joints[index].1.map(|parent| parent as u32),
            rest: Trs::at(self.offset(index)),
        };
        let bone = |index: usize| Bone {
            joint: index as u32,
            inverse_bind: Affine3A::from_translation(-self.joints[index].2),
        };
        let (joints, bones) = (0..self.joints.len()).map(|at| (joint(at), bone(at))).unzip();
        Skeleton { joints, bones, morphs: Vec::new() }
    }

    fn offset(&self, joint: usize) -> Vec3 {
        let (_, parent, place) = self.joints[joint];
        place - parent.map_or(Vec3::ZERO, |parent| self.joints[parent].2)
    }

    /// A loop of `steps` even steps. `pose` is given the phase, from 0 to 1. Joints that it never
    /// turns have no track.
    pub fn clip(
        &self,
        name: &str,
        seconds: f32,
        steps: usize,
        pose: impl Fn(&mut Posture, f32),
    ) -> Clip {
        let sample = |step: usize| {
            let turns = vec![Quat::IDENTITY; self.joints.len()];
            let mut posture = Posture { armature: self, turns, shift: Vec3::ZERO };
            pose(&mut posture, (step % steps) as f32 / steps as f32);
            posture
        };
        let postures = Vec::from_iter((0..=steps).map(sample));
        let times = Arc::from_iter((0..=steps).map(|step| step as f32 / steps as f32 * seconds));
        let track = |target, value: &dyn Fn(&Posture) -> Vec4| Track {
            target,
            interpolation: Interpolation::Linear,
            times: Arc::clone(&times),
            values: postures.iter().map(value).collect(),
        };
        let mut tracks = Vec::new();
        if postures.iter().any(|posture| posture.shift != Vec3::ZERO) {
            let target = TrackTarget::Translation(HIPS as u32);
            tracks.push(track(target, &|at| (self.offset(HIPS) + at.shift).extend(0.0)));
        }
        for joint in 0..self.joints.len() {
            if postures.iter().any(|posture| posture.turns[joint] != Quat::IDENTITY) {
                tracks.push(track(TrackTarget::Rotation(joint as u32), &|at| {
                    Vec4::from(at.turns[joint].normalize()) * at.turns[joint].w.signum()
                }));
            }
        }
        Clip { name: name.into(), seconds, tracks, marks: Vec::new() }
    }
}

pub struct Posture<'a> {
    armature: &'a Armature,
    /// Each within its parent.
    pub turns: Vec<Quat>,
    /// Of the hips.
    pub shift: Vec3,
}

impl Posture<'_> {
    /// A joint's rotation and place in the model.
    fn placed(&self, joint: usize) -> (Quat, Vec3) {
        let (turn, place) = self.parent_placed(joint);
        let shift = if joint == HIPS { self.shift } else { Vec3::ZERO };
        (turn * self.turns[joint], place + turn * self.armature.offset(joint) + shift)
    }

    fn parent_placed(&self, joint: usize) -> (Quat, Vec3) {
        self.armature.joints[joint].1.map_or((Quat::IDENTITY, Vec3::ZERO), |at| self.placed(at))
    }

    /// Sets a joint's rotation in the model, whatever its parents do.
    pub fn aim(&mut self, joint: usize, turn: Quat) {
        self.turns[joint] = self.parent_placed(joint).0.inverse() * turn;
    }

    /// Turns `upper` and the next joint so that the one after lies at `target`, by the law of
    /// cosines. The middle joint bends about `hinge`: +X for a knee, and −X for an elbow.
    pub fn reach(&mut self, upper: usize, target: Vec3, hinge: Vec3) {
        let bones = [1, 2].map(|next| self.armature.offset(upper + next));
        let ([a, b], span) = (bones.map(Vec3::length), target - self.placed(upper).1);
        let (length, along) = (span.length().min(0.9999 * (a + b)), span.normalize());
        let foot = (a * a - b * b + length * length) / (2.0 * length);
        let out = along.cross(hinge).normalize();
        let middle = along * foot + out * (a * a - foot * foot).max(0.0).sqrt();
        let frame = |bone: Vec3, hinge: Vec3| {
            let (y, z) = (bone.normalize(), hinge.cross(bone).normalize());
            Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z))
        };
        let (posed, bound) = (out.cross(along), Vec3::X * hinge.x.signum());
        for (next, bone) in [middle, along * length - middle].into_iter().enumerate() {
            self.aim(upper + next, frame(bone, posed) * frame(bones[next], bound).inverse());
        }
    }
}

/// In degrees. Pitch tips the top forwards, yaw turns to the left, and roll tips the top to the right.
pub fn turn(pitch: f32, yaw: f32, roll: f32) -> Quat {
    Quat::from_euler(glam::EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians())
}

/// A cosine with a period of 1, which is greatest at `peak`.
pub fn swing(phase: f32, peak: f32) -> f32 {
    (TAU * (phase - peak)).cos()
}
