//! What the ground looks like: its layers and masks, and the virtual texture baked from them.

mod anchor;
mod baker;
mod heights;
mod imagery;
mod layers;
mod pages;
mod prediction;
mod sources;
mod viewer;

pub(crate) use baker::{BAKE_FORMATS, BATCH_PAGES, BakeTargets};
pub(crate) use heights::HEIGHT_MIPS;
pub(crate) use pages::{Footprint, GroundPages};
pub(crate) use prediction::MAX_STRETCH;
pub(crate) use sources::GroundSources;
pub(crate) use viewer::Viewer;
