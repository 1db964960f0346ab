//! Chips of debris and their dust, which are drawn and have no other effect on the world.

use glam::Vec3;
use rainshadow_asset::model::Model;
use rainshadow_core::error::Result;
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{ChipId, Transform};

// For the engine's other crates.
#[doc(hidden)]
impl World {
    /// That of an object that is always in memory, hidden or not.
    pub fn tint_of(&self, object: ThingId) -> Option<Vec3> {
        Some(self.objects.object(self.objects.slot_of(object)?).tint)
    }

    /// Fails if there are as many as there may be.
    pub fn add_chip(&mut self, model: Model, transform: Transform, tint: Vec3) -> Result<ChipId> {
        self.debris.add(model, transform, tint, self.objects.slots())
    }

    pub fn move_chip(&mut self, chip: ChipId, transform: Transform) -> Result<()> {
        self.debris.place(chip, transform)
    }

    pub fn remove_chip(&mut self, chip: ChipId) {
        self.debris.remove(chip);
    }
}
