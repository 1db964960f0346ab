//! What the host sees of streaming: its own kinds of content, events and figures.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use glam::DVec3;
use serde_json::Value;

use super::Content;
use super::interest::Visit;
use crate::pack::{Parsed, Reader, Writer};

/// One of a world file's `[[items]]`: content that means something only to the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// What sort of thing it is, such as `spawn`.
    pub kind: String,
    /// Its name, which may be empty.
    pub name: String,
    /// Its centre.
    pub position: DVec3,
    /// The sides of the box that it takes up.
    pub size: DVec3,
    pub(crate) data: Value,
}

impl Item {
    /// A number in its `data` table.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.data.get(key)?.as_f64()
    }

    /// Text in its `data` table.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.data.get(key)?.as_str()
    }

    /// A boolean in its `data` table.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.data.get(key)?.as_bool()
    }

    /// Its whole `data` table as JSON, for a deserialiser of the host's choice.
    pub fn json(&self) -> String {
        self.data.to_string()
    }

    /// In memory, with an allowance for what the host decodes from it.
    pub(super) fn bytes(&self) -> usize {
        2 * size_of::<Self>() + self.kind.len() + self.name.len() + 24 * self.json().len()
    }

    pub(super) fn write(&self, to: &mut Writer) {
        to.text(&self.kind);
        to.text(&self.name);
        to.put([self.position, self.size]);
        to.text(&self.json());
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        Ok(Self {
            kind: from.text()?,
            name: from.text()?,
            position: from.get()?,
            size: from.get()?,
            data: serde_json::from_str(&from.text()?).map_err(|error| error.to_string())?,
        })
    }
}

/// A type of the host's that is made from items, off the frame, as their cell loads. Register it
/// with [`OpenOptions::items`](crate::OpenOptions::items).
pub trait ItemKind: Sized + Send + Sync + 'static {
    /// The `kind` of the items that it is made from.
    const KIND: &'static str;

    /// An error stops a world file from opening, and a pack's cell from loading.
    fn decode(item: &Item) -> Result<Self, String>;
}

type Decoded = Parsed<Box<dyn Any + Send + Sync>>;
type Decode = fn(&Item) -> Decoded;

#[derive(Clone, Default)]
pub(crate) struct Decoders(Vec<(&'static str, Decode)>);

impl Decoders {
    pub fn add<T: ItemKind>(&mut self) {
        self.0.insert(0, (T::KIND, |item| Ok(Box::new(T::decode(item)?))));
    }

    /// `None` if its kind is not registered.
    pub fn decode(&self, item: &Item) -> Option<Decoded> {
        self.0.iter().find(|(kind, _)| *kind == item.kind).map(|(_, decode)| decode(item))
    }
}

/// Names a cell from its loading to its unloading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(pub(super) u64);

/// What one cell holds for one combination of layers. Keeping it keeps that content in memory,
/// outside the budget.
#[derive(Clone)]
pub struct Cell {
    pub(super) place: [i32; 2],
    pub(super) content: Arc<Content>,
}

impl Cell {
    /// What [`CellEvent::Unloaded`] will call it.
    pub fn id(&self) -> CellId {
        CellId(self.content.serial)
    }

    /// Its column and row, counted from the world's origin.
    pub fn place(&self) -> [i32; 2] {
        self.place
    }

    /// Its items of every kind.
    pub fn items(&self) -> &[Item] {
        &self.content.items
    }

    /// What was made from its items of a registered kind.
    pub fn decoded<T: ItemKind>(&self) -> impl Iterator<Item = &T> {
        self.content.decoded.iter().filter_map(|value| value.downcast_ref())
    }
}

impl std::fmt::Debug for Cell {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Cell").field("place", &self.place).finish_non_exhaustive()
    }
}

/// From [`World::cell_events`](crate::World::cell_events).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CellEvent {
    /// A cell is in memory, and its layers are on.
    Loaded(Cell),
    /// It has left memory, or its layers are off.
    Unloaded(CellId),
    /// Something could not be read. It is tried again, ever less often.
    #[non_exhaustive]
    Failed {
        /// Names the file, the cell and the cause.
        message: String,
    },
}

/// Keeps a place warm until it is dropped. From [`World::prefetch`](crate::World::prefetch).
#[derive(Debug)]
#[must_use]
pub struct Prefetch(pub(crate) Arc<Visit>);

impl Prefetch {
    /// Whether its cells are loaded, as far as the budget allows. If a view is drawing the world,
    /// their meshes and the ground's pages are on the GPU too.
    pub fn is_ready(&self) -> bool {
        self.0.is_ready.load(Ordering::Relaxed)
    }
}

/// How much of a world is in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamingStats {
    /// Cells that are held in full.
    pub cells_resident: u64,
    /// Their objects, with those that are being read.
    pub objects_resident: u64,
    /// Proxies that are held, of cells and of blocks of cells.
    pub proxies_resident: u64,
    /// What is held and being read: cells, proxies, and their models and textures.
    pub bytes: u64,
    /// The most that it has been.
    pub bytes_peak: u64,
    /// The most that it may be.
    pub bytes_budget: u64,
    /// Reads that have been started since the world was opened.
    pub reads: u64,
    /// Units whose last read failed.
    pub failed: u64,
    /// Something that is wanted does not fit, and is coarser or absent for that.
    pub is_limited: bool,
    /// Nothing that is wanted, fits and can be read is missing.
    pub is_settled: bool,
}
