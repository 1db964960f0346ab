//! Follow the leader (Müller, Kim and Chentanez 2012): going outwards from the pins and moving only the
//! later end of each edge takes all the stretch out of cloth in one sweep.

use std::collections::VecDeque;

use glam::Vec3A;

use super::distance::Link;

/// An edge is taken back to this many times its length.
const LONGEST: f32 = 1.012;
/// A particle that several edges hold is pulled by each in turn, this often at most.
const MOST_TURNS: usize = 12;

struct Leader {
    follower: u16,
    particle: u16,
    reach: f32,
}

#[derive(Default)]
pub struct Followers(Vec<Leader>);

impl Followers {
    pub fn new(links: &[Link], is_free: &[bool]) -> Self {
        let mut neighbours = vec![Vec::new(); is_free.len()];
        for &([a, b], length) in links {
            neighbours[a].push((b, length));
            neighbours[b].push((a, length));
        }
        let mut is_placed = Vec::from_iter(is_free.iter().map(|is_free| !is_free));
        let (mut is_queued, mut leaders) = (is_placed.clone(), Vec::new());
        let mut queue = VecDeque::from_iter((0..is_free.len()).filter(|at| !is_free[*at]));
        while let Some(follower) = queue.pop_front() {
            for &(other, length) in &neighbours[follower] {
                if is_free[follower] && is_placed[other] {
                    leaders.push(Leader {
                        follower: follower as u16,
                        particle: other as u16,
                        reach: LONGEST * length,
                    });
                }
                queue.extend((!std::mem::replace(&mut is_queued[other], true)).then_some(other));
            }
            is_placed[follower] = true;
        }
        Self(leaders)
    }

    /// `previous` moves alike, so that it adds no speed.
    pub fn apply(&self, positions: &mut [Vec3A], previous: &mut [Vec3A]) {
        for leaders in self.0.chunk_by(|a, b| a.follower == b.follower) {
            let follower = usize::from(leaders[0].follower);
            let (start, mut place) = (positions[follower], positions[follower]);
            for _ in 0..MOST_TURNS {
                let mut has_moved = false;
                for Leader { particle, reach, .. } in leaders {
                    let leader = positions[usize::from(*particle)];
                    if place.distance_squared(leader) > 1.001 * reach * reach {
                        (place, has_moved) = (leader + (place - leader).normalize() * *reach, true);
                    }
                }
                if !has_moved {
                    break;
                }
            }
            positions[follower] = place;
            previous[follower] += place - start;
        }
    }
}
