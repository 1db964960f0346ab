//! What a person does while standing, as keyed curves over planted feet.

use glam::vec3;

use super::body::ANKLE;
use super::gaits::{hang_arm, place_foot};
use super::skeleton::{CHEST, HEAD, NECK, SHOULDERS, SPINE};
use crate::builtin::characters::posing::{Armature, HIPS, swing, turn};
use crate::builtin::characters::sculpt::field::{curve, ramp};
use crate::rig::Clip;

/// Two breaths, a shift of weight from one leg to the other, and a glance each way.
pub fn idle(armature: &Armature) -> Clip {
    armature.clip("idle", 6.0, 72, |posture, phase| {
        let breath = swing(2.0 * phase, 0.4);
        let weight = 1.0 - 1.7 * (ramp(0.25, 0.48, phase) - ramp(0.75, 1.0, phase));
        let glance = 28.0 * (ramp(0.12, 0.22, phase) - ramp(0.36, 0.48, phase))
            - 14.0 * (ramp(0.58, 0.67, phase) - ramp(0.78, 0.92, phase));
        let nod = curve(&[(0.0, 1.0), (0.25, -2.0), (0.52, 3.0), (0.75, 0.0), (1.0, 1.0)], phase);
        posture.shift = vec3(0.028 * weight, -0.009, 0.008);
        posture.aim(HIPS, turn(0.0, 2.0 * weight, 3.0 * weight));
        posture.aim(SPINE, turn(0.5 - 0.3 * breath, 0.05 * glance, 0.5 * weight));
        posture.aim(CHEST, turn(1.0 - 1.0 * breath, 0.12 * glance, -1.5 * weight));
        posture.aim(NECK, turn(4.0, 0.5 * glance, 0.0));
        posture.aim(HEAD, turn(nod, glance, 0.8 * weight));
        for (side, ahead) in [-0.01, 0.03].into_iter().enumerate() {
            place_foot(posture, side, ANKLE + vec3(0.0, 0.0, ahead), 0.0, 0.0, 10.0);
            hang_arm(posture, side, -3.0 + breath, 17.0 + 4.0 * side as f32 + 1.5 * breath);
        }
    })
}

/// It moves only the right arm, so it can be layered over any other clip.
pub fn wave(armature: &Armature) -> Clip {
    armature.clip("wave", 0.7, 16, |posture, phase| {
        let (shoulder, upright) = (SHOULDERS[1], turn(0.0, 0.0, 35.0));
        let in_arm = |turn| upright.inverse() * turn * upright;
        posture.turns[shoulder] = turn(0.0, 0.0, -10.0);
        posture.turns[shoulder + 1] = turn(0.0, 30.0, -58.0) * turn(0.0, -65.0, 0.0) * upright;
        posture.turns[shoulder + 2] =
            in_arm(turn(-98.0 - 16.0 * swing(phase, 0.0), 0.0, 0.0) * turn(0.0, 40.0, 0.0));
        posture.turns[shoulder + 3] =
            in_arm(turn(-12.0 * swing(phase, 0.12), 0.0, 0.0) * turn(0.0, 30.0, -15.0));
    })
}
