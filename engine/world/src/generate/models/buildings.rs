//! A cottage with lit windows, and an open barn whose roof is broken. Their ridges run along X.

use glam::{Vec3, Vec4};

use super::kit::{Surface, assemble};
use crate::error::Result;
use crate::objects::{Finish, Model};
use crate::progress::Progress;

/// Walls go this many metres underground, for a slope.
const FOOTING: f32 = 1.5;
/// A roof's rise for each metre across.
const PITCH: f32 = 0.7;

impl Surface {
    fn upright(&mut self, min: [f32; 3], max: [f32; 3]) {
        let size = Vec3::from(max) - Vec3::from(min);
        self.block(min.into(), Vec3::AXES.map(|axis| axis * size));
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

pub(super) fn cottage(progress: &Progress) -> Result<Model> {
    const EAVES: f32 = 2.9;
    let [stone, wood, roof] =
        ["masonry", "planks", "shingles"].map(|name| Surface::of(name, progress));
    let (mut stone, mut wood, mut roof) = (stone?, wood?, roof?);
    let lamplight = Finish {
        colour: Vec4::new(0.02, 0.02, 0.02, 1.0),
        roughness: 0.1,
        emission: Vec3::new(0.8, 0.28, 0.05),
        ..Finish::default()
    };
    let mut glass = Surface::new(lamplight);
    stone.upright([-4.5, -FOOTING, -3.0], [4.5, EAVES, 3.0]);
    stone.upright([2.2, EAVES, -1.3], [3.0, 5.9, -0.5]);
    wood.gables(4.5, 3.0, EAVES);
    for side in [1.0, -1.0] {
        roof.slab(EAVES + 3.0 * PITCH, side, [-5.1, 5.1], [0.0, 3.7], 0.16);
        let on_wall =
            |surface: &mut Surface, x: f32, half_width: f32, [low, high]: [f32; 2], proud: f32| {
                surface.upright(
                    [x - half_width, low, side * 3.0 - proud],
                    [x + half_width, high, side * 3.0 + proud],
                );
            };
        for x in [-2.7, 2.7] {
            on_wall(&mut glass, x, 0.45, [1.1, 2.1], 0.02);
            // The shutters, the sill, the lintel and the bars.
            for (offset, half_width, heights) in [
                (-0.68, 0.23, [1.1, 2.1]),
                (0.68, 0.23, [1.1, 2.1]),
                (0.0, 0.6, [1.0, 1.1]),
                (0.0, 0.6, [2.1, 2.24]),
                (0.0, 0.025, [1.1, 2.1]),
                (0.0, 0.45, [1.62, 1.66]),
            ] {
                on_wall(&mut wood, x + offset, half_width, heights, 0.07);
            }
        }
        on_wall(&mut wood, 0.0, 0.55, [-0.3, 2.1], 0.05);
    }
    assemble([stone, wood, roof, glass])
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
    assemble([wood, roof])
}
