//! Fine relief between a coarse survey's samples: octaves of Gabor-like noise whose waves run down
//! the slope, as gullies do. `shaders/terrain_material/relief.wgsl` is its twin.
//!
//! Each point of an octave's lattice carries a sine that is zero there, and no other reaches that
//! point. The samples lie on every lattice, so none of them moves.

use glam::{UVec2, Vec2, Vec4};
use rustc_hash::FxHashSet;

use super::cover::hash_cell;

const OCTAVES: u32 = 7;
/// An octave fades out as its cells shrink from twice this to this, in metres.
const FINEST: f32 = 1.5;
/// The first octave's height for each metre of its cells, on ground that rises 1 in 1.
const ROUGHNESS: f32 = 0.36;
/// Steeper ground is no rougher than that which rises this much.
const STEEPEST: f32 = 0.8;
const GAIN: f32 = 0.8;

pub(super) struct Relief {
    pub strength: f32,
    pub seed: u32,
    /// The samples that roads and rivers have levelled, around which the ground is smooth.
    pub levelled: FxHashSet<[u32; 2]>,
}

impl Relief {
    /// The most that it adds to the height, and to the rise per metre, of ground that is no steeper.
    pub fn most(&self, steepest: f32, spacing: Vec2) -> [f32; 2] {
        /// Of one octave's waves and weights together, for each cell.
        const STEEPEST_WAVE: f32 = 12.0;
        let roughness = self.strength * ROUGHNESS * steepest.min(STEEPEST);
        [
            roughness * spacing.min_element() / (1.0 - GAIN / 2.0),
            roughness * STEEPEST_WAVE / (1.0 - GAIN),
        ]
    }

    /// What it adds to the height and to the gradient, `within` a cell whose ground has `gradient`.
    pub fn at(&self, cell: UVec2, within: Vec2, spacing: Vec2, gradient: Vec2) -> (f32, Vec2) {
        let mut roughness = self.strength * ROUGHNESS * gradient.length().min(STEEPEST);
        if !self.levelled.is_empty() {
            let is_wild = |x, z| f32::from(!self.levelled.contains(&[cell.x + x, cell.y + z]));
            let ease = within * within * (3.0 - 2.0 * within);
            let row = |z| is_wild(0, z) * (1.0 - ease.x) + is_wild(1, z) * ease.x;
            roughness *= row(0) * (1.0 - ease.y) + row(1) * ease.y;
        }
        let (mut height, mut added) = (0.0, Vec2::ZERO);
        for octave in 0..OCTAVES {
            let side = spacing / (1 << octave) as f32;
            let amplitude = roughness * (side.min_element() / FINEST - 1.0).min(1.0);
            if amplitude <= 0.0 {
                break;
            }
            let place = within * (1 << octave) as f32;
            let lattice = (cell << octave) + place.as_uvec2();
            let (value, slope) = gullies(
                lattice,
                place.fract(),
                side,
                gradient + added,
                self.seed.wrapping_add(octave),
            );
            height += amplitude * side.min_element() * value;
            added += amplitude * slope;
            roughness *= GAIN;
        }
        (height, added)
    }
}

/// One octave, from −1 to 1, and its gradient for each length of a cell's shorter side.
fn gullies(cell: UVec2, within: Vec2, side: Vec2, gradient: Vec2, seed: u32) -> (f32, Vec2) {
    let across = gradient.perp() / (gradient.length_squared() + 0.004).sqrt();
    let stretch = side / side.min_element();
    let (ease, ease_rate) = (within * within * (3.0 - 2.0 * within), 6.0 * within * (1.0 - within));
    let (mut value, mut slope) = (0.0, Vec2::ZERO);
    for corner in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
        let random = Vec4::from(hash_cell(cell + corner, seed).map(f32::from)) / 255.0;
        let wave = (across + Vec2::new(random.x, random.y) - 0.5) * (2.5 + 2.5 * random.z);
        let (sin, cos) = ((within - corner.as_vec2()) * stretch).dot(wave).sin_cos();
        let sign = 2.0 * corner.as_vec2() - 1.0;
        let (weights, rates) = (1.0 - corner.as_vec2() + sign * ease, sign * ease_rate / stretch);
        let (weight, strength) = (weights.x * weights.y, 2.0 * random.w - 1.0);
        value += strength * weight * sin;
        slope += strength * (weight * cos * wave + rates * Vec2::new(weights.y, weights.x) * sin);
    }
    (value, slope)
}
