//! The deer's grazing, its four-beat walk and its gallop. Each hoof follows a planned path. The
//! cannon's angle is set, which leaves two bones for inverse kinematics.

use glam::{Vec3, vec3};

use super::{CHEST, FORELEG, HIND_LEG, NECK, SHOULDERS, SPINE, TAIL, THIGHS};
use crate::builtin::characters::posing::{Armature, HIPS, Posture, swing, turn};
use crate::builtin::characters::sculpt::field::{curve, ramp};
use crate::rig::Clip;

/// From the fetlock to the tip of the hoof.
const TOE: Vec3 = vec3(0.0, -0.11, 0.068);

/// Phases are shares of a cycle from the left hind hoof's strike, and angles are in degrees.
pub struct Footfalls {
    name: &'static str,
    speed: f32,
    seconds: f32,
    /// The share of the cycle for which a hoof is down.
    duty: f32,
    /// When each lands: hind left and right, then fore left and right.
    strikes: [f32; 4],
    /// How high a hoof is lifted, how far it swings past its footprints, and how far its leg folds.
    lift: f32,
    overshoot: f32,
    fold: f32,
    /// Poses the back and the neck.
    carriage: fn(&mut Posture, f32),
}

pub const WALK: Footfalls = Footfalls {
    name: "walk",
    speed: 1.0,
    seconds: 0.96,
    duty: 0.62,
    strikes: [0.0, 0.5, 0.25, 0.75],
    lift: 0.075,
    overshoot: 0.0,
    fold: 55.0,
    carriage: |posture, phase| {
        let nod = 2.5 * swing(2.0 * phase, 0.75);
        posture.shift =
            vec3(0.008 * swing(phase, 0.3), -0.012 - 0.008 * swing(2.0 * phase, 0.1), 0.0);
        posture.aim(HIPS, turn(0.5, -2.5 * swing(phase, 0.0), 2.0 * swing(phase, 0.3)));
        posture.aim(SPINE, turn(0.5 + 1.5 * swing(2.0 * phase, 0.6), 0.0, 0.0));
        posture.aim(CHEST, turn(1.0, -2.0 * swing(phase, 0.25), 0.0));
        carry_head(posture, 16.0 + nod, 4.0 + 0.5 * nod, 0.0);
        posture.turns[TAIL] = turn(4.0, 0.0, 8.0 * swing(phase, 0.2));
    },
};

pub const GALLOP: Footfalls = Footfalls {
    name: "run",
    speed: 6.0,
    seconds: 0.48,
    duty: 0.22,
    strikes: [0.0, 0.12, 0.42, 0.54],
    lift: 0.27,
    overshoot: 0.13,
    fold: 95.0,
    carriage: |posture, phase| {
        // The back arches as the hind legs gather, and the body rocks from them onto the fore.
        let (rock, arch) = (4.5 * swing(phase, 0.68), 7.0 * swing(phase, 0.92));
        posture.shift = vec3(0.0, -0.04 + 0.05 * swing(phase, 0.76), 0.0);
        posture.aim(HIPS, turn(rock - 1.3 * arch, 0.0, 0.0));
        posture.aim(SPINE, turn(rock + 1.0, 0.0, 0.0));
        posture.aim(CHEST, turn(rock + 0.4 * arch, 0.0, 0.0));
        carry_head(posture, 24.0 + 5.0 * swing(phase, 0.62), -4.0 + 2.0 * swing(phase, 0.7), 0.0);
        posture.turns[TAIL] = turn(55.0 + 15.0 * swing(phase, 0.0), 0.0, 0.0);
    },
};

impl Footfalls {
    pub fn clip(&self, armature: &Armature) -> Clip {
        let pose = |posture: &mut Posture, phase: f32| {
            (self.carriage)(posture, phase);
            for (leg, strike) in self.strikes.into_iter().enumerate() {
                self.step(posture, leg, (phase + 1.0 - strike).fract());
            }
        };
        let names = ["step_hind_l", "step_hind_r", "step_fore_l", "step_fore_r"].map(String::from);
        let mut marks =
            Vec::from_iter(self.strikes.map(|at| at * self.seconds).into_iter().zip(names));
        marks.sort_by(|a, b| a.0.total_cmp(&b.0));
        Clip { marks, ..armature.clip(self.name, self.seconds, 60, pose) }
    }

