//! The objects and lights that the host has added, which are always in memory.

use rainshadow_core::geometry::Bounds;

use crate::world::World;

pub use crate::lights::PunctualLight;
pub use crate::objects::{ObjectInstance, ObjectKey, ObjectSet};

/// The objects and lights that the host has added, which are always in memory.
#[derive(Clone, Copy)]
pub struct ObjectView<'a>(&'a World);

impl<'a> ObjectView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// The added objects.
    pub fn added(self) -> &'a ObjectSet {
        &self.0.objects
    }

    /// The added lights.
    pub fn lights(self) -> impl Iterator<Item = &'a PunctualLight> {
        self.0.lights.values()
    }

    /// A box around every object, those of the world's files too, whether or not they are loaded.
    pub fn bounds(self) -> Option<Bounds> {
        self.0.object_bounds()
    }
}
