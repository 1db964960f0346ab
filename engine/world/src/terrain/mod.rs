//! The ground: its shape, and the layers that cover it.

mod bounds;
mod heightfield;
mod layers;
mod levelling;
mod mask;
mod raycast;

use std::collections::HashMap;

use glam::{DVec2, DVec3};

pub use heightfield::Heightfield;
pub(crate) use heightfield::{HEIGHTS, MAX_HEIGHTMAP_SIDE, TERRAIN_SIDES};
pub use layers::{Layer, MAX_LAYERS, Patches, Range};
pub(crate) use levelling::RoadBed;
pub use mask::Mask;
pub use raycast::RayHit;

/// The ground's shape. Every answer agrees with what is drawn near the camera.
pub struct Terrain(pub(crate) Ground);

pub struct Ground {
    pub heights: Heightfield,
    /// Later layers cover earlier ones. All their masks have one size.
    pub layers: Vec<Layer>,
    /// Where this is over one half, there is no ground.
    pub holes: Option<Mask>,
    /// The heights that splines have levelled away, by sample.
    unlevelled: HashMap<[u32; 2], f32>,
}

pub fn ground(terrain: &Terrain) -> &Ground {
    &terrain.0
}

impl Terrain {
    pub(crate) fn new(heights: Heightfield, layers: Vec<Layer>, holes: Option<Mask>) -> Self {
        let mut ground = Ground { heights, layers, holes, unlevelled: HashMap::new() };
        ground.resize_masks([1, 1]);
        Self(ground)
    }

    /// The extent in X and Z.
    pub fn size(&self) -> DVec2 {
        self.0.heights.size()
    }

    /// The lowest and the highest height.
    pub fn height_range(&self) -> [f64; 2] {
        let bounds = self.0.heights.bounds(self.0.heights.area());
        [bounds.low.into(), bounds.high.into()]
    }

    /// The height of the smooth surface through the heightmap's samples. Beyond the terrain it is
    /// the nearest edge's.
    pub fn height_at(&self, x: f64, z: f64) -> f64 {
        self.0.heights.height_at(DVec2::new(x, z)).into()
    }

    /// The unit normal with which the ground is shaded, before any material's bumps.
    pub fn normal_at(&self, x: f64, z: f64) -> DVec3 {
        let gradient = self.0.heights.gradient_at(DVec2::new(x, z)).as_dvec2();
        DVec3::new(-gradient.x, 1.0, -gradient.y).normalize()
    }

    /// Whether the ground is cut away here.
    pub fn is_hole(&self, x: f64, z: f64) -> bool {
        let place = DVec2::new(x, z) / self.size();
        self.0.holes.as_ref().is_some_and(|holes| holes.sample(place) > 0.5)
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Terrain").field("size", &self.size()).finish_non_exhaustive()
    }
}
