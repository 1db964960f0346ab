//! Narrow, read-only views of a [`World`], through which the engine's other crates read it.
//!
//! | View | Gives | Is read by |
//! |---|---|---|
//! | [`terrain`] | Heights, layers, imagery, and a log of edits | The terrain mesh and its virtual texture |
//! | [`decals`] | What is drawn into one page | The page baker |
//! | [`objects`] | The objects and lights that are always in memory | Object and lighting passes |
//! | [`cells`] | Streamed objects, lights and HLOD proxies, for one camera | The same |
//! | [`characters`] | The time and the cloth of animated objects | The object passes |
//! | [`effects`] | Emitters, and shapes for debugging | The particle and debug passes |
//! | [`foliage`] | The species, and where they grow | Foliage passes |
//! | [`water`] | The sea, lakes and rivers | The water pass |
//! | [`environment`] | The clock, the sun and moon, and the weather | Sky, cloud and rain passes |
//! | [`region`] | The heights, objects and triangles in a box | Physics and navigation |
//! | [`snapshot`] | What never moves of that, on any thread | The builders of navigation tiles |
//! | [`editing`] | The seam by which a world follows text that is not saved yet | The editor |
//! | [`packs`] | The seam for the bytes of a pack from an address | The network crate, and all that must not wait for it |
//!
//! They serve the engine, and may change with any release. A program should use [`World`] itself.

pub mod cells;
pub mod characters;
pub mod decals;
pub mod editing;
pub mod effects;
pub mod environment;
pub mod foliage;
pub mod objects;
pub mod packs;
pub mod region;
pub mod snapshot;
pub mod terrain;
pub mod water;

use crate::world::World;

/// Tells a reader whether what it has kept of a world still holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldVersion {
    /// Different for every world in the process.
    pub id: u64,
    /// Rises when the terrain is replaced by a newer version of its files.
    pub terrain_edition: u64,
    /// Rises with every edit.
    pub revision: u64,
}

impl WorldVersion {
    /// As it is now.
    pub fn of(world: &World) -> Self {
        Self { id: world.id, terrain_edition: world.terrain_edition, revision: world.revision() }
    }
}
