//! The ground: its heights, the layers and imagery that cover it, and its edits.

use std::sync::Arc;

use rainshadow_core::change_log::ChangeLog;

use crate::terrain::{Terrain, narrow_seed};
use crate::world::World;

pub use crate::pack::{Imagery, ImageryLoader, ImageryPage};
pub use crate::terrain::tiles::{HEIGHT_MIPS, Halving, HeightHold, HeightLevel, mean_levels};
pub use crate::terrain::{
    BlendRange, Change, ChangeKind, Heightfield, MAX_LAYERS, TerrainData, TerrainLayer,
};

/// The ground: its heights, the layers and imagery that cover it, and its edits.
#[derive(Clone, Copy)]
pub struct TerrainView<'a>(&'a World);

impl<'a> TerrainView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// The heights and the layers.
    pub fn data(self) -> &'a TerrainData {
        &self.0.terrain.data
    }

    /// Heights and rays, as a host has them.
    pub fn surface(self) -> &'a Terrain {
        &self.0.terrain
    }

    /// The seed of the noise in the layers' rules.
    pub fn noise_seed(self) -> u32 {
        narrow_seed(self.0.seed)
    }

    /// The image that is draped over it, if there is one.
    pub fn imagery(self) -> Option<&'a Arc<Imagery>> {
        self.0.imagery.as_ref()
    }

    /// Edits to heights, masks, and the decals that are not streamed.
    pub fn changes(self) -> &'a ChangeLog<Change> {
        &self.0.changes
    }
}
