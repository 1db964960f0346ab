//! Objects, which place models in a world.

mod flags;
mod object;

use std::sync::OnceLock;

use rainshadow_core::geometry::Bounds;
use slotmap::SlotMap;

pub use flags::Flags;
pub use object::{Object, ObjectId, ObjectInstance, Transform};

slotmap::new_key_type! { pub struct ObjectKey; }

/// The objects that the host has added. They are always in memory.
#[derive(Default)]
pub struct ObjectSet {
    objects: SlotMap<ObjectKey, ObjectInstance>,
    revision: u64,
    bounds: OnceLock<Bounds>,
}

impl ObjectSet {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ObjectKey, &ObjectInstance)> {
        self.objects.iter()
    }

    /// Rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| self.objects.values().map(ObjectInstance::bounds).collect())
    }

    pub(crate) fn get(&self, key: ObjectKey) -> Option<&ObjectInstance> {
        self.objects.get(key)
    }

    pub(crate) fn edit(&mut self) -> &mut SlotMap<ObjectKey, ObjectInstance> {
        (self.revision, self.bounds) = (self.revision + 1, OnceLock::new());
        &mut self.objects
    }
}
