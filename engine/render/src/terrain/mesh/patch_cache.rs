//! The heights of the patches in use, worked out once on the CPU and kept on the GPU.

use std::collections::HashMap;

use glam::{DVec2, UVec2, Vec2};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{BufferWrites, Gpu, GrowableBuffer};
use rainshadow_world::views::terrain::TerrainData;

use super::cdlod::{CdlodQuadtree, QuadtreeNode};
use super::{CLIFF_STEEPNESS, PATCH_QUADS};

const SIDE: usize = PATCH_QUADS as usize + 1;
/// Patches are kept until there are this many, then those not lately used are dropped.
const EVICTION_THRESHOLD: usize = 4096;
/// In frames. Several views take turns, so one frame would be too short.
const MAX_IDLE_FRAMES: u64 = 8;

type PatchHeights = [f32; SIDE * SIDE];

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub slot: u32,
    pub has_cliffs: bool,
    pub has_holes: bool,
    /// How far it is from a mesh of only every second vertex, and of every fourth, in metres.
    pub thinning_errors: [f32; 2],
    last_used: u64,
}

pub(super) struct PatchCache {
    patches: HashMap<QuadtreeNode, Patch>,
    slots: Vec<PatchHeights>,
    free: Vec<u32>,
    unsent: Vec<u32>,
    buffer: GrowableBuffer,
    frame: u64,
}

impl PatchCache {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = GrowableBuffer::new(gpu, "terrain heights", wgpu::BufferUsages::STORAGE);
        Self {
            patches: HashMap::new(),
            slots: Vec::new(),
            free: Vec::new(),
            unsent: Vec::new(),
            buffer,
            frame: 0,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer.buffer
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        if self.patches.len() > EVICTION_THRESHOLD {
            let unused =
                self.patches.extract_if(|_, patch| patch.last_used + MAX_IDLE_FRAMES < self.frame);
            self.free.extend(unused.map(|(_, patch)| patch.slot));
        }
    }

    pub fn invalidate(&mut self, condition: impl Fn(QuadtreeNode) -> bool) {
        self.free.extend(
            self.patches.extract_if(|node, _| condition(*node)).map(|(_, patch)| patch.slot),
        );
    }

    pub fn get(
        &mut self,
        node: QuadtreeNode,
        quadtree: &CdlodQuadtree,
        ground: &TerrainData,
    ) -> Patch {
        let patch = self.patches.entry(node).or_insert_with(|| {
            let heights: PatchHeights = std::array::from_fn(|index| {
                let vertex = UVec2::new((index % SIDE) as u32, (index / SIDE) as u32);
                quadtree.height(&ground.heights, node.level, node.corner() + (vertex << node.level))
            });
            let slot = self.free.pop().unwrap_or_else(|| {
                self.slots.push(heights);
                self.slots.len() as u32 - 1
            });
            self.slots[slot as usize] = heights;
            self.unsent.push(slot);
            let has_cliffs = has_cliffs(&heights, quadtree.spacing * f64::from(1 << node.level));
            Patch {
                slot,
                has_cliffs,
                has_holes: has_holes(ground, quadtree.area(node)),
                thinning_errors: [2, 4].map(|stride| thinning_error(&heights, stride)),
                last_used: 0,
            }
        });
        patch.last_used = self.frame;
        *patch
    }

    /// Returns whether the buffer was replaced.
    pub fn upload(&mut self, gpu: &Gpu) -> bool {
        let is_outgrown = size_of_val(&self.slots[..]) as u64 > self.buffer().size();
        if is_outgrown {
            self.buffer.write(gpu, self.slots.as_flattened());
        } else {
            self.unsent.sort_unstable();
            let mut writes = BufferWrites::default();
            for slot in &self.unsent {
                let offset = u64::from(*slot) * size_of::<PatchHeights>() as u64;
                writes.push(offset, &self.slots[*slot as usize]);
            }
            writes.send(gpu, self.buffer());
        }
        self.unsent.clear();
        is_outgrown
    }
}

fn thinning_error(heights: &PatchHeights, stride: usize) -> f32 {
    let error = |index: usize| {
        let [(x, across), (z, down)] = [index % SIDE, index / SIDE].map(|place| {
            let first = (place / stride * stride).min(SIDE - 1 - stride);
            (first, (place - first) as f32 / stride as f32)
        });
        let [a, b, c, d] = [0, 1, SIDE, SIDE + 1].map(|step| heights[z * SIDE + x + step * stride]);
        // The diagonal runs from `a` to `d`.
        let side = if across > down { b } else { c };
        (a + (side - a) * across.max(down) + (d - side) * across.min(down) - heights[index]).abs()
    };
    (0..heights.len()).map(error).fold(0.0, f32::max)
}

fn has_cliffs(heights: &PatchHeights, quad: DVec2) -> bool {
    (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1).any(|index| {
        let [a, b, c, d] = [0, 1, SIDE, SIDE + 1].map(|step| heights[index + step]);
        let rise = Vec2::new((b - a).abs().max((d - c).abs()), (c - a).abs().max((d - b).abs()));
        (rise / quad.as_vec2()).length() > CLIFF_STEEPNESS as f32
    })
}

fn has_holes(ground: &TerrainData, area: Area) -> bool {
    ground.holes.as_ref().is_some_and(|holes| {
        let size = UVec2::from(holes.size);
        let texel = |position: DVec2, margin: f64| {
            (position / ground.heights.size() * size.as_dvec2() + margin).as_uvec2().min(size - 1)
        };
        let (first, last) = (texel(area.min, -1.0), texel(area.max, 1.0));
        let row =
            |y| &holes.values[(y * size.x + first.x) as usize..=(y * size.x + last.x) as usize];
        (first.y..=last.y).any(|y| row(y).iter().any(|value| *value > 127))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_loses_nothing_of_a_plane_and_all_of_a_skipped_spike() {
        let mut heights: PatchHeights =
            std::array::from_fn(|index| 3.0 * (index % SIDE) as f32 - (index / SIDE) as f32);
        assert_eq!([2, 4].map(|stride| thinning_error(&heights, stride)), [0.0; 2]);
        heights[6 * SIDE + 10] += 8.0;
        assert_eq!([2, 4].map(|stride| thinning_error(&heights, stride)), [4.0, 8.0]);
    }
}
