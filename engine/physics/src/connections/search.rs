//! Finding what a break has set loose, by breadth-first searches in lockstep, as in Even and Shiloach's
//! decremental connectivity.
//!
//! A search starts at each loose end, and they take a step each in turn. Two that meet become one. One
//! that runs out of parts has found a cluster. One that reaches an anchor joins the ground, which counts
//! as a search that never moves. The last one left must be the rest of the structure, so it is never
//! finished, and the cost follows what came loose.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Part;
use crate::sets::DisjointSets;

/// The number of the ground's search. As the least, it is the root of any set that it is in.
const GROUND: usize = 0;

#[derive(Default)]
struct Search {
    frontier: VecDeque<u32>,
    found: Vec<u32>,
}

struct Lockstep {
    searches: Vec<Search>,
    sets: DisjointSets,
    /// The search that first reached each part.
    owners: FxHashMap<u32, usize>,
    has_ground: bool,
}

/// The groups that are now apart from the rest, and how many parts were visited to find them. All of
/// `ends` were joined before the break, and `lost_anchor` says that the ground is one more end.
pub fn loose_parts(
    parts: &FxHashMap<u32, Part>,
    ends: &[u32],
    lost_anchor: bool,
) -> (Vec<Vec<u32>>, usize) {
    let mut state = Lockstep {
        searches: (0..=ends.len()).map(|_| Search::default()).collect(),
        sets: DisjointSets::new(ends.len() + 1),
        owners: FxHashMap::default(),
        has_ground: lost_anchor,
    };
    for (end, search) in ends.iter().zip(1..) {
        state.reach(search, *end, parts);
    }
    let (mut turns, mut loose) = (VecDeque::from_iter(1..=ends.len()), Vec::new());
    while let Some(search) = turns.pop_front() {
        if state.sets.find(search) != search {
            continue;
        }
        while turns.front().is_some_and(|next| state.sets.find(*next) != *next) {
            turns.pop_front();
        }
        if turns.is_empty() && !state.has_ground {
            break;
        }
        match state.searches[search].frontier.pop_front() {
            Some(part) => {
                for link in &parts[&part].links {
                    state.reach(search, *link, parts);
                }
                turns.push_back(search);
            }
            None => loose.push(std::mem::take(&mut state.searches[search].found)),
        }
    }
    (loose, state.owners.len())
}

impl Lockstep {
    fn reach(&mut self, search: usize, part: u32, parts: &FxHashMap<u32, Part>) {
        if let Some(owner) = self.owners.get(&part) {
            return self.merge(search, *owner);
        }
        self.owners.insert(part, search);
        let own = &mut self.searches[self.sets.find(search)];
        own.frontier.push_back(part);
        own.found.push(part);
        if parts[&part].is_anchor {
            self.has_ground = true;
            self.merge(search, GROUND);
        }
    }

    fn merge(&mut self, one: usize, other: usize) {
        let (one, other) = (self.sets.find(one), self.sets.find(other));
        if one != other {
            self.sets.join(one, other);
            let taken = std::mem::take(&mut self.searches[one.max(other)]);
            let kept = &mut self.searches[one.min(other)];
            kept.frontier.extend(taken.frontier);
            kept.found.extend(taken.found);
        }
    }
}
