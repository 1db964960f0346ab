//! Strain limiting (Provot 1995). When cloth cracks like a whip, one pass a substep leaves a few edges
//! far too long. So a stride ends by shortening just those, and then any that this has stretched.

use std::collections::VecDeque;

use glam::Vec3A;

use super::distance::Link;
use super::leaders::Followers;

/// An edge of over the first of these times its length is taken back to the second.
const LIMITS: [f32; 2] = [1.018, 0.99];
/// It gives up after looking at each edge this often on average, as the pins may be too far apart.
const MOST_VISITS: usize = 12;

pub struct StrainLimit {
    /// Only for cloth with one patch of pins. Sweeps from two would tear it apart where they meet.
    followers: Followers,
    /// Each with the share of a move that its first end takes.
    edges: Vec<([u16; 2], f32, f32)>,
    /// For each particle that is free, its edges.
    around: Vec<Vec<u32>>,
}

impl StrainLimit {
    /// The second end of each link is free. `pinned` are the edges between two pins.
    pub fn new(links: &[Link], pinned: &[Link], is_free: &[bool]) -> Self {
        let mut around = vec![Vec::new(); is_free.len()];
        for (number, (ends, _)) in (0..).zip(links) {
            ends.iter().filter(|end| is_free[**end]).for_each(|end| around[*end].push(number));
        }
        let edge = |(ends, length): &Link| {
            (ends.map(|end| end as u16), *length, if is_free[ends[0]] { 0.5 } else { 0.0 })
        };
        let followers = if is_one_patch(pinned, is_free) {
            Followers::new(links, is_free)
        } else {
            Followers::default()
        };
        Self { followers, edges: links.iter().map(edge).collect(), around }
    }

    /// `previous` moves alike, so that it adds no speed.
    pub fn apply(&self, positions: &mut [Vec3A], previous: &mut [Vec3A]) {
        self.followers.apply(positions, previous);
        let is_long = |positions: &[Vec3A], ([a, b], length, _): &([u16; 2], f32, f32)| {
            positions[usize::from(*a)].distance_squared(positions[usize::from(*b)])
                > (LIMITS[0] * length).powi(2)
        };
        let mut is_queued = Vec::from_iter(self.edges.iter().map(|edge| is_long(positions, edge)));
        let mut queue =
            VecDeque::from_iter((0..is_queued.len()).filter(|number| is_queued[*number]));
        for _ in 0..MOST_VISITS * self.edges.len() {
            let Some(number) = queue.pop_front() else { return };
            is_queued[number] = false;
            if !is_long(positions, &self.edges[number]) {
                continue;
            }
            let (ends, length, share) = self.edges[number];
            let [a, b] = ends.map(usize::from);
            let span = positions[b] - positions[a];
            let excess = span * (1.0 - LIMITS[1] * length / span.length());
            for (end, shift) in [(a, excess * share), (b, excess * (share - 1.0))] {
                positions[end] += shift;
                previous[end] += shift;
                let others = self.around[end].iter().map(|other| *other as usize);
                queue.extend(
                    others.filter(|other| !std::mem::replace(&mut is_queued[*other], true)),
                );
            }
        }
    }
}

/// By union and find.
fn is_one_patch(pinned: &[Link], is_free: &[bool]) -> bool {
    let mut parents = Vec::from_iter(0..is_free.len());
    for (ends, _) in pinned {
        let [a, b] = ends.map(|mut at| {
            while parents[at] != at {
                (parents[at], at) = (parents[parents[at]], parents[at]);
            }
            at
        });
        parents[a] = b;
    }
    (0..is_free.len()).filter(|at| !is_free[*at] && parents[*at] == *at).count() == 1
}
