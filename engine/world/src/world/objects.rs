//! Adding, moving, changing and removing objects.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Bounds;
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{
    EMISSIONS, Flags, Object, ObjectId, ObjectInstance, TINTS, Transform, Travel, check_colour,
};

impl World {
    pub(crate) fn object_count(&self) -> u64 {
        let streamer = self.streamer();
        self.objects.count() as u64 + streamer.store.index.objects() - streamer.taken.count() as u64
    }

    /// A box around every object, loaded or not.
    pub(crate) fn object_bounds(&self) -> Option<Bounds> {
        let stored = self.streamer().store.index.bounds;
        Some(stored.union(self.objects.bounds())).filter(|bounds| *bounds != Bounds::EMPTY)
    }

    /// Adds an object, which is not streamed. It never waits: a model of 10,000 triangles or more is
    /// prepared on another thread, and is drawn once it is ready. Rays meet it from the start.
    pub fn add_object(&mut self, mut object: Object) -> Result<ObjectId> {
        let (local, parent, is_visible) = (object.transform, object.parent, object.is_visible);
        if let Some(parent) = parent {
            local.check()?;
            self.objects.check_link(None, self.slot(parent))?;
            object.transform = self.object_pose(parent)?.compose(&local);
        }
        let name = std::mem::take(&mut object.name);
        if name.contains(char::is_control) {
            return Err(Error::argument("object name", "it holds a control character"));
        }
        if let Some(character) = &mut object.character {
            character.epoch = self.objects.seconds() - character.animator.time();
        }
        let mut placed = object.place(ThingId::from_bits(0))?;
        let parent = parent.map(|parent| self.slot_to_edit(parent, |_| Ok(()))).transpose()?;
        // An object that is refused takes no number.
        placed.id = self.added_ids.take();
        self.names.extend((!name.is_empty()).then_some((placed.id, name)));
        let slot = self.objects.insert(placed, is_visible);
        parent.into_iter().for_each(|parent| self.objects.link(slot, Some((parent, local))));
        self.note_character(slot);
        self.objects_changed();
        Ok(self.handle(slot))
    }

    /// Where an object is, relative to its parent if it has one.
    pub fn object_transform(&self, id: ObjectId) -> Result<Transform> {
        self.slot(id).map_or_else(|| self.object_pose(id), |slot| Ok(self.objects.local(slot)))
    }

    /// Where an object is in the world, at the latest tick.
    pub fn object_pose(&self, id: ObjectId) -> Result<Transform> {
        self.read_object(id, |object| object.transform)
    }

    /// Where the next frame draws it, [between two ticks](Self::set_frame_blend). A camera that follows
    /// an object must follow this, or the object shakes in the picture.
    pub fn drawn_object_pose(&self, id: ObjectId) -> Result<Transform> {
        self.read_object(id, |object| object.drawn_transform(self.blend.share))
    }

    /// How fast an object's origin moved in the latest tick, in m/s. It is zero unless it is awake.
    pub fn object_velocity(&self, id: ObjectId) -> Result<DVec3> {
        let seconds = self.blend.step.as_secs_f64().max(1e-9);
        self.read_object(id, |object| object.stride() / seconds)
    }

    /// Whether an object is on the move. It wakes when it is moved at two instants of the clock within
    /// a second, and sleeps two seconds after its last move.
    pub fn is_object_awake(&self, id: ObjectId) -> Result<bool> {
        self.read_object(id, |object| object.is_awake)
    }

    /// Moves, turns and scales an object, relative to its parent if it has one. Its children follow.
    pub fn move_object(&mut self, id: ObjectId, transform: Transform) -> Result<()> {
        self.send_object(id, transform, Travel::Smooth)
    }

    /// The same, but it is not drawn anywhere on the way and leaves no motion in the picture.
    pub fn teleport_object(&mut self, id: ObjectId, transform: Transform) -> Result<()> {
        self.send_object(id, transform, Travel::Jump)
    }

    #[inline(always)]
    fn send_object(&mut self, id: ObjectId, transform: Transform, how: Travel) -> Result<()> {
        let slot =
            self.slot_to_edit(id, |at| ObjectInstance::check_pose(at.model_bounds(), transform))?;
        self.objects.move_to(slot, transform, how)?;
        self.objects_changed();
        Ok(())
    }

    /// Changes an object's [tint](Object::tint).
    pub fn set_object_tint(&mut self, id: ObjectId, tint: Vec3) -> Result<()> {
        check_colour("object tint", tint, TINTS)?;
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.restyle(slot, |object| object.tint = tint);
        Ok(())
    }

    /// Changes an object's [emission](Object::emission).
    pub fn set_object_emission(&mut self, id: ObjectId, emission: Vec3) -> Result<()> {
        check_colour("object emission", emission, EMISSIONS)?;
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.restyle(slot, |object| object.emission = emission);
        Ok(())
    }

