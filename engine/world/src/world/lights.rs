//! Adding, changing, attaching and removing lights.

use rainshadow_core::error::{Error, Result};

use super::World;
use crate::lights::{HeldLight, Light, LightId};
use crate::objects::ObjectId;

impl World {
    /// Adds a light. Of those in view, the nearest 1,024 shine.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        let (light, thing) = (light.checked()?, self.added_ids.take());
        let key = self.lights.insert(HeldLight { id: thing, light, parent: None });
        self.lights_revision += 1;
        Ok(LightId { world: self.id, key, thing })
    }

    /// Replaces a light, to move it or make it flicker. It stays attached, if it is.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.check_light(id)?;
        self.lights[id.key].light = light.checked()?;
        self.lights_revision += 1;
        Ok(())
    }

    /// Has an object carry a light, whose position and direction are from then on in that object's
    /// own axes. It is dark while the object is hidden, and is removed with it. `None` leaves the
    /// light where it has been carried to.
    pub fn attach_light(&mut self, id: LightId, parent: Option<ObjectId>) -> Result<()> {
        self.check_light(id)?;
        let HeldLight { light, parent: before, .. } = self.lights[id.key];
        if let Some(parent) = parent {
            self.slot_to_edit(parent, |_| Ok(()))?;
        } else if let Some(slot) = before.and_then(|before| self.objects.slot_of(before)) {
            let pose = self.objects.object(slot).world_from_model;
            self.lights[id.key].light = Light(light.carried(pose)).checked()?;
        }
        self.lights[id.key].parent = parent.map(Into::into);
        self.lights_revision += 1;
        Ok(())
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.check_light(id)?;
        self.lights.remove(id.key);
        self.lights_revision += 1;
        Ok(())
    }

    /// Removes the lights whose objects have gone.
    pub(super) fn drop_orphaned_lights(&mut self) {
        let is_held = |parent| self.objects.slot_of(parent).is_some();
        self.lights.retain(|_, light| light.parent.is_none_or(is_held));
    }

    fn check_light(&self, id: LightId) -> Result<()> {
        let held = self.lights.get(id.key).filter(|_| id.world == self.id);
        let is_here = held.is_some_and(|held| held.id == id.thing);
        is_here.then_some(()).ok_or(Error::StaleHandle)
    }
}
