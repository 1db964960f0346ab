//! A budget for breaks: a queue in which blows wait their turn, for a while.

use std::collections::VecDeque;
use std::hash::Hash;

use rainshadow_core::error::{Result, check_range};
use rustc_hash::FxHashMap;

/// Spreads the breaks of a large blow over several steps.
#[derive(Clone, Debug)]
pub struct BreakBudget<Part, Blow> {
    per_step: usize,
    patience: u32,
    step: u64,
    queue: VecDeque<Part>,
    /// For each part in the queue, its latest blow and the last step in which it may break.
    blows: FxHashMap<Part, (Blow, u64)>,
}

impl<Part: Copy + Eq + Hash, Blow> BreakBudget<Part, Blow> {
    /// At most `per_step` parts break in a step. The others wait for up to `patience` more steps.
    pub fn new(per_step: u32, patience: u32) -> Result<Self> {
        check_range("breaks per step", per_step.into(), 1.0..=u32::MAX.into())?;
        let (queue, blows) = Default::default();
        Ok(Self { per_step: per_step as usize, patience, step: 0, queue, blows })
    }

    /// Asks for a part to break. If it is waiting already, it keeps its place and its wait starts again.
    pub fn blow(&mut self, part: Part, blow: Blow) {
        if self.blows.insert(part, (blow, self.step + u64::from(self.patience))).is_none() {
            self.queue.push_back(part);
        }
    }

    /// The parts that break in this step, in the order in which they were struck.
    pub fn step(&mut self) -> Vec<(Part, Blow)> {
        let due = self.queue.drain(..self.per_step.min(self.queue.len()));
        let breaks = due.filter_map(|part| Some((part, self.blows.remove(&part)?.0))).collect();
        self.step += 1;
        let step = self.step;
        self.retain(|_, deadline| deadline >= step);
        breaks
    }

    /// Drops the blows on the parts that `is_spared` is true of.
    pub fn spare(&mut self, is_spared: impl Fn(&Part) -> bool) {
        self.retain(|part, _| !is_spared(part));
    }

    fn retain(&mut self, keeps: impl Fn(&Part, u64) -> bool) {
        self.queue
            .retain(|part| keeps(part, self.blows[part].1) || self.blows.remove(part).is_none());
    }

    /// Whether a blow waits on any part that `takes` is true of.
    pub fn waits_for(&self, takes: impl Fn(&Part) -> bool) -> bool {
        self.queue.iter().any(takes)
    }

    /// How many parts wait.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }
}
