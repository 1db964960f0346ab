//! Which cells to voxelise in a frame: those that have scrolled in, those that an edit has touched,
//! and while the world streams, one slab of the rest.

use glam::IVec3;

use super::lattice::{CELLS, CellBox, MAX_CASCADES};
use crate::frame_data::{Casters, DepthMapKind, FrameKey};

/// Each cascade may have three from scrolling and one from edits, and a slab may be in two parts.
pub(crate) const MAX_REGIONS: usize = 4 * MAX_CASCADES + 2;
const SLAB_CELLS: i32 = 2;
const SLABS: usize = (CELLS / SLAB_CELLS) as usize;

pub(crate) struct UpkeepInputs<'a> {
    pub key: &'a FrameKey,
    /// What casts shadows is what is voxelised.
    pub casters: Casters<'a>,
    pub is_cut: bool,
    /// Nothing is on its way, so at rest the voxels have to be just as if they were drawn afresh.
    pub is_streamed: bool,
}

#[derive(Default)]
pub(super) struct Upkeep {
    /// What each cascade holds.
    pub windows: Vec<CellBox>,
    /// The casters' versions, and how much of their log has been taken in.
    versions: [u64; 2],
    revision: u64,
    /// Slabs that may be out of date, and a count of those drawn.
    stale_slabs: usize,
    turn: usize,
    /// The frame for which all was drawn, if nothing has been since.
    exact_for: Option<FrameKey>,
}

impl Upkeep {
    pub fn plan(&mut self, cascades: usize, inputs: UpkeepInputs<'_>) -> Vec<CellBox> {
        let UpkeepInputs { key, casters, is_cut, is_streamed } = inputs;
        let camera = key.viewpoint.camera.position;
        let windows = Vec::from_iter((0..cascades).map(|index| CellBox::around(index, camera)));
        let old_windows = std::mem::replace(&mut self.windows, windows.clone());
        let changes = casters.take_changes(&mut self.revision, DepthMapKind::Shadow);
        let versions = [casters.version, casters.streamed_version];
        if std::mem::replace(&mut self.versions, versions) != versions || changes.is_none() {
            self.stale_slabs = cascades * SLABS;
        }
        let changes = changes.unwrap_or_default();
        self.exact_for.take_if(|then| then != key || self.stale_slabs > 0 || !changes.is_empty());

        let must_be_exact = casters.is_at_rest && is_streamed && self.exact_for.is_none();
        if is_cut || must_be_exact || old_windows.len() != cascades {
            (self.stale_slabs, self.exact_for) = (0, is_streamed.then_some(*key));
            return windows;
        }
        let mut regions = Vec::new();
        for (window, old) in windows.iter().zip(old_windows) {
            regions.extend(window.without(old));
            let touched = changes.iter().filter_map(|bounds| window.touching(*bounds));
            regions.extend(touched.reduce(CellBox::union));
        }
        if self.stale_slabs > 0 {
            (self.stale_slabs, self.turn) = (self.stale_slabs - 1, self.turn + 1);
            // Slabs are fixed in the world, so that scrolling takes no cell past its turn.
            let (window, slab) = (windows[self.turn % cascades], self.turn / cascades % SLABS);
            let offset = (slab as i32 * SLAB_CELLS - window.min.x).rem_euclid(CELLS);
            regions.extend([offset, offset - CELLS].into_iter().filter_map(|offset| {
                let min = window.min + IVec3::X * offset;
                window.clipped(min, window.max.with_x(min.x + SLAB_CELLS))
            }));
        }
        regions
    }
}
