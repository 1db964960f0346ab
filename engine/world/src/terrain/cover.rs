//! Which layers show at a place. `shaders/terrain_material/layers.wgsl` follows the same rules, with the same noise.

use glam::{DVec2, IVec2, UVec2, Vec2};
use rainshadow_core::math::smoothstep;

use super::{BlendRange, Patches, TerrainData, TerrainLayer};

/// The seed as the GPU has it.
pub fn narrow_seed(seed: u64) -> u32 {
    (seed ^ seed >> 32) as u32
}

/// The bytes of `hash_cell` in `common/noise.wgsl`.
pub(super) fn hash_cell(cell: UVec2, seed: u32) -> [u8; 4] {
    let bits = cell.x.wrapping_mul(0x9E37_79B1)
        ^ cell.y.wrapping_mul(0x85EB_CA77)
        ^ seed.wrapping_mul(0xC2B2_AE3D);
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7FEB_352D);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846C_A68B);
    (bits ^ bits >> 16).to_le_bytes()
}

fn value_noise(position: Vec2, seed: u32) -> Vec2 {
    let (cell, within) = (position.floor().as_ivec2(), position - position.floor());
    let corner = |x, y| {
        let [first, second, ..] = hash_cell(cell.wrapping_add(IVec2::new(x, y)).as_uvec2(), seed);
        Vec2::new(first.into(), second.into()) / 127.5 - 1.0
    };
    let ease = within * within * (3.0 - 2.0 * within);
    corner(0, 0).lerp(corner(1, 0), ease.x).lerp(corner(0, 1).lerp(corner(1, 1), ease.x), ease.y)
}

/// The first two channels of `fbm_noise` in `common/noise.wgsl`.
pub(crate) fn fbm_noise(position: DVec2, size: f32, octaves: u32, gain: Vec2, seed: u32) -> Vec2 {
    let mut place = position.as_vec2() / size;
    let (mut strength, mut sum, mut energy) = (Vec2::ONE, Vec2::ZERO, Vec2::ZERO);
    for octave in 0..octaves {
        place = Vec2::new(0.8, 0.6).rotate(place);
        sum += strength * value_noise(place, seed.wrapping_add(octave));
        energy += strength * strength;
        (strength, place) = (strength * gain, place * 2.7);
    }
    sum / energy.map(f32::sqrt)
}

/// How far the edges of the rules of slope and of altitude have moved.
pub(crate) fn wander(position: DVec2, seed: u32) -> Vec2 {
    fbm_noise(position, 380.0, 7, Vec2::new(1.1, 0.75), seed)
}

impl BlendRange {
    /// 1 inside and 0 outside.
    pub(crate) fn share(self, value: f32, wander: f32) -> f32 {
        let inside =
            (value - self.min).min(self.max - value) + wander.clamp(-0.6, 0.6) * self.blend;
        smoothstep(-1.0, 1.0, inside / (0.4 * self.blend).max(1e-4))
    }
}

impl Patches {
    /// The level that the noise exceeds over the share `cover` of the ground.
    pub fn threshold(self) -> f32 {
        // The noise is close to a logistic distribution of this scale.
        (0.26 * ((1.0 - self.cover) / self.cover).ln()).clamp(-9.0, 9.0)
    }

    pub(crate) fn share(self, position: DVec2, seed: u32) -> f32 {
        let noise = fbm_noise(position, self.size, 5, Vec2::splat(0.62), seed);
        smoothstep(-0.25, 0.25, noise.x - self.threshold())
    }
}

/// A place on the ground.
#[derive(Clone, Copy)]
pub(crate) struct GroundSample {
    pub position: DVec2,
    pub altitude: f32,
    /// In degrees.
    pub slope: f32,
    pub gradient: Vec2,
}

impl TerrainData {
    pub(crate) fn spot(&self, position: DVec2) -> GroundSample {
        let (altitude, gradient) = self.heights.shape_at(position);
        let slope = gradient.length().atan().to_degrees();
        GroundSample { position, altitude, slope, gradient }
    }

    /// The share of the ground at a place that the `chosen` layers have between them.
    pub(crate) fn share_of_layers(&self, chosen: &[usize], spot: GroundSample, seed: u32) -> f32 {
        let (place, wander) = (spot.position / self.heights.size(), wander(spot.position, seed));
        let (mut uncovered, mut weight_left, mut share) = (1.0, 1.0f32, 0.0);
        let lowest = chosen.iter().copied().min().unwrap_or(0);
        for (index, layer) in self.layers.iter().enumerate().skip(lowest).rev() {
            let TerrainLayer { slope, altitude, patches, mask, weight, paint, .. } = layer;
            let mut cover = slope.map_or(1.0, |rule| rule.share(spot.slope, wander.x))
                * altitude.map_or(1.0, |rule| rule.share(spot.altitude, wander.y));
            if let Some(weight) = weight.as_ref().map(|weight| weight.sample(place)) {
                cover *= (weight / weight_left.max(1e-3)).min(1.0);
                weight_left -= weight;
            }
            cover *= mask.as_ref().map_or(1.0, |mask| mask.sample(place));
            if let Some(patches) = patches.filter(|_| cover > 0.0) {
                cover *= patches.share(spot.position, seed.wrapping_add(16 * index as u32 + 16));
            }
            cover += paint.as_ref().map_or(0.0, |paint| paint.sample(place));
            cover = if index == 0 { 1.0 } else { cover.min(1.0) };
            share += if chosen.contains(&index) { uncovered * cover } else { 0.0 };
            uncovered *= 1.0 - cover;
        }
        share
    }
}
