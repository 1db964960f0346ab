//! How an agent is getting on, and so where it stands among those that it touches.

use glam::{Vec2, Vec3Swizzles};

use super::record::AgentRecord;

/// In seconds of being held up.
const PATIENCE: f32 = 6.0;
/// It has made headway once it is as much nearer its end as it would get in this many seconds.
const STRIDE: f32 = 0.3;
/// Ranks are metres still to go. Those who have arrived come after all that have not, and those who stand last of all.
const ARRIVED: f32 = 1e5;
const STANDING: [f32; 2] = [2e5, 2e5 + 40.0];

pub struct Standing {
    /// The least that it has had left of its path, and the seconds since then.
    best: f32,
    pub stalled: f32,
    /// Seconds of being held up, which wear off only as it gets on.
    impatience: f32,
    /// The direction that it last wished to go in.
    pub way: Vec2,
    pub rank: f32,
    /// The least rank among those that it touched in this tick.
    pub touched: Option<f32>,
}

impl Standing {
    pub fn new() -> Self {
        Self {
            best: f32::INFINITY,
            stalled: 0.0,
            impatience: 0.0,
            way: Vec2::ZERO,
            rank: f32::INFINITY,
            touched: None,
        }
    }

    pub fn is_impatient(&self) -> bool {
        self.impatience > PATIENCE
    }

    /// For a new path.
    pub fn start_afresh(&mut self) {
        (self.best, self.stalled) = (f32::INFINITY, 0.0);
    }

    /// After a step of `seconds`.
    #[inline]
    pub fn update(&mut self, record: &AgentRecord, seconds: f32) {
        let going = record.follower.as_ref().filter(|_| !record.is_parked);
        let remaining = going.map(|follower| follower.remaining(record.position.xz()) as f32);
        match remaining {
            Some(left) if left > self.best - STRIDE * record.speed => self.stalled += seconds,
            _ => (self.best, self.stalled) = (remaining.unwrap_or(f32::INFINITY), 0.0),
        }
        let headway = going.map_or(1.0, |_| record.velocity.dot(self.way).max(0.0) / record.speed);
        self.impatience =
            (self.impatience + seconds * (1.0 - 3.0 * headway)).clamp(0.0, 2.0 * PATIENCE);
        self.rank = match going {
            _ if record.crossing.is_some() => -1.0,
            Some(follower) => {
                follower.rank(record.position.xz()) as f32
                    + if record.has_arrived { ARRIVED } else { 0.0 }
            }
            // One who is pushed comes just after the one who pushes, so a standing crowd parts in a wave.
            None => self
                .touched
                .map(|rank| rank.max(STANDING[0]) + 1.0)
                .filter(|rank| *rank < STANDING[1])
                .unwrap_or(f32::INFINITY),
        };
    }
}
