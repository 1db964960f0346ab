//! Moving the clock, and the sky and weather that follow it.

use std::path::Path;
use std::time::Duration;

use glam::DVec3;
use rainshadow_core::clock::{Clock, Date, TIME_SCALES, TimeOfDay};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;

use super::World;
use crate::sky::{Moon, Sun};
use crate::weather::{Event, LONGEST_STEP, Weather};

pub(super) fn check_point(name: &str, point: DVec3) -> Result<()> {
    point.to_array().into_iter().try_for_each(|value| check_range(name, value, COORDINATES))
}

fn check_span(name: &str, span: Duration) -> Result<()> {
    check_range(name, span.as_secs_f64(), 0.0..=LONGEST_STEP)
}

/// How far between the last two ticks a frame lies.
pub(crate) struct FrameBlend {
    pub share: f64,
    /// The length of the latest tick.
    pub step: Duration,
    /// Rises when what is drawn changes while the clock stands still.
    pub revision: u64,
}

impl Default for FrameBlend {
    fn default() -> Self {
        Self { share: 1.0, step: Duration::ZERO, revision: 0 }
    }
}

impl World {
    /// Moves the clock on by `step`, a million seconds at most. Cells load around each of `viewers`, and
    /// each walks into regions and hears thunder by itself. It returns what happened to the first, and
    /// [`Self::viewer`] answers for any of them. The size of the steps makes no difference to the weather.
    pub fn advance(&mut self, step: Duration, viewers: &[DVec3]) -> Result<Vec<Event>> {
        check_span("step, in seconds", step)?;
        viewers.iter().try_for_each(|viewer| check_point("viewer", *viewer))?;
        profiling::function_scope!();
        self.animate();
        self.advance_emitters();
        viewers.clone_into(&mut self.viewers);
        self.streamer().advance(step, viewers, &self.terrain);
        self.weather.place_viewers(self.clock, viewers);
        self.weather.advance(self.clock, step, &self.terrain);
        self.clock.now += step;
        self.blend.step = if step.is_zero() { self.blend.step } else { step };
        self.objects.advance(step);
        self.debris.set.advance(step);
        self.follow_layers();
        Ok(self.weather.first().events.clone())
    }

    /// Says how far between the last two ticks the next frames lie: from 0, the tick before, to 1, the
    /// latest, which it is until it is set. A tick is an [`Self::advance`] and the moves that follow it.
    ///
    /// Moving objects, the sun, the wind and the waves are drawn at that moment. Queries ignore it.
    pub fn set_frame_blend(&mut self, share: f64) -> Result<()> {
        check_range("frame blend", share, 0.0..=1.0)?;
        self.blend.revision += u64::from(share != self.blend.share);
        self.blend.share = share;
        Ok(())
    }

    /// The clock at the moment that is drawn.
    pub(crate) fn drawn_clock(&self) -> Clock {
        self.clock.rewound(self.blend.step.mul_f64(1.0 - self.blend.share))
    }

    /// The local date, which moves on at midnight.
    pub fn date(&self) -> Date {
        self.sky.date.after((self.clock.hours() / 24.0) as u32)
    }

    /// Sets the local date, and keeps the time of day. It moves the sun, the moon and the stars.
    pub fn set_date(&mut self, date: Date) {
        self.sky.date = date;
        self.set_day(self.time().hours(), self.clock.day.scale);
        self.blend.revision += 1;
    }

    /// The sum of the steps taken.
    pub fn clock(&self) -> Duration {
        self.clock.now
    }

    /// The local time.
    pub fn time(&self) -> TimeOfDay {
        TimeOfDay::from_hours(self.clock.hours())
    }

    /// Sets the local time within the present day. It moves the sun unless the world file fixes it.
    pub fn set_time(&mut self, time: TimeOfDay) {
        let midnight = (self.clock.hours() / 24.0).floor() * 24.0;
        self.set_day(midnight + time.hours(), self.clock.day.scale);
    }

