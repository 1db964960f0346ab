//! The weather of all viewers. Each has its own, since each walks into regions by itself.

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::clock::Clock;

use super::lightning::{Reported, Strike};
use super::local::{Climate, LocalWeather, ScheduledChange};
use crate::terrain::Terrain;

/// In seconds. A step's cost grows with its length.
pub(crate) const LONGEST_STEP: f64 = 1e6;

pub(crate) struct WeatherSim {
    pub climate: Climate,
    /// By the viewers' indices. The first is there even while there is no viewer.
    pub(super) viewers: Vec<LocalWeather>,
    /// Outside every region. A viewer that joins starts from this.
    pub(super) open: LocalWeather,
    /// The last viewer has been removed, so the next one joins as any latecomer does.
    pub(super) is_vacant: bool,
    /// Rises with all that the host does to the weather or the time of day.
    pub edits: u64,
}

impl WeatherSim {
    pub fn new(climate: Climate, weather: usize) -> Self {
        let open = LocalWeather { weather, ..LocalWeather::default() };
        Self { climate, viewers: vec![open.clone()], open, is_vacant: false, edits: 0 }
    }

    pub fn first(&self) -> &LocalWeather {
        &self.viewers[0]
    }

    /// The first viewer's, if there is no such viewer.
    pub fn of_viewer(&self, index: usize) -> &LocalWeather {
        self.viewers.get(index).unwrap_or(self.first())
    }

    fn for_each(&mut self, mut change: impl FnMut(&mut LocalWeather, &Climate)) {
        let all = self.viewers.iter_mut().chain([&mut self.open]);
        all.for_each(|local| change(local, &self.climate));
    }

    fn edit(&mut self, change: impl FnMut(&mut LocalWeather, &Climate)) {
        self.edits += 1;
        self.for_each(change);
    }

    /// With no viewers, the first stays where it was.
    pub fn place_viewers(&mut self, clock: Clock, viewers: &[DVec3]) {
        if let (Some(position), first) = (viewers.first(), &mut self.viewers[0]) {
            if std::mem::take(&mut self.is_vacant) {
                first.join(&self.climate, clock, *position);
            } else {
                let has_arrived = first.viewer.is_none() && clock.now.is_zero();
                first.walk_to(&self.climate, clock, *position, has_arrived);
            }
        }
        self.place_others(clock, viewers);
    }

    /// Places all of `viewers` but the first.
    pub fn place_others(&mut self, clock: Clock, viewers: &[DVec3]) {
        let known = self.viewers.len();
        self.viewers.resize_with(viewers.len().max(1), || self.open.clone());
        for (index, (local, position)) in self.viewers.iter_mut().zip(viewers).enumerate().skip(1) {
            if index < known {
                local.walk_to(&self.climate, clock, *position, false);
            } else {
                local.join(&self.climate, clock, *position);
            }
        }
    }

    pub fn remove_viewer(&mut self, index: usize) {
        let gone = self.viewers.remove(index);
        if self.viewers.is_empty() {
            self.viewers.push(self.open.clone());
            self.is_vacant = true;
        }
        // Whoever is drawn at this index and after it now has another's weather.
        let cuts = self.viewers.iter().map(|local| local.cuts).fold(gone.cuts, u64::max) + 1;
        self.viewers[index..].iter_mut().for_each(|local| local.cuts = cuts);
    }

    /// From the time of `clock` until `step` later.
    pub fn advance(&mut self, clock: Clock, step: Duration, terrain: &Terrain) {
        self.for_each(|local, climate| local.advance(climate, clock, step, terrain));
    }

    pub fn set_cuts(&mut self, cuts: u64) {
        self.viewers[0].cuts = cuts;
    }

    pub fn forget_events(&mut self) {
        self.for_each(|local, _| local.events.clear());
    }

    pub fn note_drift(&mut self, clock: Clock) {
        self.edit(|local, climate| local.note_drift(climate, clock));
    }

    pub fn change_to(&mut self, clock: Clock, weather: usize, transition: Duration) {
        self.edit(|local, climate| local.change_to(climate, clock, weather, transition));
    }

    /// `at` is later than the clock.
    pub fn schedule(&mut self, at: Duration, weather: usize, transition: Duration) {
        self.edit(|local, _| {
            let place = local.pending.partition_point(|change| change.at <= at);
            local.pending.insert(place, ScheduledChange { at, weather, transition });
        });
    }

    /// The clock has to start again from zero afterwards.
    pub fn restart(&mut self, clock: Clock) {
        self.edit(|local, climate| local.restart(climate, clock));
    }

    /// Each viewer sees it come from its own clouds.
    pub fn strike(&mut self, clock: Clock, foot: DVec3, terrain: &Terrain) {
        self.edit(|local, climate| {
            let conditions = local.conditions(climate, clock);
            let strike = Strike::aimed(climate.seed, clock.now, foot, &conditions, terrain);
            local.storm.0.push((strike, Reported::Nothing));
        });
    }
}
