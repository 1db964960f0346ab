//! The sea, lakes and rivers.

use glam::DVec2;

use crate::world::World;

pub use crate::water::{
    RiverSection, SHORTEST_SWELL, StillWater, WaterBody, WaterExtent, Wave, wave_height,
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
    pub fn waves(self, body: usize) -> Vec<Wave> {
        self.bodies()[body].waves(self.0.wind_on_water(), self.0.clock().as_secs_f64())
    }

    /// The highest water whose outline holds a place, even if the ground there is above it.
    pub fn still_at(self, position: DVec2) -> Option<StillWater> {
        self.0.waters.still_at(position)
    }
}
