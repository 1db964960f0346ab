//! The CPU's share of culling plants: by the cell, and where a cell is in doubt, by the block.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Frustum;

use super::cells::{BLOCK_PLANTS, PlantBlock, PlantedCell};
use super::gpu_culling::GpuPlantBlock;
use super::grass::BladeDensity;

/// How one pass sees one species.
pub(super) struct BlockCuller<'a> {
    pub frustum: &'a Frustum,
    pub camera: DVec3,
    /// The distance that every plant counts as, in an orthographic view.
    pub fixed: Option<f64>,
    pub reach: f64,
    /// How far a plant may stand out from its foot.
    pub size: f64,
    /// The least and the greatest distances at which a plant may make each change of LOD.
    pub earliest: [f64; 3],
    pub latest: [f64; 3],
    pub blades: Option<BladeDensity>,
}

/// What may be seen of the plants in a box.
#[derive(Clone, Copy)]
struct BoxVisibility {
    nearest: f64,
    /// The levels that they may be drawn at.
    levels: [bool; 4],
}

impl BlockCuller<'_> {
    fn classify(&self, bounds: [DVec3; 2]) -> Option<BoxVisibility> {
        let [min, max] = bounds.map(|corner| corner - self.camera);
        if !self.frustum.may_see(min.midpoint(max), (max - min) / 2.0 + self.size) {
            return None;
        }
        let nearest = self.fixed.unwrap_or_else(|| DVec3::ZERO.clamp(min, max).length());
        let farthest = self.fixed.unwrap_or_else(|| min.abs().max(max.abs()).length());
        let starts = self.earliest.map(|distance| farthest >= distance);
        let lasts = self.latest.map(|distance| distance > 0.0 && nearest <= distance);
        let levels =
            [lasts[0], starts[0] && lasts[1], starts[1] && lasts[2], starts[1] && starts[2]];
        (nearest < self.reach).then_some(BoxVisibility { nearest, levels })
    }

    /// Whether every part of a box would be judged as the whole was.
    fn is_uniform(&self, bounds: [DVec3; 2], whole: BoxVisibility) -> bool {
        let [min, max] = bounds.map(|corner| corner - self.camera);
        self.blades.is_none()
            && whole.levels.into_iter().filter(|is_possible| *is_possible).count() == 1
            && min.abs().max(max.abs()).length() < self.reach
            && self.frustum.contains(min.midpoint(max), (max - min) / 2.0)
    }

    /// Adds the blocks that may be seen, and returns the most plants or blades that each level may draw.
    pub fn list(
        &self,
        cells: &[PlantedCell],
        batch: u32,
        listed: &mut Vec<GpuPlantBlock>,
    ) -> [u32; 4] {
        let mut cells = Vec::from_iter(
            cells.iter().filter_map(|cell| Some((self.classify(cell.bounds)?, cell))),
        );
        // Near plants then tend to be drawn first, and hide the rest.
        cells
            .sort_unstable_by_key(|(whole, planted)| (whole.nearest.to_bits(), planted.cell.place));
        let mut room = [0; 4];
        for (whole, PlantedCell { cell, bounds, blocks }) in cells {
            let (corner, side) = ((cell.area().min - self.camera.xz()).as_vec2(), cell.side as f32);
            let shared = self.is_uniform(*bounds, whole).then_some(whole);
            for &PlantBlock { slot, count, bounds } in blocks {
                let Some(own) = shared.or_else(|| self.classify(bounds)) else { continue };
                let each = self.blades.map_or(1, |blades| blades.room(own.nearest));
                for (room, is_possible) in room.iter_mut().zip(own.levels) {
                    *room += count * each * u32::from(is_possible);
                }
                listed.push(GpuPlantBlock {
                    corner,
                    side,
                    batch,
                    first: slot * BLOCK_PLANTS as u32,
                    count,
                    levels: own
                        .levels
                        .iter()
                        .rfold(0, |bits, is_possible| bits << 1 | u32::from(*is_possible)),
                    _padding: 0,
                });
            }
        }
        room
    }
}
