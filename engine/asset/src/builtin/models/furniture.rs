//! What stands and hangs in a room. Each piece is placed by its foot.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, vec3};
use rainshadow_core::math::Random;

use super::super::canvas::rgb;
use super::kit::{Surface, level};
use super::props::{barrel_at, table_at};
use crate::model::PbrMaterial;

const PEWTER: u32 = 0x707478;
const CLAY: u32 = 0xa86c44;
const IRON: u32 = 0x242220;

pub(super) struct Furniture<'a> {
    pub boards: &'a mut Surface,
    pub frame: &'a mut Surface,
    /// Plain, for whatever has its colour in its vertices.
    pub wares: &'a mut Surface,
    pub flames: &'a mut Surface,
    pub random: &'a mut Random,
}

pub(super) fn flames() -> Surface {
    Surface::new(PbrMaterial { emission: vec3(9.0, 4.2, 1.0), ..PbrMaterial::default() })
}

impl Furniture<'_> {
    fn ware(&mut self, colour: u32, foot: Vec3, outline: &[(f32, f32)]) {
        let colour = rgb(colour) * self.random.between(0.7, 1.0);
        self.wares.painted(colour, |own| own.turned(foot, outline, 7));
    }

    pub fn jug(&mut self, foot: Vec3) {
        let size = self.random.between(0.7, 1.2);
        let outline = [(0.0, 0.06), (0.1, 0.1), (0.2, 0.045), (0.25, 0.06)];
        self.ware(CLAY, foot, &outline.map(|(y, radius)| (y * size, radius * size)));
    }

    fn tankard(&mut self, foot: Vec3) {
        self.ware(PEWTER, foot, &[(0.0, 0.055), (0.14, 0.045), (0.141, 0.0)]);
    }

    fn candle(&mut self, foot: Vec3) {
        self.ware(0xe0d4a8, foot, &[(0.0, 0.04), (0.012, 0.016), (0.13, 0.014), (0.131, 0.0)]);
        self.flames.turned(foot, &[(0.135, 0.002), (0.15, 0.011), (0.19, 0.0)], 5);
    }

    /// A table and its benches, with a meal on it.
    pub fn laid_table(&mut self, foot: Vec3, is_lit: bool) {
        table_at(self.boards, foot);
        let top = foot + Vec3::Y * 0.76;
        for [x, z] in [[-0.6, 0.2], [0.45, -0.2], [0.55, 0.22]] {
            let place = top + vec3(x + self.random.between(-0.12, 0.12), 0.0, z);
            self.ware(PEWTER, place, &[(0.0, 0.08), (0.025, 0.13), (0.026, 0.11), (0.027, 0.0)]);
            self.ware(0xb08040, place, &[(0.02, 0.07), (0.06, 0.06), (0.085, 0.0)]);
            self.tankard(place + vec3(0.22, 0.0, -0.4 * z));
        }
        self.jug(top - Vec3::X * 0.15);
        if is_lit {
            self.candle(top + vec3(0.1, 0.0, -0.05));
        }
    }

    /// It runs along +X from its foot.
    pub fn shelf(&mut self, foot: Vec3, length: f32) {
        self.boards.placed(Quat::IDENTITY, foot, |own| {
            own.upright([0.0, -0.04, -0.14], [length, 0.0, 0.14])
        });
        for place in 0..(length / 0.27) as u32 {
            let foot = foot + Vec3::X * (0.15 + 0.27 * place as f32);
            if self.random.unit() < 0.6 { self.jug(foot) } else { self.tankard(foot) }
        }
    }

    pub fn stool(&mut self, foot: Vec3) {
        self.boards.turned(foot, &[(0.5, 0.0), (0.501, 0.18), (0.55, 0.18), (0.551, 0.0)], 9);
        for out in (0..3).map(|leg| level(leg as f32 * TAU / 3.0)) {
            self.frame.beam(foot + out * 0.2, foot + out * 0.1 + Vec3::Y * 0.5, 0.04);
        }
    }

    /// It runs along +X, with a keg at its far end.
    pub fn counter(&mut self, foot: Vec3, length: f32) {
        self.frame.placed(Quat::IDENTITY, foot, |own| {
            own.upright([0.05, 0.0, -0.2], [length - 0.05, 1.0, 0.2])
        });
        self.boards.placed(Quat::IDENTITY, foot, |own| {
            own.upright([0.0, 1.0, -0.3], [length, 1.06, 0.26])
        });
        let top = foot + Vec3::Y * 1.06;
        let (turn, keg) = (Quat::from_rotation_x(FRAC_PI_2), top + vec3(0.4, 0.32, -0.4));
        self.boards.placed(turn, keg, |staves| {
            self.frame.placed(turn, keg, |hoops| barrel_at([staves, hoops], Vec3::ZERO))
        });
        for along in [0.45, 0.55, 0.8] {
            self.tankard(top + vec3(along * length, 0.0, 0.3 * along - 0.25));
        }
        self.candle(top + Vec3::X * 0.92 * length);
    }

    /// A ring of candles, which hangs from `hook`.
    pub fn chandelier(&mut self, hook: Vec3) {
        let rim = |step: u32| hook + level(step as f32 * TAU / 8.0) * 0.42 - Vec3::Y * 0.5;
        for step in 0..8 {
            self.wares.painted(rgb(IRON), |own| {
                own.beam(rim(step), rim(step + 1), 0.035);
                if step % 2 == 0 {
                    own.beam(rim(step), hook, 0.012);
                }
            });
            self.candle(rim(step));
        }
    }

    /// Herbs and hams, which hang in a row along +Z.
    pub fn larder(&mut self, hook: Vec3) {
        for (number, colour) in
            [0x586c38, 0x8c4830, 0x7c7c48, 0xb89860, 0x586c38].into_iter().enumerate()
        {
            let drop = self.random.between(0.35, 0.5);
            let outline =
                [(-drop, 0.0), (0.06 - drop, 0.09), (-0.16, 0.03), (-0.14, 0.006), (0.0, 0.006)];
            self.ware(colour, hook + Vec3::Z * 0.27 * number as f32, &outline);
        }
    }

    /// Woven in bands, around its middle.
    pub fn rug(&mut self, middle: Vec3, [x, z]: [f32; 2]) {
        for (band, colour) in
            [0x5c2018, 0xa88848, 0x7c2c20, 0x2c3848, 0x7c2c20].into_iter().enumerate()
        {
            let half = vec3(x, 0.0, z) - 0.13 * band as f32;
            let height = 0.006 + 0.001 * band as f32;
            self.wares.painted(rgb(colour), |own| {
                own.upright(
                    (middle - half.with_y(0.0)).into(),
                    (middle + half.with_y(height)).into(),
                )
            });
        }
    }
}
