//! A log of edits, from which any number of renderers bring themselves up to date.

use std::collections::VecDeque;

use crate::area::Area;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    /// A decal came or went. It does not show in texels larger than `size` metres.
    Decal {
        size: f64,
    },
    Heights,
    Masks,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub area: Area,
    pub kind: ChangeKind,
}

/// A reader that falls further behind than `REMEMBERED` starts afresh.
pub struct ChangeLog<T = Change, const REMEMBERED: usize = 16_384> {
    recent: VecDeque<T>,
    revision: u64,
}

impl<T, const REMEMBERED: usize> Default for ChangeLog<T, REMEMBERED> {
    fn default() -> Self {
        Self { recent: VecDeque::new(), revision: 0 }
    }
}

impl ChangeLog {
    pub(crate) fn push(&mut self, area: Area, kind: ChangeKind) {
        self.add(Change { area, kind });
    }
}

impl<T, const REMEMBERED: usize> ChangeLog<T, REMEMBERED> {
    pub(crate) fn add(&mut self, change: T) {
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
    use glam::DVec2;

    #[test]
    fn a_reader_gets_what_it_missed_or_is_told_to_start_afresh() {
        let mut log = ChangeLog::default();
        for i in 0..=16_384 {
            log.push(Area::around(DVec2::splat(i as f64), DVec2::ZERO), ChangeKind::Masks);
        }
        assert!(log.since(0).is_none());
        assert_eq!(log.since(1).unwrap().next().unwrap().area.min.x, 1.0);
        assert_eq!(log.since(log.revision()).unwrap().count(), 0);
    }
}
