//! Packs: a world in one file, cut into cells and pages. `docs/packs.md` gives the format.

mod container;
mod imagery;
mod loader;
mod pyramid;
#[cfg(feature = "imagery")]
mod uastc;

pub(crate) use container::{MAGIC, Pack, PackWriter, write};
pub use imagery::{Imagery, ImageryPage};
pub use loader::ImageryLoader;
pub(crate) use pyramid::add_imagery;
