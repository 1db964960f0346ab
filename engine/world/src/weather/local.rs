//! The weather through time, as one viewer has it.
//!
//! Between two changes it is a closed form of the clock. What has to be summed or drawn by lot is
//! done at the clock's whole seconds, so the size of the caller's steps plays no part.

use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::clock::Clock;

use super::catalogue::{TransitionProgress, WeatherCatalogue};
use super::conditions::{Conditions, PROPERTIES};
use super::lightning::{Event, Storm};
use super::{Weather, WeatherPlan};
use crate::terrain::Terrain;

/// What is the same for every viewer.
pub(crate) struct Climate {
    pub seed: u64,
    pub catalogue: WeatherCatalogue,
    pub plan: WeatherPlan,
}

#[derive(Clone, Default)]
pub(crate) struct LocalWeather {
    /// Outside any region.
    pub(super) weather: usize,
    /// The regions that hold the viewer.
    pub(super) regions: Vec<usize>,
    /// Absent if the weather is fully developed.
    pub(super) transition: Option<Transition>,
    /// In order of time.
    pub(super) pending: Vec<ScheduledChange>,
    /// The metres that the wind had blown at one moment.
    pub(super) drift: (Duration, DVec2),
    pub(super) storm: Storm,
    pub(super) viewer: Option<DVec3>,
    /// Rises when the weather or the time of day jumps.
    pub cuts: u64,
    /// Of the last advance.
    pub events: Vec<Event>,
}

#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub start: Duration,
    pub length: Duration,
    pub snapshot: Conditions,
}

#[derive(Clone, Copy)]
pub(super) struct ScheduledChange {
    pub at: Duration,
    pub weather: usize,
    pub transition: Duration,
}

impl LocalWeather {
    pub fn conditions(&self, climate: &Climate, clock: Clock) -> Conditions {
        let hour = clock.hours().rem_euclid(24.0);
        let of = |weather| match (climate.catalogue.resolved(weather), &self.transition) {
            (weather, None) => weather.developed(hour),
            (weather, Some(Transition { start, length, snapshot })) => {
                let age = clock.now.saturating_sub(*start).as_secs_f64();
                let progress = TransitionProgress { age, transition: length.as_secs_f64() };
                weather.after(*snapshot, &progress, hour)
            }
        };
        let regions = self.regions.iter().map(|index| &climate.plan.regions[*index]);
        let mut all = regions.fold(of(self.weather), |under, region| {
            under.lerp(of(region.weather), region.strength)
        });
        all.puddles = all.puddles.min(all.wetness);
        all.flow = all.flow.min(all.puddles);
        all
    }

    pub fn summary(&self, climate: &Climate, clock: Clock) -> Weather {
        let now = self.conditions(climate, clock);
        let region = self.regions.last().map(|index| climate.plan.regions[*index].weather);
        Weather {
            name: climate.catalogue.name(region.unwrap_or(self.weather)).to_owned(),
            wind: now.wind.as_dvec2(),
            rainfall: now.rainfall.into(),
            snowfall: now.snowfall.into(),
            wetness: now.wetness.into(),
            puddles: now.puddles.into(),
            flow: now.flow.into(),
            snow: now.snow.into(),
        }
    }

    /// The metres that the wind near the ground has blown, east and south.
    pub fn drift(&self, climate: &Climate, clock: Clock) -> DVec2 {
        let (since, metres) = self.drift;
        // A frame may lie a little before that moment.
        let seconds = match clock.now.checked_sub(since) {
            Some(after) => after.as_secs_f64(),
            None => -(since - clock.now).as_secs_f64(),
        };
        metres + self.conditions(climate, clock).wind.as_dvec2() * seconds
    }

    pub(super) fn note_drift(&mut self, climate: &Climate, clock: Clock) {
        self.drift = (clock.now, self.drift(climate, clock));
    }

    /// With no length, what follows is fully developed at once.
    fn begin_transition(&mut self, climate: &Climate, clock: Clock, length: Duration) {
        self.note_drift(climate, clock);
        let snapshot = self.conditions(climate, clock);
        self.transition =
            (!length.is_zero()).then_some(Transition { start: clock.now, length, snapshot });
        self.cuts += u64::from(length.is_zero());
    }

    pub(super) fn change_to(
        &mut self,
        climate: &Climate,
        clock: Clock,
        weather: usize,
        transition: Duration,
    ) {
        self.begin_transition(climate, clock, transition);
        self.weather = weather;
    }

    /// Leaves the present weather's sky over dry ground, for a clock that starts again.
    pub(super) fn restart(&mut self, climate: &Climate, clock: Clock) {
        self.transition = None;
        let mut dry = self.conditions(climate, clock).values();
        for property in PROPERTIES.iter().filter(|property| property.builds_up()) {
            dry[property.index] = 0.0;
        }
        let snapshot = Conditions::from_values(dry);
        self.transition =
            Some(Transition { start: Duration::ZERO, length: Duration::ZERO, snapshot });
        (self.drift, self.storm, self.pending) = Default::default();
        self.cuts += 1;
    }

    /// From the time of `clock` until `step` later.
    pub(super) fn advance(
        &mut self,
        climate: &Climate,
        mut clock: Clock,
        step: Duration,
        terrain: &Terrain,
    ) {
        let end = clock.now + step;
        self.events.clear();
        while clock.now < end {
            let next_second = Duration::from_secs(clock.now.as_secs() + 1);
            let next_change = self.pending.first().map_or(end, |change| change.at);
            clock.now = end.min(next_second).min(next_change);
            while let Some(change) =
                self.pending.first().copied().filter(|change| change.at == clock.now)
            {
                self.pending.remove(0);
                self.change_to(climate, clock, change.weather, change.transition);
            }
            if clock.now == next_second {
                self.begin_second(climate, clock, terrain);
            }
            self.storm.pass(clock.now, self.viewer, &mut self.events);
        }
    }

    fn begin_second(&mut self, climate: &Climate, clock: Clock, terrain: &Terrain) {
        let second = clock.now.as_secs();
        self.note_drift(climate, clock);
        if let Some(schedule) = &climate.plan.schedule
            && let Some(weather) = schedule.pick(climate.seed, second)
            && weather != self.weather
        {
            self.change_to(climate, clock, weather, schedule.transition);
        }
        let conditions = self.conditions(climate, clock);
        self.storm.sample_strike(climate.seed, second, &conditions, terrain, self.viewer);
    }

    /// For a viewer that comes late. It does not hear the thunder that passed before it came.
    pub(super) fn join(&mut self, climate: &Climate, clock: Clock, viewer: DVec3) {
        self.walk_to(climate, clock, viewer, true);
        self.storm.skip_thunder(clock.now, viewer);
        self.events.clear();
    }

    /// One that `has_arrived` from nowhere has its regions' weather at once.
    pub(super) fn walk_to(
        &mut self,
        climate: &Climate,
        clock: Clock,
        viewer: DVec3,
        has_arrived: bool,
    ) {
        self.viewer = Some(viewer);
        let (regions, before) = (&climate.plan.regions, &self.regions);
        let holding: Vec<_> = (0..regions.len())
            .filter(|index| regions[*index].holds(viewer.xz(), before.contains(index)))
            .collect();
        let crossed =
            (0..regions.len()).rfind(|index| holding.contains(index) != before.contains(index));
        if let Some(crossed) = crossed {
            let length = if has_arrived { Duration::ZERO } else { regions[crossed].transition };
            self.begin_transition(climate, clock, length);
            self.regions = holding;
        }
    }
}
