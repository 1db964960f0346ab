//! The crate's tests, through its public API.

mod connections;
mod fracture;
mod hulls;
mod recipes;
mod solids;
mod stored;
