//! A log of edits, from which any number of renderers bring themselves up to date.

use std::collections::VecDeque;

/// A reader that falls further behind than `REMEMBERED` starts afresh.
pub struct ChangeLog<T, const REMEMBERED: usize = 16_384> {
    recent: VecDeque<T>,
    revision: u64,
}

impl<T, const REMEMBERED: usize> Default for ChangeLog<T, REMEMBERED> {
    fn default() -> Self {
        Self { recent: VecDeque::new(), revision: 0 }
    }
}

impl<T, const REMEMBERED: usize> ChangeLog<T, REMEMBERED> {
    #[inline]
    pub fn add(&mut self, change: T) {
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(change);
        self.revision += 1;
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The changes after `revision`, or `None` if the log no longer reaches back to it.
    pub fn since(&self, revision: u64) -> Option<impl Iterator<Item = &T>> {
        let count = usize::try_from(self.revision.checked_sub(revision)?).ok()?;
        Some(self.recent.range(self.recent.len().checked_sub(count)?..))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_what_it_missed_unless_it_is_too_far_behind() {
        let mut log = ChangeLog::<u32, 3>::default();
        (0..5).for_each(|change| log.add(change));
        let since = |revision| log.since(revision).map(|all| Vec::from_iter(all.copied()));
        assert_eq!([since(5), since(3), since(2)], [vec![], vec![3, 4], vec![2, 3, 4]].map(Some));
        assert_eq!([since(1), since(6)], [None, None]);
    }
}
