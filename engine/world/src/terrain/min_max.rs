//! A min-max quadtree of height and slope limits, for culling and for ray casts.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

/// Heightmap cells along the side of a leaf, if the heights are all in memory.
pub(super) const LEAF_CELLS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct HeightBounds {
    pub low: f32,
    pub high: f32,
    /// Rise per metre.
    pub steepest: f32,
}

impl HeightBounds {
    const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, steepest: 0.0 };

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            steepest: self.steepest.max(other.steepest),
        }
    }
}

pub(super) struct Level {
    pub count: UVec2,
    nodes: Vec<HeightBounds>,
}

impl Level {
    pub fn node(&self, at: UVec2) -> HeightBounds {
        self.nodes[(at.y * self.count.x + at.x) as usize]
    }

    fn union(&self, first: UVec2, last: UVec2) -> HeightBounds {
        let last = last.min(self.count - 1);
        let first = first.min(last);
        let nodes =
            (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| UVec2::new(x, z)));
        nodes.map(|at| self.node(at)).fold(HeightBounds::EMPTY, HeightBounds::union)
    }

    fn fill(&mut self, first: UVec2, last: UVec2, bounds: impl Fn(UVec2) -> HeightBounds + Sync) {
        let last = last.min(self.count - 1);
        let rows = self.nodes.par_chunks_mut(self.count.x as usize).enumerate();
        rows.take(last.y as usize + 1).skip(first.y as usize).for_each(|(z, row)| {
            for x in first.x..=last.x {
                row[x as usize] = bounds(UVec2::new(x, z as u32));
            }
        });
    }
}

pub(super) struct MinMaxPyramid {
    cells: UVec2,
    pub leaf_cells: u32,
    /// Leaves first. The last level is one node.
    pub levels: Vec<Level>,
}

impl MinMaxPyramid {
    pub fn new(cells: UVec2, leaf_cells: u32) -> Self {
        let leaves = (cells + leaf_cells - 1) / leaf_cells;
        let counts =
            std::iter::successors(Some(leaves), |n| (*n != UVec2::ONE).then(|| (n + 1) / 2));
        let level = |count: UVec2| Level {
            count,
            nodes: vec![HeightBounds::EMPTY; count.element_product() as usize],
        };
        Self { cells, leaf_cells, levels: counts.map(level).collect() }
    }

    /// Takes in changes to the samples from `first` to `last`. `measure` is given a leaf, with its first
    /// and last sample. Those take in one more all round, since they shape the gradient within it.
    pub fn refresh(
        &mut self,
        [first, last]: [UVec2; 2],
        measure: impl Fn(UVec2, [UVec2; 2]) -> HeightBounds + Sync,
    ) {
        let (cells, side) = (self.cells, self.leaf_cells);
        let (mut first, mut last) =
            (first.saturating_sub(UVec2::splat(2)) / side, (last + 1) / side);
        self.levels[0].fill(first, last, |leaf| {
            measure(
                leaf,
                [(leaf * side).saturating_sub(UVec2::ONE), ((leaf + 1) * side + 1).min(cells)],
            )
        });
        for index in 1..self.levels.len() {
            (first, last) = (first / 2, last / 2);
            let (finer, coarser) = self.levels.split_at_mut(index);
            coarser[0].fill(first, last, |at| finer[index - 1].union(at * 2, at * 2 + 1));
        }
    }

    pub fn of_cells(&self, first: UVec2, last: UVec2) -> HeightBounds {
        let (first, last) = (first / self.leaf_cells, last / self.leaf_cells);
        let span = (last - first).max_element().max(1);
        let level = (span.ilog2() as usize).min(self.levels.len() - 1);
        self.levels[level].union(first >> level as u32, last >> level as u32)
    }
}

pub(super) fn measure(
    [first, last]: [UVec2; 2],
    spacing: Vec2,
    at: impl Fn(u32, u32) -> f32,
) -> HeightBounds {
    let (mut bounds, mut step) = (HeightBounds::EMPTY, Vec2::ZERO);
    for z in first.y..=last.y {
        for x in first.x..=last.x {
            let height = at(x, z);
            let next = Vec2::new(at((x + 1).min(last.x), z), at(x, (z + 1).min(last.y)));
            step = step.max((next - height).abs());
            bounds.low = bounds.low.min(height);
            bounds.high = bounds.high.max(height);
        }
    }
    HeightBounds { steepest: (step / spacing).length(), ..bounds }
}
