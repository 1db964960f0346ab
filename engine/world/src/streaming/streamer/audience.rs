//! Keeping track of who wants content: viewers, views and prefetches.

use std::sync::{Arc, Weak};
use std::time::Duration;

use glam::DVec3;

use super::Streamer;
use crate::streaming::interest::{Interest, Sight, Visit};
use crate::terrain::Terrain;

impl Streamer {
    pub(crate) fn advance(&mut self, step: Duration, viewers: &[DVec3], terrain: &Terrain) {
        self.clock += step;
        let viewer = |(index, position): (usize, &DVec3)| {
            let before = self.viewers.get(index).map_or(*position, |viewer| viewer.position);
            let velocity = (position - before) / step.as_secs_f64().max(1e-9);
            Interest::viewer(*position, velocity, &self.rules, terrain)
        };
        self.viewers = viewers.iter().enumerate().map(viewer).collect();
        if !std::mem::take(&mut self.is_being_drawn) {
            self.update(terrain);
        }
    }

    /// Says what the view with this `identity` sees now.
    pub fn look(&mut self, identity: &Arc<()>, sight: Sight) {
        let identity = Arc::downgrade(identity);
        match self.sights.iter_mut().find(|(other, ..)| other.ptr_eq(&identity)) {
            Some(known) => *known = (identity, sight, self.clock),
            None => self.sights.push((identity, sight, self.clock)),
        }
        self.is_being_drawn = true;
    }

    pub(crate) fn add_visit(&mut self, visit: &Arc<Visit>) {
        self.visits.push(Arc::downgrade(visit));
    }

    pub fn visits(&self) -> impl Iterator<Item = Arc<Visit>> {
        self.visits.iter().filter_map(Weak::upgrade)
    }

    pub(super) fn interests(&mut self, terrain: &Terrain) -> Vec<Interest> {
        let patience = self.rules.delay.max(Duration::from_secs(1));
        self.sights.retain(|(view, _, at)| view.strong_count() > 0 && self.clock - *at <= patience);
        self.visits.retain(|visit| visit.strong_count() > 0);
        let visit = |visit: Arc<Visit>| self.interest_of(&visit, terrain);
        let sights = self.sights.iter().map(|(_, sight, _)| Interest::seeing(*sight));
        // A viewer that a camera has a better distance for must not switch layers by its own.
        let viewers = self.viewers.iter().map(|viewer| {
            let own =
                self.sights.iter().find(|(_, sight, _)| sight.camera.position == viewer.position);
            let mut viewer = *viewer;
            viewer.distance = own.map_or(viewer.distance, |(_, sight, _)| sight.distance);
            viewer
        });
        viewers.chain(sights).chain(self.visits().map(visit)).collect()
    }

    pub(super) fn interest_of(&self, visit: &Visit, terrain: &Terrain) -> Interest {
        match self.sights.first() {
            Some((_, Sight { camera, size, .. }, _)) => {
                Interest::seeing(Sight::new(&visit.camera(camera), *size, terrain))
            }
            None => Interest::viewer(visit.position, DVec3::ZERO, &self.rules, terrain),
        }
    }
}
