//! When and where lightning strikes, how it flickers, and when its thunder arrives.

use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::math::{Random, smoothstep};

use super::Conditions;
use super::local::LocalWeather;
use crate::terrain::Terrain;

/// In m/s.
const SPEED_OF_SOUND: f64 = 343.0;
/// Thunder does not carry further than it travels in this time.
const REMEMBERED: Duration = Duration::from_secs(45);
/// Within this many metres, a strike to the ground cracks.
const CRACK_REACH: f64 = 2500.0;
/// The side of the square that strikes fall in, in metres. Over a larger terrain it repeats.
const STORM_SIDE: f64 = 9000.0;
const GROUND_SHARE: f32 = 0.4;
/// In seconds. A real leader takes a quarter of this, which would be a frame or two.
const LEADER_TIME: f32 = 0.12;
const FLASH_TIME: f32 = 1.2;

/// Something that happened in a [`World::advance`](crate::World::advance).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Lightning began.
    Strike(Strike),
    /// Its sound reached the viewer.
    Thunder(Thunder),
}

/// Where lightning runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StrikeKind {
    /// Within a cloud, which it lights up.
    InCloud,
    /// From a cloud to the ground.
    Ground,
}

/// One flash of lightning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strike {
    /// On the world's clock.
    pub time: Duration,
    /// Where it runs.
    pub kind: StrikeKind,
    /// Where it meets the ground, or the middle of a flash within a cloud.
    pub position: DVec3,
    /// Where it starts, in the cloud.
    pub origin: DVec3,
    pub(super) seed: u64,
}

/// What thunder sounds like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThunderKind {
    /// Of a near strike to the ground.
    Crack,
    /// Of any other.
    Rumble,
}

/// The sound of a strike.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Thunder {
    /// When it arrived, on the world's clock.
    pub time: Duration,
    /// What it sounds like.
    pub kind: ThunderKind,
    /// The metres that it has come.
    pub distance: f64,
    /// What made it.
    pub strike: Strike,
}

/// A strike as it looks at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flash {
    pub strike: Strike,
    /// The share of the way to the ground that the leader has come.
    pub leader: f32,
    /// 1 at the peak of the first stroke.
    pub brightness: f32,
    /// The same for the branches, which only the leader and the first stroke light.
    pub branches: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reported {
    Nothing,
    Strike,
    Thunder,
}

/// The strikes that are yet to come, to be seen or to be heard.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Storm(pub Vec<(Strike, Reported)>);

impl Strike {
    fn new(time: Duration, kind: StrikeKind, foot: DVec3, cloud: f64, random: &mut Random) -> Self {
        let top = cloud.max(foot.y + 400.0);
        let lean =
            DVec2::from([(); 2].map(|()| f64::from(random.between(-0.3, 0.3)))) * (top - foot.y);
        let origin = DVec3::new(foot.x + lean.x, top, foot.z + lean.y);
        let position = if kind == StrikeKind::Ground { foot } else { origin };
        Self { time, kind, position, origin, seed: random.bits() }
    }

    /// One that the host sends to the ground at `foot`.
    pub(super) fn aimed(
        seed: u64,
        now: Duration,
        foot: DVec3,
        conditions: &Conditions,
        terrain: &Terrain,
    ) -> Self {
        let mut random = Random::for_cell(seed, foot.x.to_bits() as i64, now.as_nanos() as i64);
        Self::new(now, StrikeKind::Ground, foot, cloud_altitude(conditions, terrain), &mut random)
    }

    /// With a `sharpness` of 0 the strokes melt into one dim swell.
    fn flash(self, age: f32, sharpness: f32) -> Flash {
        const STROKE_DECAY: f32 = 0.045;
        const SWELL: f32 = 0.12;
        let mut random = Random::new(self.seed);
        let glow =
            |start: f32| if age < start { 0.0 } else { ((start - age) / STROKE_DECAY).exp() };
        let (mut start, mut strokes) = (LEADER_TIME, glow(LEADER_TIME));
        for _ in 0..2 + random.bits() % 3 {
            start += random.between(0.06, 0.16);
            strokes += random.between(0.35, 0.9) * glow(start);
        }
        let leader = if age < LEADER_TIME { 0.03 } else { 0.0 };
        let swell = SWELL * smoothstep(0.0, 0.4, age) * smoothstep(FLASH_TIME, 0.4, age);
        let damped = |sharp: f32| swell + (sharp - swell) * sharpness;
        Flash {
            strike: self,
            // It comes down in steps.
            leader: ((age / LEADER_TIME * 8.0).ceil() / 8.0).min(1.0),
            brightness: damped(strokes + leader),
            branches: damped(glow(LEADER_TIME) + leader),
        }
    }
}

