//! Packs: a world in one file, cut into cells and pages. `docs/packs.md` gives the format.

mod bytes;
#[cfg(feature = "imagery")]
mod codec;
mod container;
mod imagery;
mod loader;
mod pyramid;

pub(crate) use bytes::{Parsed, Reader, STRAY_INDEX, Writer, decompress};
pub(crate) use container::{MAGIC, Pack, PackWriter, write};
pub use imagery::{Imagery, ImageryPage};
pub use loader::ImageryLoader;
pub(crate) use loader::RUNTIME;
pub(crate) use pyramid::add_imagery;
