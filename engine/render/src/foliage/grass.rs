//! Grass as procedural blades (Wohllaib 2021): how many a clump has at each distance, and how wide.

use glam::Vec4;
use rainshadow_world::views::foliage::Species;

use crate::frame_data::Viewpoint;

/// Of a blade at each level: two curves, and a triangle.
pub(super) const BLADE_VERTICES: [u32; 3] = [7, 5, 3];
/// In a near clump, and in a square metre, where `render.grass_blades` is 1.
const CLUMP_BLADES: f64 = 96.0;
const DENSEST: f64 = 2400.0;
/// A blade's metres at the root, where `render.grass_blades` is a half.
const WIDTH: f64 = 0.011;
/// A blade starts to widen when it is down to this many pixels.
const LEAST_PIXELS: f64 = 1.8;
/// From there on their number falls with this power of the distance. It is over 1 because blades
/// that are seen at a grazing angle hide each other.
const THINNING: f64 = 1.6;
/// The pixels of height below which a blade goes on to its next level.
const LEVEL_PIXELS: [f64; 2] = [60.0, 24.0];
/// The work follows the picture's height only between these.
const LINES: [f64; 2] = [540.0, 1080.0];

#[derive(Clone, Copy)]
pub(super) struct BladeDensity {
    /// In a near clump.
    most: f64,
    width: f64,
    /// In radians.
    pixel: f64,
}

impl BladeDensity {
    /// `share` is `render.grass_blades`, and `pixel` the radians of one of the view's.
    pub fn new(species: &Species, share: f64, viewpoint: &Viewpoint, pixel: f64) -> Self {
        let lines = f64::from(viewpoint.shown_size[1]);
        Self {
            most: share * CLUMP_BLADES.min(DENSEST / species.density),
            width: WIDTH * (0.5 / share.max(0.1)).sqrt(),
            pixel: pixel * lines / lines.clamp(LINES[0], LINES[1]),
        }
    }

    fn full_distance(&self) -> f64 {
        WIDTH / (LEAST_PIXELS * self.pixel)
    }

    /// The most blades that a clump may have at a distance or beyond.
    pub fn room(&self, distance: f64) -> u32 {
        // The GPU has its places less exactly.
        let nearness = (1.05 * self.full_distance() / distance).min(1.0);
        (self.most * nearness.powf(THINNING)).ceil() as u32
    }

    /// The distances at which a clump of unit scale goes on to each next level.
    pub fn level_distances(&self, species: &Species) -> [f64; 2] {
        LEVEL_PIXELS.map(|pixels| f64::from(species.model.heights[1]) / (pixels * self.pixel))
    }

    /// As `foliage/plant.wgsl` has them.
    pub fn for_gpu(&self) -> Vec4 {
        [self.most, self.full_distance(), THINNING, self.width].map(|value| value as f32).into()
    }
}