/// The altitude a little way into the lowest cloud.
fn cloud_altitude(conditions: &Conditions, terrain: &Terrain) -> f64 {
    let base = conditions.stratus.base.min(conditions.cumulus.base);
    terrain.height_range()[0] + f64::from(base) + 200.0
}

impl Storm {
    /// Decides whether lightning strikes within one second of the clock.
    pub fn sample_strike(
        &mut self,
        seed: u64,
        second: u64,
        conditions: &Conditions,
        terrain: &Terrain,
        viewer: Option<DVec3>,
    ) {
        let mut random = Random::for_cell(seed, second as i64, 2);
        if random.unit() >= conditions.lightning / 60.0 {
            return;
        }
        let time = Duration::from_secs(second) + Duration::from_millis(1 + random.bits() % 999);
        let kind =
            if random.unit() < GROUND_SHARE { StrikeKind::Ground } else { StrikeKind::InCloud };
        let offset = DVec2::from([(); 2].map(|()| f64::from(random.between(-0.5, 0.5))));
        let mut place = terrain.size() / 2.0 + offset * STORM_SIDE;
        if let Some(viewer) = viewer.filter(|_| terrain.size().max_element() > STORM_SIDE) {
            place += ((viewer.xz() - place) / STORM_SIDE).round() * STORM_SIDE;
        }
        let foot = DVec3::new(place.x, terrain.height_at(place.x, place.y), place.y);
        let cloud = cloud_altitude(conditions, terrain);
        self.0.push((Strike::new(time, kind, foot, cloud, &mut random), Reported::Nothing));
    }

    /// Takes the thunder that has reached `viewer` by `now` as heard.
    pub fn skip_thunder(&mut self, now: Duration, viewer: DVec3) {
        for (strike, reported) in
            self.0.iter_mut().filter(|(_, reported)| *reported == Reported::Strike)
        {
            let delay = Duration::from_secs_f64(viewer.distance(strike.position) / SPEED_OF_SOUND);
            if strike.time + delay <= now {
                *reported = Reported::Thunder;
            }
        }
    }

    /// Reports what has happened by `now`, in order.
    pub fn pass(&mut self, now: Duration, viewer: Option<DVec3>, events: &mut Vec<Event>) {
        let first = events.len();
        for (strike, reported) in &mut self.0 {
            if *reported == Reported::Nothing && strike.time <= now {
                events.push(Event::Strike(*strike));
                *reported = Reported::Strike;
            }
            let Some(viewer) = viewer.filter(|_| *reported == Reported::Strike) else { continue };
            let distance = viewer.distance(strike.position);
            let delay = Duration::from_secs_f64(distance / SPEED_OF_SOUND);
            if delay < REMEMBERED && strike.time + delay <= now {
                let is_crack = strike.kind == StrikeKind::Ground && distance < CRACK_REACH;
                let kind = if is_crack { ThunderKind::Crack } else { ThunderKind::Rumble };
                let time = strike.time + delay;
                events.push(Event::Thunder(Thunder { time, kind, distance, strike: *strike }));
                *reported = Reported::Thunder;
            }
        }
        events[first..].sort_by_key(|event| match event {
            Event::Strike(Strike { time, .. }) | Event::Thunder(Thunder { time, .. }) => *time,
        });
        self.0.retain(|(strike, _)| strike.time + REMEMBERED > now);
    }
}

impl LocalWeather {
    /// The brightest flash there is at `now`.
    pub fn flash(&self, now: Duration, sharpness: f32) -> Option<Flash> {
        let flashes = self.storm.0.iter().filter_map(|(strike, _)| {
            let age = now.checked_sub(strike.time)?.as_secs_f32();
            (age < FLASH_TIME).then(|| strike.flash(age, sharpness))
        });
        flashes
            .filter(|flash| flash.brightness > 1e-3)
            .max_by(|a, b| a.brightness.total_cmp(&b.brightness))
    }
}
