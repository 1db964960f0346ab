//! Walking and running. The feet follow planned paths, the legs reach them by inverse kinematics,
//! and the rest of the body swings against them.

use glam::{Vec3, vec3};

use super::body::{ANKLE, BALL, HEEL};
use super::skeleton::{CHEST, HEAD, NECK, SHOULDERS, SPINE, THIGHS};
use crate::builtin::characters::posing::{Armature, HIPS, Posture, swing, turn};
use crate::builtin::characters::sculpt::field::{curve, ramp};
use crate::rig::Clip;

/// Phases are shares of a cycle from the left foot's strike, and angles are in degrees.
pub struct Gait {
    name: &'static str,
    speed: f32,
    seconds: f32,
    /// The phase at which a foot leaves the ground.
    toe_off: f32,
    /// Where the heel lands.
    strike: Vec3,
    /// The foot's pitch by phase. It rocks on its heel while that is negative, and then on its ball.
    pitch: &'static [(f32, f32)],
    /// The ankle's way through the air, by phase.
    flight: &'static [(f32, Vec3)],
    /// The hips' mean drop, their bob, and the phase at which they are lowest.
    bob: [f32; 3],
    sway: f32,
    lean: f32,
    twist: f32,
    /// The mean and the swing, forwards.
    upper_arm: [f32; 2],
    elbow: [f32; 2],
}

pub const WALK: Gait = Gait {
    name: "walk",
    speed: 1.4,
    seconds: 1.04,
    toe_off: 0.6,
    strike: vec3(0.075, 0.0, 0.27),
    pitch: &[
        (0.0, -18.0),
        (0.1, 0.0),
        (0.3, 0.0),
        (0.5, 24.0),
        (0.6, 56.0),
        (0.66, 60.0),
        (0.8, 16.0),
        (0.92, -12.0),
        (1.0, -18.0),
    ],
    flight: &[
        (0.7, vec3(0.08, 0.2, -0.27)),
        (0.82, vec3(0.085, 0.125, 0.05)),
        (0.93, vec3(0.08, 0.118, 0.3)),
    ],
    bob: [0.025, 0.016, 0.02],
    sway: 0.02,
    lean: 3.0,
    twist: 6.0,
    upper_arm: [-3.0, 15.0],
    elbow: [21.0, 9.0],
};

pub const RUN: Gait = Gait {
    name: "run",
    speed: 4.0,
    seconds: 0.7,
    toe_off: 0.3,
    strike: vec3(0.07, 0.0, 0.2),
    pitch: &[
        (0.0, -8.0),
        (0.05, 0.0),
        (0.13, 0.0),
        (0.3, 52.0),
        (0.42, 92.0),
        (0.56, 86.0),
        (0.74, 30.0),
        (0.9, -6.0),
        (1.0, -8.0),
    ],
    flight: &[
        (0.42, vec3(0.085, 0.33, -0.56)),
        (0.56, vec3(0.1, 0.38, -0.38)),
        (0.72, vec3(0.105, 0.27, 0.02)),
        (0.88, vec3(0.09, 0.16, 0.31)),
    ],
    bob: [0.045, 0.032, 0.13],
    sway: 0.01,
    lean: 12.0,
    twist: 10.0,
    upper_arm: [-10.0, 32.0],
    elbow: [102.0, 14.0],
};

impl Gait {
    pub fn clip(&self, armature: &Armature) -> Clip {
        let marks = vec![(0.0, "step_l".into()), (self.seconds / 2.0, "step_r".into())];
        let pose = |posture: &mut Posture, phase| self.pose(posture, phase);
        Clip { marks, ..armature.clip(self.name, self.seconds, 60, pose) }
    }

