//! What the host sees of streaming: cells, events and figures.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rainshadow_core::id::ThingId;

use super::CellContent;
use super::sources::PrefetchRequest;
use crate::registry::CellData;

/// Names a cell from its loading to its unloading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(pub(super) u64);

/// What one cell holds for one combination of layers. Keeping it keeps that content in memory,
/// outside the budget.
#[derive(Clone)]
pub struct Cell {
    pub(super) place: [i32; 2],
    pub(super) content: Arc<CellContent>,
}

impl Cell {
    /// What [`CellEvent::Unloaded`] will call it.
    pub fn id(&self) -> CellId {
        self.content.id
    }

    /// Its column and row, counted from the world's origin.
    pub fn place(&self) -> [i32; 2] {
        self.place
    }

    /// The ids of all its things: objects first, and then the rest.
    pub fn things(&self) -> impl Iterator<Item = ThingId> {
        self.content
            .objects
            .iter()
            .map(|object| object.id)
            .chain(self.content.other_ids.iter().copied())
    }

    /// Its values of a [registered](crate::registry) type, each with the thing that it belongs to.
    pub fn data<T: CellData>(&self) -> impl Iterator<Item = (ThingId, &T)> {
        let column = self.content.columns.get::<T>().into_iter();
        column.flat_map(|column| column.ids.iter().copied().zip(&column.values))
    }

    pub(crate) fn column<T: 'static>(&self) -> &[T] {
        self.content.columns.get().map_or(&[], |column| &column.values)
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
pub struct Prefetch(pub(crate) Arc<PrefetchRequest>);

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
