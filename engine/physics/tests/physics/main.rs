//! The crate's tests, through its public API.

mod bodies;
mod breaking;
mod building;
mod connections;
mod debris;
mod floating;
mod fracture;
mod hulls;
mod joints;
mod packing;
mod ragdolls;
mod recipes;
mod recording;
mod saving;
mod scenery;
mod slopes;
mod solids;
mod stage;
mod stored;
mod walking;
