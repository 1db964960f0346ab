//! The weather through time.
//!
//! Between two changes it is a closed form of the clock. What has to be summed or drawn by lot is
//! done at the clock's whole seconds, so the size of the caller's steps plays no part.

use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::catalogue::{Catalogue, Progress};
use super::conditions::{Conditions, PROPERTIES};
use super::lightning::{Event, Storm};
use super::{Plan, Weather};
use crate::terrain::Terrain;

/// In seconds. A step's cost grows with its length.
pub(crate) const LONGEST_STEP: f64 = 1e6;

pub struct Course {
    pub(crate) catalogue: Catalogue,
    pub(crate) plan: Plan,
    pub(super) state: State,
    pub(super) viewer: Option<DVec3>,
    /// Rises when the weather or the time of day jumps.
    pub(super) cuts: u64,
}

/// All that one who joins late has to be told.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    pub seed: u64,
    pub clock: Duration,
    pub day: Day,
    /// Outside any region.
    pub weather: usize,
    /// The regions that hold the viewer.
    pub regions: Vec<usize>,
    /// Absent if the weather is fully developed.
    pub change: Option<Change>,
    /// In order of time.
    pub pending: Vec<Order>,
    /// The metres that the wind had blown at one moment.
    pub drift: (Duration, DVec2),
    pub storm: Storm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Day {
    pub since: Duration,
    /// From the start of the world's date, at `since`.
    pub hours: f64,
    /// Seconds of the day for each of the clock.
    pub speed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Change {
    pub start: Duration,
    pub transition: Duration,
    pub snapshot: Conditions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Order {
    pub at: Duration,
    pub weather: usize,
    pub transition: Duration,
}

impl Course {
    pub(crate) fn new(seed: u64, catalogue: Catalogue, plan: Plan, weather: usize) -> Self {
        let state = State {
            seed,
            clock: Duration::ZERO,
            day: Day { since: Duration::ZERO, hours: 0.0, speed: 0.0 },
            weather,
            regions: Vec::new(),
            change: None,
            pending: Vec::new(),
            drift: Default::default(),
            storm: Storm::default(),
        };
        Self { catalogue, plan, state, viewer: None, cuts: 0 }
    }

    pub fn clock(&self) -> Duration {
        self.state.clock
    }

    pub fn cuts(&self) -> u64 {
        self.cuts
    }

    /// From the start of the world's date.
    pub(crate) fn hours(&self) -> f64 {
        let Day { since, hours, speed } = self.state.day;
        hours + (self.state.clock - since).as_secs_f64() * speed / 3600.0
    }

    pub(crate) fn day_speed(&self) -> f64 {
        self.state.day.speed
    }

    pub(crate) fn set_day(&mut self, hours: f64, speed: f64) {
        self.note_drift();
        self.state.day = Day { since: self.state.clock, hours, speed };
    }

    pub fn conditions(&self) -> Conditions {
        let (state, hour) = (&self.state, self.hours().rem_euclid(24.0));
        let of = |weather| match (self.catalogue.recipe(weather), &state.change) {
            (recipe, None) => recipe.developed(hour),
            (recipe, Some(Change { start, transition, snapshot })) => {
                let age = (state.clock - *start).as_secs_f64();
                let progress = Progress { age, transition: transition.as_secs_f64() };
                recipe.after(*snapshot, &progress, hour)
            }
        };
        let regions = state.regions.iter().map(|index| &self.plan.regions[*index]);
        let mut all = regions.fold(of(state.weather), |under, region| {
            under.lerp(of(region.weather), region.strength)
        });
        all.puddles = all.puddles.min(all.wetness);
        all.flow = all.flow.min(all.puddles);
        all
    }

    pub(crate) fn summary(&self) -> Weather {
        let now = self.conditions();
        let region = self.state.regions.last().map(|index| self.plan.regions[*index].weather);
        Weather {
            name: self.catalogue.name(region.unwrap_or(self.state.weather)).to_owned(),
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
    pub fn drift(&self) -> DVec2 {
        let (since, metres) = self.state.drift;
        metres + self.conditions().wind.as_dvec2() * (self.state.clock - since).as_secs_f64()
    }

    fn note_drift(&mut self) {
        self.state.drift = (self.state.clock, self.drift());
    }

    /// With no transition, what follows is fully developed at once.
    fn take_snapshot(&mut self, transition: Duration) {
        self.note_drift();
        let change = Change { start: self.state.clock, transition, snapshot: self.conditions() };
        self.state.change = (!transition.is_zero()).then_some(change);
        self.cuts += u64::from(transition.is_zero());
    }

    pub(crate) fn change_to(&mut self, weather: usize, transition: Duration) {
        self.take_snapshot(transition);
        self.state.weather = weather;
    }

    /// `at` is later than the clock.
    pub(crate) fn order(&mut self, at: Duration, weather: usize, transition: Duration) {
        let place = self.state.pending.partition_point(|order| order.at <= at);
        self.state.pending.insert(place, Order { at, weather, transition });
    }

    /// Starts the clock again, with the present weather's sky over dry ground.
    pub(crate) fn restart(&mut self) {
        let hours = self.hours();
        self.state.change = None;
        let mut dry = self.conditions().values();
        PROPERTIES
            .iter()
            .filter(|property| property.builds_up())
            .for_each(|built| dry[built.index] = 0.0);
        let (state, start) = (&mut self.state, Duration::ZERO);
        let snapshot = Conditions::from_values(dry);
        state.change = Some(Change { start, transition: Duration::ZERO, snapshot });
        state.day = Day { since: start, hours, ..state.day };
        (state.clock, state.drift, state.storm, state.pending) = Default::default();
        self.cuts += 1;
    }

    pub(crate) fn advance(
        &mut self,
        step: Duration,
        viewer: Option<DVec3>,
        terrain: &Terrain,
    ) -> Vec<Event> {
        if let Some(viewer) = viewer {
            self.walk_to(viewer);
        }
        let (end, mut events) = (self.state.clock + step, Vec::new());
        while self.state.clock < end {
            let next_second = Duration::from_secs(self.state.clock.as_secs() + 1);
            let next_order = self.state.pending.first().map_or(end, |order| order.at);
            let now = end.min(next_second).min(next_order);
            self.state.clock = now;
            while let Some(order) =
                self.state.pending.first().copied().filter(|order| order.at == now)
            {
                self.state.pending.remove(0);
                self.change_to(order.weather, order.transition);
            }
            if now == next_second {
                self.begin_second(terrain);
            }
            self.state.storm.pass(now, self.viewer, &mut events);
        }
        events
    }

    fn begin_second(&mut self, terrain: &Terrain) {
        let (seed, second) = (self.state.seed, self.state.clock.as_secs());
        self.note_drift();
        if let Some(schedule) = &self.plan.schedule
            && let Some(weather) = schedule.pick(seed, second)
            && weather != self.state.weather
        {
            self.change_to(weather, schedule.transition);
        }
        let conditions = self.conditions();
        self.state.storm.draw_lot(seed, second, &conditions, terrain, self.viewer);
    }

    /// A viewer who starts in a region has its weather from the first.
    fn walk_to(&mut self, viewer: DVec3) {
        let is_first = self.viewer.replace(viewer).is_none() && self.state.clock.is_zero();
        let (regions, before) = (&self.plan.regions, &self.state.regions);
        let holding: Vec<_> = (0..regions.len())
            .filter(|index| regions[*index].holds(viewer.xz(), before.contains(index)))
            .collect();
        let crossed =
            (0..regions.len()).rfind(|index| holding.contains(index) != before.contains(index));
        if let Some(crossed) = crossed {
            self.take_snapshot(if is_first { Duration::ZERO } else { regions[crossed].transition });
            self.state.regions = holding;
        }
    }
}
