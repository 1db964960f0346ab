//! Runs a Rainshadow world: the fixed tick, routes, agents, encounters, physics and trigger volumes. It has
//! no GPU code.
//!
//! ```
//! use std::time::Duration;
//! use rainshadow_sim::Simulation;
//! use rainshadow_world::{OpenOptions, ThingId};
//!
//! let text = "format = 1
//!     terrain.layers = [{}]
//!     [[objects]]
//!     name = 'barrow'
//!     model = 'builtin:fence'
//!     route = { points = [[10, 10], [90, 10]], speed = 3 }";
//! let mut world = OpenOptions::new().register(rainshadow_sim::registry()).parse(text, "")?;
//! let mut simulation = Simulation::new(&mut world)?;
//! for _frame in 0..100 {
//!     simulation.update(&mut world, Duration::from_millis(20), &[])?;
//! }
//! let barrow = world.object_id(ThingId::named("objects", "barrow"))?;
//! assert!((world.object_pose(barrow)?.position.x - 16.0).abs() < 1e-6);
//! # Ok::<(), rainshadow_world::Error>(())
//! ```

#![warn(missing_docs)]

mod access;
mod agent_id;
mod agents;
mod encounters;
mod event;
#[doc(hidden)]
pub mod internals;
mod keys;
mod routes;
mod simulation;
mod timestep;
mod triggers;

use rainshadow_world::registry::Registry;

pub use agent_id::{AgentId, GroupId};
pub use agents::{AgentGroup, AgentState, AgentStats, Agents, Detail, Order, Thought};
pub use event::{AgentEvent, Occupant, SimEvent, TriggerId};
pub use rainshadow_navigation as navigation;
pub use rainshadow_physics as physics;
pub use routes::Route;
pub use simulation::{Simulation, TickTimes};
pub use triggers::{Activators, Trigger};

/// The keys that this crate adds to the world file: an object's `route`, `[[triggers]]`, `[[agents]]`,
/// `[crowd]`, `[[markers]]`, `[[encounters]]`, and those of [physics](rainshadow_physics::registry) and
/// [navigation](rainshadow_navigation::registry). Hand it to
/// [`OpenOptions::register`](rainshadow_world::OpenOptions::register).
pub fn registry() -> Registry {
    rainshadow_physics::registry()
        .component::<routes::FiledRoute>()
        .section::<triggers::FiledTriggers>()
        .section::<agents::FiledGroups>()
        .section::<agents::CrowdSettings>()
        .section::<encounters::FiledMarkers>()
        .section::<encounters::FiledEncounters>()
        .join(rainshadow_navigation::registry())
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/agents.md")]
struct AgentsManual;

// A host may run it on a thread of its own.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Simulation>();
};
