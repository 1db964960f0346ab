//! One cascade's displacement on the CPU, by a radix-2 FFT (Cooley and Tukey 1965).
//! `shaders/water/fft.wgsl` is its twin.

use std::f32::consts::{PI, TAU};

use glam::{DVec2, UVec2, Vec2, Vec3A};

use super::cascades::{Cascade, TILE_MODES, TILE_TEXELS as SIDE};

/// The real and imaginary parts of three fields.
type Complex = [Vec3A; 2];

/// The control points of a quadratic B-spline, row by row.
pub(super) struct Tile(Vec<Vec3A>);

impl Tile {
    pub fn new(modes: &[Vec2]) -> Self {
        let turns = std::array::from_fn(|step| Vec2::from_angle(TAU * step as f32 / SIDE as f32));
        let softening: [f32; TILE_MODES] = std::array::from_fn(|index| {
            let angle = PI * (index as f32 - (TILE_MODES / 2) as f32) / SIDE as f32;
            if angle == 0.0 { 1.0 } else { (angle.sin() / angle).powi(3) }
        });
        // Water goes round in circles, which sharpens the crests. Each wave is raised by as much as
        // the spline will soften it.
        let moved = Vec::from_iter(Cascade::counts().zip(modes).enumerate().map(|(at, wave)| {
            let mode = *wave.1 / (softening[at % TILE_MODES] * softening[at / TILE_MODES]);
            let way = wave.0.as_vec2().normalize_or_zero();
            let way = Vec3A::new(way.x, 0.0, way.y);
            [Vec3A::Y * mode.x - way * mode.y, Vec3A::Y * mode.y + way * mode.x]
        }));
        let rows = Vec::from_iter(moved.chunks(TILE_MODES).map(|row| fft(|x| row[x], &turns)));
        let mut points = vec![Vec3A::ZERO; SIDE * SIDE];
        for x in 0..SIDE {
            for (z, [real, _]) in fft(|z| rows[z][x], &turns).into_iter().enumerate() {
                points[z * SIDE + x] = real;
            }
        }
        Self(points)
    }

    /// `place` and `offset` are in texels.
    pub fn at(&self, place: DVec2, offset: UVec2) -> Vec3A {
        let middle = (place + 0.5).floor();
        let weights = spline_weights((place - middle).as_vec2());
        let first = middle.as_i64vec2() + offset.as_i64vec2() - 1;
        let wrapped = |first: i64, step: usize| (first + step as i64) as usize % SIDE;
        let point = |x, z| self.0[wrapped(first.y, z) * SIDE + wrapped(first.x, x)];
        let row = |z| (0..3).map(|x| point(x, z) * weights[x].x).sum::<Vec3A>();
        (0..3).map(|z| row(z) * weights[z].y).sum()
    }
}

/// Those of a quadratic B-spline's three points, in X and in Z, at `within` ±½ of the middle one.
pub(super) fn spline_weights(within: Vec2) -> [Vec2; 3] {
    let [before, after] = [0.5 - within, 0.5 + within];
    [0.5 * before * before, 0.75 - within * within, 0.5 * after * after]
}

/// Sums one line of waves, whose counts run from -16 to 15, at every texel.
fn fft(wave: impl Fn(usize) -> Complex, turns: &[Vec2; SIDE / 2]) -> [Complex; SIDE] {
    let mut line = [[Vec3A::ZERO; 2]; SIDE];
    for index in 0..TILE_MODES {
        let count = (index + SIDE - TILE_MODES / 2) % SIDE;
        line[count.reverse_bits() >> (usize::BITS - SIDE.ilog2())] = wave(index);
    }
    for half in (0..SIDE.ilog2()).map(|stage| 1 << stage) {
        for (evens, odds) in line.chunks_exact_mut(2 * half).map(|run| run.split_at_mut(half)) {
            let turns = turns.iter().step_by(SIDE / 2 / half);
            for ((even, odd), turn) in evens.iter_mut().zip(odds).zip(turns) {
                let real = odd[0] * turn.x - odd[1] * turn.y;
                let imaginary = odd[0] * turn.y + odd[1] * turn.x;
                *odd = [even[0] - real, even[1] - imaginary];
                *even = [even[0] + real, even[1] + imaginary];
            }
        }
    }
    line
}
