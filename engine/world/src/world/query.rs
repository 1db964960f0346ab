//! What a ray or an overlap takes notice of.

use rainshadow_core::error::{Result, check_range};
use rainshadow_core::id::ThingId;

use crate::objects::{Flags, ObjectInstance};

/// Chooses what a query meets. It starts with the ground and every object that shows, and no plants.
#[derive(Clone, Debug)]
#[must_use]
pub struct QueryFilter {
    pub(super) terrain: bool,
    pub(super) objects: bool,
    /// The least height of those that count.
    pub(super) plants: Option<f64>,
    pub(super) reads_cells: bool,
    with: Flags,
    without: Flags,
    ignored: Vec<ThingId>,
}

impl Default for QueryFilter {
    fn default() -> Self {
        let (with, without, ignored) = Default::default();
        Self {
            terrain: true,
            objects: true,
            plants: None,
            reads_cells: false,
            with,
            without,
            ignored,
        }
    }
}

impl QueryFilter {
    /// The ground and every object.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether a ray meets the ground. An overlap never does.
    pub fn terrain(self, terrain: bool) -> Self {
        Self { terrain, ..self }
    }

    /// Sets whether it meets objects.
    pub fn objects(self, objects: bool) -> Self {
        Self { objects, ..self }
    }

    /// Has it meet the plants that are at least `least_height` metres tall, as they stand in still air.
    /// They are worked out for each query, so leaving out the grass saves much.
    pub fn plants(self, least_height: f64) -> Self {
        Self { plants: Some(least_height), ..self }
    }

    /// Keeps to the objects that have all of these flags.
    pub fn with_flags(self, with: Flags) -> Self {
        Self { with, ..self }
    }

    /// Passes over the objects that have any of these flags.
    pub fn without_flags(self, without: Flags) -> Self {
        Self { without, ..self }
    }

    /// Passes over one more object or plant, such as the one that casts the ray.
    pub fn ignore(mut self, id: impl Into<ThingId>) -> Self {
        self.ignored.push(id.into());
        self
    }

    /// Sets whether a ray reads the cells that are not loaded, so that its answer is the same whatever
    /// is. In a pack it then waits for the disk. An overlap always reads them.
    pub fn read_cells(self, reads_cells: bool) -> Self {
        Self { reads_cells, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.plants
            .map_or(Ok(()), |height| check_range("least height of plants", height, 0.0..=1e7))
    }

    pub(super) fn allows(&self, id: ThingId) -> bool {
        !self.ignored.contains(&id)
    }

    pub(super) fn takes(&self, object: &ObjectInstance) -> bool {
        object.flags.contains(self.with)
            && object.flags.bits() & self.without.bits() == 0
            && self.allows(object.id)
    }
}
