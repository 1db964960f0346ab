//! Local steering: following a path, and keeping clear of the others and of what moves.
//!
//! A [`Crowd`] is a snapshot of where everyone was when the tick began. Each agent steers against that
//! alone, so they can do so in any order, on any number of threads.

mod avoidance;
mod follower;
mod obstacles;

use glam::{DVec2, IVec2, Vec2};

use crate::settings::NavigationSettings;
pub use avoidance::Steering;
pub use follower::PathFollower;
pub use obstacles::Obstacle;
use obstacles::Obstacles;

/// Agents heed each other within this many radii.
const RANGE: f64 = 5.0;

/// Who gives way to whom. One who is pushed can take on the rank of the one who pushes, to clear its own way in
/// turn, as in priority inheritance (Okumura and others, 2019).
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Rank {
    /// As a rule, the metres that someone has left to go.
    pub value: f32,
    /// Through how many agents it has been handed on.
    pub hops: u8,
    /// Its owner has the right of way over all that it touches, and still cannot move.
    pub is_urgent: bool,
}

/// An agent as the others see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mover {
    pub position: DVec2,
    /// Of its feet.
    pub height: f32,
    /// Of two that touch, the one with the greater gives way.
    pub rank: Rank,
    pub velocity: Vec2,
    /// The way that it wishes to go, which is of unit length or zero.
    pub way: Vec2,
    /// It has been held up for so long that it insists on its right of way.
    pub is_impatient: bool,
    /// A wall has turned it in the last second.
    pub is_hemmed_in: bool,
    /// Its own number, by which it knows itself.
    pub index: u32,
}

#[derive(Default)]
pub struct Crowd {
    settings: NavigationSettings,
    /// In the order of their buckets, so that neighbours lie together.
    movers: Vec<Mover>,
    /// Where each bucket starts, and the last ends. They are the squares of a grid that wraps round.
    starts: Vec<u32>,
    /// That grid's side, which is a power of two.
    side: i32,
    obstacles: Obstacles,
}

impl Crowd {
    /// Replaces all that it holds, by a counting sort.
    pub fn fill(
        &mut self,
        settings: &NavigationSettings,
        movers: &[Mover],
        obstacles: Vec<Obstacle>,
    ) {
        profiling::function_scope!();
        self.settings = *settings;
        self.side = (2 * movers.len()).isqrt().max(8).next_power_of_two() as i32;
        self.obstacles.fill(obstacles);
        let buckets =
            Vec::from_iter(movers.iter().map(|mover| self.bucket(self.square(mover.position))));
        self.starts.clear();
        self.starts.resize((self.side * self.side) as usize + 1, 0);
        buckets.iter().for_each(|bucket| self.starts[*bucket] += 1);
        for bucket in 1..self.starts.len() {
            self.starts[bucket] += self.starts[bucket - 1];
        }
        self.movers.resize(movers.len(), Mover::default());
        for (mover, bucket) in movers.iter().zip(buckets) {
            self.starts[bucket] -= 1;
            self.movers[self.starts[bucket] as usize] = *mover;
        }
    }

    fn square(&self, position: DVec2) -> IVec2 {
        // The offset makes the cast round down, and is cheaper than `floor`.
        (position / (RANGE * self.settings.radius) + 1e8).as_ivec2()
    }

    fn bucket(&self, square: IVec2) -> usize {
        ((square.y & (self.side - 1)) * self.side + (square.x & (self.side - 1))) as usize
    }

    /// Shows `visit` each of the others that is in range and on the same floor, with the way to it.
    #[inline]
    pub fn for_each_near(&self, own: &Mover, mut visit: impl FnMut(&Mover, Vec2)) {
        let (square, range) = (self.square(own.position), (RANGE * self.settings.radius) as f32);
        let storey = 0.75 * self.settings.height as f32;
        for row in -1..=1 {
            for column in -1..=1 {
                let bucket = self.bucket(square + IVec2::new(column, row));
                for other in
                    &self.movers[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
                {
                    let offset = (other.position - own.position).as_vec2();
                    let is_near = offset.length_squared() < range * range;
                    if is_near
                        && other.index != own.index
                        && (other.height - own.height).abs() < storey
                    {
                        visit(other, offset);
                    }
                }
            }
        }
    }
}