    fn step(&self, posture: &mut Posture, leg: usize, phase: f32) {
        let (duty, stride) = (self.duty, self.speed * self.seconds);
        let planted = |phase: f32| Vec3::Z * stride * (duty / 2.0 - phase);
        let in_air = |share: f32| duty + share * (1.0 - duty);
        let reach = planted(0.0).z + self.overshoot;
        let flight = [
            (duty - 0.02, planted(duty - 0.02)),
            (duty, planted(duty)),
            (in_air(0.2), vec3(0.0, 0.8 * self.lift, -0.85 * reach - self.overshoot)),
            (in_air(0.5), vec3(0.0, self.lift, 0.0)),
            (in_air(0.8), vec3(0.0, 0.7 * self.lift, 0.95 * reach)),
            (1.0, planted(0.0)),
            (1.02, planted(0.02)),
        ];
        let toe = if phase <= duty { planted(phase) } else { curve(&flight, phase) };
        let folded = ramp(0.9 * duty, in_air(0.4), phase) * ramp(in_air(0.95), in_air(0.45), phase);
        let curl = ramp(0.65 * duty, in_air(0.2), phase) * ramp(1.0, in_air(0.45), phase);
        place_hoof(posture, leg, toe, (35.0 + self.fold) * curl, self.fold * folded);
    }
}

/// `toe` is from where it stands at rest, and `pitch` tips the hoof onto it.
fn place_hoof(posture: &mut Posture, leg: usize, toe: Vec3, pitch: f32, fold: f32) {
    let (side, is_fore) = (leg % 2, leg >= 2);
    let (upper, [(_, top), (_, rest)]) = if is_fore {
        (SHOULDERS[side] + 1, [FORELEG[3], FORELEG[4]])
    } else {
        (THIGHS[side], [HIND_LEG[2], HIND_LEG[3]])
    };
    let hoof = turn(pitch, 0.0, 0.0);
    let fetlock = rest + TOE + toe - hoof * TOE;
    let slant = (rest.z - fetlock.z).atan2(0.95 - fetlock.y).to_degrees();
    // The fore cannon folds back from the knee, and the hind one forwards from the hock.
    let cannon = if is_fore { 1.15 * slant + fold } else { slant - 0.4 * fold };
    let cannon = turn(cannon, 0.0, 0.0);
    if is_fore {
        posture.turns[upper - 1] = turn(0.7 * slant, 0.0, 0.0);
    }
    let target = (fetlock + cannon * (top - rest)) * vec3([1.0, -1.0][side], 1.0, 1.0);
    posture.reach(upper, target, if is_fore { Vec3::NEG_X } else { Vec3::X });
    posture.aim(upper + 2, cannon);
    posture.aim(upper + 3, hoof);
}

/// Lowers the neck in an arc, and sets the head's pitch and yaw.
fn carry_head(posture: &mut Posture, neck: f32, head: f32, yaw: f32) {
    for (next, share) in [0.62, 1.0, 1.1].into_iter().enumerate() {
        posture.aim(NECK + next, turn(neck * share, yaw * 0.25 * next as f32, 0.0));
    }
    posture.aim(NECK + 3, turn(head, yaw, 0.0));
}

/// It crops the grass, lifts its head to look about, and goes back to it.
pub fn graze(armature: &Armature) -> Clip {
    armature.clip("idle", 10.0, 150, |posture, phase| {
        let down = 1.0 - ramp(0.5, 0.6, phase) + ramp(0.86, 1.0, phase);
        let tug = down * swing(14.0 * phase, 0.0) * (0.6 + 0.4 * swing(3.0 * phase, 0.0));
        let look = [
            (0.0, 0.0),
            (0.2, 12.0),
            (0.45, -8.0),
            (0.6, 0.0),
            (0.66, 32.0),
            (0.72, 30.0),
            (0.8, -22.0),
            (1.0, 0.0),
        ];
        posture.shift = vec3(0.01 * swing(phase, 0.2), -0.006, 0.015 * down);
        posture.aim(HIPS, turn(2.0 * down, 0.0, 0.0));
        posture.aim(SPINE, turn(4.0 * down + 0.3 * swing(4.0 * phase, 0.0), 0.0, 0.0));
        posture.aim(CHEST, turn(9.0 * down, 0.0, 0.0));
        carry_head(posture, 118.0 * down + tug, 58.0 * down + 4.0 * tug, curve(&look, phase));
        let flick = ramp(0.28, 0.3, phase) * ramp(0.38, 0.34, phase);
        posture.turns[TAIL] = turn(15.0 * flick, 0.0, 22.0 * flick * swing(25.0 * phase, 0.0));
        for (leg, ahead) in [0.07, -0.05, -0.07, 0.1].into_iter().enumerate() {
            place_hoof(posture, leg, Vec3::Z * ahead, 0.0, 0.0);
        }
    })
}
