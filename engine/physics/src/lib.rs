//! The geometry and bookkeeping of destruction: fracture, the connection graph, a budget for breaks,
//! merged shapes and submerged volumes. It has no GPU code, and worlds do not use it yet.
//!
//! Nothing in this crate is part of the stable API yet. Any release may change it.
//!
//! ```
//! use glam::DVec3;
//! use rainshadow_asset::model::Model;
//! use rainshadow_physics::{Fracture, FractureRecipe};
//!
//! let recipe = FractureRecipe::voronoi(40)?;
//! let fracture = Fracture::new(&Model::built_in("barn")?, DVec3::ONE, &recipe)?;
//! let mut graph = fracture.connections(0.0);
//! graph.remove(0)?;
//! for cluster in graph.take_changed() {
//!     println!("{} pieces fall together", graph.parts_of(cluster).count());
//! }
//! # Ok::<(), rainshadow_physics::Error>(())
//! ```

#![warn(missing_docs)]

mod budget;
mod buoyancy;
mod connections;
mod fracture;
mod header;
mod hull;
mod mass;
mod merge;
mod plane;
#[doc(hidden)]
pub mod recording;
mod sets;

pub use budget::BreakBudget;
pub use buoyancy::Submerged;
pub use connections::{ClusterId, ConnectionGraph};
pub use fracture::{Fracture, FractureRecipe, Neighbour, Piece, PieceMaterial, PieceShape};
pub use hull::ConvexHull;
pub use mass::MassProperties;
pub use merge::{MergedShape, merge_hulls};
pub use rainshadow_core::error::Error;
