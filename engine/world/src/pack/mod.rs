//! Packs: a world in one file, cut into cells and pages. `docs/packs.md` gives the format.

mod built;
mod cached;
mod container;
mod heights;
mod imagery;
mod loader;
mod pyramid;
#[cfg(feature = "imagery")]
mod uastc;

pub use built::BuiltResults;
pub(crate) use built::PendingBuilds;
pub(crate) use cached::CacheKey;
pub(crate) use container::{MAGIC, Pack, PackWriter, write};
pub(crate) use heights::StoredHeights;
pub use imagery::{Imagery, ImageryPage};
pub use loader::ImageryLoader;
pub(crate) use pyramid::{ImagerySource, add_imagery};
pub use rainshadow_core::built::BuildKey;
