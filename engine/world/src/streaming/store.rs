//! Where units are read from: a pack, or the memory of a world that was opened unpacked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assets::Asset;
use super::atlas::{Atlas, Kind, UnitId};
use super::{Content, Decoders};
use crate::area::Area;
use crate::error::{Error, Result};
use crate::pack::{Pack, PackWriter, Parsed, Reader, Writer, decompress};

const INDEX_ENTRY: &str = "cells/index";
const MAX_INDEX_BYTES: u64 = 2 << 30;
/// What a stored unit may have beyond its size in memory: lengths and other small fields.
const OVERHEAD_BYTES: u64 = 1 << 20;

pub(crate) enum Stored {
    Bytes(Vec<u8>),
    /// Each tier holds the whole, and is cut down when it is loaded.
    Asset {
        whole: Asset,
        is_colour: bool,
    },
}

pub(crate) enum Store {
    Memory(Vec<Stored>),
    Pack(Arc<Pack>),
}

/// A unit in memory.
#[derive(Clone)]
pub(crate) enum Payload {
    Content(Arc<Content>),
    Asset(Asset),
}

/// An atlas with its store.
pub(crate) struct Catalogue {
    pub atlas: Atlas,
    pub store: Store,
}

fn entry(id: UnitId) -> String {
    format!("cells/{id}")
}

impl Catalogue {
    pub fn is_in(pack: &Pack) -> bool {
        pack.has(INDEX_ENTRY)
    }

    /// `layers` is how many the world has.
    pub fn open(pack: Arc<Pack>, layers: usize) -> Result<Self> {
        let atlas = decompress(&pack.read(INDEX_ENTRY)?, MAX_INDEX_BYTES)
            .and_then(|bytes| Atlas::read(&mut Reader(&bytes), layers))
            .map_err(|cause| {
                Error::file(pack.path(), format!("`{INDEX_ENTRY}` is malformed: {cause}"))
            })?;
        Ok(Self { atlas, store: Store::Pack(pack) })
    }

    pub fn pack(&self, to: &mut PackWriter<'_, '_>) -> Result<()> {
        let mut index = Writer::default();
        self.atlas.write(&mut index);
        to.add(INDEX_ENTRY, &index.compressed())?;
        for id in 0..self.atlas.units.len() as UnitId {
            let bytes = match self.asset_in_memory(id) {
                Some(asset) => {
                    let mut writer = Writer::default();
                    asset.write(&mut writer);
                    writer.compressed()
                }
                None => self.read(id)?,
            };
            to.add(&entry(id), &bytes)?;
        }
        Ok(())
    }

    /// The one read that a unit takes.
    pub fn read(&self, id: UnitId) -> Result<Vec<u8>> {
        match &self.store {
            Store::Pack(pack) => pack.read(&entry(id)),
            Store::Memory(units) => Ok(match &units[id as usize] {
                Stored::Bytes(bytes) => bytes.clone(),
                Stored::Asset { .. } => Vec::new(),
            }),
        }
    }

    /// Reads and decodes a unit, given the assets that it needs.
    pub fn load(&self, id: UnitId, needs: &[Asset], kinds: &Decoders) -> Result<Payload> {
        if let Some(asset) = self.asset_in_memory(id) {
            return Ok(Payload::Asset(asset));
        }
        self.parse(id, |from| match self.atlas.unit(id).kind {
            Kind::Cell | Kind::Summary => {
                Ok(Payload::Content(Content::read(from, needs, kinds)?.into()))
            }
            kind => Asset::read(from, kind).map(Payload::Asset),
        })
    }

    pub fn parse<T>(
        &self,
        id: UnitId,
        read: impl FnOnce(&mut Reader<'_>) -> Parsed<T>,
    ) -> Result<T> {
        decompress(&self.read(id)?, 2 * self.atlas.unit(id).bytes + OVERHEAD_BYTES)
            .and_then(|bytes| read(&mut Reader(&bytes)))
            .map_err(|cause| self.fault(id, &cause))
    }

    pub fn fault(&self, id: UnitId, cause: &str) -> Error {
        let path = match &self.store {
            Store::Pack(pack) => pack.path(),
            Store::Memory(_) => Path::new("the world"),
        };
        Error::file(path, format!("`{}` cannot be used: {cause}", entry(id)))
    }

    /// Equal for units of two versions of an unpacked world if one can serve for the other. It
    /// holds while both versions live, as their assets then have different addresses unless shared.
    pub fn fingerprint(&self, id: UnitId) -> Option<u64> {
        let Store::Memory(units) = &self.store else { return None };
        let (unit, mut hasher) = (self.atlas.unit(id), DefaultHasher::new());
        match &units[id as usize] {
            Stored::Bytes(bytes) => bytes.hash(&mut hasher),
            Stored::Asset { whole, is_colour } => {
                (whole.address(), is_colour, unit.error.to_bits()).hash(&mut hasher)
            }
        }
        unit.needs.iter().for_each(|need| self.fingerprint(*need).hash(&mut hasher));
        let place = |node: &super::atlas::Node| {
            (node.place, node.level, &self.atlas.trees[node.tree as usize].condition)
        };
        (unit.kind, unit.node.map(|node| place(self.atlas.node(node)))).hash(&mut hasher);
        Some(hasher.finish())
    }

    pub fn fingerprints(&self) -> FxHashMap<u64, UnitId> {
        let units = 0..self.atlas.units.len() as UnitId;
        units.map_while(|id| Some((self.fingerprint(id)?, id))).collect()
    }

    /// The ground that a cell's objects stand on, if it has any.
    pub fn built_area(&self, id: UnitId) -> Option<Area> {
        let unit = Some(self.atlas.unit(id)).filter(|unit| unit.objects > 0)?;
        Some(self.atlas.node(unit.node?).footprint_reach())
    }

    fn asset_in_memory(&self, id: UnitId) -> Option<Asset> {
        let Store::Memory(units) = &self.store else { return None };
        let Stored::Asset { whole, is_colour } = &units[id as usize] else { return None };
        let error = self.atlas.unit(id).error;
        Some(match whole {
            Asset::Model(model) => Asset::Model(model.at_error(error)),
            Asset::Texture(texture) => Asset::Texture(texture.at_error(error, *is_colour)),
            Asset::Mesh(_) => whole.clone(),
        })
    }
}
