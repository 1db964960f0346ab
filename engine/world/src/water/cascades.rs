//! Tessendorf's (2001) sea: tiles of waves with random phases, which an FFT sums. Each *cascade*
//! holds two octaves of the spectrum, scaled to a variance of 1, so all bodies of water share them.
//!
//! The waves' lengths, headings and phases are fixed, and the wind sets only their heights. Turning
//! them with the wind would make the surface swirl, the faster the farther from the origin.

use std::f64::consts::TAU;

use glam::{DVec2, IVec2, UVec2, Vec2};
use rainshadow_core::math::{Random, smoothstep};

use super::spectrum::{GRAVITY, Spectrum};

pub const CASCADES: usize = 6;
/// The first few move the surface, with waves of 3 m and more. The rest only bend its normal.
pub const SWELL_CASCADES: usize = 3;
/// Texels along the side of a tile.
pub const TILE_TEXELS: usize = 64;
/// Waves along the side of a tile's spectrum. The shortest span four texels.
pub const TILE_MODES: usize = TILE_TEXELS / 2;
/// The side of the first tile, in metres.
const LARGEST_TILE: f64 = 768.0;
const STRIPE_TEXELS: f64 = 40.0;

#[derive(Clone, Copy, Default)]
struct WaveTrain {
    amplitude: f32,
    /// In turns, and in turns a second.
    phase: f32,
    rate: f64,
}

/// One cascade's waves in one wind.
pub struct WaveTrains {
    /// In the order of [`Cascade::counts`].
    trains: Vec<WaveTrain>,
    /// The mean square of the waves' counts, by their energy.
    pub mean_square_count: f32,
}

impl WaveTrains {
    /// Each wave's complex amplitude. The height is the real part of their sum.
    pub fn modes(&self, clock: f64) -> Vec<Vec2> {
        let mode = |&WaveTrain { amplitude, phase, rate }: &WaveTrain| {
            let turns = f64::from(phase) - rate * clock;
            // A cast takes the whole turns off with no call into the C library.
            Vec2::from_angle(((turns - turns as i64 as f64) * TAU) as f32) * amplitude
        };
        self.trains.iter().map(mode).collect()
    }
}

/// By its number, from that of the longest waves.
#[derive(Clone, Copy)]
pub struct Cascade(pub usize);

impl Cascade {
    /// The side of its tile, in metres.
    fn tile(self) -> f64 {
        LARGEST_TILE / f64::from(1 << (2 * self.0))
    }

    /// In metres.
    pub fn texel(self) -> f64 {
        self.tile() / TILE_TEXELS as f64
    }

    fn shortest_wave(self) -> f64 {
        4.0 * self.texel()
    }

    /// The standard deviation of the height that a spectrum has within it.
    pub(super) fn deviation(self, spectrum: &Spectrum) -> f64 {
        let longer = if self.0 == 0 { 0.0 } else { spectrum.variance_over(self.tile() / 4.0) };
        (spectrum.variance_over(self.shortest_wave()) - longer).max(0.0).sqrt()
    }

    /// How many waves fit across the tile, east and south, for each of [`Self::modes`].
    pub fn counts() -> impl Iterator<Item = IVec2> {
        const SIDE: i32 = TILE_MODES as i32;
        (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE) - SIDE / 2)
    }

    /// See [`WaveTrains::modes`].
    pub fn modes(self, wind: DVec2, clock: f64) -> Vec<Vec2> {
        self.trains(wind).modes(clock)
    }

    /// What its waves have that does not change with time.
    pub fn trains(self, wind: DVec2) -> WaveTrains {
        const LIMIT: usize = (TILE_MODES / 2).pow(2);
        // A lake may want this cascade when the sea has next to nothing in it.
        let spectrum =
            Spectrum::new(wind.length(), 1.0).no_shorter_than(1.5 * self.shortest_wave());
        let least = if self.0 == 0 { 2 } else { LIMIT / 16 };
        // By the square of the count: the variance of one wave, and its phase's turns a second.
        let rings = Vec::from_iter((least..LIMIT).map(|square| {
            let count = (square as f64).sqrt();
            let [inner, outer] =
                [-0.5, 0.5].map(|edge| spectrum.variance_over(self.tile() / (count + edge)));
            (
                ((outer - inner).max(0.0) / count) as f32,
                (GRAVITY * count / self.tile() / TAU).sqrt(),
            )
        }));
        // Longuet-Higgins's cos²ˢ(θ/2), narrowest at the peak. In a calm, waves run every way.
        let narrowness = 9.0 * (self.tile() / 8.0 / spectrum.peak_length).powf(0.35);
        let (narrowness, downwind) = (narrowness.clamp(2.0, 9.0) as f32, downwind(wind));
        let (mut random, mut variance) = (Random::for_cell(0, self.0 as i64, 0), 0.0);
        let mut trains = Vec::from_iter(Self::counts().map(|count| {
            let ring = (count.length_squared() as usize).checked_sub(least);
            let Some(&(radial, rate)) = ring.and_then(|ring| rings.get(ring)) else {
                return WaveTrain::default();
            };
            let with_wind = 0.5 + 0.5 * count.as_vec2().normalize().dot(downwind);
            let own = radial * with_wind.powf(narrowness);
            variance += own;
            WaveTrain { amplitude: own.sqrt(), phase: random.unit(), rate }
        }));
        let scale = (2.0 / variance).sqrt();
        trains.iter_mut().for_each(|train| train.amplitude *= scale);
        let slope = |(count, train): (IVec2, &WaveTrain)| {
            count.length_squared() as f32 * train.amplitude.powi(2)
        };
        let mean_square_count = Self::counts().zip(&trains).map(slope).sum::<f32>() / 2.0;
        WaveTrains { trains, mean_square_count }
    }

    /// A place's count of stripes is its product with this.
    ///
    /// So that the tile shows no repeat, the plane is cut into stripes, and each reads it at an offset
    /// of its own. They cross it at the golden ratio, so it does not repeat along them either.
    pub fn across_stripes(self) -> DVec2 {
        const GOLDEN: DVec2 = DVec2::new(0.850_650_808_352, 0.525_731_112_119);
        let across = if self.0.is_multiple_of(2) { GOLDEN } else { GOLDEN.perp() };
        across / (STRIPE_TEXELS * self.texel())
    }

    /// The two stripes at a place, each with its offset in texels and its weight. The weights'
    /// squares add up to 1, which keeps the variance. `shaders/water/waves.wgsl` is its twin.
    pub(super) fn stripes(self, place: DVec2) -> [(UVec2, f32); 2] {
        let count = place.dot(self.across_stripes());
        let share = smoothstep(0.25, 0.75, (count - count.floor()) as f32);
        let weights = Vec2::new(1.0 - share, share).normalize();
        [0, 1].map(|next| {
            let stripe = (count.floor() as i64 + next) as u32;
            let square = UVec2::splat(stripe.wrapping_mul(stripe));
            (
                square.wrapping_mul(UVec2::new(0xC13F_A9A9, 0x91E1_0DA5)) >> 26,
                weights[next as usize],
            )
        })
    }
}

/// The wind's heading, which shrinks to nothing in a calm.
pub(super) fn downwind(wind: DVec2) -> Vec2 {
    (wind / (wind.length() + 0.3)).as_vec2()
}
