//! Packs: a world in one file, cut into cells and pages. `docs/packs.md` gives the format.

mod built;
mod cached;
mod container;
mod extent;
mod heights;
mod imagery;
mod loader;
mod medium;
mod pyramid;
mod queue;
#[cfg(feature = "imagery")]
mod uastc;

pub use built::BuiltResults;
pub(crate) use built::PendingBuilds;
pub(crate) use cached::CacheKey;
pub use container::HEADER_BYTES;
pub(crate) use container::{MAGIC, Pack, PackWriter, write};
pub use extent::PackExtent;
pub(crate) use heights::StoredHeights;
pub use imagery::{Imagery, ImageryPage};
pub use loader::ImageryLoader;
pub use medium::RemotePack;
pub(crate) use pyramid::{ImagerySource, add_imagery};
pub use rainshadow_core::built::BuildKey;
