//! The ground: its shape, and the layers that cover it.

mod changes;
mod cover;
mod erosion;
mod exclusion;
mod heightfield;
mod holes;
mod layers;
mod lease;
mod leaves;
mod levelling;
mod min_max;
mod overview;
mod placed_mask;
mod raycast;
mod relief;
mod snapshot;
pub(crate) mod tiles;
mod windows;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3};
use rainshadow_asset::import::crs::Georeference;
use rainshadow_asset::mask::Mask;

pub use changes::{Change, ChangeKind};
pub use cover::narrow_seed;
pub(crate) use cover::{GroundSample, fbm_noise, wander};
pub(crate) use erosion::ErosionStep;
pub(crate) use exclusion::{ExclusionZone, ZoneEdit, ZoneTree};
pub use heightfield::Heightfield;
pub(crate) use heightfield::{HEIGHTS, TERRAIN_SIDES};
pub use layers::{BlendRange, MAX_LAYERS, Patches, TerrainLayer};
pub(crate) use lease::Lease;
pub(crate) use leaves::LeafSurvey;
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
    /// Whether land is drawn beyond the edges.
    pub has_horizon: bool,
    /// Absent unless the heightmap's coordinate system is known.
    pub(crate) georeference: Option<Georeference>,
    /// What the heightmap's metres were multiplied by.
    pub(crate) exaggeration: f64,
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
        let mut ground = TerrainData {
            heights,
            layers,
            holes,
            has_horizon: false,
            georeference: None,
            exaggeration: 1.0,
            unlevelled: HashMap::new(),
        };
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

    /// Where it lies on the Earth, if its heightmap or `terrain.crs` says.
    #[doc(hidden)]
    pub fn georeference(&self) -> Option<&Georeference> {
        self.data.georeference.as_ref()
    }

    /// What `terrain.exaggeration` has multiplied its heights by.
    pub fn exaggeration(&self) -> f64 {
        self.data.exaggeration
    }

    /// The lowest and the highest height. Fine relief may pass them a little between the samples.
    pub fn height_range(&self) -> [f64; 2] {
        self.data.heights.range()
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
