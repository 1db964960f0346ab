//! Adding, changing and removing lights.

use rainshadow_core::error::{Error, Result};

use super::World;
use crate::lights::{Light, LightId};

impl World {
    /// Adds a light. Of those in view, the nearest 1,024 shine.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        let key = self.lights.insert(light.checked()?);
        self.lights_revision += 1;
        Ok(LightId { world: self.id, key, thing: self.added_ids.take() })
    }

    /// Replaces a light, to move it or make it flicker.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.check_light(id)?;
        self.lights[id.key] = light.checked()?;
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

    fn check_light(&self, id: LightId) -> Result<()> {
        let is_here = id.world == self.id && self.lights.contains_key(id.key);
        is_here.then_some(()).ok_or(Error::StaleHandle)
    }
}
