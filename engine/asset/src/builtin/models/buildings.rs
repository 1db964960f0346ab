//! Buildings with lit windows, and a barn whose roof is broken. Their ridges run along X.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4};
use rainshadow_core::error::Result;
use rainshadow_core::progress::Progress;

use super::kit::{Surface, assemble, map};
use crate::model::{Model, PbrMaterial, WrapMode};
use crate::texture::{Texture, to_byte};

/// Walls go this many metres underground, for a slope.
pub(super) const FOOTING: f32 = 1.5;
/// A roof's rise for each metre across.
const PITCH: f32 = 0.7;

impl Surface {
    pub(super) fn upright(&mut self, min: [f32; 3], max: [f32; 3]) {
        let size = Vec3::from(max) - Vec3::from(min);
        self.block(min.into(), Vec3::AXES.map(|axis| axis * size));
    }

    /// A box on a wall that faces along an axis: half its width, its height, and how far it stands out.
    pub(super) fn panel(
        &mut self,
        foot: Vec3,
        out: Vec3,
        [half_width, height]: [f32; 2],
        proud: f32,
    ) {
        let reach = (out * proud + out.cross(Vec3::Y) * half_width).abs();
        self.upright((foot - reach).into(), (foot + reach + Vec3::Y * height).into());
    }

    /// A slab on the `side` (±1) of a ridge at the height `ridge`: between two Xs, and between two
    /// distances from the ridge.
    fn slab(
        &mut self,
        ridge: f32,
        side: f32,
        [left, right]: [f32; 2],
        [near, far]: [f32; 2],
        thickness: f32,
    ) {
        let down = Vec3::new(0.0, -PITCH, side);
        let corner = Vec3::new(side * left, ridge, 0.0) + down * near;
        self.block(
            corner,
            [Vec3::X * side * (right - left), Vec3::Y * thickness, down * (far - near)],
        );
    }

    /// The triangles under both ends of a roof, each with an inside and an outside.
    fn gables(&mut self, half_length: f32, half_width: f32, eaves: f32) {
        for (x, facing) in
            [(half_length, 1.0), (half_length, -1.0), (-half_length, 1.0), (-half_length, -1.0)]
        {
            let apex = Vec3::new(x, eaves + half_width * PITCH, 0.0);
            self.face([
                Vec3::new(x, eaves, facing * half_width),
                Vec3::new(x, eaves, -facing * half_width),
                apex,
                apex,
            ]);
        }
    }
}

/// Lit glass. At 1, emission is as bright as white paper.
pub(super) fn lamplight(brightness: f32) -> Surface {
    Surface::new(PbrMaterial {
        colour: Vec4::new(0.02, 0.02, 0.02, 1.0),
        roughness: 0.1,
        emission: Vec3::new(1.0, 0.4, 0.07) * brightness,
        is_lit_at_night: true,
        ..PbrMaterial::default()
    })
}

/// 2 m of light through folds of cloth, uneven so that no two windows are alike.
pub(super) fn curtains() -> Texture {
    const SIDE: u32 = 64;
    let texel = |index: u32| {
        let [x, y] = [index % SIDE, index / SIDE].map(|place| TAU * place as f32 / SIDE as f32);
        let folds = (13.0 * x + 2.0 * (3.0 * x).sin()).sin();
        let light = 0.78 + 0.05 * folds + 0.09 * (2.0 * x).sin() + 0.08 * (y + x).cos();
        [light, light * (0.9 + 0.1 * light), light, 1.0].map(to_byte)
    };
    Texture::new([SIDE; 2], (0..SIDE * SIDE).map(texel).collect())
}

/// What houses are made of. A place on a wall is given as its foot, and the way that it faces.
struct House {
    stone: Surface,
    plaster: Surface,
    wood: Surface,
    /// Small pieces are a part of their own, so that simplifying it has to keep their area.
    trim: Surface,
    roof: Surface,
    glass: Surface,
}

impl House {
    fn new(progress: &Progress) -> Result<Self> {
        let [stone, plaster, wood, trim, roof] =
            ["masonry", "plaster", "planks", "planks", "shingles"]
                .map(|name| Surface::of(name, progress));
        let mut glass = lamplight(1.4);
        glass.material.emission_map = map(Some(curtains()), WrapMode::Repeat);
        Ok(Self { stone: stone?, plaster: plaster?, wood: wood?, trim: trim?, roof: roof?, glass })
    }

    /// Plastered walls on a stone plinth.
    fn walls(&mut self, [x, z]: [f32; 2], top: f32) {
        const PLINTH: f32 = 0.7;
        self.stone.upright([-x - 0.06, -FOOTING, -z - 0.06], [x + 0.06, PLINTH, z + 0.06]);
        self.plaster.upright([-x, PLINTH, -z], [x, top, z]);
    }

