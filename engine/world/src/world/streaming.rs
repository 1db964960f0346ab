//! Data layers, prefetching, and asking after cells.

use std::sync::{Arc, MutexGuard, PoisonError};

use glam::DVec3;

use super::{Scene, World};
use crate::bounds::Ray;
use crate::camera::Camera;
use crate::error::{Error, Result, unknown};
use crate::objects::ObjectId;
use crate::streaming::{
    CellEvent, CellSummary, Hit, Prefetch, Streamer, StreamingStats, Target, Visit, hit_object,
};
use crate::terrain::RayHit;

impl Scene {
    pub fn streamer(&self) -> MutexGuard<'_, Streamer> {
        self.streamer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl World {
    /// The names of the data layers, each with whether it is switched on.
    pub fn layers(&self) -> impl Iterator<Item = (String, bool)> + use<> {
        self.0.streamer().layers.clone().into_iter().map(|layer| (layer.name, layer.is_on))
    }

    /// Switches a data layer. What it hides goes at once, and what it adds streams in.
    pub fn set_layer(&mut self, name: &str, is_on: bool) -> Result<()> {
        let mut streamer = self.0.streamer();
        let Some(layer) = streamer.layers.iter_mut().find(|layer| layer.name == name) else {
            let names = Vec::from_iter(streamer.layers.iter().map(|layer| layer.name.as_str()));
            return Err(Error::argument("layer", unknown("layer", name, &names)));
        };
        layer.is_on = is_on;
        streamer.update(&self.0.terrain);
        Ok(())
    }

    /// The cells that have come and gone since the last call, with the goings first.
    pub fn cell_events(&mut self) -> Vec<CellEvent> {
        self.0.streamer().events()
    }

    /// Every cell that holds anything, once for each combination of layers in it.
    pub fn cells(&self) -> Vec<CellSummary> {
        let streamer = self.0.streamer();
        let grid = streamer.grid();
        let summary =
            |(cell, state)| CellSummary { centre: grid.centre(cell), size: grid.size, state };
        streamer.cell_states().map(summary).collect()
    }

    /// How much of the world is in memory.
    pub fn streaming(&self) -> StreamingStats {
        self.0.streamer().stats
    }

    /// Waits until all that the viewers, views and prefetches want is in memory, as far as it fits.
    pub fn wait_for_cells(&self) {
        self.0.streamer().wait(&self.0.terrain);
    }

    /// Starts to load what the present camera would need if it were moved to `position`.
    pub fn prefetch(&mut self, position: DVec3) -> Result<Prefetch> {
        super::time::check_point("position", position)?;
        Ok(self.visit(position, None))
    }

    /// Starts to load what `camera` would need.
    pub fn prefetch_camera(&mut self, camera: &Camera) -> Result<Prefetch> {
        camera.validate()?;
        Ok(self.visit(camera.position, Some(*camera)))
    }

    fn visit(&mut self, position: DVec3, camera: Option<Camera>) -> Prefetch {
        let (is_loaded, is_ready) = Default::default();
        let visit = Arc::new(Visit { position, camera, is_loaded, is_ready });
        self.0.streamer().add_visit(&visit);
        Prefetch(visit)
    }

    /// The first ground or object that a ray meets. Objects that are not loaded answer through
    /// their proxy, if that is. Plants and water are passed through.
    pub fn raycast(&self, origin: DVec3, direction: DVec3) -> Option<Hit> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite())?;
        let (ray, world) = (Ray { origin, direction }, self.0.id);
        let ground = self.terrain().raycast(origin, direction).map(|hit| {
            let RayHit { position, normal, distance } = hit;
            Hit { position, normal, distance, target: Target::Terrain }
        });
        let reach = ground.as_ref().map_or(f64::INFINITY, |hit| hit.distance);
        let added = self.0.objects.iter().filter_map(|(key, object)| {
            hit_object(ray, object, &object.model, || Target::Object(ObjectId { world, key }))
        });
        let streamed = self.0.streamer().raycast(ray, reach);
        added.chain(streamed).chain(ground).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
