//! Distance constraints with no compliance, for which XPBD is plain projection.

use glam::{Vec3A, Vec4};

use super::lanes::{each_lane, in_fours, squared_lengths};

/// Two particles, and the length between them at rest.
pub type Link = ([usize; 2], f32);

/// The shares of a stretch and of a compression that one pass undoes.
#[derive(Clone, Copy)]
pub struct Response {
    pub stretch: f32,
    pub compression: f32,
}

struct FourLinks {
    ends: [[u16; 2]; 4],
    squared_lengths: Vec4,
}

/// If `FROM_PINS`, the first end of each is a pin, and only the second moves.
pub struct Links<const FROM_PINS: bool> {
    batches: Vec<FourLinks>,
    response: Response,
}

impl<const FROM_PINS: bool> Links<FROM_PINS> {
    pub fn new(links: impl Iterator<Item = Link>, response: Response) -> Self {
        let batches = in_fours(links, |(ends, _)| ends[usize::from(FROM_PINS)..].to_vec());
        let batches = batches.into_iter().map(|four| FourLinks {
            ends: four.map(|(ends, _)| ends.map(|end| end as u16)),
            squared_lengths: four.map(|(_, length)| length * length).into(),
        });
        Self { batches: batches.collect(), response }
    }

    /// One Gauss-Seidel pass.
    pub fn solve(&self, positions: &mut [Vec3A]) {
        let share = if FROM_PINS { 1.0 } else { 0.5 };
        let (stretch, compression) =
            (share * self.response.stretch, share * self.response.compression);
        for four in &self.batches {
            let a = each_lane(|lane| usize::from(four.ends[lane][0]));
            let b = each_lane(|lane| usize::from(four.ends[lane][1]));
            let (from, to) = (each_lane(|at| positions[a[at]]), each_lane(|at| positions[b[at]]));
            let spans = each_lane(|lane| to[lane] - from[lane]);
            // Near the rest length this is 1 − rest / length, with no square root (Jakobsen 2001).
            let (now, rest) = (squared_lengths(spans), four.squared_lengths);
            let excess = (now - rest) / (now + rest);
            let pull = (excess * stretch).max(excess * compression).to_array();
            each_lane(|lane| {
                let change = spans[lane] * pull[lane];
                if !FROM_PINS {
                    positions[a[lane]] = from[lane] + change;
                }
                positions[b[lane]] = to[lane] - change;
            });
        }
    }
}
