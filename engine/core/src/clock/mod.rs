//! A world's clock, and the time of day that runs with it.

mod calendar;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use calendar::{Date, TimeOfDay};

/// Seconds of the day for each of the clock.
pub const TIME_SCALES: RangeInclusive<f64> = 0.0..=86_400.0;

/// It moves only when it is told to. The time of day is a closed form of it, so the size of the
/// steps makes no difference.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// The sum of the steps taken.
    pub now: Duration,
    pub day: Day,
}

/// How the time of day follows the clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Day {
    /// When it was last set. It is never later than the clock.
    pub since: Duration,
    /// From the start of the world's date, at `since`.
    pub hours: f64,
    /// Seconds of the day for each of the clock.
    pub scale: f64,
}

impl Clock {
    /// At zero, `hours` after the start of the world's date.
    pub fn new(hours: f64, scale: f64) -> Self {
        Self { now: Duration::ZERO, day: Day { since: Duration::ZERO, hours, scale } }
    }

    /// From the start of the world's date. It goes on past 24.
    pub fn hours(self) -> f64 {
        let Day { since, hours, scale } = self.day;
        hours + (self.now - since).as_secs_f64() * scale / 3600.0
    }

    /// As it was `span` ago, had the day run then as it does now.
    pub fn rewound(self, span: Duration) -> Self {
        let now = self.now.saturating_sub(span);
        let early = self.day.since.saturating_sub(now);
        let hours = self.day.hours - early.as_secs_f64() * self.day.scale / 3600.0;
        Self { now, day: Day { since: self.day.since - early, hours, ..self.day } }
    }

    pub fn set_day(&mut self, hours: f64, scale: f64) {
        self.day = Day { since: self.now, hours, scale };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_runs_at_its_scale_from_when_it_was_set() {
        let mut clock = Clock::new(8.0, 60.0);
        clock.now += Duration::from_secs(120);
        assert_eq!(clock.hours(), 10.0);
        clock.set_day(23.0, 3600.0);
        clock.now += Duration::from_secs(2);
        assert_eq!((clock.hours(), clock.now.as_secs()), (25.0, 122));
    }
}
