//! Keeping in memory only the part of a world that is wanted: a world partition, with hierarchical
//! levels of detail (HLOD) for what is far. `docs/streaming.md` explains it.
//!
//! A [`CellBuilder`] sorts a world's things into cells and merges their proxies into HLOD trees. That
//! gives a [`CellStore`], whose index lists every unit that can be loaded. In each update the
//! [`Streamer`] plans the units that fit the budget, nearest first, and works towards that.

mod assets;
mod builder;
mod characters;
mod colliders;
mod content;
mod crowd;
mod directory;
mod footprints;
mod grid;
mod hlod_cut;
mod host;
mod index;
mod layers;
mod loader;
mod pack_2;
mod plan;
mod proxy;
mod proxy_source;
mod queries;
mod raycast;
mod residents;
mod rules;
mod skins;
mod sources;
mod spill;
mod store;
mod streamer;
mod taken;
#[cfg(test)]
mod tests;
mod wardrobe;

pub(crate) use builder::{CellBuilder, CellEntry, Tag};
pub(crate) use colliders::{Colliders, StoredQuery};
use content::CellContent;
use store::Backing;

pub use crowd::CrowdEntry;
pub(crate) use directory::FoundObject;
pub(crate) use footprints::Footprints;
pub use grid::{CellShape, Grid};
pub use hlod_cut::{Drawable, HlodCut, VisibleCell};
pub use host::{Cell, CellEvent, CellId, Prefetch, StreamingStats};
pub(crate) use index::UnitId;
pub(crate) use layers::{DataLayer, LayerCondition, MAX_DATA_LAYERS};
pub use proxy::{Proxy, ProxyVertex};
pub use queries::{CellState, CellSummary};
pub use raycast::{Hit, Target};
pub(crate) use raycast::{crossing, hit_object, nearest_hit};
pub(crate) use residents::{Residence, Resident, Residents};
pub(crate) use rules::StreamingRules;
pub(crate) use sources::clearance;
pub use sources::{PrefetchRequest, StreamingCamera};
pub(crate) use spill::Spill;
pub(crate) use store::{CellStore, INDEX_ENTRY, KEYS_ENTRY};
pub(crate) use streamer::Streamer;
