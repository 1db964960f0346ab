//! Where units are read from: a pack, or the memory of a world that was opened unpacked.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use rainshadow_asset::model::{Model, MorphSource};
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer, decompress};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Area;
use rainshadow_core::id::ThingId;
use rustc_hash::FxHashMap;

use super::CellContent;
use super::assets::Asset;
use super::content::Layout;
use super::index::{CellIndex, UnitId, UnitKind};
use super::skins::{self, MorphEntries};
use super::spill::SpilledBytes;
use super::wardrobe::Wardrobe;
use crate::pack::{Pack, PackWriter, RemotePack};
use crate::registry::Registry;
use crate::tasks::PendingRead;

pub(crate) const INDEX_ENTRY: &str = "cells/index";
pub(crate) const KEYS_ENTRY: &str = "cells/keys";
const MAX_INDEX_BYTES: u64 = 2 << 30;
/// What a stored unit may have beyond its size in memory: lengths and other small fields.
const OVERHEAD_BYTES: u64 = 1 << 20;
/// How many units are downloaded at once, when all are wanted.
const BATCH: usize = 128;

pub(crate) enum StoredUnit {
    Bytes(Vec<u8>),
    /// Only while the world is being packed.
    Spilled(SpilledBytes),
    /// Each LOD holds the whole, and is cut down when it is loaded.
    Asset {
        whole: Asset,
        is_colour: bool,
    },
}

pub(crate) enum Backing {
    Memory(Vec<StoredUnit>),
    Pack(Arc<Pack>),
}

/// A unit in memory.
#[derive(Clone)]
pub(crate) enum Payload {
    Content(Arc<CellContent>),
    Asset(Asset),
}

/// An index of units, with the place that they are read from.
pub(crate) struct CellStore {
    pub index: CellIndex,
    pub backing: Backing,
    /// The registered and the ignored keys that the world uses, each with the version of its data in
    /// the cells. An ignored one has none. It is known only where the cells were built.
    pub keys: BTreeMap<String, Option<u32>>,
    /// The objects in the order of their tables, for an editor. It too is known only there.
    pub listed_objects: Arc<[ThingId]>,
    pub(super) wardrobe: Wardrobe,
    pub morph_owner: u64,
}

fn entry(id: UnitId) -> String {
    format!("cells/{id}")
}

fn morph_entry(id: UnitId, level: u32) -> String {
    format!("cells/{id}/morphs/{level}")
}

impl CellStore {
    pub(super) fn new(index: CellIndex, backing: Backing) -> Self {
        let (keys, listed_objects, wardrobe) = Default::default();
        Self {
            index,
            backing,
            keys,
            listed_objects,
            wardrobe,
            morph_owner: MorphSource::new_owner(),
        }
    }

    /// Whether a pack has cells, and they hold what `registry` would have built.
    pub fn is_usable_in(pack: &Pack, registry: &Registry) -> Result<bool> {
        if pack.version < 3 || !pack.has(INDEX_ENTRY) {
            return Ok(pack.has(INDEX_ENTRY));
        }
        let keys = Reader(&pack.read(KEYS_ENTRY)?)
            .each(|from| Ok((from.text()?, from.option(Reader::get)?)))
            .map_err(|cause| {
                Error::file(pack.path(), format!("`{KEYS_ENTRY}` is malformed: {cause}"))
            })?;
        Ok(keys.iter().all(|(key, version)| registry.accepts(key, *version)))
    }

    fn in_pack(&self) -> Option<&Arc<Pack>> {
        if let Backing::Pack(pack) = &self.backing { Some(pack) } else { None }
    }

    pub fn remote(&self) -> Option<&dyn RemotePack> {
        self.in_pack()?.remote()
    }

    pub fn is_cut_off(&self) -> bool {
        self.in_pack().is_some_and(|pack| pack.is_cut_off())
    }

    pub(super) fn layout(&self, id: UnitId) -> Layout {
        match &self.backing {
            Backing::Pack(pack) if pack.version < 3 => Layout::Pack2(id),
            _ => Layout::Current,
        }
    }

    /// An asset at full detail, if the world is unpacked and so holds it.
    pub(super) fn whole_asset(&self, id: UnitId) -> Option<&Asset> {
        let Backing::Memory(units) = &self.backing else { return None };
        let StoredUnit::Asset { whole, .. } = &units[id as usize] else { return None };
        Some(whole)
    }

