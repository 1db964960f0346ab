//! Stand-ins: objects that take the place of parts of another, as the pieces of a broken one do. They
//! are drawn and hit as any others are. A save leaves them out, and has their original whole.

use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Bounds;
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{Flags, Object, ObjectId, ObjectInstance, Transform};
use crate::registry::Component;

// For the engine's other crates.
#[doc(hidden)]
impl World {
    /// Keeps an object in memory from now on, and returns its model at full detail.
    pub fn hold_object(&mut self, id: ObjectId) -> Result<(ObjectId, Model)> {
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        Ok((self.handle(slot), self.objects.object(slot).model.clone()))
    }

    /// An object's model at full detail. One that is in a cell stays there.
    pub fn object_model(&self, id: ObjectId) -> Result<Model> {
        match self.slot(id) {
            Some(slot) => Ok(self.objects.object(slot).model.clone()),
            None => Ok(self.colliders.whole_object(&self.stored(id)?)?.model),
        }
    }

    /// An object's box in the world.
    pub fn object_bounds_of(&self, id: ObjectId) -> Result<Bounds> {
        self.read_object(id, |object| object.bounds())
    }

    /// What the files give an object for a component, whether or not its cell is loaded. `near` is a
    /// box that it touches.
    pub fn object_data<T: Component + Clone>(
        &self,
        id: ThingId,
        near: Bounds,
    ) -> Result<Option<T>> {
        if self.residents.find(id).is_some() {
            return Ok(self.residents.columns.value_of::<T>(id).cloned());
        }
        let near = self.originals.get(&id).map_or(near, |original| original.bounds());
        let registry = self.streamer().registry.clone();
        if id.is_added() { Ok(None) } else { self.colliders.data(id, near, &registry) }
    }

    /// Hides an object for its stand-ins, or shows it again. Plants still keep off its footprint.
    pub fn set_object_replaced(&mut self, id: ObjectId, is_replaced: bool) -> Result<()> {
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.set_replaced(slot, is_replaced);
        self.objects_changed();
        Ok(())
    }

    /// Adds an object with the colours, flags and data layers of `original`. It takes no number from
    /// those of added things, and [`Self::remove_object`] removes it.
    pub fn add_stand_in(
        &mut self,
        id: ThingId,
        original: ObjectId,
        model: Model,
        transform: Transform,
    ) -> Result<ObjectId> {
        let like = self.objects.object(self.slot(original).ok_or(Error::StaleHandle)?);
        let object = Object::new(model, transform)
            .flags(like.flags)
            .tint(like.tint)
            .emission(like.emission)
            .casts_shadow(like.casts_shadow)
            .blocks_rain(like.blocks_rain)
            .ground_blend(if like.flags.contains(Flags::MOVING) {
                0.0
            } else {
                like.ground_blend.into()
            })
            .clears_plants(false);
        let mut placed = object.place(id)?;
        placed.is_stand_in = true;
        let handle = self.add_unsaved(placed)?;
        if let Some(condition) = self.layered.get(&original.thing).cloned() {
            self.layered.insert(id, condition);
        }
        Ok(handle)
    }

    /// Adds the object that shows an agent. It has no parent and no name, and is otherwise as a stand-in is.
    pub fn add_agent_object(&mut self, id: ThingId, mut object: Object) -> Result<ObjectId> {
        if let Some(character) = &mut object.character {
            character.epoch = self.objects.seconds() - character.animator.time();
        }
        let mut placed = object.flags(Flags::MOVING).place(id)?;
        placed.is_agent = true;
        self.add_unsaved(placed)
    }

    fn add_unsaved(&mut self, object: ObjectInstance) -> Result<ObjectId> {
        if self.objects.slot_of(object.id).is_some() {
            return Err(Error::argument("object", format!("another has the id {}", object.id)));
        }
        self.stand_ins.insert(object.id);
        let slot = self.objects.insert(object, true);
        self.note_character(slot);
        Ok(self.handle(slot))
    }
}