    /// Sets how many seconds of the day pass in one of the clock, from 0 to 86,400.
    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        check_range("time scale", scale, TIME_SCALES)?;
        self.set_day(self.clock.hours(), scale);
        Ok(())
    }

    /// Where the sun stands.
    pub fn sun(&self) -> Sun {
        self.celestial_state(self.clock).sun
    }

    /// Where the moon stands, and its phase.
    pub fn moon(&self) -> Moon {
        self.celestial_state(self.clock).moon
    }

    /// The weather as it is now, for the first viewer.
    pub fn weather(&self) -> Weather {
        self.weather.first().summary(&self.weather.climate, self.clock)
    }

    /// The names of the weathers that it knows.
    pub fn weathers(&self) -> impl Iterator<Item = &str> {
        self.weather.climate.catalogue.names()
    }

    /// Reads a weather file, and any of its ancestors that lie beside it. It returns the weather's
    /// name, which is the file's. One that has a known name replaces that weather.
    pub fn load_weather(&mut self, path: impl AsRef<Path>) -> Result<String> {
        let definitions = crate::file::open_weather(path.as_ref())?;
        let names = definitions.iter().map(|definition| definition.name.as_str());
        self.provenance.watch_weather(path.as_ref(), names);
        let name = definitions[0].name.clone();
        self.weather.climate.catalogue = self.weather.climate.catalogue.with(definitions)?;
        self.reapply_curves();
        Ok(name)
    }

    /// Changes to a named weather over `transition`, from whatever state there is now. With no
    /// transition it is fully developed at once.
    pub fn set_weather(&mut self, name: &str, transition: Duration) -> Result<()> {
        let longest = Duration::from_secs_f64(LONGEST_STEP);
        self.weather.change_to(self.clock, self.find_weather(name)?, transition.min(longest));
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
        self.weather.schedule(at, self.find_weather(name)?, transition);
        Ok(())
    }

    /// Makes it as if the present weather had begun on dry ground `age` ago, with the clock at
    /// zero. The time of day stays, and changes that were waiting are dropped.
    pub fn restart_weather(&mut self, age: Duration) -> Result<()> {
        check_span("age of the weather, in seconds", age)?;
        let (hours, scale) = (self.clock.hours(), self.clock.day.scale);
        self.weather.restart(self.clock);
        self.clock = Clock::new(hours, 0.0);
        self.weather.advance(self.clock, age, &self.terrain);
        self.weather.forget_events();
        self.clock.now = age;
        self.set_day(hours, scale);
        Ok(())
    }

    /// Starts a strike of lightning that ends at `target`, whatever the weather.
    pub fn strike_lightning(&mut self, target: DVec3) -> Result<()> {
        check_point("target", target)?;
        self.weather.strike(self.clock, target, &self.terrain);
        Ok(())
    }

    /// The clock, the time of day and the first viewer's weather, in a kilobyte or so. Later
    /// releases read it too.
    pub fn save_weather(&self) -> Vec<u8> {
        self.weather.save(0, self.clock)
    }

    /// Goes on from a [`Self::save_weather`] of the same world. Viewers after the first join afresh, so
    /// their regions' weather is fully developed at once. On an error nothing changes.
    pub fn restore_weather(&mut self, saved: &[u8]) -> Result<()> {
        self.clock =
            self.weather.restore(saved).map_err(|cause| Error::argument("saved weather", cause))?;
        self.weather.place_others(self.clock, &self.viewers);
        Ok(())
    }

    fn set_day(&mut self, hours: f64, scale: f64) {
        // The wind follows the time of day, so what it has blown so far is settled first.
        self.weather.note_drift(self.clock);
        self.clock.set_day(hours, scale);
    }

    pub(super) fn find_weather(&self, name: &str) -> Result<usize> {
        self.weather.climate.catalogue.find(name).map_err(|cause| Error::argument("weather", cause))
    }
}