    /// The asset of which the unit `id` is an LOD, at full detail.
    pub(super) fn whole(&self, id: UnitId) -> Result<Asset> {
        if let Some(whole) = self.whole_asset(id) {
            return Ok(whole.clone());
        }
        let finest = self.index.finest(id);
        self.parse(finest, |from| {
            Asset::read(from, self.index.unit(finest).kind, self.morph_entries(finest))
        })
    }

    pub(super) fn whole_model(&self, id: UnitId) -> Result<Model> {
        self.whole(id)?.model().cloned().ok_or_else(|| self.fault(id, STRAY_INDEX))
    }

    pub fn has_skinned_models(&self) -> bool {
        let is_skinned = |id| match &self.backing {
            Backing::Pack(pack) => pack.has(&morph_entry(id, 0)),
            Backing::Memory(_) => self
                .whole_asset(id)
                .and_then(Asset::model)
                .is_some_and(|model| model.skin().is_some()),
        };
        (0..)
            .zip(&self.index.units)
            .any(|(id, unit)| unit.kind == UnitKind::Model && is_skinned(id))
    }

    /// All the LODs of a model share those that lie beside the finest.
    pub(super) fn morph_entries(&self, id: UnitId) -> MorphEntries {
        let finest = self.index.finest(id);
        let pack = self.in_pack().cloned();
        let read = move |level| {
            pack.as_ref()
                .ok_or(STRAY_INDEX)?
                .read(&morph_entry(finest, level))
                .map_err(|error| error.to_string())
        };
        MorphEntries { id: (self.morph_owner, finest), read: Arc::new(read) }
    }

    /// `layers` is how many the world has.
    pub fn open(pack: Arc<Pack>, layers: usize) -> Result<Self> {
        let index = decompress(&pack.read(INDEX_ENTRY)?, pack.limit(MAX_INDEX_BYTES))
            .and_then(|bytes| CellIndex::read(&mut Reader(&bytes), layers))
            .map_err(|cause| {
                Error::file(pack.path(), format!("`{INDEX_ENTRY}` is malformed: {cause}"))
            })?;
        Ok(Self::new(index, Backing::Pack(pack)))
    }

    pub fn pack(&self, to: &mut PackWriter<'_, '_>) -> Result<()> {
        let mut index = Writer::default();
        self.index.write(&mut index);
        to.add(INDEX_ENTRY, &index.compressed())?;
        let mut keys = Writer::default();
        keys.each(&self.keys, |to, (key, version)| {
            to.text(key);
            to.list(version.as_slice());
        });
        to.add(KEYS_ENTRY, &keys.0)?;
        for id in 0..self.index.units.len() as UnitId {
            let bytes = match self.asset_in_memory(id) {
                Some(asset) => {
                    let mut writer = Writer::default();
                    asset.write(&mut writer);
                    writer.compressed()
                }
                None => self.read(id)?,
            };
            to.add(&entry(id), &bytes)?;
            let whole = self.whole_asset(id).filter(|_| self.index.unit(id).finer.is_none());
            for skin in whole.and_then(Asset::model).and_then(Model::skin).iter() {
                for level in &skin.levels {
                    let deltas = skin.morphs.read(level).map_err(|cause| self.fault(id, &cause))?;
                    to.add(&morph_entry(id, level.number), &skins::write_morphs(&deltas))?;
                }
            }
        }
        Ok(())
    }

    /// The one read that a unit takes.
    pub fn read(&self, id: UnitId) -> Result<Vec<u8>> {
        match &self.backing {
            Backing::Pack(pack) => pack.read(&entry(id)),
            Backing::Memory(units) => Ok(match &units[id as usize] {
                StoredUnit::Bytes(bytes) => bytes.clone(),
                StoredUnit::Spilled(bytes) => bytes.read()?,
                StoredUnit::Asset { .. } => Vec::new(),
            }),
        }
    }

    /// Has other threads read some units of a pack together. There are none to read in memory.
    pub(super) fn start_reading(&self, ids: impl Iterator<Item = UnitId>) -> Vec<Arc<PendingRead>> {
        self.in_pack().map_or(Vec::new(), |pack| pack.start(&Vec::from_iter(ids.map(entry))))
    }

