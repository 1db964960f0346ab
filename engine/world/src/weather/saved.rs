//! The weather's state as bytes. `docs/weather.md` gives the layout.

use std::time::Duration;

use glam::{DVec2, DVec3};

use super::conditions::{Conditions, PROPERTIES};
use super::course::{Change, Course, Day, Order, State};
use super::lightning::{Storm, Told};
use super::{Strike, StrikeKind};

const MAGIC: &[u8; 4] = b"RSWS";
const VERSION: u64 = 1;
const KINDS: [StrikeKind; 2] = [StrikeKind::InCloud, StrikeKind::Ground];
const TOLD: [Told; 3] = [Told::Nothing, Told::Strike, Told::Thunder];

type Outcome<T> = Result<T, String>;

struct Writer(Vec<u8>);

impl Writer {
    fn whole(&mut self, value: u64) {
        self.0.extend(value.to_le_bytes());
    }

    fn count(&mut self, value: usize) {
        self.0.extend((value as u32).to_le_bytes());
    }

    fn time(&mut self, time: Duration) {
        self.whole(time.as_nanos() as u64);
    }

    fn numbers(&mut self, numbers: &[f64]) {
        numbers.iter().for_each(|number| self.whole(number.to_bits()));
    }

    fn name(&mut self, name: &str) {
        self.count(name.len());
        self.0.extend(name.bytes());
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn bytes<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or("it ends too soon")?;
        self.0 = rest;
        Ok(*bytes)
    }

    fn whole(&mut self) -> Outcome<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn count(&mut self) -> Outcome<usize> {
        self.bytes().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    fn time(&mut self) -> Outcome<Duration> {
        self.whole().map(Duration::from_nanos)
    }

    /// A moment that cannot be later than `clock`.
    fn past(&mut self, clock: Duration) -> Outcome<Duration> {
        Some(self.time()?).filter(|time| *time <= clock).ok_or("a time is in its future".into())
    }

    fn numbers<const N: usize>(&mut self) -> Outcome<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = Some(f64::from_bits(self.whole()?))
                .filter(|number| number.abs() < 1e15)
                .ok_or("a number is out of range")?;
        }
        Ok(numbers)
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> Outcome<T> {
        choices
            .get(self.count()?)
            .copied()
            .ok_or("it names a region or kind that is not here".into())
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn weather(&mut self, course: &Course) -> Outcome<usize> {
        let name = self.list(|reader| reader.bytes::<1>())?.concat();
        course.catalogue.find(&String::from_utf8_lossy(&name))
    }

    fn snapshot(&mut self) -> Outcome<Conditions> {
        let saved = self.list(|reader| reader.bytes().map(f32::from_le_bytes))?;
        let mut values = [0.0; _];
        for property in PROPERTIES {
            for place in property.places() {
                values[place] = saved.get(place).copied().unwrap_or(property.default);
            }
        }
        let is_sound = values.iter().all(|value| value.abs() < 1e6);
        is_sound.then(|| Conditions::from_values(values)).ok_or("a number is out of range".into())
    }
}

impl Course {
    pub(crate) fn save(&self) -> Vec<u8> {
        let State { seed, clock, day, weather, regions, change, pending, drift, storm } =
            &self.state;
        let mut out = Writer(MAGIC.to_vec());
        out.count(VERSION as usize);
        out.whole(*seed);
        out.time(*clock);
        out.time(day.since);
        out.numbers(&[day.hours, day.speed]);
        out.name(self.catalogue.name(*weather));
        out.count(regions.len());
        regions.iter().for_each(|region| out.count(*region));
        out.count(change.iter().len());
        if let Some(Change { start, transition, snapshot }) = change {
            out.time(*start);
            out.time(*transition);
            out.count(snapshot.values().len());
            out.0.extend(snapshot.values().map(f32::to_le_bytes).as_flattened());
        }
        out.count(pending.len());
        for order in pending {
            out.time(order.at);
            out.name(self.catalogue.name(order.weather));
            out.time(order.transition);
        }
        out.time(drift.0);
        out.numbers(&drift.1.to_array());
        out.count(storm.0.len());
        for (strike, told) in &storm.0 {
            out.time(strike.time);
            out.count(strike.kind as usize);
            out.numbers(
                [strike.position, strike.origin].map(Into::<[f64; 3]>::into).as_flattened(),
            );
            out.whole(strike.seed);
            out.count(*told as usize);
        }
        out.count(crc32fast::hash(&out.0) as usize);
        out.0
    }

    /// On an error nothing changes.
    pub(crate) fn restore(&mut self, bytes: &[u8]) -> Outcome<()> {
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or("it is not a saved weather")?);
        let version = reader.count()? as u64;
        if !(1..=VERSION).contains(&version) {
            return Err(format!("this release reads versions up to {VERSION}, not {version}"));
        }
        let (body, sum) = bytes.split_last_chunk().ok_or("it ends too soon")?;
        if crc32fast::hash(body) != u32::from_le_bytes(*sum) {
            return Err("it is damaged: its checksum does not match".into());
        }
        let (seed, clock) = (reader.whole()?, reader.time()?);
        let (since, [hours, speed]) = (reader.past(clock)?, reader.numbers()?);
        let known_regions = Vec::from_iter(0..self.plan.regions.len());
        let state = State {
            seed,
            clock,
            day: Day { since, hours, speed },
            weather: reader.weather(self)?,
            regions: reader.list(|reader| reader.one_of(&known_regions))?,
            change: reader
                .list(|reader| {
                    let (start, transition) = (reader.past(clock)?, reader.time()?);
                    Ok(Change { start, transition, snapshot: reader.snapshot()? })
                })?
                .pop(),
            pending: reader.list(|reader| {
                Ok(Order {
                    at: reader.time()?,
                    weather: reader.weather(self)?,
                    transition: reader.time()?,
                })
            })?,
            drift: (reader.past(clock)?, DVec2::from(reader.numbers()?)),
            storm: Storm(reader.list(|reader| {
                let (time, kind) = (reader.time()?, reader.one_of(&KINDS)?);
                let (position, origin) =
                    (DVec3::from(reader.numbers()?), DVec3::from(reader.numbers()?));
                let strike = Strike { time, kind, position, origin, seed: reader.whole()? };
                Ok((strike, reader.one_of(&TOLD)?))
            })?),
        };
        if !std::iter::once(clock).chain(state.pending.iter().map(|order| order.at)).is_sorted() {
            return Err("its changes are out of order".into());
        }
        self.state = state;
        self.cuts += 1;
        Ok(())
    }
}
