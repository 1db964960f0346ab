//! The weather, the date and the data layers. Between the host's edits they follow from the clock.

use rainshadow_core::error::Result;
use rainshadow_world::World;

use crate::game::wire::control::Environment;

impl Environment {
    pub fn of(world: &World, viewer: usize) -> Self {
        let (weather, date) = (world.save_weather_of(viewer), world.first_date().to_string());
        Self { weather, date, layers: world.layers().collect() }
    }

    /// Layers that this world lacks are passed over.
    pub fn apply(&self, world: &mut World) -> Result<()> {
        world.set_date(self.date.parse()?);
        world.restore_weather(&self.weather)?;
        let own = Vec::from_iter(world.layers());
        let switched =
            self.layers.iter().filter(|(name, is_on)| own.contains(&(name.clone(), !is_on)));
        switched.into_iter().try_for_each(|(name, is_on)| world.set_layer(name, *is_on))
    }
}
