//! Packs: a world in one file, with its imagery cut into pages. `docs/packs.md` gives the format.

mod codec;
mod container;
mod imagery;
mod loader;
mod pyramid;

pub(crate) use container::{MAGIC, Pack, write};
pub use imagery::{Imagery, ImageryPage};
pub use loader::ImageryLoader;
pub(crate) use pyramid::add_imagery;
