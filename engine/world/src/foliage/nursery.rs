//! Growing cells of plants on other threads.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, IVec2};

use super::{Garden, Plant};
use crate::area::Area;

/// One species' square of ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub species: usize,
    pub place: [i32; 2],
    /// In metres.
    pub side: u32,
}

impl Cell {
    pub fn area(&self) -> Area {
        let min = IVec2::from(self.place).as_dvec2() * f64::from(self.side);
        Area { min, max: min + DVec2::splat(self.side.into()) }
    }
}

/// A cell's plants, or `None` if an edit got in the way.
pub type Harvest = (Cell, Option<Vec<Plant>>);

#[derive(Default)]
pub struct Nursery(Arc<Mutex<Vec<Harvest>>>);

impl Nursery {
    /// Cells are started in the order in which they are asked for.
    pub fn request(&self, garden: &Garden, cell: Cell) {
        let (garden, finished) = (garden.clone(), Arc::downgrade(&self.0));
        rayon::spawn(move || {
            let Some(finished) = finished.upgrade() else { return };
            let plants = garden.grow(cell.species, cell.area());
            finished.lock().unwrap_or_else(PoisonError::into_inner).push((cell, plants));
        });
    }

    /// What has been finished since the last call.
    pub fn take(&self) -> Vec<Harvest> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
