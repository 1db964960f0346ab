//! Models, and the objects that place them in a world.

mod builder;
mod flags;
mod lods;
mod model;
mod object;
mod tiers;

use std::sync::OnceLock;

use slotmap::SlotMap;

use crate::bounds::Bounds;

pub(crate) use builder::{MAX_VERTICES, ModelBuilder, Triangles};
pub use flags::Flags;
pub use model::{Alpha, Finish, Lod, Map, Model, ModelData, Part, Vertex, Wrap, model_data};
pub use object::{Object, ObjectId, Placed, Transform};
pub(crate) use tiers::Tier;

slotmap::new_key_type! { pub struct ObjectKey; }

/// The objects that the host has added. They are always in memory.
#[derive(Default)]
pub struct ObjectSet {
    objects: SlotMap<ObjectKey, Placed>,
    revision: u64,
    bounds: OnceLock<Bounds>,
}

impl ObjectSet {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ObjectKey, &Placed)> {
        self.objects.iter()
    }

    /// Rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| self.objects.values().map(Placed::bounds).collect())
    }

    pub(crate) fn get(&self, key: ObjectKey) -> Option<&Placed> {
        self.objects.get(key)
    }

    pub(crate) fn edit(&mut self) -> &mut SlotMap<ObjectKey, Placed> {
        (self.revision, self.bounds) = (self.revision + 1, OnceLock::new());
        &mut self.objects
    }
}
