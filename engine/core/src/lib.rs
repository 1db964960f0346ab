//! What every Rainshadow crate shares: ids, the clock, bounds and rays, one byte codec, TOML fields
//! with their places, and errors.
//!
//! This crate serves the engine's other crates, and may change with any release. Only what
//! `rainshadow-world` re-exports from it is part of the stable API.

pub mod built;
pub mod change_log;
pub mod clock;
pub mod codec;
pub mod error;
pub mod fields;
pub mod fs;
pub mod geometry;
pub mod id;
pub mod lru;
pub mod math;
pub mod progress;
