//! How an agent is getting on, and so where it stands among those that it touches.

use glam::{Vec2, Vec3Swizzles};
use rainshadow_navigation::internals::Rank;

use super::record::AgentRecord;

/// In seconds of being held up.
const PATIENCE: f32 = 6.0;
/// It has made headway once it is as much nearer its end as it would get in this many seconds.
const STRIDE: f32 = 0.3;
/// One who goes back to its spot comes after all that have yet to arrive.
const RETURNING: f32 = 1e5;
const LAST: Rank = Rank { value: f32::INFINITY, hops: 0, is_urgent: false };
/// The one in its way may be in a nook. After so many seconds it drops back by this rank for as long, to let that one out.
const INSISTS_FOR: f32 = 3.0;
const DEFERENCE: f32 = 10.0;
/// If that has not helped after so many seconds, each in the jam backs off at random for a while.
const GRIDLOCK: f32 = 12.0;
/// A rank is handed on no further than this, so one whose owner has gone soon dies out.
const MOST_HOPS: u8 = 20;

pub struct Standing {
    /// The least that it has had left of its path, and the seconds since then.
    best: f32,
    pub stalled: f32,
    /// Seconds of being held up, which wear off only as it gets on.
    impatience: f32,
    /// The direction that it last wished to go in.
    pub way: Vec2,
    pub rank: Rank,
    /// The least rank among those that it touched in this tick.
    pub touched: Option<Rank>,
    /// Seconds since a wall last turned it.
    pub since_wall: f32,
    /// How often it has gone back to its spot.
    pub returns: u8,
    /// Seconds for which its rank has been urgent. Below zero, it is letting the others go first.
    insisted: f32,
    /// Seconds for which it has been part of a jam that does not clear.
    gridlocked: f32,
    /// The way that it is backing out of one, and for how much longer.
    retreat: (Vec2, f32),
    has_settled: bool,
}

impl Standing {
    pub fn new() -> Self {
        Self {
            best: f32::INFINITY,
            stalled: 0.0,
            impatience: 0.0,
            way: Vec2::ZERO,
            rank: LAST,
            since_wall: f32::INFINITY,
            returns: 0,
            insisted: 0.0,
            gridlocked: 0.0,
            retreat: (Vec2::ZERO, 0.0),
            has_settled: false,
            touched: None,
        }
    }

    pub fn is_impatient(&self) -> bool {
        self.impatience > PATIENCE
    }

    pub fn is_weary(&self) -> bool {
        self.impatience > 1.9 * PATIENCE
    }

    /// The way that it goes in place of its path, if it is backing out of a jam.
    pub fn retreat(&self) -> Option<Vec2> {
        (self.retreat.1 > 0.0).then_some(self.retreat.0)
    }

    /// For a new path.
    pub fn start_afresh(&mut self) {
        (self.best, self.stalled) = (f32::INFINITY, 0.0);
    }

    /// After a step of `seconds`.
    #[inline]
    pub fn update(&mut self, record: &mut AgentRecord, seconds: f32) {
        self.retreat.1 -= seconds;
        self.gridlocked = (self.gridlocked
            + if self.rank.is_urgent { seconds } else { -0.25 * seconds })
        .max(0.0);
        if self.gridlocked > GRIDLOCK {
            let way = Vec2::from_angle(record.random.between(-1.5, 1.5)).rotate(-self.way);
            (self.retreat, self.gridlocked) = ((way, record.random.between(0.0, GRIDLOCK)), 0.0);
        }
        let going = record.follower.as_ref().filter(|_| !record.is_parked);
        let remaining = going.map(|follower| follower.remaining(record.position.xz()) as f32);
        match remaining {
            Some(left) if left > self.best - STRIDE * record.speed => self.stalled += seconds,
            _ => (self.best, self.stalled) = (remaining.unwrap_or(f32::INFINITY), 0.0),
        }
        let headway = going.map_or(1.0, |_| record.velocity.dot(self.way).max(0.0) / record.speed);
        self.impatience =
            (self.impatience + seconds * (1.0 - 3.0 * headway)).clamp(0.0, 2.0 * PATIENCE);
        self.since_wall += seconds;
        self.has_settled = record.has_arrived && (self.has_settled || record.is_parked);
        self.returns = if self.has_settled { self.returns } else { 0 };
        let own = going.map_or(LAST, |follower| {
            let value = follower.rank(record.position.xz()) as f32
                + if self.has_settled { RETURNING } else { 0.0 };
            let value = value + if self.insisted < 0.0 { DEFERENCE } else { 0.0 };
            let value = if record.crossing.is_some() { -1.0 } else { value };
            let is_first = self.touched.is_none_or(|other| {
                other.value > value || other.hops > 0 && other.value > value - 0.5
            });
            Rank {
                value,
                hops: 0,
                is_urgent: is_first
                    && self.insisted >= 0.0
                    && self.is_impatient()
                    && self.stalled > 1.0,
            }
        });
        self.insisted = match self.insisted {
            before if before < 0.0 => (before + seconds).min(0.0),
            before if before > INSISTS_FOR => -INSISTS_FOR,
            before if own.is_urgent => before + seconds,
            before => (before - 0.25 * seconds).max(0.0),
        };
        let inherits = |rank: &Rank| {
            rank.hops < MOST_HOPS
                && (going.is_none() || rank.is_urgent)
                && rank.value < own.value
                && !own.is_urgent
        };
        self.rank =
            self.touched.filter(inherits).map_or(own, |rank| Rank { hops: rank.hops + 1, ..rank });
    }
}
