//! A budget for breaks: a queue in which blows wait their turn, for a while.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rainshadow_core::error::{Result, check_range};
use rustc_hash::FxHashMap;

/// Spreads the breaks of a large blow over several steps.
#[derive(Clone, Debug)]
pub struct BreakBudget {
    per_step: usize,
    patience: u32,
    step: u64,
    queue: VecDeque<u32>,
    /// For each part in the queue, the last step in which it may break.
    deadlines: FxHashMap<u32, u64>,
}

impl BreakBudget {
    /// At most `per_step` parts break in a step. The others wait for up to `patience` more steps.
    pub fn new(per_step: u32, patience: u32) -> Result<Self> {
        check_range("breaks per step", per_step.into(), 1.0..=u32::MAX.into())?;
        let (queue, deadlines) = Default::default();
        Ok(Self { per_step: per_step as usize, patience, step: 0, queue, deadlines })
    }

    /// Asks for a part to break. If it is waiting already, it keeps its place and its wait starts again.
    pub fn blow(&mut self, part: u32) {
        if self.deadlines.insert(part, self.step + u64::from(self.patience)).is_none() {
            self.queue.push_back(part);
        }
    }

    /// The parts that break in this step, in the order in which they were struck.
    pub fn step(&mut self) -> Vec<u32> {
        let breaks = Vec::from_iter(self.queue.drain(..self.per_step.min(self.queue.len())));
        for part in &breaks {
            self.deadlines.remove(part);
        }
        self.queue.retain(|part| match self.deadlines.entry(*part) {
            Entry::Occupied(deadline) if *deadline.get() <= self.step => {
                deadline.remove();
                false
            }
            _ => true,
        });
        self.step += 1;
        breaks
    }

    /// How many parts wait.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }
}
