//! Streaming, as a renderer deals with it: saying what a camera sees, and taking what to draw.

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use glam::IVec2;
use rainshadow_core::change_log::ChangeLog;

use crate::streaming::{CellState, Streamer, StreamingStats};
use crate::terrain::{Change, Terrain};
use crate::world::World;

pub use crate::streaming::{
    CellShape, Drawable, Grid, HlodCut, PrefetchRequest, Proxy, ProxyVertex, StreamingCamera,
    VisibleCell,
};

/// It holds the streamer's lock. Drop it before asking the world for decals, rays or cells.
pub struct CellView<'a> {
    streamer: MutexGuard<'a, Streamer>,
    terrain: &'a Terrain,
}

impl<'a> CellView<'a> {
    /// Waits until no other thread has it.
    pub fn lock(world: &'a World) -> Self {
        let mut streamer = world.streamer();
        streamer.leave_out_taken();
        Self { streamer, terrain: &world.terrain }
    }

    /// Says what the view with this `identity` sees. It counts for as long as the identity lives and
    /// the view keeps saying so.
    pub fn look(&mut self, identity: &Arc<()>, camera: StreamingCamera) {
        self.streamer.look(identity, camera);
    }

    /// Takes in what has arrived, and starts to read what is wanted. It never waits.
    pub fn update(&mut self) {
        self.streamer.update(self.terrain);
    }

    /// Updates until nothing that is wanted is missing.
    pub fn wait(&mut self) {
        self.streamer.wait(self.terrain);
    }

    /// Whether all of it loads in a moment, so that a view's first frame may as well wait.
    pub fn is_small(&self) -> bool {
        self.streamer.is_small()
    }

    /// What a frame may spend on streaming before it stops uploading.
    pub fn frame_time(&self) -> Duration {
        self.streamer.frame_time()
    }

    /// The time spent in updates since the last call.
    pub fn take_time_spent(&mut self) -> Duration {
        std::mem::take(&mut self.streamer.spent)
    }

    /// All that is wanted and in memory, the most urgent first.
    pub fn drawables(&self) -> impl Iterator<Item = Drawable<'_>> {
        self.streamer.drawables()
    }

    /// What a camera draws. Each fade between a proxy and what it stands for moves on by `step`.
    pub fn cut(
        &self,
        cut: &mut HlodCut,
        camera: StreamingCamera,
        step: f32,
        is_ready: impl Fn(Drawable<'_>) -> bool,
    ) -> Vec<VisibleCell> {
        self.streamer.cut(cut, camera, step, is_ready)
    }

    /// Where streamed decals have come and gone.
    pub fn changes(&self) -> &ChangeLog<Change, 1024> {
        &self.streamer.changes
    }

    /// The places that the host is keeping warm.
    pub fn prefetches(&self) -> impl Iterator<Item = Arc<PrefetchRequest>> {
        self.streamer.prefetches()
    }

    /// How much is in memory.
    pub fn stats(&self) -> StreamingStats {
        self.streamer.stats
    }

    /// The shape and size of the cells.
    pub fn grid(&self) -> Grid {
        self.streamer.grid()
    }

    /// Each cell's place and state, once for each combination of layers that it holds.
    pub fn cell_states(&self) -> impl Iterator<Item = (IVec2, CellState)> {
        self.streamer.cell_states()
    }
}
