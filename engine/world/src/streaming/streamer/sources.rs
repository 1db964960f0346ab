//! Keeping track of who wants content: viewers, views and prefetches.

use std::sync::{Arc, Weak};
use std::time::Duration;

use glam::DVec3;

use super::Streamer;
use crate::streaming::sources::{PrefetchRequest, StreamingCamera, StreamingSource};
use crate::terrain::Terrain;

impl Streamer {
    pub(crate) fn advance(&mut self, step: Duration, viewers: &[DVec3], terrain: &Terrain) {
        self.clock += step;
        let viewer = |(index, position): (usize, &DVec3)| {
            let before = self.viewers.get(index).map_or(*position, |viewer| viewer.position);
            let velocity = (position - before) / step.as_secs_f64().max(1e-9);
            StreamingSource::viewer(*position, velocity, &self.rules, terrain)
        };
        self.viewers = viewers.iter().enumerate().map(viewer).collect();
        if !std::mem::take(&mut self.is_being_drawn) {
            self.update(terrain);
        }
    }

    pub(crate) fn remove_viewer(&mut self, index: usize) {
        self.viewers.remove(index);
    }

    /// Says what the view with this `identity` sees now.
    pub fn look(&mut self, identity: &Arc<()>, camera: StreamingCamera) {
        let identity = Arc::downgrade(identity);
        match self.cameras.iter_mut().find(|(other, ..)| other.ptr_eq(&identity)) {
            Some(known) => *known = (identity, camera, self.clock),
            None => self.cameras.push((identity, camera, self.clock)),
        }
        self.is_being_drawn = true;
    }

    pub(crate) fn add_prefetch(&mut self, request: &Arc<PrefetchRequest>) {
        self.prefetches.push(Arc::downgrade(request));
    }

    pub fn prefetches(&self) -> impl Iterator<Item = Arc<PrefetchRequest>> {
        self.prefetches.iter().filter_map(Weak::upgrade)
    }

    pub(super) fn sources(&mut self, terrain: &Terrain) -> Vec<StreamingSource> {
        let patience = self.rules.delay.max(Duration::from_secs(1));
        self.cameras
            .retain(|(view, _, at)| view.strong_count() > 0 && self.clock - *at <= patience);
        self.prefetches.retain(|request| request.strong_count() > 0);
        let request = |request: Arc<PrefetchRequest>| self.source_of(&request, terrain);
        let cameras = self.cameras.iter().map(|(_, camera, _)| StreamingSource::seeing(*camera));
        self.viewers.iter().copied().chain(cameras).chain(self.prefetches().map(request)).collect()
    }

    pub(super) fn source_of(
        &self,
        request: &PrefetchRequest,
        terrain: &Terrain,
    ) -> StreamingSource {
        if let Some(area) = request.area {
            return StreamingSource::over(area, request.position);
        }
        match self.cameras.first() {
            Some((_, StreamingCamera { camera, size, .. }, _)) => StreamingSource::seeing(
                StreamingCamera::new(&request.camera(camera), *size, terrain),
            ),
            None => StreamingSource::viewer(request.position, DVec3::ZERO, &self.rules, terrain),
        }
    }
}
