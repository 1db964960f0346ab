//! The clock and the first viewer's weather as bytes. `docs/weather.md` gives the layout.

use std::time::Duration;

use glam::{DVec2, DVec3};
use rainshadow_core::clock::{Clock, Day};
use rainshadow_core::codec::{Parsed, Reader, Writer};

use super::conditions::{Conditions, PROPERTIES};
use super::lightning::{Reported, Storm};
use super::local::{LocalWeather, ScheduledChange, Transition};
use super::{Strike, StrikeKind, WeatherSim};

const MAGIC: &[u8; 4] = b"RSWS";
const VERSION: u32 = 1;

const KINDS: [StrikeKind; 2] = [StrikeKind::InCloud, StrikeKind::Ground];
const REPORTED: [Reported; 3] = [Reported::Nothing, Reported::Strike, Reported::Thunder];

impl WeatherSim {
    pub fn save(&self, viewer: usize, clock: Clock) -> Vec<u8> {
        self.encode(self.of_viewer(viewer), clock)
    }

    /// Returns the saved clock. Viewers after the first have to be placed again. On an error nothing
    /// changes.
    pub fn restore(&mut self, bytes: &[u8]) -> Parsed<Clock> {
        let (seed, clock, first) = self.decode(bytes)?;
        // A snapshot that was taken in a region says nothing of the weather outside it.
        let transition = first.transition.filter(|_| first.regions.is_empty());
        self.open = LocalWeather { regions: Vec::new(), transition, viewer: None, ..first.clone() };
        (self.climate.seed, self.viewers, self.is_vacant) = (seed, vec![first], false);
        self.edits += 1;
        Ok(clock)
    }

    /// Goes on with every viewer's weather from `older`, whose catalogue may be another. On an error
    /// nothing changes.
    pub fn take_over(&mut self, older: &Self, clock: Clock) -> Parsed<()> {
        let carry = |local| self.decode(&older.encode(local, clock)).map(|(_, _, local)| local);
        (self.viewers, self.open) =
            (older.viewers.iter().map(carry).collect::<Parsed<_>>()?, carry(&older.open)?);
        (self.climate.seed, self.is_vacant) = (older.climate.seed, older.is_vacant);
        Ok(())
    }

    fn encode(&self, local: &LocalWeather, clock: Clock) -> Vec<u8> {
        let LocalWeather { weather, regions, transition, pending, drift, storm, .. } = local;
        let name = |weather: usize| self.climate.catalogue.name(weather);
        let mut to = Writer(MAGIC.to_vec());
        to.put(VERSION);
        to.put([self.climate.seed, nanos(clock.now), nanos(clock.day.since)]);
        to.put([clock.day.hours, clock.day.scale]);
        to.text(name(*weather));
        to.each(regions, |to, region| to.put(*region as u32));
        to.each(transition, |to, Transition { start, length, snapshot }| {
            to.put([*start, *length].map(nanos));
            to.list(&snapshot.values());
        });
        to.each(pending, |to, change| {
            to.put(nanos(change.at));
            to.text(name(change.weather));
            to.put(nanos(change.transition));
        });
        to.put(nanos(drift.0));
        to.put(drift.1);
        to.each(&storm.0, |to, (strike, reported)| {
            to.put(nanos(strike.time));
            to.put(strike.kind as u32);
            to.put([strike.position, strike.origin]);
            to.put(strike.seed);
            to.put(*reported as u32);
        });
        to.put(crc32fast::hash(&to.0));
        to.0
    }

    /// The seed, the clock and one viewer's weather.
    fn decode(&self, bytes: &[u8]) -> Parsed<(u64, Clock, LocalWeather)> {
        let from = &mut Reader(bytes.strip_prefix(MAGIC).ok_or("it is not a saved weather")?);
        let version: u32 = from.get()?;
        if !(1..=VERSION).contains(&version) {
            return Err(format!("this release reads versions up to {VERSION}, not {version}"));
        }
        let (body, sum) = bytes.split_last_chunk().ok_or("it ends too soon")?;
        if crc32fast::hash(body) != u32::from_le_bytes(*sum) {
            return Err("it is damaged: its checksum does not match".into());
        }

        let (seed, now) = (from.get()?, time(from)?);
        let (since, [hours, scale]) = (past(from, now)?, numbers(from)?);
        let weather = |from: &mut Reader<'_>| self.climate.catalogue.find(&from.text()?);
        let known_regions = Vec::from_iter(0..self.climate.plan.regions.len());
        let local = LocalWeather {
            weather: weather(from)?,
            regions: from.each(|from| one_of(from, &known_regions))?,
            transition: from.option(|from| {
                Ok(Transition {
                    start: past(from, now)?,
                    length: time(from)?,
                    snapshot: snapshot(from)?,
                })
            })?,
            pending: from.each(|from| {
                Ok(ScheduledChange {
                    at: time(from)?,
                    weather: weather(from)?,
                    transition: time(from)?,
                })
            })?,
            drift: (past(from, now)?, DVec2::from(numbers(from)?)),
            storm: Storm(from.each(|from| {
                let (time, kind) = (time(from)?, one_of(from, &KINDS)?);
                let (position, origin) = (DVec3::from(numbers(from)?), DVec3::from(numbers(from)?));
                let strike = Strike { time, kind, position, origin, seed: from.get()? };
                Ok((strike, one_of(from, &REPORTED)?))
            })?),
            viewer: self.first().viewer,
            cuts: self.viewers.iter().map(|local| local.cuts).fold(0, u64::max) + 1,
            events: Vec::new(),
        };
        if !std::iter::once(now).chain(local.pending.iter().map(|change| change.at)).is_sorted() {
            return Err("its changes are out of order".into());
        }

        Ok((seed, Clock { now, day: Day { since, hours, scale } }, local))
    }
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

fn time(from: &mut Reader<'_>) -> Parsed<Duration> {
    from.get().map(Duration::from_nanos)
}

/// A moment that cannot be later than `now`.
fn past(from: &mut Reader<'_>, now: Duration) -> Parsed<Duration> {
    Some(time(from)?).filter(|time| *time <= now).ok_or("a time is in its future".into())
}

fn numbers<const N: usize>(from: &mut Reader<'_>) -> Parsed<[f64; N]> {
    let numbers: [f64; N] = from.get()?;
    let is_sound = numbers.iter().all(|number| number.abs() < 1e15);
    is_sound.then_some(numbers).ok_or("a number is out of range".into())
}

fn one_of<T: Copy>(from: &mut Reader<'_>, choices: &[T]) -> Parsed<T> {
    let choice = choices.get(from.get::<u32>()? as usize).copied();
    choice.ok_or("it names a region or kind that is not here".into())
}

/// Properties that are newer than the save take their defaults.
fn snapshot(from: &mut Reader<'_>) -> Parsed<Conditions> {
    let (saved, mut values) = (from.list::<f32>()?, [0.0; _]);
    for property in PROPERTIES {
        for place in property.places() {
            values[place] = saved.get(place).copied().unwrap_or(property.default);
        }
    }
    let is_sound = values.iter().all(|value| value.abs() < 1e6);
    is_sound.then(|| Conditions::from_values(values)).ok_or("a number is out of range".into())
}
