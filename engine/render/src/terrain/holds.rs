//! Keeping the tiles of streamed heights that recent frames have asked for.

use std::collections::VecDeque;

use rainshadow_world::views::terrain::HeightHold;

/// Several views take turns, so one frame would be too short.
const HELD_FRAMES: usize = 8;

#[derive(Default)]
pub(super) struct RecentHolds(VecDeque<HeightHold>);

impl RecentHolds {
    pub fn begin_frame(&mut self) {
        self.0.truncate(HELD_FRAMES - 1);
        self.0.push_front(HeightHold::default());
    }

    /// This frame's.
    pub fn current(&mut self) -> &mut HeightHold {
        if self.0.is_empty() {
            self.begin_frame();
        }
        &mut self.0[0]
    }
}
