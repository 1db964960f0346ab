//! The clock, the sun and the moon, and the weather as one viewer has it.

use std::time::Duration;

use glam::DVec2;

use crate::weather::LocalWeather;
use crate::world::World;

pub use crate::sky::CelestialState;
pub use crate::weather::{CloudLayer, Conditions, Flash, Grade, Segment, bolt};

/// The sky and the weather at the moment that is drawn, which may lie between two ticks.
#[derive(Clone, Copy)]
pub struct EnvironmentView<'a> {
    world: &'a World,
    weather: &'a LocalWeather,
}

impl<'a> EnvironmentView<'a> {
    /// For the first viewer.
    pub fn of(world: &'a World) -> Self {
        Self::of_viewer(world, 0)
    }

    /// For the viewer at `index`, or for the first if there is none.
    pub fn of_viewer(world: &'a World, index: usize) -> Self {
        Self { world, weather: world.weather.of_viewer(index) }
    }

    /// The world's clock.
    pub fn now(self) -> Duration {
        self.world.drawn_clock().now
    }

    /// The sun, the moon and the stars.
    pub fn celestial_state(self) -> CelestialState {
        self.world.celestial_state(self.world.drawn_clock())
    }

    /// Every property of the weather.
    pub fn conditions(self) -> Conditions {
        self.weather.conditions(&self.world.weather.climate, self.world.drawn_clock())
    }

    /// The metres that the wind near the ground has blown, east and south.
    pub fn drift(self) -> DVec2 {
        self.weather.drift(&self.world.weather.climate, self.world.drawn_clock())
    }

    /// The brightest flash of lightning. With a `sharpness` of 0 it is one dim swell.
    pub fn flash(self, sharpness: f32) -> Option<Flash> {
        self.weather.flash(self.now(), sharpness)
    }

    /// Changes whenever the weather jumps, and so spoils what was built up over frames.
    pub fn cuts(self) -> u64 {
        self.weather.cuts
    }
}
