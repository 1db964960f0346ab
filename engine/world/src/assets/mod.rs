//! The files that a world names: where they come from, what has been decoded from them, and whether
//! they have changed since.

mod cache;
mod characters;
mod fence;
mod lazy_objects;
mod masks;
mod memory;
mod rasters;
mod source;
mod versions;

pub(crate) use cache::{AssetCache, DecodedAssets};
pub(crate) use lazy_objects::{LazyObjects, WholeObject};
pub(crate) use masks::read_ends;
pub(crate) use memory::{EditedText, MemoryAssets};
pub(crate) use rasters::{NamedRasters, read_band, read_crs, read_nodata};
pub(crate) use source::{FileSource, packed_name};
pub(crate) use versions::FileVersions;
