//! An emitter's recent past, as keyframes. No particle is stored: the keys say when and where each
//! was born, and its flight is a closed form of that.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};

use super::style::ParticleStyle;

/// An emitter that moves faster than this, in m/s, has been put elsewhere, and leaves no trail between.
const JUMP_SPEED: f64 = 350.0;

/// Where an emitter is in the world, and the way that it points.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Nozzle {
    pub position: DVec3,
    pub direction: Vec3,
}

/// The particles that leave an emitter evenly between two moments.
#[derive(Clone, Copy, Debug)]
pub struct Emission {
    pub style: ParticleStyle,
    /// The same for all of one emitter's.
    pub seed: u32,
    /// On the world's clock, in seconds. They are equal for a burst.
    pub times: [f64; 2],
    /// The emitter's running count of particles. One is born as it passes each whole number.
    pub counts: [f64; 2],
    pub positions: [DVec3; 2],
    pub direction: Vec3,
}

#[derive(Clone, Copy)]
struct TrailKey {
    time: f64,
    count: f64,
    /// Absent while nothing is emitted.
    nozzle: Option<Nozzle>,
    /// Until the next key.
    style: ParticleStyle,
}

impl TrailKey {
    /// Where the stretch from this key ends, if the emitter is next seen at `nozzle`.
    fn end(&self, start: DVec3, time: f64, nozzle: Option<Nozzle>) -> DVec3 {
        let is_in_reach = |end: &DVec3| end.distance(start) <= JUMP_SPEED * (time - self.time);
        nozzle.map(|nozzle| nozzle.position).filter(is_in_reach).unwrap_or(start)
    }

    fn next(&self, time: f64, nozzle: Option<Nozzle>) -> Self {
        let born = self.nozzle.map_or(0.0, |Nozzle { position, .. }| {
            let metres = position.distance(self.end(position, time, nozzle));
            self.style.rate * (time - self.time) + self.style.per_metre * metres
        });
        Self { time, count: self.count + born, nozzle, style: self.style }
    }

    /// Of an emitter that has stood still since before the clock's zero.
    fn steady(time: f64, nozzle: Option<Nozzle>, style: ParticleStyle) -> [Self; 2] {
        [time - style.lifetime, time].map(|time| Self {
            time,
            count: style.rate * time,
            nozzle,
            style,
        })
    }

    fn until(&self, next: &Self, seed: u32) -> Option<Emission> {
        let Nozzle { position, direction } = self.nozzle.filter(|_| next.count > self.count)?;
        Some(Emission {
            style: self.style,
            seed,
            times: [self.time, next.time],
            counts: [self.count, next.count],
            positions: [position, self.end(position, next.time, next.nozzle)],
            direction,
        })
    }
}

/// An emitter as it is at one moment.
#[derive(Clone, Copy)]
pub(super) struct EmitterState {
    pub time: f64,
    pub nozzle: Option<Nozzle>,
    pub style: ParticleStyle,
    pub seed: u32,
}

impl EmitterState {
    /// What it would have in the air if it had always been so.
    pub fn steady_emission(self) -> Option<Emission> {
        let [first, last] = TrailKey::steady(self.time, self.nozzle, self.style);
        first.until(&last, self.seed)
    }
}

pub(super) struct Trail {
    /// Never empty.
    keys: VecDeque<TrailKey>,
    seed: u32,
}

impl Trail {
    pub fn starting(EmitterState { time, nozzle, style, seed }: EmitterState) -> Self {
        Self { keys: [TrailKey { time, count: 0.0, nozzle, style }].into(), seed }
    }

    /// Goes on from [`EmitterState::steady_emission`], with the same particles.
    pub fn steady(EmitterState { time, nozzle, style, seed }: EmitterState) -> Self {
        Self { keys: TrailKey::steady(time, nozzle, style).into(), seed }
    }

    pub fn burst(state: EmitterState, count: u32) -> Self {
        let mut trail = Self::starting(state);
        trail.keys.push_back(TrailKey { count: count.into(), nozzle: None, ..*trail.last() });
        trail
    }

    fn last(&self) -> &TrailKey {
        &self.keys[self.keys.len() - 1]
    }

    /// Whether the clock has been set back to before its last key.
    pub fn is_after(&self, time: f64) -> bool {
        self.last().time > time
    }

    /// Whether none of its particles can be left, if it has stopped.
    pub fn is_spent(&self, time: f64) -> bool {
        self.keys.iter().all(|key| self.last().time + key.style.lifetime < time)
    }

    pub fn record(&mut self, EmitterState { time, nozzle, style, .. }: EmitterState) {
        let (last, length) = (*self.last(), self.keys.len());
        // However often it is called, the keys are only as close as a smooth trail needs.
        let spacing = (last.style.lifetime / 48.0).clamp(0.015, 0.1);
        if time - last.time < spacing {
            self.keys[length - 1].style = style;
            return;
        }
        let is_same = |key: &TrailKey| key.nozzle == nozzle && key.style == style;
        if length > 1 && self.keys.range(length - 2..).all(is_same) {
            self.keys.pop_back();
        }
        self.keys.push_back(TrailKey { style, ..last.next(time, nozzle) });
        // A frame may show a moment a little before the clock's.
        while self.keys[1].time + self.keys[0].style.lifetime + 0.1 < time {
            self.keys.pop_front();
        }
    }

    pub fn stop(&mut self, EmitterState { time, nozzle, .. }: EmitterState) {
        let end = self.last().next(time, nozzle);
        self.keys.extend([end, TrailKey { nozzle: None, ..end }]);
    }

    /// The oldest first. The last runs up to `time`, when the emitter is at `nozzle`.
    pub fn emissions(&self, time: f64, nozzle: Option<Nozzle>, into: &mut Vec<Emission>) {
        let head = self.last().next(time.max(self.last().time), nozzle);
        let ends = self.keys.iter().skip(1).chain([&head]);
        into.extend(self.keys.iter().zip(ends).filter_map(|(key, end)| key.until(end, self.seed)));
    }
}
