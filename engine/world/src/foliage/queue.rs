//! Placing cells of plants on other threads.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, IVec2};
use rainshadow_core::geometry::Area;

use super::{FoliagePlacer, Plant};
use crate::tasks::spawn_reading;

/// One species' square of ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FoliageCell {
    pub species: usize,
    pub place: [i32; 2],
    /// In metres.
    pub side: u32,
}

impl FoliageCell {
    pub fn area(&self) -> Area {
        let min = IVec2::from(self.place).as_dvec2() * f64::from(self.side);
        Area { min, max: min + DVec2::splat(self.side.into()) }
    }
}

/// A cell's plants, or `None` if an edit got in the way.
pub type PlacedCell = (FoliageCell, Option<Vec<Plant>>);

#[derive(Default)]
pub struct PlacementQueue(Arc<Mutex<Vec<PlacedCell>>>);

impl PlacementQueue {
    /// Cells are started in the order in which they are asked for.
    pub fn request(&self, placer: &FoliagePlacer, cell: FoliageCell) {
        let (placer, finished) = (placer.clone(), Arc::downgrade(&self.0));
        let wanted = finished.clone();
        spawn_reading(
            rayon::spawn,
            move || wanted.upgrade().map(|_| placer.place(cell.species, cell.area())),
            move |plants| {
                if let Some((finished, plants)) = finished.upgrade().zip(plants) {
                    finished.lock().unwrap_or_else(PoisonError::into_inner).push((cell, plants));
                }
            },
        );
    }

    /// What has been finished since the last call.
    pub fn take(&self) -> Vec<PlacedCell> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
