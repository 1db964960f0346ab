//! The world's clock, and the sky and weather that follow it.

use std::path::Path;
use std::time::Duration;

use glam::DVec3;

use super::World;
use crate::camera::COORDINATES;
use crate::error::{Error, Result, check_range};
use crate::sky::{DAY_SPEEDS, Moon, Sun, TimeOfDay};
use crate::weather::{Event, LONGEST_STEP, Weather};

pub(super) fn check_point(name: &str, point: DVec3) -> Result<()> {
    point.to_array().into_iter().try_for_each(|value| check_range(name, value, COORDINATES))
}

fn check_span(name: &str, span: Duration) -> Result<()> {
    check_range(name, span.as_secs_f64(), 0.0..=LONGEST_STEP)
}

impl World {
    /// Moves the clock on by `step`, a million seconds at most, and returns what happened. Cells load
    /// around each of `viewers`, and the first walks into regions and hears thunder. The size of the
    /// steps makes no difference to the weather.
    pub fn advance(&mut self, step: Duration, viewers: &[DVec3]) -> Result<Vec<Event>> {
        check_span("step, in seconds", step)?;
        viewers.iter().try_for_each(|viewer| check_point("viewer", *viewer))?;
        self.0.streamer().advance(step, viewers, &self.0.terrain);
        Ok(self.0.weather.advance(step, viewers.first().copied(), &self.0.terrain))
    }

    /// The sum of the steps taken.
    pub fn clock(&self) -> Duration {
        self.0.weather.clock()
    }

    /// The local time.
    pub fn time(&self) -> TimeOfDay {
        TimeOfDay::from_hours(self.0.weather.hours())
    }

    /// Sets the local time within the present day. It moves the sun unless the world file fixes it.
    pub fn set_time(&mut self, time: TimeOfDay) {
        let weather = &mut self.0.weather;
        let midnight = (weather.hours() / 24.0).floor() * 24.0;
        weather.set_day(midnight + time.hours(), weather.day_speed());
    }

    /// Sets how many seconds of the day pass in one of the clock, from 0 to 86,400.
    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        check_range("time scale", scale, DAY_SPEEDS)?;
        self.0.weather.set_day(self.0.weather.hours(), scale);
        Ok(())
    }

    /// Where the sun stands.
    pub fn sun(&self) -> Sun {
        self.0.heavens().sun
    }

    /// Where the moon stands, and its phase.
    pub fn moon(&self) -> Moon {
        self.0.heavens().moon
    }

    /// The weather as it is now.
    pub fn weather(&self) -> Weather {
        self.0.weather.summary()
    }

    /// The names of the weathers that it knows.
    pub fn weathers(&self) -> impl Iterator<Item = &str> {
        self.0.weather.catalogue.names()
    }

    /// Reads a weather file, and any of its ancestors that lie beside it. It returns the weather's
    /// name, which is the file's. One that has a known name replaces that weather.
    pub fn load_weather(&mut self, path: impl AsRef<Path>) -> Result<String> {
        let definitions = crate::file::open_weather(path.as_ref())?;
        let names = definitions.iter().map(|definition| definition.name.as_str());
        self.0.origin.watch_weather(path.as_ref(), names);
        let name = definitions[0].name.clone();
        self.0.weather.catalogue = self.0.weather.catalogue.with(definitions)?;
        self.reapply_curves();
        Ok(name)
    }

    /// Changes to a named weather over `transition`, from whatever state there is now. With no
    /// transition it is fully developed at once.
    pub fn set_weather(&mut self, name: &str, transition: Duration) -> Result<()> {
        let longest = Duration::from_secs_f64(LONGEST_STEP);
        self.0.weather.change_to(self.find_weather(name)?, transition.min(longest));
        Ok(())
    }

    /// Does a [`Self::set_weather`] when the clock reaches `at`, however the steps fall.
    pub fn set_weather_at(&mut self, at: Duration, name: &str, transition: Duration) -> Result<()> {
        let Some(wait) = at.checked_sub(self.clock()) else {
            let cause = format!("{at:?} has passed: the clock is at {:?}", self.clock());
            return Err(Error::argument("time of the change", cause));
        };
        check_span("time until the change, in seconds", wait)?;
        check_span("transition, in seconds", transition)?;
        if wait.is_zero() {
            return self.set_weather(name, transition);
        }
        self.0.weather.order(at, self.find_weather(name)?, transition);
        Ok(())
    }

    /// Makes it as if the present weather had begun on dry ground `age` ago, with the clock at
    /// zero. The time of day stays, and changes that were waiting are dropped.
    pub fn restart_weather(&mut self, age: Duration) -> Result<()> {
        check_span("age of the weather, in seconds", age)?;
        let weather = &mut self.0.weather;
        let (hours, speed) = (weather.hours(), weather.day_speed());
        weather.set_day(hours, 0.0);
        weather.restart();
        weather.advance(age, None, &self.0.terrain);
        weather.set_day(hours, speed);
        Ok(())
    }

    /// Starts a strike of lightning that ends at `target`, whatever the weather.
    pub fn strike_lightning(&mut self, target: DVec3) -> Result<()> {
        check_point("target", target)?;
        self.0.weather.strike(target, &self.0.terrain);
        Ok(())
    }

    /// The clock, the time of day and the weather, in a kilobyte or so. Later releases read it too.
    pub fn save_weather(&self) -> Vec<u8> {
        self.0.weather.save()
    }

    /// Goes on from a [`Self::save_weather`] of the same world. On an error nothing changes.
    pub fn restore_weather(&mut self, saved: &[u8]) -> Result<()> {
        self.0.weather.restore(saved).map_err(|cause| Error::argument("saved weather", cause))
    }

    pub(super) fn find_weather(&self, name: &str) -> Result<usize> {
        self.0.weather.catalogue.find(name).map_err(|cause| Error::argument("weather", cause))
    }
}
