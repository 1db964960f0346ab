//! The person's joints, and the skin weights that tie each place to them.

use glam::{Vec3, vec3};

use super::body::{self, ANKLE, BALL, ELBOW, HIP, KNEE, WRIST, from_arm, to_arm};
use crate::builtin::characters::posing::{Armature, HIPS};
use crate::builtin::characters::sculpt::Weights;
use crate::builtin::characters::sculpt::field::{mirror, ramp};

pub const SPINE: usize = 2;
pub const CHEST: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;
/// Left and right. The upper arm, forearm and hand follow each.
pub const SHOULDERS: [usize; 2] = [6, 10];
/// Left and right. The shin, foot and toe follow each.
pub const THIGHS: [usize; 2] = [14, 18];

pub fn armature() -> Armature {
    let mut armature = Armature::default();
    let trunk = [
        ("root", Vec3::ZERO),
        ("hips", vec3(0.0, 0.96, 0.0)),
        ("spine", vec3(0.0, 1.08, -0.015)),
        ("chest", vec3(0.0, 1.24, -0.02)),
        ("neck", vec3(0.0, 1.48, -0.025)),
        ("head", vec3(0.0, 1.59, -0.005)),
    ];
    trunk.into_iter().fold(None, |parent, (name, place)| Some(armature.add(name, parent, place)));
    let arm = [
        ("shoulder", vec3(0.03, 1.43, 0.0)),
        ("upper_arm", from_arm(Vec3::ZERO)),
        ("forearm", from_arm(Vec3::Y * ELBOW)),
        ("hand", from_arm(Vec3::Y * WRIST)),
    ];
    armature.add_limbs(CHEST, &arm);
    armature.add_limbs(HIPS, &[("thigh", HIP), ("shin", KNEE), ("foot", ANKLE), ("toe", BALL)]);
    armature
}

/// How much a place belongs to an arm, rather than to the trunk or a leg.
pub fn arm_share(p: Vec3) -> f32 {
    let width = 0.012 + 0.04 * ramp(1.22, 1.38, p.y);
    ramp(-width, width, body::torso(p).min(body::leg(p)) - body::arm(p)) * ramp(1.56, 1.5, p.y)
}

/// How much a place belongs to a leg. The border rises outwards, as the groin does.
pub fn leg_share(p: Vec3) -> f32 {
    ramp(0.075, -0.085, p.y - 0.865 - 0.45 * p.x.abs().min(0.16))
}

pub fn weights(p: Vec3) -> Weights {
    let (mut weights, side) = (Weights::on(HIPS), usize::from(p.x < 0.0));
    let (shoulder, down_arm) = (SHOULDERS[side], to_arm(p).y);
    weights.pass(HIPS, shoulder + 1, arm_share(p));
    weights.pass(shoulder + 1, shoulder + 2, ramp(0.04, -0.04, down_arm - ELBOW));
    weights.pass(shoulder + 2, shoulder + 3, ramp(0.02, -0.025, down_arm - WRIST));

    let crotch = 0.001 + 0.04 * ramp(0.76, 0.86, p.y);
    share_legs(&mut weights, leg_share(p), ramp(-crotch, crotch, p.x));
    let thigh = THIGHS[side];
    weights.pass(thigh, thigh + 1, ramp(0.055, -0.055, p.y - KNEE.y));
    weights.pass(thigh + 1, thigh + 2, ramp(0.045, -0.02, p.y - ANKLE.y - 0.3 * p.z.max(0.0)));
    weights.pass(thigh + 2, thigh + 3, ramp(-0.02, 0.02, p.z - BALL.z));

    share_trunk(&mut weights, p);
    // The jaw hangs below the head's joint, so the border dips to the front.
    let up_neck = p.y + 0.55 * p.z;
    weights.pass(CHEST, NECK, ramp(1.46, 1.52, up_neck) * ramp(1.42, 1.48, p.y));
    weights.pass(NECK, HEAD, ramp(1.505, 1.555, up_neck));
    weights.pass(CHEST, shoulder, ramp(0.06, 0.17, mirror(p).x) * ramp(1.28, 1.42, p.y));
    weights
}

/// A skirt follows the leg on each side, and stretches between them.
pub fn skirt_weights(p: Vec3) -> Weights {
    let mut weights = Weights::on(HIPS);
    let legs = ramp(1.0, 0.82 - 0.06 * ramp(0.05, -0.1, p.z), p.y);
    let between = 0.04 + 0.015 * ramp(0.6, 0.3, p.y);
    share_legs(&mut weights, legs, ramp(-between, between, p.x));
    for thigh in THIGHS {
        let follows = 0.7 + 0.3 * ramp(0.1, -0.05, p.z);
        weights.pass(thigh, thigh + 1, follows * ramp(0.16, -0.1, p.y - KNEE.y));
    }
    share_trunk(&mut weights, p);
    weights
}

fn share_legs(weights: &mut Weights, legs: f32, left: f32) {
    weights.pass(HIPS, THIGHS[1], legs);
    weights.pass(THIGHS[1], THIGHS[0], left);
}

fn share_trunk(weights: &mut Weights, p: Vec3) {
    weights.pass(HIPS, SPINE, ramp(1.0, 1.16, p.y));
    weights.pass(SPINE, CHEST, ramp(1.14, 1.3, p.y));
}
