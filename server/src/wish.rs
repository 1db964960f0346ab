//! What a player's keys and the inspector ask of a world. In a game it is the server that does it.

use std::time::Duration;

use rainshadow_core::error::check_range;
use rainshadow_world::glam::DVec3;
use rainshadow_world::{Error, TimeOfDay, World};
use serde::{Deserialize, Serialize};

const WEATHER_TRANSITION: Duration = Duration::from_secs(12);
/// A running day takes four minutes.
const DAY_SPEED: f64 = 360.0;
/// In metres, of lightning that is asked for.
const STRIKE_DISTANCE: f64 = 1500.0;

/// A direction is from the player's eyes, so no wish names a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wish {
    Weather(String),
    /// In hours.
    Time(f64),
    RunDay(bool),
    Layer(String, bool),
    Lightning([f64; 3]),
    Blast([f64; 3]),
}

fn unit(direction: [f64; 3]) -> Result<DVec3, Error> {
    DVec3::from(direction)
        .try_normalize()
        .ok_or_else(|| Error::argument("direction", "it has no length"))
}

impl Wish {
    /// For a blast it returns the direction, as that is for the physics.
    pub fn grant(&self, world: &mut World, eyes: DVec3) -> Result<Option<DVec3>, Error> {
        match self {
            Self::Weather(name) => world.set_weather(name, WEATHER_TRANSITION)?,
            Self::Time(hours) => {
                check_range("time", *hours, -24.0..=48.0)?;
                world.set_time(TimeOfDay::from_hours(*hours));
            }
            Self::RunDay(is_running) => {
                world.set_time_scale(if *is_running { DAY_SPEED } else { 0.0 })?
            }
            Self::Layer(name, is_on) => world.set_layer(name, *is_on)?,
            Self::Lightning(direction) => {
                let ahead = eyes + unit(*direction)?.with_y(0.0) * STRIKE_DISTANCE;
                world
                    .strike_lightning(ahead.with_y(world.terrain().height_at(ahead.x, ahead.z)))?;
            }
            Self::Blast(direction) => return unit(*direction).map(Some),
        }
        Ok(None)
    }
}
