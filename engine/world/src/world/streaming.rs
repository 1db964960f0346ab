//! Data layers, prefetching, and asking after cells.

use std::sync::{Arc, MutexGuard, PoisonError};

use glam::{DVec2, DVec3};
use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::geometry::Area;

use super::World;
use super::time::check_point;
use crate::camera::Camera;
use crate::streaming::{
    CellEvent, CellSummary, Prefetch, PrefetchRequest, Streamer, StreamingStats,
};

impl World {
    pub(crate) fn streamer(&self) -> MutexGuard<'_, Streamer> {
        self.streamer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The names of the data layers, each with whether it is switched on.
    pub fn layers(&self) -> impl Iterator<Item = (String, bool)> + use<> {
        let layers = Vec::clone(&self.streamer().layers);
        layers.into_iter().map(|layer| (layer.name, layer.is_on))
    }

    /// Switches a data layer. What it hides goes at once, and what it adds streams in.
    pub fn set_layer(&mut self, name: &str, is_on: bool) -> Result<()> {
        let mut streamer = self.streamer();
        let Some(layer) =
            Arc::make_mut(&mut streamer.layers).iter_mut().find(|layer| layer.name == name)
        else {
            let names = Vec::from_iter(streamer.layers.iter().map(|layer| layer.name.as_str()));
            return Err(Error::argument("layer", unknown("layer", name, &names)));
        };
        layer.is_on = is_on;
        streamer.update(&self.terrain);
        drop(streamer);
        self.follow_layers();
        Ok(())
    }

    /// The cells that have come and gone since the last call, with the goings first.
    pub fn cell_events(&mut self) -> Vec<CellEvent> {
        self.streamer().events()
    }

    /// Every cell that holds anything, once for each combination of layers in it.
    pub fn cells(&self) -> Vec<CellSummary> {
        let streamer = self.streamer();
        let grid = streamer.grid();
        let summary =
            |(cell, state)| CellSummary { centre: grid.centre(cell), size: grid.size, state };
        streamer.cell_states().map(summary).collect()
    }

    /// How much of the world is in memory.
    pub fn streaming(&self) -> StreamingStats {
        self.streamer().stats
    }

    /// Waits until all that the viewers, views and prefetches want is in memory, as far as it fits,
    /// and until the models of added objects are prepared.
    pub fn wait_for_cells(&self) {
        self.objects.wait_for_models();
        self.streamer().wait(&self.terrain);
    }

    /// Starts to load what the present camera would need if it were moved to `position`.
    pub fn prefetch(&mut self, position: DVec3) -> Result<Prefetch> {
        check_point("position", position)?;
        Ok(self.request_prefetch(position, None, None))
    }

    /// Starts to load what `camera` would need.
    pub fn prefetch_camera(&mut self, camera: &Camera) -> Result<Prefetch> {
        camera.validate()?;
        Ok(self.request_prefetch(camera.position, Some(*camera), None))
    }

    /// Starts to load the cells that reach between two corners, and no others.
    pub fn prefetch_area(&mut self, corner: DVec2, opposite: DVec2) -> Result<Prefetch> {
        [corner, opposite].iter().try_for_each(|at| check_point("corner", at.extend(0.0)))?;
        let [x, z] = corner.midpoint(opposite).into();
        let middle = DVec3::new(x, self.terrain.height_at(x, z) + 2.0, z);
        Ok(self.request_prefetch(middle, None, Some(Area::between(corner, opposite))))
    }

    fn request_prefetch(
        &mut self,
        position: DVec3,
        camera: Option<Camera>,
        area: Option<Area>,
    ) -> Prefetch {
        let (is_loaded, is_ready) = Default::default();
        let request = Arc::new(PrefetchRequest { position, camera, area, is_loaded, is_ready });
        self.streamer().add_prefetch(&request);
        Prefetch(request)
    }
}
