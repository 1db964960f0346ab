//! Noise that repeats over the unit square, so that whatever is made of it tiles.

use glam::{IVec2, Vec2};

fn hash(cell: IVec2, cells: IVec2, seed: u32) -> u32 {
    let cell = cell.rem_euclid(cells).as_uvec2();
    let mixed = cell.x.wrapping_mul(0x9E37_79B1)
        ^ cell.y.wrapping_mul(0x85EB_CA77)
        ^ seed.wrapping_mul(0xC2B2_AE3D);
    let mixed = (mixed ^ (mixed >> 16)).wrapping_mul(0x7FEB_352D);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x846C_A68B);
    mixed ^ (mixed >> 16)
}

/// Two numbers from 0 to 1.
fn split(bits: u32) -> Vec2 {
    Vec2::new((bits & 0xFFFF) as f32, (bits >> 16) as f32) / 65_536.0
}

/// Perlin's gradient noise with `cells` across the square, from about −1 to 1.
pub(super) fn perlin(place: Vec2, cells: IVec2, seed: u32) -> f32 {
    let grid = place * cells.as_vec2();
    let (cell, t) = (grid.floor().as_ivec2(), grid - grid.floor());
    let corner = |x, y| {
        let corner = IVec2::new(x, y);
        (split(hash(cell + corner, cells, seed)) * 4.0 - 2.0).dot(t - corner.as_vec2())
    };
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let row = |y| corner(0, y) * (1.0 - ease.x) + corner(1, y) * ease.x;
    row(0) * (1.0 - ease.y) + row(1) * ease.y
}

/// Octaves of noise, each twice as fine as the last and `gain` times as strong.
pub(super) fn fractal(
    place: Vec2,
    cells: impl Into<IVec2>,
    octaves: u32,
    gain: f32,
    seed: u32,
) -> f32 {
    let cells = cells.into();
    let octave = |n: u32| {
        gain.powi(n as i32)
            * perlin(place + 0.37 * n as f32, cells << n, seed.wrapping_add(n * 101))
    };
    (0..octaves).map(octave).sum::<f32>() * (1.0 - gain * gain).sqrt()
}

/// Two independent noises, for bending other patterns.
pub(super) fn warp(place: Vec2, cells: i32, octaves: u32, seed: u32) -> Vec2 {
    Vec2::from([seed, !seed].map(|seed| fractal(place, [cells; 2], octaves, 0.5, seed)))
}

pub(super) struct VoronoiCell {
    /// From the cell's seed point, in cells.
    pub offset: Vec2,
    /// Roughly how far the nearest border is, in cells.
    pub border: f32,
    /// Four numbers from 0 to 1 that belong to the cell.
    pub traits: [f32; 4],
}

/// Worley's cellular noise.
pub(super) fn worley(place: Vec2, cells: impl Into<IVec2>, seed: u32) -> VoronoiCell {
    let cells = cells.into();
    let grid = place * cells.as_vec2();
    let (mut nearest, mut second) = ((f32::MAX, Vec2::ZERO, IVec2::ZERO), f32::MAX);
    for step in 0..9 {
        let cell = grid.floor().as_ivec2() + IVec2::new(step % 3 - 1, step / 3 - 1);
        let offset = grid - cell.as_vec2() - split(hash(cell, cells, seed));
        let distance = offset.length();
        second = second.min(distance.max(nearest.0));
        if distance < nearest.0 {
            nearest = (distance, offset, cell);
        }
    }
    let traits = hash(nearest.2, cells, !seed).to_le_bytes().map(|byte| f32::from(byte) / 255.0);
    VoronoiCell { offset: nearest.1, border: second - nearest.0, traits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_tiles() {
        for step in 0..50 {
            let place = Vec2::new(step as f32 / 64.0, 0.3125);
            let noises =
                |place| [fractal(place, [3, 5], 4, 0.5, 7), worley(place, [4, 6], 7).border];
            for (here, there) in noises(place).into_iter().zip(noises(place + Vec2::new(1.0, -1.0)))
            {
                assert!((here - there).abs() < 1e-3);
            }
        }
    }
}
