//! The species of plants, and where they grow.

use std::sync::Arc;

use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::geometry::Area;

use crate::world::World;

pub use crate::foliage::{
    Appearance, FoliageCell, FoliagePlacer, PlacementQueue, Species, SpeciesSet,
};

/// The species of plants, and where they grow.
#[derive(Clone, Copy)]
pub struct FoliageView<'a>(&'a World);

impl<'a> FoliageView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// It is another `Arc` once live editing has changed them.
    pub fn species(self) -> &'a Arc<SpeciesSet> {
        &self.0.species_set
    }

    /// Places plants, on any thread, until the ground is next edited.
    pub fn placer(self) -> FoliagePlacer {
        self.0.placer()
    }

    /// Where plants may have changed.
    pub fn changes(self) -> &'a ChangeLog<Area> {
        &self.0.growth
    }
}
