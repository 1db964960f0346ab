//! The ground: its shape, and the layers that cover it.

mod changes;
mod cover;
mod exclusion;
mod heightfield;
mod layers;
mod lease;
mod levelling;
mod min_max;
mod placed_mask;
mod raycast;
mod snapshot;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3};
use rainshadow_asset::mask::Mask;

use crate::camera::Camera;

pub use changes::{Change, ChangeKind};
pub use cover::narrow_seed;
pub(crate) use cover::{GroundSample, fbm_noise, wander};
pub(crate) use exclusion::{ExclusionZone, ZoneEdit, ZoneTree};
pub use heightfield::Heightfield;
pub(crate) use heightfield::{HEIGHTS, TERRAIN_SIDES};
pub use layers::{BlendRange, MAX_LAYERS, Patches, TerrainLayer};
pub(crate) use lease::Lease;
pub(crate) use levelling::RoadBed;
pub(crate) use placed_mask::PlacedMask;
pub use raycast::RayHit;
pub(crate) use snapshot::UndoSnapshot;

/// The ground's shape. Every answer agrees with what is drawn near the camera.
pub struct Terrain {
    pub(crate) data: Arc<TerrainData>,
    /// What other threads read it through, until the next edit.
    lease: OnceLock<Lease>,
}

/// The heights, and the layers that cover them.
pub struct TerrainData {
    pub heights: Heightfield,
    /// Later layers cover earlier ones. All their masks have one size.
    pub layers: Vec<TerrainLayer>,
    /// Where this is over one half, there is no ground.
    pub holes: Option<Mask>,
    /// The heights that splines have levelled away, by sample.
    unlevelled: HashMap<[u32; 2], f32>,
}

impl TerrainData {
    pub(crate) fn is_hole(&self, position: DVec2) -> bool {
        self.holes.as_ref().is_some_and(|holes| holes.sample(position / self.heights.size()) > 0.5)
    }
}

impl Terrain {
    pub(crate) fn new(
        heights: Heightfield,
        layers: Vec<TerrainLayer>,
        holes: Option<Mask>,
    ) -> Self {
        let mut ground = TerrainData { heights, layers, holes, unlevelled: HashMap::new() };
        ground.resize_masks([1, 1]);
        Self { data: ground.into(), lease: OnceLock::new() }
    }

    pub(crate) fn lease(&self) -> Lease {
        self.lease.get_or_init(|| Lease::new(&self.data)).clone()
    }

    /// Other threads hold the ground only while they place one cell's plants. Sleeping until they are
    /// done is quicker than copying it.
    pub(crate) fn edit(&mut self) -> &mut TerrainData {
        self.lease.take().into_iter().for_each(Lease::revoke);
        Arc::get_mut(&mut self.data).expect("other threads reach it only through the lease")
    }

    /// The extent in X and Z.
    pub fn size(&self) -> DVec2 {
        self.data.heights.size()
    }

    /// The lowest and the highest height.
    pub fn height_range(&self) -> [f64; 2] {
        let bounds = self.data.heights.bounds(self.data.heights.area());
        [bounds.low.into(), bounds.high.into()]
    }

    /// The height of the smooth surface through the heightmap's samples. Beyond the terrain it is
    /// the nearest edge's.
    pub fn height_at(&self, x: f64, z: f64) -> f64 {
        self.data.heights.height_at(DVec2::new(x, z)).into()
    }

    /// The unit normal with which the ground is shaded, before any material's bumps.
    pub fn normal_at(&self, x: f64, z: f64) -> DVec3 {
        let gradient = self.data.heights.gradient_at(DVec2::new(x, z)).as_dvec2();
        DVec3::new(-gradient.x, 1.0, -gradient.y).normalize()
    }

    /// A camera that looks at the highest ground from the side with the most terrain before it.
    pub(crate) fn overview(&self) -> Camera {
        const PROBES: u32 = 48;
        let (size, [low, high]) = (self.size(), self.height_range());
        let (middle, span) = (size / 2.0, size.max_element());
        let probe = |index: u32| {
            (DVec2::new((index % PROBES).into(), (index / PROBES).into()) + 0.5) / f64::from(PROBES)
                * size
        };
        let height = |at: DVec2| self.height_at(at.x, at.y);
        let peak = (0..PROBES * PROBES)
            .map(probe)
            .fold(middle, |best, at| if height(at) > height(best) { at } else { best });
        let distance = (6.5 * (high - low)).max(0.2 * span).min(0.6 * span + high - low);
        let eye = peak + (middle - peak + DVec2::Y * 0.05 * span).normalize_or(DVec2::Y) * distance;
        let target = eye.lerp(peak, 0.8);
        Camera::look_at(
            DVec3::new(eye.x, high + 0.08 * distance, eye.y),
            DVec3::new(target.x, low + 0.3 * (high - low), target.y),
        )
    }

    /// The names of the layers that cover it, from the lowest up.
    pub fn layers(&self) -> impl Iterator<Item = &str> {
        self.data.layers.iter().map(|layer| layer.name.as_str())
    }

    /// Whether the ground is cut away here.
    pub fn is_hole(&self, x: f64, z: f64) -> bool {
        self.data.is_hole(DVec2::new(x, z))
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Terrain").field("size", &self.size()).finish_non_exhaustive()
    }
}
