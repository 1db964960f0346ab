//! The world file's `[streaming]` table.

use std::time::Duration;

use super::{CellShape, Grid};

/// Lengths are metres.
#[derive(Clone, Debug)]
pub(crate) struct StreamingRules {
    pub grid: Grid,
    pub budget: u64,
    pub max_objects: u64,
    /// Of the ring around each viewer.
    pub radius: f64,
    /// The ring reaches to where its viewer will be in this many seconds.
    pub look_ahead: f64,
    /// What is loaded counts as this much nearer.
    pub margin: f64,
    /// What is no longer wanted stays this long, unless its room is needed.
    pub delay: Duration,
    /// A proxy serves while its error is within this many pixels.
    pub proxy_pixels: f64,
    /// What a frame may spend on streaming before it stops uploading.
    pub frame_time: Duration,
}

impl Default for StreamingRules {
    fn default() -> Self {
        Self {
            grid: Grid { shape: CellShape::Square, size: 256.0 },
            budget: 256 << 20,
            max_objects: u64::MAX,
            radius: 256.0,
            look_ahead: 2.0,
            margin: 32.0,
            delay: Duration::from_secs(5),
            proxy_pixels: 1.0,
            frame_time: Duration::from_millis(1),
        }
    }
}