    fn pose(&self, posture: &mut Posture, phase: f32) {
        let [drop, bob, lowest] = self.bob;
        let (stride, load) = (swing(phase, 0.0), swing(phase, self.toe_off / 2.0));
        let dip = swing(2.0 * phase, 2.0 * lowest);
        posture.shift = vec3(self.sway * load, -drop - bob * dip, 0.0);
        let (list, twist) = (3.5 * swing(phase, 0.14), self.twist * swing(phase, 0.97));
        posture.aim(HIPS, turn(0.7 * self.lean, -6.0 * stride, list));
        posture.aim(SPINE, turn(self.lean, 0.1 * twist, 0.0));
        posture.aim(CHEST, turn(self.lean + 0.8 * dip, twist, -0.4 * list));
        posture.aim(NECK, turn(self.lean + 2.0, 0.4 * twist, 0.0));
        posture.aim(HEAD, turn(0.3 * self.lean, 0.1 * twist, 0.0));
        for side in 0..2 {
            let phase = (phase + 0.5 * side as f32).fract();
            let pitch = self.pitch_at(phase);
            // The toes stay flat until they leave the ground, and then spring straight.
            let toes = pitch.max(0.0) * ramp(self.toe_off + 0.12, self.toe_off, phase);
            place_foot(posture, side, self.ankle(phase), pitch, toes, 0.0);
            let forwards = self.upper_arm[0] + self.upper_arm[1] * swing(phase, 0.48);
            let elbow = self.elbow[0] + self.elbow[1] * swing(phase, 0.54);
            hang_arm(posture, side, forwards, elbow);
        }
    }

    fn pitch_at(&self, phase: f32) -> f32 {
        let is_flat = (self.pitch[1].0..=self.pitch[2].0).contains(&phase);
        if is_flat { 0.0 } else { curve(self.pitch, phase) }
    }

    fn ankle(&self, phase: f32) -> Vec3 {
        // On the ground, what the foot rocks on moves back at exactly the gait's speed.
        let planted = |phase: f32| {
            let pitch = self.pitch_at(phase);
            let pivot = if pitch < 0.0 { HEEL } else { BALL };
            self.strike + (pivot - HEEL) - Vec3::Z * self.speed * self.seconds * phase
                + turn(pitch, 0.0, 0.0) * (ANKLE - pivot)
        };
        if phase <= self.toe_off {
            return planted(phase);
        }
        let leaving = [self.toe_off - 0.02, self.toe_off].map(|at| (at, planted(at)));
        let landing = [0.0, 0.05].map(|at| (1.0 + at, planted(at)));
        curve(&[&leaving, self.flight, &landing].concat(), phase)
    }
}

/// `ankle` is as for the left foot. `toes` is how far they bend up, and `splay` turns the foot out.
pub fn place_foot(
    posture: &mut Posture,
    side: usize,
    ankle: Vec3,
    pitch: f32,
    toes: f32,
    splay: f32,
) {
    let (thigh, sign) = (THIGHS[side], [1.0, -1.0][side]);
    posture.reach(thigh, ankle.with_x(ankle.x * sign), turn(0.0, splay * sign, 0.0) * Vec3::X);
    posture.aim(thigh + 2, turn(pitch, splay * sign, 0.0));
    posture.turns[thigh + 3] = turn(-toes, 0.0, 0.0);
}

/// Lowers an arm from where it is bound, swings it forwards and bends its elbow.
pub fn hang_arm(posture: &mut Posture, side: usize, forwards: f32, elbow: f32) {
    let (shoulder, sign) = (SHOULDERS[side], [1.0, -1.0][side]);
    let upright = turn(0.0, 0.0, -35.0 * sign);
    let in_arm = |turn| upright.inverse() * turn * upright;
    posture.turns[shoulder] = turn(0.0, -0.18 * forwards * sign, -4.0 * sign);
    posture.turns[shoulder + 1] = turn(-forwards, 0.0, (15.0 + 0.05 * elbow) * sign)
        * turn(0.0, -(12.0 + 0.3 * forwards) * sign, 0.0)
        * upright;
    posture.turns[shoulder + 2] = in_arm(turn(-elbow, 0.0, 0.0));
    posture.turns[shoulder + 3] = in_arm(turn(0.0, -8.0 * sign, -6.0 * sign));
}
