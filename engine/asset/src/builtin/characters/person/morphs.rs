//! Body morphs as warps of space, which move clothes with the skin beneath them. Each swells the
//! trunk and the limbs about their axes, and adds a few local bulges.

use glam::{Vec3, vec3};

use super::body::{SHOULDER, from_arm, to_arm, to_leg};
use crate::builtin::characters::sculpt::field::{curve, mirror, ramp, spot};

pub struct Physique {
    pub name: &'static str,
    /// By height: the gain in width, in depth to the front, and in depth to the back.
    trunk: &'static [(f32, Vec3)],
    /// By height in the limb's frame: the gain in girth.
    arm: &'static [(f32, f32)],
    leg: &'static [(f32, f32)],
    /// How far out the arm is carried at the shoulder.
    shoulder: f32,
    /// Each a centre, radii and a push.
    bulges: &'static [[[f32; 3]; 3]],
}

pub const PHYSIQUES: [Physique; 4] = [
    Physique {
        name: "stout",
        trunk: &[
            (0.3, vec3(0.1, 0.1, 0.1)),
            (0.9, vec3(0.24, 0.4, 0.25)),
            (1.07, vec3(0.44, 0.9, 0.36)),
            (1.22, vec3(0.26, 0.52, 0.22)),
            (1.38, vec3(0.12, 0.2, 0.18)),
            (1.53, vec3(0.28, 0.06, 0.24)),
            (1.59, vec3(0.18, 0.02, 0.1)),
            (1.67, Vec3::ZERO),
        ],
        arm: &[(-0.58, 0.0), (-0.36, 0.22), (-0.15, 0.36), (0.03, 0.15)],
        leg: &[(0.08, 0.0), (0.35, 0.22), (0.5, 0.22), (0.8, 0.28)],
        shoulder: 0.01,
        bulges: &[[[0.0, 1.51, 0.05], [0.06, 0.04, 0.06], [0.0, -0.01, 0.012]]],
    },
    Physique {
        name: "thin",
        trunk: &[
            (0.3, vec3(-0.04, -0.04, -0.04)),
            (0.92, vec3(-0.12, -0.16, -0.2)),
            (1.1, vec3(-0.19, -0.28, -0.12)),
            (1.32, vec3(-0.13, -0.2, -0.13)),
            (1.5, vec3(-0.15, -0.06, -0.1)),
            (1.58, vec3(-0.1, 0.0, -0.04)),
            (1.66, Vec3::ZERO),
        ],
        arm: &[(-0.58, 0.0), (-0.38, -0.22), (-0.28, -0.15), (-0.15, -0.28), (0.03, -0.15)],
        leg: &[(0.08, 0.0), (0.35, -0.22), (0.5, -0.12), (0.75, -0.24)],
        shoulder: -0.01,
        bulges: &[],
    },
    Physique {
        name: "muscular",
        trunk: &[
            (0.4, vec3(0.04, 0.06, 0.06)),
            (0.7, vec3(0.11, 0.15, 0.14)),
            (0.92, vec3(0.05, 0.04, 0.12)),
            (1.08, vec3(0.03, 0.04, 0.04)),
            (1.32, vec3(0.24, 0.22, 0.26)),
            (1.44, vec3(0.18, 0.14, 0.24)),
            (1.53, vec3(0.24, 0.03, 0.18)),
            (1.64, Vec3::ZERO),
        ],
        arm: &[(-0.58, 0.0), (-0.36, 0.32), (-0.28, 0.2), (-0.17, 0.5), (-0.1, 0.38), (0.0, 0.42)],
        leg: &[(0.08, 0.0), (0.36, 0.28), (0.5, 0.1), (0.7, 0.26), (0.9, 0.1)],
        shoulder: 0.018,
        bulges: &[[[0.085, 1.47, -0.03], [0.08, 0.07, 0.09], [0.0, 0.018, 0.0]]],
    },
    Physique {
        name: "feminine",
        trunk: &[
            (0.4, vec3(0.04, 0.0, 0.04)),
            (0.9, vec3(0.12, 0.0, 0.1)),
            (1.0, vec3(0.04, -0.04, 0.04)),
            (1.12, vec3(-0.22, -0.16, -0.15)),
            (1.3, vec3(-0.14, -0.12, -0.16)),
            (1.43, vec3(-0.12, -0.14, -0.12)),
            (1.52, vec3(-0.18, -0.06, -0.14)),
            (1.59, vec3(-0.08, -0.02, -0.04)),
            (1.68, Vec3::ZERO),
        ],
        arm: &[(-0.7, -0.1), (-0.36, -0.18), (-0.15, -0.16), (0.03, -0.2)],
        leg: &[(0.08, 0.0), (0.2, -0.1), (0.5, -0.04), (0.85, 0.13)],
        shoulder: -0.02,
        bulges: &[
            [[0.072, 1.29, 0.11], [0.095, 0.105, 0.12], [0.006, -0.006, 0.052]],
            [[0.0, 1.52, 0.08], [0.07, 0.05, 0.07], [0.0, 0.007, -0.002]],
            [[0.0, 1.6, 0.115], [0.03, 0.035, 0.03], [0.0, 0.002, -0.004]],
        ],
    },
];

impl Physique {
    /// How far it moves a place that belongs to an arm and to a leg by these shares.
    pub fn displace(&self, place: Vec3, arm_share: f32, leg_share: f32) -> Vec3 {
        let (p, a, l) = (mirror(place), to_arm(place), to_leg(place));
        let gain = curve(self.trunk, p.y);
        let depth = gain.z + (gain.y - gain.z) * ramp(-0.04, 0.04, p.z);
        let trunk = vec3(p.x * gain.x, 0.0, p.z * depth);
        let arm = (from_arm(a.with_y(a.y.max(0.0)) * curve(self.arm, a.y)) - SHOULDER)
            + Vec3::X * self.shoulder * ramp(-0.3, 0.0, a.y);
        // The thighs may meet, but not cross.
        let leg = vec3(l.x * ramp(0.0, 0.08, p.x), 0.0, l.z) * curve(self.leg, l.y);
        let bulge = |&[centre, radii, push]: &[_; 3]| Vec3::from(push) * spot(p, centre, radii);
        let moved = trunk.lerp(leg, leg_share).lerp(arm, arm_share)
            + self.bulges.iter().map(bulge).sum::<Vec3>();
        moved.with_x(moved.x * place.x.signum())
    }
}
