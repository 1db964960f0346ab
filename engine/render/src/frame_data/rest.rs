//! Telling a view that has come to rest from one that is only between two ticks or mouse events.

/// A view is at rest after at least this many equal frames.
const LEAST_PATIENCE: u32 = 6;
/// A longer pause than this many frames was a rest, and says nothing of the host's rhythm.
const LONGEST_PAUSE: u32 = 32;

/// It learns how many frames the host draws between changes, and waits half as long again.
#[derive(Default)]
pub(super) struct RestDetector {
    /// Frames since the last change.
    unchanged: u32,
    /// The longest of the recent pauses, in frames.
    pause: u32,
    /// How many equal frames still count as motion.
    patience: u32,
}

impl RestDetector {
    /// Takes a frame, and returns whether the view is at rest in it.
    pub fn next(&mut self, has_changed: bool) -> bool {
        if has_changed {
            let pause = Some(self.unchanged).filter(|pause| *pause <= LONGEST_PAUSE);
            self.pause = pause.map_or(0, |pause| pause.max(self.pause.saturating_sub(1)));
            (self.unchanged, self.patience) = (0, LEAST_PATIENCE.max(self.pause * 3 / 2 + 1));
        } else {
            self.unchanged = self.unchanged.saturating_add(1);
        }
        self.unchanged > self.patience
    }

    /// Makes the next frame count as at rest, unless it changes.
    pub fn hurry(&mut self) {
        self.patience = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_steady_rhythm_passes_for_rest_once_it_has_been_seen() {
        for period in 1..=LONGEST_PAUSE + 1 {
            let mut detector = RestDetector::default();
            let rests = Vec::from_iter((0..5 * period).map(|at| detector.next(at % period == 0)));
            let learning = if period <= LEAST_PATIENCE + 1 { 0 } else { period as usize };
            assert!(!rests[learning..].contains(&true), "{period}");
            assert!((0..2 * LONGEST_PAUSE).any(|_| detector.next(false)), "{period}");
        }
    }
}
