//! The built-in world of the Rainshadow renderer, as ordinary world files.

/// The built-in world.
pub const WORLD: &str = include_str!("world.toml");

/// The layers of a terrain that lists none.
pub const DEFAULT_LAYERS: &str = include_str!("default-layers.toml");
