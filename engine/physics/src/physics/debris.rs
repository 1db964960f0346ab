//! Turning debris on and off.

use rainshadow_core::error::Result;
use rainshadow_world::World;

use super::Physics;
use crate::debris::Debris;

impl Physics {
    /// Sets whether breaks throw chips, blows raise dust and splashes throw spray. It is off at first,
    /// and is for a host that draws. Nothing but the picture depends on it.
    pub fn set_debris(&mut self, world: &mut World, is_on: bool) -> Result<()> {
        self.check(world)?;
        match self.debris.take() {
            Some(debris) if !is_on => debris.clear(world),
            None if is_on => self.debris = Some(Debris::new()?),
            kept => self.debris = kept,
        }
        Ok(())
    }

    pub(super) fn step_debris(&mut self, world: &mut World, seconds: f64) {
        if let Some(debris) = &mut self.debris {
            debris.step(world, &self.solver, &self.breaking, seconds);
        }
    }
}
