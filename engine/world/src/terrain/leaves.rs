//! The leaves of a streamed heightmap's min-max quadtree, measured row by row as it is cut up.

use glam::{UVec2, Vec2};
use rainshadow_core::codec::{Parsed, Reader, Writer};

use super::min_max::HeightBounds;
use super::tiles::HeightScale;

/// A leaf has at least this many cells along its side, and a terrain at most this many leaves.
const LEAST_CELLS: u32 = 32;
const MAX_LEAVES: u32 = 1024;

/// The least and greatest value, and the greatest step along X and along Z.
type LeafLimits = [f32; 4];
const NO_LIMITS: LeafLimits = [f32::INFINITY, f32::NEG_INFINITY, 0.0, 0.0];

pub(crate) struct LeafSurvey {
    pub(super) cells: UVec2,
    pub(super) leaf_cells: u32,
    limits: Vec<LeafLimits>,
    previous: Vec<f32>,
    rows_seen: u32,
}

impl LeafSurvey {
    pub fn new(count: UVec2) -> Self {
        let cells = count - 1;
        let leaf_cells =
            cells.max_element().div_ceil(MAX_LEAVES).next_power_of_two().max(LEAST_CELLS);
        let leaves = (cells + leaf_cells - 1) / leaf_cells;
        let limits = vec![NO_LIMITS; leaves.element_product() as usize];
        Self { cells, leaf_cells, limits, previous: Vec::new(), rows_seen: 0 }
    }

    /// A leaf takes in one more sample all round, since those shape the gradient within it.
    pub fn push(&mut self, row: &[f32]) {
        let (z, side) = (self.rows_seen, self.leaf_cells);
        let leaves = (self.cells + side - 1) / side;
        let above = if z == 0 { row } else { &self.previous };
        for x in 0..leaves.x {
            let span = (x * side).saturating_sub(1) as usize
                ..=((x + 1) * side + 1).min(self.cells.x) as usize;
            let (mut own, mut west) = (NO_LIMITS, row[*span.start()]);
            for (&here, &north) in row[span.clone()].iter().zip(&above[span]) {
                own = widest(own, [here, here, (here - west).abs(), (here - north).abs()]);
                west = here;
            }
            for leaf in z.saturating_sub(2) / side..=((z + 1) / side).min(leaves.y - 1) {
                let limits = &mut self.limits[(leaf * leaves.x + x) as usize];
                *limits = widest(*limits, own);
            }
        }
        self.previous.clear();
        self.previous.extend(row);
        self.rows_seen += 1;
    }

    pub fn write(&self, to: &mut Writer) {
        to.list(&self.limits);
    }

    pub fn read(from: &mut Reader<'_>, count: UVec2) -> Parsed<Self> {
        let (empty, limits) = (Self::new(count), from.list::<LeafLimits>()?);
        let is_sound = limits.len() == empty.limits.len()
            && limits.as_flattened().iter().all(|value| value.is_finite());
        is_sound.then_some(Self { limits, ..empty }).ok_or("it does not fit the heightmap".into())
    }

    pub(super) fn bounds(&self, leaf: UVec2, scale: HeightScale, spacing: Vec2) -> HeightBounds {
        let width = self.cells.x.div_ceil(self.leaf_cells);
        let [low, high, across, down] = self.limits[(leaf.y * width + leaf.x) as usize];
        let (low, high) = (scale.apply(low), scale.apply(high));
        let steepest = (Vec2::new(across, down) * scale.scale as f32 / spacing).length();
        HeightBounds { low: low.min(high), high: low.max(high), steepest }
    }
}

fn widest(one: LeafLimits, other: LeafLimits) -> LeafLimits {
    [one[0].min(other[0]), one[1].max(other[1]), one[2].max(other[2]), one[3].max(other[3])]
}
