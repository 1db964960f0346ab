//! From the lit picture to the host's target.

mod antialiasing;
mod bloom;
mod cell_map;
mod meter;
mod page_maps;
mod present;

pub(crate) use antialiasing::Antialiasing;
pub(crate) use bloom::Bloom;
pub(crate) use cell_map::CellMap;
pub(crate) use meter::Meter;
pub use page_maps::PageMap;
pub(crate) use page_maps::PageMaps;
pub use present::Output;
pub(crate) use present::{Presenter, Sources};