    /// Calls `visit` with each few of `ids`, which a pack from an address is asked for together.
    pub(super) fn in_batches<T>(
        &self,
        ids: &[UnitId],
        mut visit: impl FnMut(&[UnitId]) -> T,
    ) -> impl Iterator<Item = T> {
        ids.chunks(if self.remote().is_some() { BATCH } else { usize::MAX }).map(move |batch| {
            let _held = self.remote().map(|_| self.start_reading(batch.iter().copied()));
            visit(batch)
        })
    }

    /// Decodes a unit, given the assets that it needs. It is read first, unless `read` has done that.
    pub fn load(
        &self,
        (id, read): (UnitId, Option<&PendingRead>),
        needs: &[Asset],
        registry: &Registry,
    ) -> Result<Payload> {
        if let Some(asset) = self.asset_in_memory(id) {
            return Ok(Payload::Asset(asset));
        }
        let decode = |from: &mut Reader<'_>| match self.index.unit(id).kind {
            UnitKind::Cell | UnitKind::Hlod => {
                Ok(Payload::Content(CellContent::read(from, (self, id), needs, registry)?.into()))
            }
            kind => Asset::read(from, kind, self.morph_entries(id)).map(Payload::Asset),
        };
        match self.in_pack().zip(read) {
            Some((pack, read)) => self.decode(id, pack.outcome(&entry(id), read.wait())?, decode),
            None => self.parse(id, decode),
        }
    }

    pub fn parse<T>(
        &self,
        id: UnitId,
        read: impl FnOnce(&mut Reader<'_>) -> Parsed<T>,
    ) -> Result<T> {
        self.decode(id, &self.read(id)?, read)
    }

    fn decode<T>(
        &self,
        id: UnitId,
        stored: &[u8],
        read: impl FnOnce(&mut Reader<'_>) -> Parsed<T>,
    ) -> Result<T> {
        let claimed = 2 * self.index.unit(id).bytes + OVERHEAD_BYTES;
        decompress(stored, self.in_pack().map_or(claimed, |pack| pack.limit(claimed)))
            .and_then(|bytes| read(&mut Reader(&bytes)))
            .map_err(|cause| self.fault(id, &cause))
    }

    pub fn fault(&self, id: UnitId, cause: &str) -> Error {
        let path = match &self.backing {
            Backing::Pack(pack) => pack.path(),
            Backing::Memory(_) => Path::new("the world"),
        };
        Error::file(path, format!("`{}` cannot be used: {cause}", entry(id)))
    }

    /// Equal for units of two versions of an unpacked world if one can serve for the other. It
    /// holds while both versions live, as their assets then have different addresses unless shared.
    pub fn fingerprint(&self, id: UnitId) -> Option<u64> {
        let Backing::Memory(units) = &self.backing else { return None };
        let (unit, mut hasher) = (self.index.unit(id), DefaultHasher::new());
        match &units[id as usize] {
            StoredUnit::Bytes(bytes) => bytes.hash(&mut hasher),
            StoredUnit::Spilled(_) => return None,
            StoredUnit::Asset { whole, is_colour } => {
                (whole.address(), is_colour, unit.error.to_bits()).hash(&mut hasher)
            }
        }
        unit.needs.iter().for_each(|need| self.fingerprint(*need).hash(&mut hasher));
        let place = |node: &super::index::HlodNode| {
            (node.place, node.level, &self.index.trees[node.tree as usize].condition)
        };
        (unit.kind, unit.node.map(|node| place(self.index.node(node)))).hash(&mut hasher);
        Some(hasher.finish())
    }

    pub fn fingerprints(&self) -> FxHashMap<u64, UnitId> {
        let units = 0..self.index.units.len() as UnitId;
        units.map_while(|id| Some((self.fingerprint(id)?, id))).collect()
    }

    /// The ground that a cell's objects stand on, if it has any.
    pub fn built_area(&self, id: UnitId) -> Option<Area> {
        let unit = Some(self.index.unit(id)).filter(|unit| unit.objects > 0)?;
        Some(self.index.node(unit.node?).footprint_reach())
    }

    fn asset_in_memory(&self, id: UnitId) -> Option<Asset> {
        let Backing::Memory(units) = &self.backing else { return None };
        let StoredUnit::Asset { whole, is_colour } = &units[id as usize] else { return None };
        let error = self.index.unit(id).error;
        Some(match whole {
            Asset::Model(model) => Asset::Model(model.at_error(error)),
            Asset::Texture(texture) => Asset::Texture(texture.at_error(error, *is_colour)),
            Asset::Mesh(_) => whole.clone(),
        })
    }
}
