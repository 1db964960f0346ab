//! Keeping in memory only the part of a world that is wanted. `docs/streaming.md` explains it.
//!
//! A [`Draft`] sorts a world's things into cells and merges their proxies into trees. That gives an
//! [`Atlas`], which lists every unit that can be loaded, and a [`Store`] of those units. In each
//! update the [`Streamer`] plans the units that fit the budget, nearest first, and works towards that.

mod assets;
mod atlas;
mod content;
mod cut;
mod draft;
mod footprints;
mod grid;
mod host;
mod interest;
mod layers;
mod loader;
mod plan;
mod proxy;
mod queries;
mod rules;
mod stand_in;
mod store;
mod streamer;
#[cfg(test)]
mod tests;

pub(crate) use atlas::UnitId;
use content::Content;
pub use cut::{Cut, Drawable, Shown};
pub(crate) use draft::{Draft, Tag, Thing};
pub(crate) use footprints::Footprints;
pub use grid::{Grid, Shape};
pub(crate) use host::Decoders;
pub use host::{Cell, CellEvent, CellId, Item, ItemKind, Prefetch, StreamingStats};
pub use interest::{Sight, Visit};
pub(crate) use layers::{DataLayer, MAX_DATA_LAYERS};
pub use proxy::{Proxy, ProxyVertex};
pub(crate) use queries::hit_object;
pub use queries::{CellState, CellSummary, Hit, Target};
pub(crate) use rules::Rules;
pub(crate) use store::Catalogue;
use store::Store;
pub use streamer::Streamer;
