//! Gerstner waves. `shaders/water/bodies.wgsl` sums the same ones.
//!
//! Their lengths and headings are fixed, and the wind sets only their heights. Turning them with the
//! wind would make the surface swirl, the faster the farther from the origin.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::math::smoothstep;

const WAVES: u32 = 56;
/// In metres.
const LENGTHS: [f64; 2] = [110.0, 0.16];
/// Waves shorter than this only bend the normal.
pub const SHORTEST_SWELL: f64 = 2.0;
const GRAVITY: f64 = 9.81;
/// The slope of one that is fully grown and runs with the wind.
const STEEPNESS: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Wave {
    /// Along its way, in radians a metre.
    pub vector: DVec2,
    pub amplitude: f64,
    /// At the origin.
    pub phase: f64,
}

/// From the longest to the shortest. `fetch` is 1 on the open sea, and less where waves have less
/// room to grow.
pub(super) fn waves(wind: DVec2, fetch: f64, clock: f64) -> Vec<Wave> {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    // The longest that the wind can raise (Pierson and Moskowitz 1964).
    let peak = (0.83 * wind.length_squared() + 0.3) * fetch;
    let wave = |index: u32| {
        let length =
            LENGTHS[0] * (LENGTHS[1] / LENGTHS[0]).powf(f64::from(index) / f64::from(WAVES - 1));
        let (heading, number) = (DVec2::from_angle(f64::from(index) * GOLDEN_ANGLE), TAU / length);
        // In a calm, what ripples there are run every way.
        let with_wind = (heading.dot(wind) + 0.4) / (wind.length() + 0.8);
        let grown =
            (-1.25 * (length / peak).powi(2)).exp() * (0.35 + wind.length() / 9.0).min(1.25);
        let share = grown * f64::from(smoothstep(0.0, 1.0, with_wind as f32));
        let phase = f64::from(index * index) * 1.7 - (GRAVITY * number).sqrt() * clock;
        (share > 1e-3).then_some(Wave {
            vector: heading * number,
            amplitude: STEEPNESS * share / number,
            phase,
        })
    };
    (0..WAVES).filter_map(wave).collect()
}

/// How far the water that rests at `place` has moved.
fn displacement(waves: &[Wave], place: DVec2) -> DVec3 {
    let swell = waves.iter().filter(|wave| wave.vector.length() * SHORTEST_SWELL <= TAU);
    let moved = |wave: &Wave| {
        let (sine, cosine) = (wave.vector.dot(place) + wave.phase).sin_cos();
        (wave.vector.normalize() * -sine).extend(cosine).xzy() * wave.amplitude
    };
    swell.map(moved).sum()
}

/// The surface's height above its level. Water also moves sideways, so first find which is here.
pub fn height(waves: &[Wave], position: DVec2) -> f64 {
    let rest = (0..8).fold(position, |rest, _| position - displacement(waves, rest).xz());
    displacement(waves, rest).y
}
