//! Adding, moving and removing objects.

use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{Object, ObjectId, ObjectInstance, Transform};

impl World {
    pub(crate) fn object_count(&self) -> u64 {
        self.objects.iter().len() as u64 + self.streamer().store.index.objects()
    }

    /// A box around every object, loaded or not.
    pub(crate) fn object_bounds(&self) -> Option<Bounds> {
        let stored = self.streamer().store.index.bounds;
        Some(stored.union(self.objects.bounds())).filter(|bounds| *bounds != Bounds::EMPTY)
    }

    /// Adds an object, which is not streamed. The first with each model makes that model's levels of detail.
    pub fn add_object(&mut self, object: Object) -> Result<ObjectId> {
        let mut placed = object.place(ThingId::from_bits(0))?;
        // An object that is refused takes no number.
        placed.id = self.added_ids.take();
        self.exclusions_changed(footprint(&placed));
        Ok(ObjectId { world: self.id, thing: placed.id, key: self.objects.edit().insert(placed) })
    }

    /// Where an object is.
    pub fn object_transform(&self, id: ObjectId) -> Result<Transform> {
        Ok(self.object(id)?.transform)
    }

    /// Moves, turns and scales an object.
    pub fn move_object(&mut self, id: ObjectId, transform: Transform) -> Result<()> {
        let moved = self.object(id)?.moved(transform)?;
        let areas = [footprint(self.object(id)?), footprint(&moved)];
        self.exclusions_changed(areas.into_iter().flatten());
        self.objects.edit()[id.key] = moved;
        Ok(())
    }

    /// Removes an object.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<()> {
        self.exclusions_changed(footprint(self.object(id)?));
        self.objects.edit().remove(id.key);
        Ok(())
    }

    fn object(&self, id: ObjectId) -> Result<&ObjectInstance> {
        self.objects.get(id.key).filter(|_| id.world == self.id).ok_or(Error::StaleHandle)
    }
}

fn footprint(object: &ObjectInstance) -> Option<Area> {
    object.exclusion_zone().map(|zone| zone.area())
}
