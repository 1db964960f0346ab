//! Navigation for a Rainshadow world: a tiled mesh that is built on demand and follows every edit, and
//! paths over it. It has no GPU code.
//!
//! A `rainshadow_sim::Simulation` has a [`Navigation`], on which its agents walk. It can also be used alone:
//!
//! ```
//! use rainshadow_navigation::Navigation;
//! use rainshadow_world::OpenOptions;
//! use rainshadow_world::glam::DVec3;
//!
//! let text = "format = 1
//!     terrain.layers = [{}]
//!     objects = [{ model = 'builtin:cottage', position = [50, 0, 50] }]";
//! let world = OpenOptions::new().register(rainshadow_navigation::registry()).parse(text, "")?;
//! let (from, to) = (DVec3::new(30.0, 0.0, 50.0), DVec3::new(70.0, 0.0, 50.0));
//! let path = Navigation::new(&world).find_path(&world, from, to)?;
//! assert!(path.is_reached() && path.length() > 40.5);
//! # Ok::<(), rainshadow_world::Error>(())
//! ```

#![warn(missing_docs)]

mod build;
mod changes;
#[doc(hidden)]
mod coarse;
#[doc(hidden)]
mod crowd;
mod drawing;
mod geometry;
mod links;
#[expect(missing_docs, reason = "most of it is exported only through `internals`")]
mod mesh;
mod navigation;
mod path;
#[expect(missing_docs, reason = "most of it is exported only through `internals`")]
mod planner;
mod search;
#[doc(hidden)]
mod settings;
#[doc(hidden)]
mod tiles;

use rainshadow_world::registry::Registry;

pub use links::{Link, LinkId, LinkKind};
pub use mesh::MeshRay;
pub use navigation::{Navigation, NavigationStats};
pub use path::{Path, PathOutcome};
pub use planner::PathId;
pub use rainshadow_core::error::Error;

/// What agents are made of. It serves the engine and its tests, and may change with any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::crowd::{Crowd, Mover, Obstacle, PathFollower, Rank, Steering};
    pub use crate::mesh::{Missing, NavMesh, Place, Snap};
    pub use crate::planner::{Goal, PathRequest};
    pub use crate::settings::NavigationSettings;
    pub use crate::tiles::{Reach, Tiles};
}

/// The keys that this crate adds to the world file: `[navigation]` and `[[links]]`. Hand it to
/// [`OpenOptions::register`](rainshadow_world::OpenOptions::register).
pub fn registry() -> Registry {
    Registry::new().section::<settings::NavigationSettings>().section::<links::FiledLinks>()
}
