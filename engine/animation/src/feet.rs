//! Foot placement by two-bone inverse kinematics. Clips are made on level ground, so each foot is
//! raised by the height of the real ground under it, and the body sinks to let the lowest one reach.

use glam::{Affine3A, Quat, Vec3};
use rainshadow_asset::model::AnimationSet;
use rainshadow_asset::rig::Skeleton;
use rainshadow_core::error::{Error, Result};

use crate::hierarchy::{lineage, rest_in_model};
use crate::names;

/// A foot is raised or lowered by at most this share of its leg's length.
const MOST_LIFT: f32 = 0.45;
/// A foot that a clip lifts by this share of it no longer tilts with the ground.
const AIRBORNE: f32 = 0.2;

/// The ground under a point, in the model's axes and units.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    height: f32,
    normal: Vec3,
}

impl Footing {
    /// Its Y, and the direction straight out of it.
    pub fn new(height: f32, normal: Vec3) -> Self {
        Self {
            height: if height.is_finite() { height } else { 0.0 },
            normal: normal.normalize_or(Vec3::Y),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub ankle: u32,
    knee: u32,
    hip: u32,
    length: f32,
    /// The ankle's Y at rest.
    sole: f32,
}

fn place(joints: &[Affine3A], joint: u32) -> Vec3 {
    joints[joint as usize].translation.into()
}

impl Leg {
    pub fn new(set: &AnimationSet, foot: &str) -> Result<Self> {
        let line = Vec::from_iter(lineage(&set.skeleton, names::joint(set, foot)?).take(3));
        let [ankle, knee, hip] = line[..] else {
            return Err(Error::argument("foot", format!("`{foot}` has no knee and hip above it")));
        };
        let rest = rest_in_model(&set.skeleton);
        let [low, middle, top] = [ankle, knee, hip].map(|joint| place(&rest, joint));
        Ok(Self {
            ankle,
            knee,
            hip,
            length: top.distance(middle) + middle.distance(low),
            sole: low.y,
        })
    }

    /// Bends the knee to the right length by the law of cosines, and then aims the hip.
    fn reach(&self, skeleton: &Skeleton, joints: &mut [Affine3A], target: Vec3) -> Quat {
        let [hip, knee, ankle] =
            [self.hip, self.knee, self.ankle].map(|joint| place(joints, joint));
        let (thigh, shin) = (hip - knee, ankle - knee);
        let cosine = (thigh.length_squared() + shin.length_squared()
            - hip.distance_squared(target))
            / (2.0 * thigh.length() * shin.length());
        if !cosine.is_finite() {
            return Quat::IDENTITY;
        }
        // A straight leg has no plane of its own, so its knee goes forwards.
        let axis =
            Some(thigh.normalize().cross(shin.normalize())).filter(|axis| axis.length() > 0.01);
        let opening = cosine.clamp(-1.0, 1.0).acos() - thigh.angle_between(shin);
        let bend = Quat::from_axis_angle(axis.map_or(Vec3::NEG_X, Vec3::normalize), opening);
        turn(skeleton, joints, self.knee, bend);
        let [from, to] =
            [place(joints, self.ankle), target].map(|at| (at - hip).normalize_or(Vec3::NEG_Y));
        let aim = Quat::from_rotation_arc(from, to);
        turn(skeleton, joints, self.hip, aim);
        aim * bend
    }
}

/// Turns a joint, with its descendants, about its own place.
fn turn(skeleton: &Skeleton, joints: &mut [Affine3A], pivot: u32, rotation: Quat) {
    let centre = place(joints, pivot);
    let about = Affine3A::from_rotation_translation(rotation, centre - rotation * centre);
    for joint in pivot..joints.len() as u32 {
        if lineage(skeleton, joint).take_while(|at| *at >= pivot).any(|at| at == pivot) {
            joints[joint as usize] = about * joints[joint as usize];
        }
    }
}

/// `joints` are in the model's space.
pub(crate) fn plant(
    skeleton: &Skeleton,
    legs: &[Leg],
    joints: &mut [Affine3A],
    ground: impl Fn(Vec3) -> Footing,
) {
    // On more than two legs the whole body pitches with the slope, as the legs alone could not reach.
    let slope = if legs.len() > 2 { ground(Vec3::ZERO).normal } else { Vec3::Y };
    let pitch = Quat::from_rotation_x(slope.z.atan2(slope.y));
    let step = |leg: &Leg| {
        let (level, most) = (place(joints, leg.ankle), MOST_LIFT * leg.length);
        let sole = pitch * level.with_y(0.0);
        let Footing { height, normal } = ground(sole);
        let planted =
            1.0 - ((level.y - leg.sole) / (AIRBORNE * leg.length).max(1e-9)).clamp(0.0, 1.0);
        let tilt = Quat::IDENTITY.lerp(Quat::from_rotation_arc(pitch * Vec3::Y, normal), planted);
        (pitch * level, (height - sole.y).clamp(-most, most), tilt)
    };
    let steps = Vec::from_iter(legs.iter().map(step));
    let sink = steps.iter().map(|(_, lift, _)| *lift).reduce(f32::min).unwrap_or(0.0);
    let body = Affine3A::from_rotation_translation(pitch, Vec3::Y * sink);
    joints.iter_mut().for_each(|joint| *joint = body * *joint);
    for (leg, (ankle, lift, tilt)) in legs.iter().zip(steps) {
        let swung = leg.reach(skeleton, joints, ankle + Vec3::Y * lift);
        turn(skeleton, joints, leg.ankle, tilt * swung.inverse());
    }
}
