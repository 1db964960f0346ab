//! Rigid bodies for a Rainshadow world: things fall, break and float. It runs on rapier, with no GPU.
//!
//! A `rainshadow_sim::Simulation` has a [`Physics`] and steps it. It can also be stepped alone:
//!
//! ```
//! use std::time::Duration;
//! use rainshadow_physics::Physics;
//! use rainshadow_world::{OpenOptions, ThingId};
//!
//! let text = "format = 1
//!     terrain.layers = [{}]
//!     [[objects]]
//!     name = 'stone'
//!     model = 'builtin:rock'
//!     position = [50, 30, 50]
//!     body = { density = 2600 }";
//! let mut world = OpenOptions::new().register(rainshadow_physics::registry()).parse(text, "")?;
//! let (mut physics, step) = (Physics::new(&mut world)?, Duration::from_millis(10));
//! for _ in 0..100 {
//!     world.advance(step, &[])?;
//!     physics.step(&mut world, step, &[])?;
//! }
//! let stone = world.object_id(ThingId::named("objects", "stone"))?;
//! assert!((world.object_pose(stone)?.position.y - (30.0 - 9.81 / 2.0)).abs() < 0.05);
//! # Ok::<(), rainshadow_world::Error>(())
//! ```

#![warn(missing_docs)]

mod blast;
mod body;
mod breaking;
mod budget;
mod building;
mod buoyancy;
mod connections;
mod debris;
mod dormancy;
mod event;
mod file;
mod floating;
mod footing;
mod fracture;
mod header;
mod hull;
mod hull_tree;
mod impacts;
mod joints;
mod keys;
mod mass;
mod physics;
mod plane;
mod polytope;
mod queries;
mod ragdoll;
#[doc(hidden)]
pub mod recording;
mod scenery;
mod seams;
mod sets;
mod settings;
mod shapes;
#[allow(missing_docs, reason = "only the engine sees it")]
mod shared;
mod solver;
mod walker;

use rainshadow_world::registry::Registry;

pub use blast::Blast;
pub use body::{Body, BodyShape};
pub use breaking::Breakable;
pub use event::{EventFilter, PhysicsEvent};
pub use fracture::FractureRecipe;
pub use joints::{Joint, JointId};
pub use physics::{Damage, Physics, PhysicsStats};
pub use queries::{Cast, CastHit};
pub use rainshadow_core::error::Error;
pub use walker::{Support, Walker, WalkerId, WalkerInput, WalkerState};

/// The geometry under [`Physics`], and what replicates it. It serves the engine and its tests, and may change with any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::body::check_vector;
    pub use crate::budget::BreakBudget;
    pub use crate::buoyancy::Submerged;
    pub use crate::connections::{ClusterId, ConnectionGraph};
    pub use crate::fracture::{Fracture, Neighbour, Piece, PieceMaterial, PieceShape};
    pub use crate::header::{framed, unframed};
    pub use crate::hull::ConvexHull;
    pub use crate::hull_tree::merge_hulls;
    pub use crate::mass::MassProperties;
    pub use crate::physics::{
        BodyReport, Carriage, Published, ReplicaCounts, SNAP_DISTANCE, fading_share, mark_moving,
    };
    pub use crate::scenery::{Bookmarks, EVERYWHERE, PLANT_CLEARANCE, column_over, plant_surface};
    pub use crate::shared::{SharedBody, SharedMotion, StructureChange, turn_between};
}

/// The keys that this crate adds to the world file: an object's `body` and `fracture`, `[[blasts]]`,
/// `[[joints]]` and `[physics]`. Hand it to [`OpenOptions::register`](rainshadow_world::OpenOptions::register).
pub fn registry() -> Registry {
    Registry::new()
        .component::<file::FiledBody>()
        .component::<breaking::FiledFracture>()
        .section::<file::FiledBlasts>()
        .section::<file::FiledJoints>()
        .section::<settings::PhysicsSettings>()
}
