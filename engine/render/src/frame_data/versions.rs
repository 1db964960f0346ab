//! Version numbers, by which a cache knows that it is out of date.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no earlier call has returned, and never 0.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Of the geometry that hides pages from the camera.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct GeometryVersions {
    pub terrain: u64,
    /// Those that the host has added.
    pub objects: u64,
    pub cells: u64,
}

/// Of all the content that a picture shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ContentVersions {
    /// Edits to the world.
    pub world: u64,
    /// The terrain's shape, and the shaders.
    pub terrain: u64,
    /// The cells that are shown, and the models that have arrived.
    pub streamed: u64,
    /// The renderer's settings.
    pub settings: u64,
    /// The host's own passes.
    pub host: u64,
}