    /// An object's [flags](Object::flags).
    pub fn object_flags(&self, id: ObjectId) -> Result<Flags> {
        self.read_object(id, |object| object.flags)
    }

    /// Replaces them.
    pub fn set_object_flags(&mut self, id: ObjectId, flags: Flags) -> Result<()> {
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.restyle(slot, |object| object.flags = flags);
        self.objects_changed();
        Ok(())
    }

    /// Hides or shows an object, with its children and its lights. No ray or plant heeds a hidden one.
    pub fn set_object_visible(&mut self, id: ObjectId, is_visible: bool) -> Result<()> {
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.set_visible(slot, is_visible);
        self.objects_changed();
        Ok(())
    }

    /// Whether an object is set to show. It may yet be hidden by its parent or its data layers.
    pub fn is_object_visible(&self, id: ObjectId) -> Result<bool> {
        self.read_object(id, |_| self.slot(id).is_none_or(|slot| self.objects.is_visible(slot)))
    }

    /// Gives an object another model, which is prepared as for [`Self::add_object`]. It is then at rest.
    pub fn set_object_model(&mut self, id: ObjectId, model: Model) -> Result<()> {
        let slot =
            self.slot_to_edit(id, |at| ObjectInstance::check_pose(model.bounds(), at.transform))?;
        self.objects.set_model(slot, model, None)?;
        self.note_character(slot);
        self.objects_changed();
        Ok(())
    }

    /// An object's parent, if it has one.
    pub fn object_parent(&self, id: ObjectId) -> Result<Option<ObjectId>> {
        self.read_object(id, |_| ())?;
        Ok(self.slot(id).and_then(|slot| self.objects.parent(slot)).map(|slot| self.handle(slot)))
    }

    /// An object's children, in the order in which they became so.
    pub fn object_children(&self, id: ObjectId) -> Result<Vec<ObjectId>> {
        self.read_object(id, |_| ())?;
        let slots = self.slot(id).map_or(&[][..], |slot| self.objects.children(slot));
        Ok(slots.iter().map(|slot| self.handle(*slot)).collect())
    }

    /// Gives an object a parent, or none. It stays where it is in the world, and its
    /// [transform](Self::object_transform) changes to suit. A family has at most 64 generations.
    pub fn set_object_parent(&mut self, id: ObjectId, parent: Option<ObjectId>) -> Result<()> {
        let (pose, mut link) = (self.object_pose(id)?, None);
        if let Some(parent) = parent {
            let local = self.object_pose(parent)?.local_of(&pose);
            if parent == id {
                return Err(Error::ParentCycle);
            }
            self.objects.check_link(self.slot(id), self.slot(parent))?;
            local.check()?;
            link = Some((self.slot_to_edit(parent, |_| Ok(()))?, local));
        }
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.link(slot, link);
        self.animation.sockets.remove(&id.into());
        self.objects_changed();
        Ok(())
    }

    /// Removes an object for good, with its children and the lights that they carry.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<()> {
        match self.slot(id) {
            Some(slot) => self.objects.remove(slot).into_iter().for_each(|id| self.forget(id)),
            None => self.take_from_cell(&self.stored(id)?),
        }
        self.drop_orphaned_lights();
        self.objects_changed();
        Ok(())
    }

    /// Keeps an object that has been removed from coming back with its file.
    fn forget(&mut self, id: ThingId) {
        self.names.remove(&id);
        if !self.stand_ins.remove(&id) && !id.is_added() && !self.gone.contains(&id) {
            Arc::make_mut(&mut self.gone).insert(id);
            self.streamer().taken.add_absent(id);
        }
    }

    pub(super) fn handle(&self, slot: u32) -> ObjectId {
        ObjectId { world: self.id, thing: self.objects.object(slot).id, slot }
    }

    /// Where it is among the objects that are always in memory, if it is one.
    #[inline]
    pub(super) fn slot(&self, id: ObjectId) -> Option<u32> {
        match (id.world == self.id, self.objects.holds(id.slot, id.thing)) {
            (false, _) => None,
            (true, true) => Some(id.slot),
            (true, false) => self.objects.slot_of(id.thing),
        }
    }

    pub(super) fn read_object<T>(
        &self,
        id: ObjectId,
        read: impl FnOnce(&ObjectInstance) -> T,
    ) -> Result<T> {
        Ok(match self.slot(id) {
            Some(slot) => read(self.objects.object(slot)),
            None => read(&self.stored(id)?.object),
        })
    }

    /// Tells the plants of the footprints that have come and gone.
    #[inline]
    pub(super) fn objects_changed(&mut self) {
        if !self.objects.zone_edits.is_empty() {
            let edits = std::mem::take(&mut self.objects.zone_edits);
            self.exclusions_changed(edits);
        }
    }
}
