//! What changes the weather by itself: regions, and the schedule.

use std::time::Duration;

use glam::DVec2;
use rainshadow_core::geometry::Area;
use rainshadow_core::math::Random;

use crate::terrain::PlacedMask;

/// A viewer leaves a region only this many metres outside it, so that its edge does not flicker.
const LEAVING_MARGIN: f64 = 10.0;

#[derive(Default)]
pub(crate) struct WeatherPlan {
    /// From the lowest priority to the highest.
    pub regions: Vec<Region>,
    pub schedule: Option<Schedule>,
}

/// The ground within `radius` of `area`.
pub(crate) struct Region {
    pub area: Area,
    pub radius: f64,
    /// A biome's, which narrows it to where the biome prevails.
    pub mask: Option<PlacedMask>,
    pub weather: usize,
    /// The share by which it covers the weather of lower priority.
    pub strength: f32,
    pub transition: Duration,
}

impl Region {
    pub fn holds(&self, viewer: DVec2, held_before: bool) -> bool {
        self.area.distance_to(viewer) <= self.radius + f64::from(held_before) * LEAVING_MARGIN
            && self
                .mask
                .as_ref()
                .is_none_or(|mask| mask.at(viewer) > if held_before { 0.25 } else { 0.5 })
    }
}

pub(crate) struct Schedule {
    /// Each weather with its weight, which is above zero.
    pub choices: Vec<(usize, f32)>,
    /// Whole seconds from one pick to the next.
    pub period: u64,
    pub transition: Duration,
}

impl Schedule {
    /// The weather that begins at `second` of the clock, if one does.
    pub fn pick(&self, seed: u64, second: u64) -> Option<usize> {
        if second == 0 || !second.is_multiple_of(self.period) {
            return None;
        }
        let total: f32 = self.choices.iter().map(|(_, weight)| weight).sum();
        let mut left = Random::for_cell(seed, (second / self.period) as i64, 1).unit() * total;
        let chosen = self.choices.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.or(self.choices.last()).map(|(weather, _)| *weather)
    }
}
