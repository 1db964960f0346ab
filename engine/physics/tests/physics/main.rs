//! The crate's tests, through its public API.

mod bodies;
mod breaking;
mod building;
mod connections;
mod floating;
mod fracture;
mod hulls;
mod joints;
mod recipes;
mod recording;
mod saving;
mod scenery;
mod solids;
mod stage;
mod stored;
