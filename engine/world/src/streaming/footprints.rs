//! The ground that stored objects keep plants off. Forests reach much further than cells are
//! loaded, and must not depend on which are, so this reads the store for itself.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::Catalogue;
use super::atlas::UnitId;
use super::content::read_bare_objects;
use crate::area::Area;
use crate::foliage::Clearing;

/// How many cells' footprints are kept.
const REMEMBERED: usize = 64;

pub(crate) struct Footprints {
    catalogue: Arc<Catalogue>,
    recent: Mutex<VecDeque<(UnitId, Arc<[Clearing]>)>>,
}

impl Footprints {
    pub fn new(catalogue: Arc<Catalogue>) -> Self {
        Self { catalogue, recent: Mutex::default() }
    }

    /// Those of every layer, on or off. It may read from the disk.
    pub fn touching(&self, area: Area) -> Vec<Clearing> {
        let (atlas, mut found) = (&self.catalogue.atlas, Vec::new());
        for tree in &atlas.trees {
            atlas.walk(tree.roots.clone(), &mut |node| {
                let is_near = node.footprint_reach().touches(area);
                if let Some(cell) =
                    node.cell.filter(|cell| is_near && atlas.unit(*cell).objects > 0)
                {
                    found.extend(self.of_cell(cell).iter().filter(|at| at.area().touches(area)));
                }
                is_near
            });
        }
        found
    }

    fn of_cell(&self, cell: UnitId) -> Arc<[Clearing]> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = recent().iter().find(|(id, _)| *id == cell) {
            return known.clone();
        }
        // The streamer reports a damaged cell.
        let objects = self.catalogue.parse(cell, read_bare_objects).unwrap_or_default();
        let clearings: Arc<[_]> = objects.iter().filter_map(Clearing::under).collect();
        let mut recent = recent();
        recent.truncate(REMEMBERED - 1);
        recent.push_front((cell, clearings.clone()));
        clearings
    }
}
