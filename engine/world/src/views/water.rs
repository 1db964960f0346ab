//! The sea, lakes and rivers.

use glam::DVec2;

use crate::world::World;

pub use crate::water::{
    CASCADES, Cascade, RiverSection, SWELL_CASCADES, SeaBed, SeaState, StillWater, Surf,
    TILE_MODES, TILE_TEXELS, WaterBody, WaterExtent, WaveTrains, Waves,
};

/// The sea, lakes and rivers.
#[derive(Clone, Copy)]
pub struct WaterView<'a>(&'a World);

impl<'a> WaterView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// All of them, in the order that [`StillWater::body`] counts in.
    pub fn bodies(self) -> &'a [WaterBody] {
        &self.0.waters.bodies
    }

    /// One body's waves at the latest tick, as [`World::water_at`] has them.
    pub fn waves(self, body: usize) -> Waves<'a> {
        self.0.waves(body)
    }

    /// The highest water whose outline holds a place, even if the ground there is above it.
    pub fn still_at(self, position: DVec2) -> Option<StillWater> {
        self.0.waters.still_at(position)
    }
}
