//! Finding a stored object by its id. No index of ids is stored, so the cells in memory are searched
//! first, and a directory of them all is made only when that fails.

use std::sync::OnceLock;

use rainshadow_core::codec::STRAY_INDEX;
use rainshadow_core::error::Result;
use rainshadow_core::id::ThingId;
use rainshadow_core::lru::LruCache;
use rayon::prelude::*;

use super::assets::Asset;
use super::characters::StoredCharacter;
use super::content::read_bare_objects;
use super::{Colliders, LayerCondition, Streamer, UnitId};
use crate::objects::ObjectInstance;
use crate::tasks::waiting;

const ASSET_BYTES: usize = 64 << 20;

pub(super) struct Directory {
    /// Each object's cell, in the order of the ids.
    cells: OnceLock<Vec<(ThingId, UnitId)>>,
    /// A pack's, at full detail, so that the objects that leave their cells still share them.
    assets: LruCache<UnitId, Asset>,
}

impl Default for Directory {
    fn default() -> Self {
        Self { cells: OnceLock::new(), assets: LruCache::new(ASSET_BYTES) }
    }
}

/// An object in its cell.
pub(crate) struct FoundObject {
    /// Its model has bounds but no meshes.
    pub object: ObjectInstance,
    pub name: String,
    pub condition: LayerCondition,
    pub(super) cell: UnitId,
    /// Its model's place among the cell's needs.
    model: u32,
    character: Option<Box<StoredCharacter>>,
}

impl Streamer {
    /// Each level of detail of a model that is loaded, with the whole model. A pack gives none.
    pub(crate) fn loaded_models(&self) -> Vec<[rainshadow_asset::model::Model; 2]> {
        let pair = |unit: &UnitId| match (self.asset(*unit)?, self.store.whole_asset(*unit)?) {
            (Asset::Model(level), Asset::Model(whole)) => Some([level.clone(), whole.clone()]),
            _ => None,
        };
        self.slots.keys().filter_map(pair).collect()
    }

    /// The loaded cell that holds an object.
    pub(crate) fn cell_holding(&self, id: ThingId) -> Option<UnitId> {
        self.slots.keys().copied().find(|unit| {
            self.content(*unit).is_some_and(|cell| cell.objects.iter().any(|at| at.id == id))
        })
    }
}

impl Colliders {
    /// `loaded` looks among the streamer's cells.
    pub fn find(
        &self,
        id: ThingId,
        loaded: impl FnOnce() -> Option<UnitId>,
    ) -> Result<Option<FoundObject>> {
        let in_memory = || {
            let mut recent = self.cells.held().into_iter();
            let holder = recent.find(|(_, cell)| cell.objects.iter().any(|at| at.object.id == id));
            holder.map(|(unit, _)| unit).or_else(loaded)
        };
        let listed = || {
            let all = self.listed();
            all.binary_search_by_key(&id, |(id, _)| *id).ok().map(|place| all[place].1)
        };
        let unlisted = self.directory.cells.get().is_none().then(in_memory).flatten();
        let Some(unit) = unlisted.or_else(listed) else { return Ok(None) };
        let (cell, index) = (self.cell(unit)?, &self.store.index);
        Ok(cell.objects.iter().find(|stored| stored.object.id == id).and_then(|stored| {
            let tree = &index.trees[index.node(index.unit(unit).node?).tree as usize];
            let (object, condition) = (stored.object.clone(), tree.condition.clone());
            Some(FoundObject {
                object,
                name: stored.name.clone(),
                condition,
                cell: unit,
                model: stored.model,
                character: stored.character.clone(),
            })
        }))
    }

    /// Of the objects that have one, a cell at a time.
    pub fn names(&self) -> Result<Vec<(ThingId, String)>> {
        let mut names = Vec::new();
        let add = |units: &[UnitId]| -> Result<()> {
            for unit in units {
                let cell = self.cell(*unit)?;
                let named = cell.objects.iter().filter(|at| !at.name.is_empty());
                names.extend(named.map(|stored| (stored.object.id, stored.name.clone())));
            }
            Ok(())
        };
        self.store.in_batches(&self.occupied_cells(), add).collect::<Result<()>>()?;
        // Each is likely to be looked up next.
        self.listed();
        Ok(names)
    }

    fn occupied_cells(&self) -> Vec<UnitId> {
        let index = &self.store.index;
        let cells = index.nodes.iter().filter_map(|node| node.cell);
        cells.filter(|cell| index.unit(*cell).objects > 0).collect()
    }

    fn listed(&self) -> &[(ThingId, UnitId)] {
        // Not made within `get_or_init`: rayon might run a part of it on a thread that waits there.
        self.directory.cells.get().unwrap_or_else(|| {
            let all = self.list_all();
            // What is missing from it then may be read once the server is back.
            if self.store.is_cut_off() {
                return const { &Vec::new() };
            }
            self.directory.cells.get_or_init(|| all)
        })
    }

    /// A damaged cell has no objects here, and the streamer reports it.
    fn list_all(&self) -> Vec<(ThingId, UnitId)> {
        profiling::function_scope!();
        let store = &self.store;
        let ids_in = |&unit: &UnitId| {
            let objects =
                waiting(|| store.parse(unit, |from| read_bare_objects(from, store.layout(unit))));
            objects.into_iter().flatten().map(move |stored| (stored.object.id, unit))
        };
        let list = |units: &[UnitId]| Vec::from_par_iter(units.par_iter().flat_map_iter(ids_in));
        let mut all = Vec::from_iter(store.in_batches(&self.occupied_cells(), list).flatten());
        all.sort_unstable();
        all
    }

    /// With its model at full detail, its animator and what it wears. In a pack it may wait for the disk.
    pub fn whole_object(&self, found: &FoundObject) -> Result<ObjectInstance> {
        let (store, cell) = (&*self.store, found.cell);
        let model = self.whole_need(cell, found.model)?.model().cloned();
        let mut object = found.object.clone();
        object.model = model.ok_or_else(|| store.fault(cell, STRAY_INDEX))?;
        let Some(stored) = &found.character else { return Ok(object) };
        let need = |place| self.whole_need(cell, place).map_err(|error| error.to_string());
        let character = stored.start(&object.model, (store, cell), need);
        object.with_character(character.map_err(|cause| store.fault(cell, &cause))?)
    }

    fn whole_need(&self, cell: UnitId, place: u32) -> Result<Asset> {
        let index = &self.store.index;
        let unit = index.unit(cell).needs.get(place as usize);
        let unit = index.finest(*unit.ok_or_else(|| self.store.fault(cell, STRAY_INDEX))?);
        let make = || Ok((self.store.whole(unit)?, index.unit(unit).bytes as usize));
        self.directory.assets.get_or_make(unit, make).map(|asset| Asset::clone(&asset))
    }
}