    /// Both slopes over walls of this half size, with their ridge board and the ends of their rafters.
    fn cover(&mut self, [x, z]: [f32; 2], eaves: f32, overhang: f32) {
        let (ridge, end, reach) = (eaves + z * PITCH, x + overhang, z + overhang);
        self.wood.gables(x, z, eaves);
        self.wood.upright([-end, ridge + 0.08, -0.12], [end, ridge + 0.21, 0.12]);
        for side in [1.0, -1.0] {
            self.roof.slab(ridge, side, [-end, end], [0.0, reach], 0.14);
            let rafters = (2.0 * end).round();
            for rafter in 0..=rafters as u32 {
                let x = (2.0 * rafter as f32 / rafters - 1.0) * (end - 0.03);
                self.wood.slab(ridge - 0.17, side, [x - 0.06, x + 0.06], [0.0, reach - 0.05], 0.17);
            }
        }
    }

    fn window(&mut self, sill: Vec3, out: Vec3) {
        self.glass.panel(sill, out, [0.45, 1.0], 0.02);
        // The shutters, the sill, the lintel and the bars.
        for (across, rise, size) in [
            (-0.68, 0.0, [0.23, 1.0]),
            (0.68, 0.0, [0.23, 1.0]),
            (0.0, -0.1, [0.6, 0.1]),
            (0.0, 1.0, [0.6, 0.14]),
            (0.0, 0.0, [0.03, 1.0]),
            (0.0, 0.55, [0.45, 0.05]),
        ] {
            self.trim.panel(sill + out.cross(Vec3::Y) * across + Vec3::Y * rise, out, size, 0.07);
        }
    }

    fn door(&mut self, foot: Vec3, out: Vec3) {
        self.wood.panel(foot, out, [0.55, 2.2], 0.09);
        self.stone.panel(foot - Vec3::Y * 0.6, out, [0.9, 0.8], 0.6);
    }

    fn finish(mut self) -> Result<Model> {
        // Rain splashes the foot of a wall.
        self.plaster.shade(|place| (0.62 + 0.13 * place.y).min(1.0));
        assemble([self.stone, self.plaster, self.wood, self.trim, self.roof, self.glass])
    }
}

pub(super) fn cottage(progress: &Progress) -> Result<Model> {
    const SIZE: [f32; 2] = [4.5, 3.0];
    const EAVES: f32 = 2.9;
    let mut house = House::new(progress)?;
    house.walls(SIZE, EAVES);
    house.cover(SIZE, EAVES, 0.6);
    house.stone.upright([2.2, EAVES, -1.3], [3.0, 5.9, -0.5]);
    for side in [1.0, -1.0] {
        for x in [-2.7, 2.7] {
            house.window(Vec3::new(x, 1.1, side * SIZE[1]), side * Vec3::Z);
        }
        house.door(side * SIZE[1] * Vec3::Z, side * Vec3::Z);
    }
    house.window(Vec3::new(-SIZE[0], 1.1, 0.8), Vec3::NEG_X);
    house.finish()
}

/// Two storeys, of which the upper is of wood and has a balcony.
pub(super) fn farmhouse(progress: &Progress) -> Result<Model> {
    const SIZE: [f32; 2] = [6.0, 4.4];
    const FLOOR: f32 = 2.9;
    const EAVES: f32 = 5.3;
    let (mut house, [x, z]) = (House::new(progress)?, SIZE);
    house.walls(SIZE, FLOOR);
    house.wood.upright([-x, FLOOR, -z], [x, EAVES, z]);
    house.wood.upright([-x - 0.1, FLOOR - 0.12, -z - 0.1], [x + 0.1, FLOOR + 0.12, z + 1.1]);
    house.wood.upright([-x, FLOOR + 0.98, z + 0.98], [x, FLOOR + 1.06, z + 1.1]);
    for baluster in 0..=30 {
        let foot = Vec3::new(baluster as f32 * x / 15.0 - x, FLOOR, z + 1.04);
        house.trim.panel(foot, Vec3::Z, [0.08, 1.0], 0.02);
    }
    house.cover(SIZE, EAVES, 1.2);
    house.stone.upright([-2.6, EAVES, 0.6], [-1.7, 9.1, 1.5]);
    for (side, sill) in [(1.0, 1.1), (-1.0, 1.1), (1.0, 3.6), (-1.0, 3.6)] {
        for along in [-3.6, 3.6] {
            house.window(Vec3::new(along, sill, side * z), side * Vec3::Z);
            house.window(Vec3::new(side * x, sill, 0.55 * along), side * Vec3::X);
        }
    }
    house.door(z * Vec3::Z, Vec3::Z);
    house.finish()
}

