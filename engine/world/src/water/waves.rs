//! The waves of one body of water: the shared cascades, weighted by its own spectrum, and its surf.
//! `shaders/water/waves.wgsl` sums the same ones.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec2, Vec3A, Vec3Swizzles};

use super::bed::{BedPatch, SeaBed};
use super::cascades::{CASCADES, Cascade, SWELL_CASCADES, downwind};
use super::spectrum::Spectrum;
use super::surf::{self, Surf};
use super::tile::Tile;
use super::{WaterBody, WaterExtent};

/// A cascade whose slopes are less than about this is left out.
const LEAST_SLOPE: f64 = 1e-5;
/// In metres: the height of the surf that far winds send to the sea's shore, and the least of any.
const SWELL: f64 = 0.45;
const LEAST_SURF: f64 = 1e-3;
/// The seconds between the sea's breakers. Were it to follow the wind, they would race as that changed.
const SURF_PERIOD: f64 = 6.5;

/// How high one body's waves are.
#[derive(Clone, Copy)]
pub struct SeaState {
    /// The standard deviation of the height in each cascade, in metres.
    pub deviations: [f32; CASCADES],
    pub surf: Surf,
}

impl SeaState {
    pub fn new(body: &WaterBody, wind: DVec2, clock: f64) -> Self {
        let spectrum = Spectrum::new(wind.length(), body.fetch);
        // A river is drawn as a ribbon, which has no vertices for a swell to move.
        let has_swell = matches!(body.extent, WaterExtent::Level { .. });
        // Ripples go on steepening with the wind (Cox and Munk 1954).
        let ripples = (0.4 + wind.length() / 10.0).min(1.4);
        let deviations = std::array::from_fn(|index| {
            let factor = if index < SWELL_CASCADES { has_swell.into() } else { ripples };
            let deviation = factor * Cascade(index).deviation(&spectrum);
            if deviation < LEAST_SLOPE * Cascade(index).texel() { 0.0 } else { deviation as f32 }
        });
        let significant = 4.0 * Vec3A::from_slice(&deviations).length();
        let swell = SWELL * f64::from(has_swell) * body.fetch.min(1.0).powi(2);
        let surf = Surf {
            height: swell.hypot(significant.into()).max(LEAST_SURF) as f32,
            count: (clock / (SURF_PERIOD * body.fetch.max(0.01).sqrt()) % surf::SET) as f32,
            downwind: downwind(wind),
        };
        Self { deviations, surf }
    }

    /// Whether the surface moves at all.
    pub fn has_swell(&self) -> bool {
        self.surf.height > LEAST_SURF as f32
    }

    /// The metres, up or sideways, that the water all but never moves beyond.
    pub fn reach(&self) -> f64 {
        1.5 * f64::from(self.surf.height)
    }
}

/// The cascades at one moment. Each is summed when it is first needed.
pub(super) struct Tiles {
    pub wind: DVec2,
    pub clock: f64,
    summed: [OnceLock<Tile>; SWELL_CASCADES],
}

impl Tiles {
    pub fn new(wind: DVec2, clock: f64) -> Self {
        Self { wind, clock, summed: Default::default() }
    }

    fn displacement(&self, cascade: Cascade, place: DVec2) -> Vec3A {
        let sum = || Tile::new(&cascade.modes(self.wind, self.clock));
        let (tile, texels) = (self.summed[cascade.0].get_or_init(sum), place / cascade.texel());
        let stripes = cascade.stripes(place).into_iter().filter(|(_, weight)| *weight > 0.0);
        stripes.map(|(offset, weight)| tile.at(texels, offset) * weight).sum()
    }
}

/// One body's waves at one moment.
pub struct Waves<'a> {
    pub(super) state: SeaState,
    pub(super) tiles: Arc<Tiles>,
    pub(super) bed: SeaBed<'a>,
}

impl Waves<'_> {
    /// See [`SeaState::reach`].
    pub fn reach(&self) -> f64 {
        self.state.reach()
    }

    /// The Y of the surface, where it would be `level` without them.
    pub fn surface(&self, level: f64, position: DVec2) -> f64 {
        /// In metres.
        const TOLERANCE: f64 = 2e-4;
        if !self.state.has_swell() {
            return level;
        }
        let surf = &self.state.surf;
        let felt = level - f64::from(surf::REACH * surf.height);
        let is_deep = self.bed.is_below(felt, position, self.reach());
        let (mut patch, mut rest, mut height) = (BedPatch::None, position, 0.0);
        let mut shallows = None;
        // Water also moves sideways, so find which is here.
        for _ in 0..16 {
            shallows = (!is_deep).then(|| {
                let (bed, rise) = self.bed.at(rest, &mut patch);
                ((level - f64::from(bed)) as f32, rise)
            });
            let moved = self.displacement(rest, shallows);
            let miss = rest + moved.xz().as_dvec2() - position;
            (rest, height) = (rest - miss, moved.y);
            if miss.length_squared() < TOLERANCE * TOLERANCE {
                break;
            }
        }
        level + f64::from(height + shallows.map_or(0.0, |(depth, rise)| surf.at(rest, depth, rise)))
    }

    /// How far the cascades have moved the water that rests at `place`.
    fn displacement(&self, place: DVec2, shallows: Option<(f32, Vec2)>) -> Vec3A {
        let SeaState { deviations, surf } = &self.state;
        let shares = shallows.map_or([1.0; SWELL_CASCADES], |(depth, _)| surf.open_shares(depth));
        let sizes = (0..SWELL_CASCADES).map(|index| (index, deviations[index] * shares[index]));
        let moved = |(index, size)| self.tiles.displacement(Cascade(index), place) * size;
        sizes.filter(|(_, size)| *size > 0.0).map(moved).sum()
    }
}
