//! The ground that stored objects keep plants off. Forests reach much further than cells are
//! loaded, and must not depend on which are, so this reads the store for itself.

use std::sync::Arc;

use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;
use rainshadow_core::id::ThingId;
use rainshadow_core::lru::LruCache;
use rustc_hash::FxHashSet;

use super::CellStore;
use super::content::{StoredObject, read_bare_objects};
use super::index::UnitId;
use crate::terrain::ExclusionZone;

/// How many cells' footprints are kept.
const REMEMBERED: usize = 64;

pub(crate) struct Footprints {
    store: Arc<CellStore>,
    recent: LruCache<UnitId, Vec<(ThingId, ExclusionZone)>>,
}

impl Footprints {
    pub fn new(store: Arc<CellStore>) -> Self {
        Self { store, recent: LruCache::new(REMEMBERED) }
    }

    /// Those of every layer, on or off. It may read from the disk. A damaged cell has none here, and
    /// the streamer reports it.
    pub fn touching(&self, area: Area, gone: &FxHashSet<ThingId>) -> Vec<ExclusionZone> {
        let mut found = Vec::new();
        for zones in self.cells_near(area).into_iter().flat_map(|cell| self.of_cell(cell)) {
            let near =
                zones.iter().filter(|(id, at)| at.area().touches(area) && !gone.contains(id));
            found.extend(near.map(|(_, zone)| zone));
        }
        found
    }

    /// Fails if a cell that [`Self::touching`] would read is damaged.
    pub fn check(&self, area: Area) -> Result<()> {
        self.cells_near(area).into_iter().try_for_each(|cell| self.of_cell(cell).map(drop))
    }

    fn cells_near(&self, area: Area) -> Vec<UnitId> {
        let (index, mut found) = (&self.store.index, Vec::new());
        for tree in &index.trees {
            index.walk(tree.roots.clone(), &mut |node| {
                let is_near = node.footprint_reach().touches(area);
                found.extend(node.cell.filter(|cell| is_near && index.unit(*cell).objects > 0));
                is_near
            });
        }
        found
    }

    fn of_cell(&self, cell: UnitId) -> Result<Arc<Vec<(ThingId, ExclusionZone)>>> {
        self.recent.get_or_make(cell, || {
            let objects =
                self.store.parse(cell, |from| read_bare_objects(from, self.store.layout(cell)))?;
            let zone = |at: &StoredObject| Some((at.object.id, at.object.exclusion_zone()?));
            Ok((objects.iter().filter_map(zone).collect(), 1))
        })
    }
}
