//! Changing the objects of the world's files. The first change takes an object out of its cell for
//! good, and puts it among those that are always in memory.

use std::sync::Arc;

use rainshadow_core::error::{Error, Result};
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{ObjectId, ObjectInstance};
use crate::streaming::{FoundObject, clearance};

impl World {
    /// The handle of the object with an id, whether it was added or is in the world's files, loaded
    /// or not. It fails with [`Error::StaleHandle`] if there is none.
    ///
    /// An object that is loaded, or that a query has just met, is found in memory. The first search
    /// for any other reads every cell.
    pub fn object_id(&self, id: ThingId) -> Result<ObjectId> {
        let unplaced = ObjectId { world: self.id, thing: id, slot: u32::MAX };
        match self.objects.slot_of(id) {
            Some(slot) => Ok(self.handle(slot)),
            None => self.stored(unplaced).map(|_| unplaced),
        }
    }

    /// Every object that has a name, loaded or not. It reads every cell.
    pub fn named_objects(&self) -> Result<Vec<(String, ObjectId)>> {
        let stored = self.colliders.names()?.into_iter().filter(|(id, _)| !self.gone.contains(id));
        let held = self.names.iter().map(|(id, name)| (*id, name.clone()));
        let handle = |thing| ObjectId { world: self.id, thing, slot: u32::MAX };
        Ok(held.chain(stored).map(|(id, name)| (name, handle(id))).collect())
    }

    /// One that is still in its cell.
    pub(super) fn stored(&self, id: ObjectId) -> Result<FoundObject> {
        if id.world != self.id || id.thing.is_added() || self.gone.contains(&id.thing) {
            return Err(Error::StaleHandle);
        }
        let loaded = || self.streamer().cell_holding(id.thing);
        self.colliders.find(id.thing, loaded)?.ok_or(Error::StaleHandle)
    }

    /// The object's slot. One that is still in its cell is taken out of it, if it passes `check`.
    #[inline(always)]
    pub(super) fn slot_to_edit(
        &mut self,
        id: ObjectId,
        check: impl FnOnce(&ObjectInstance) -> Result<()>,
    ) -> Result<u32> {
        if let Some(slot) = self.slot(id) {
            return Ok(slot);
        }
        let found = self.stored(id)?;
        check(&found.object)?;
        self.hold(found)
    }

    fn hold(&mut self, found: FoundObject) -> Result<u32> {
        let object = self.colliders.whole_object(&found)?;
        self.take_from_cell(&found);
        let FoundObject { name, condition, .. } = found;
        self.originals.insert(object.id, object.clone());
        self.names.extend((!name.is_empty()).then_some((object.id, name)));
        self.layered.extend((!condition.is_always()).then_some((object.id, condition)));
        let slot = self.objects.insert(object, true);
        self.note_character(slot);
        self.follow_layers();
        Ok(slot)
    }

    pub(super) fn take_from_cell(&mut self, found: &FoundObject) {
        Arc::make_mut(&mut self.gone).insert(found.object.id);
        self.streamer().taken.add(found);
        self.removals.add(found.object.bounds());
        found.object.exclusion_zone().into_iter().for_each(|zone| self.growth.add(zone.area()));
    }

    /// Takes the same objects out of the cells of a newer version of the world.
    pub(super) fn take_from_new_cells(&mut self) {
        let ids = self.streamer().taken.restart();
        for id in ids {
            if self.residents.find(id).is_some() {
                self.streamer().taken.add_absent(id);
                continue;
            }
            self.layered.remove(&id);
            let found = self.colliders.find(id, || None).ok().flatten();
            match &found {
                Some(found) => self.streamer().taken.add(found),
                None => self.streamer().taken.add_absent(id),
            }
            if let Some(slot) = self.objects.slot_of(id) {
                self.objects.set_in_layers(slot, true);
                let condition = found.map(|found| found.condition).filter(|at| !at.is_always());
                self.layered.extend(condition.map(|condition| (id, condition)));
            }
        }
    }

    /// The height above the ground by which gameplay switches data layers: the first viewer's.
    pub(super) fn layer_distance(&self) -> f64 {
        self.viewers.first().map_or(0.0, |viewer| clearance(*viewer, &self.terrain))
    }

    /// Shows and hides the objects that are in data layers but not in cells.
    pub(super) fn follow_layers(&mut self) {
        let (layers, distance) = (self.streamer().layers.clone(), self.layer_distance());
        self.layered.retain(|id, condition| {
            let Some(slot) = self.objects.slot_of(*id) else { return false };
            self.objects.set_in_layers(slot, condition.holds(&layers, distance));
            true
        });
        self.objects_changed();
    }
}