/// Its tower stands at its west end.
pub(super) fn chapel(progress: &Progress) -> Result<Model> {
    const SIZE: [f32; 2] = [7.0, 3.8];
    const EAVES: f32 = 5.2;
    const TOWER: Vec3 = Vec3::new(-8.6, 14.0, 0.0);
    let mut house = House::new(progress)?;
    house.walls(SIZE, EAVES);
    house.cover(SIZE, EAVES, 0.45);
    house.plaster.upright([TOWER.x - 1.9, 0.7, -1.9], [TOWER.x + 1.9, TOWER.y, 1.9]);
    for [low, high] in [[-FOOTING, 0.9], [9.6, 9.85], [TOWER.y - 0.3, TOWER.y]] {
        house.stone.upright([TOWER.x - 2.0, low, -2.0], [TOWER.x + 2.0, high, 2.0]);
    }
    for out in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let (right, apex) = (Vec3::Y.cross(out), TOWER + Vec3::Y * 9.0);
        house.roof.face([TOWER + (out - right) * 2.25, TOWER + (out + right) * 2.25, apex, apex]);
        for across in [-0.5, 0.5] {
            house.trim.panel(
                TOWER.with_y(10.9) + out * 1.9 + right * across,
                out,
                [0.32, 2.0],
                0.04,
            );
        }
    }
    for side in [1.0, -1.0] {
        for x in [-4.2, 0.0, 4.2] {
            let (sill, out) = (Vec3::new(x, 1.9, side * SIZE[1]), side * Vec3::Z);
            house.stone.panel(sill - Vec3::Y * 0.2, out, [0.58, 2.6], 0.03);
            house.glass.panel(sill, out, [0.36, 2.2], 0.04);
            house.trim.panel(sill, out, [0.03, 2.2], 0.06);
        }
    }
    house.door(Vec3::X * (TOWER.x - 2.0), Vec3::NEG_X);
    house.finish()
}

pub(super) fn barn(progress: &Progress) -> Result<Model> {
    const EAVES: f32 = 3.4;
    const RIDGE: f32 = EAVES + 4.0 * PITCH;
    let (mut wood, mut roof) =
        (Surface::of("planks", progress)?, Surface::of("shingles", progress)?);
    wood.upright([-6.0, -FOOTING, -4.0], [6.0, EAVES, -3.9]);
    wood.gables(6.0, 4.0, EAVES);
    for x in [-6.0, -2.0, 2.0, 6.0] {
        wood.upright([x - 0.13, -FOOTING, 3.74], [x + 0.13, EAVES, 4.0]);
        wood.upright([x - 0.1, EAVES - 0.24, -3.9], [x + 0.1, EAVES, 3.74]);
    }
    wood.upright([-6.0, EAVES - 0.24, 3.78], [6.0, EAVES - 0.01, 3.98]);
    wood.upright([-6.05, -FOOTING, -4.0], [-5.95, EAVES, 3.74]);
    // One bay is boarded up, and the others are braced.
    wood.upright([2.0, -FOOTING, 3.84], [6.0, EAVES, 3.92]);
    wood.upright([5.95, -FOOTING, -4.0], [6.05, EAVES, 3.9]);
    for (x, side) in [(-6.0, 1.0), (-2.0, -1.0), (-2.0, 1.0), (2.0, -1.0)] {
        let brace = Vec3::new(side * 0.9, 0.9, 0.0);
        wood.block(Vec3::new(x - 0.09, EAVES - 1.1, 3.8), [Vec3::X * 0.18, brace, Vec3::Z * 0.12]);
    }
    wood.shade_inside(Vec3::Y * 2.0, 0.8);
    roof.slab(RIDGE, -1.0, [-6.6, 6.6], [0.0, 4.7], 0.1);
    // The south side is laid in strips, and some have lost their middles.
    let holes = [[1.5, 2.2], [1.0, 2.9], [0.8, 3.3], [1.3, 3.1], [2.0, 2.7]];
    for strip in 0..22usize {
        let across = [0.0, 0.6].map(|edge| strip as f32 * 0.6 - 6.6 + edge);
        match strip.checked_sub(10).and_then(|hole| holes.get(hole)) {
            Some([top, bottom]) => [[0.0, *top], [*bottom, 4.7]]
                .into_iter()
                .for_each(|down| roof.slab(RIDGE, 1.0, across, down, 0.1)),
            None => roof.slab(RIDGE, 1.0, across, [0.0, 4.7], 0.1),
        }
        for side in [1.0, -1.0].into_iter().filter(|_| strip % 2 == 1) {
            wood.slab(RIDGE - 0.16, side, [across[0] - 0.04, across[0] + 0.04], [0.0, 4.6], 0.16);
        }
    }
    roof.shade_inside(Vec3::Y * 2.0, 0.8);
    assemble([wood, roof])
}
