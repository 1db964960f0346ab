//! What each viewer meets: its own weather, thunder and data layers.

use glam::DVec3;
use rainshadow_core::error::{Error, Result};

use super::rays::checked_ray;
use super::{QueryFilter, World};
use crate::streaming::{Hit, clearance};
use crate::weather::{Event, Weather};

/// One of the viewers of the last [`World::advance`]. Nothing that it answers depends on what is
/// drawn, or on the other viewers.
#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    world: &'a World,
    index: usize,
}

impl World {
    /// The viewer at `index` in the list that the last [`Self::advance`] was given.
    pub fn viewer(&self, index: usize) -> Option<Viewer<'_>> {
        (index < self.viewers.len()).then_some(Viewer { world: self, index })
    }

    /// Forgets a viewer that has left. Those after it move down by one, as in `Vec::remove`, and keep
    /// their weather. Leave it out of the next [`Self::advance`].
    pub fn remove_viewer(&mut self, index: usize) -> Result<()> {
        if index >= self.viewers.len() {
            let cause = format!("there are {}, so none has the index {index}", self.viewers.len());
            return Err(Error::argument("viewer", cause));
        }
        self.viewers.remove(index);
        self.streamer().remove_viewer(index);
        self.weather.remove_viewer(index);
        Ok(())
    }
}

impl<'a> Viewer<'a> {
    /// Where it is.
    pub fn position(self) -> DVec3 {
        self.world.viewers[self.index]
    }

    /// The weather where it is, with that of the regions and biomes that it stands in.
    pub fn weather(self) -> Weather {
        let World { weather, clock, .. } = self.world;
        weather.of_viewer(self.index).summary(&weather.climate, *clock)
    }

    /// The lightning that it saw and the thunder that reached it in the last [`World::advance`].
    pub fn events(self) -> &'a [Event] {
        &self.world.weather.of_viewer(self.index).events
    }

    /// The first ground or object within `reach` metres along a ray, in the data layers that show
    /// for this viewer. Plants and water are passed through.
    ///
    /// The answer is exact whatever is loaded. The first ray through a cell or a model reads it, so
    /// in a pack that ray waits for the disk, and fails if the pack is damaged there.
    pub fn raycast(self, origin: DVec3, direction: DVec3, reach: f64) -> Result<Option<Hit>> {
        let (ray, filter) = (checked_ray(origin, direction, reach)?, QueryFilter::new());
        let distance = clearance(self.position(), &self.world.terrain);
        Ok(self.world.cast(ray, reach, &filter.read_cells(true), distance)?.hit)
    }
}

impl std::fmt::Debug for Viewer<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Viewer").field("position", &self.position()).finish_non_exhaustive()
    }
}
