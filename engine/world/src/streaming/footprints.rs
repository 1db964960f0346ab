//! The ground that stored objects keep plants off. Forests reach much further than cells are
//! loaded, and must not depend on which are, so this reads the store for itself.

use std::convert::Infallible;
use std::sync::Arc;

use rainshadow_core::geometry::Area;
use rainshadow_core::lru::LruCache;

use super::CellStore;
use super::content::read_bare_objects;
use super::index::UnitId;
use crate::terrain::ExclusionZone;

/// How many cells' footprints are kept.
const REMEMBERED: usize = 64;

pub(crate) struct Footprints {
    store: Arc<CellStore>,
    recent: LruCache<UnitId, Vec<ExclusionZone>>,
}

impl Footprints {
    pub fn new(store: Arc<CellStore>) -> Self {
        Self { store, recent: LruCache::new(REMEMBERED) }
    }

    /// Those of every layer, on or off. It may read from the disk.
    pub fn touching(&self, area: Area) -> Vec<ExclusionZone> {
        let (index, mut found) = (&self.store.index, Vec::new());
        for tree in &index.trees {
            index.walk(tree.roots.clone(), &mut |node| {
                let is_near = node.footprint_reach().touches(area);
                if let Some(cell) =
                    node.cell.filter(|cell| is_near && index.unit(*cell).objects > 0)
                {
                    found.extend(self.of_cell(cell).iter().filter(|at| at.area().touches(area)));
                }
                is_near
            });
        }
        found
    }

    fn of_cell(&self, cell: UnitId) -> Arc<Vec<ExclusionZone>> {
        let Ok(zones) = self.recent.get_or_make::<Infallible>(cell, || {
            // The streamer reports a damaged cell.
            let objects =
                self.store.parse(cell, |from| read_bare_objects(from, self.store.layout(cell)));
            let zones =
                objects.iter().flatten().filter_map(|stored| stored.object.exclusion_zone());
            Ok((zones.collect(), 1))
        });
        zones
    }
}
