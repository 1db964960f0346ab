//! The queue of paths that have been asked for. Searches are sliced: each tick has a fixed number of steps
//! to give, and a search that lacks a tile waits while the others go on.

mod pinned;
mod plan;
mod request;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::mesh::NavMesh;
use crate::path::Path;
pub use pinned::PinnedTiles;
pub use plan::{Plan, Surroundings};
pub use request::{Goal, PathRequest};

/// Steps of A* in a tick, which take a millisecond or two.
pub const WORK_PER_TICK: i64 = 2000;
const MOST_AT_ONCE: usize = 64;
/// Starting a search counts as this many steps.
const START_WORK: i64 = 20;

/// Names a path that has been asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PathId {
    urgency: u8,
    serial: u64,
}

#[derive(Default)]
pub struct Planner {
    queued: BTreeMap<PathId, PathRequest>,
    /// The oldest first.
    active: Vec<(PathId, Plan)>,
    done: FxHashMap<PathId, Path>,
    asked: u64,
}

impl Planner {
    pub fn request(&mut self, request: PathRequest) -> PathId {
        self.asked += 1;
        let id = PathId { urgency: request.urgency, serial: self.asked };
        self.queued.insert(id, request);
        id
    }

    pub fn take(&mut self, id: PathId) -> Option<Path> {
        self.done.remove(&id)
    }

    pub fn cancel(&mut self, id: PathId) {
        if self.queued.remove(&id).is_none() && self.done.remove(&id).is_none() {
            self.active.retain(|(own, _)| *own != id);
        }
    }

    /// How many are not done.
    pub fn waiting(&self) -> usize {
        self.queued.len() + self.active.len()
    }

    /// For when the tiles that searches hold no longer fit together.
    pub fn restart(&mut self) {
        self.queued.extend(self.active.drain(..).map(|(id, plan)| (id, plan.request)));
    }

    pub fn run(&mut self, around: &mut Surroundings<'_>) {
        profiling::function_scope!();
        // The oldest search has the first claim on the room, so one always ends.
        let (mut room, mut index) = (around.tiles.settings().search_budget(), 0);
        while around.work > 0 {
            if index == self.active.len() {
                let next = (index < MOST_AT_ONCE).then(|| self.queued.pop_first()).flatten();
                let Some((id, request)) = next else { return };
                self.active.push((id, Plan::new(request, around.tiles)));
                around.work -= START_WORK;
            }
            let (id, plan) = &mut self.active[index];
            let found = plan.run(around);
            let is_over = plan.pinned.bytes > room;
            if let Some(path) = found.or_else(|| (is_over && index == 0).then(|| plan.give_up())) {
                self.done.insert(*id, path);
                self.active.remove(index);
            } else if is_over {
                return self
                    .queued
                    .extend(self.active.drain(index..).map(|(id, plan)| (id, plan.request)));
            } else {
                (room, index) = (room - plan.pinned.bytes, index + 1);
            }
        }
    }
}
