//! Models, and the objects that place them in a world.

mod builder;
mod flags;
mod model;
mod object;

use std::sync::OnceLock;

use glam::DVec3;
use slotmap::SlotMap;

pub(crate) use builder::{MAX_VERTICES, ModelBuilder, Triangles};
pub use flags::Flags;
pub use model::{Alpha, Finish, Lod, Map, Model, ModelData, Part, Vertex, Wrap, model_data};
pub use object::{Object, ObjectId, Placed, Transform};

slotmap::new_key_type! { pub struct ObjectKey; }

#[derive(Default)]
pub struct ObjectSet {
    objects: SlotMap<ObjectKey, Placed>,
    revision: u64,
    bounds: OnceLock<Option<[DVec3; 2]>>,
}

impl ObjectSet {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ObjectKey, &Placed)> {
        self.objects.iter()
    }

    /// Rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The least and greatest corner of a box around them all.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let union =
            |[min, max]: [DVec3; 2], other: [DVec3; 2]| [min.min(other[0]), max.max(other[1])];
        *self.bounds.get_or_init(|| {
            self.objects
                .values()
                .map(|object| [object.centre - object.half_size, object.centre + object.half_size])
                .reduce(union)
        })
    }

    pub(crate) fn get(&self, key: ObjectKey) -> Option<&Placed> {
        self.objects.get(key)
    }

    pub(crate) fn edit(&mut self) -> &mut SlotMap<ObjectKey, Placed> {
        (self.revision, self.bounds) = (self.revision + 1, OnceLock::new());
        &mut self.objects
    }
}
