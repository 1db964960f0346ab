//! The ground as waves feel it: a quadratic B-spline over a lattice of its heights.
//! `shaders/water/shore.wgsl` is its twin.

use glam::{DVec2, Vec2};
use rainshadow_core::geometry::Area;

use super::tile::spline_weights;
use crate::terrain::Heightfield;
use crate::terrain::tiles::HeightHold;

/// Nodes are from this to twice this many metres apart.
const LEAST_SPACING: f64 = 2.5;

/// One lattice over the terrain.
#[derive(Clone, Copy)]
pub struct SeaBed<'a> {
    heights: &'a Heightfield,
    /// Nodes are 2 to this power of the heightmap's samples apart.
    exponent: i32,
}

/// The nine nodes around the last place that was asked for.
pub(super) type BedPatch = Option<(DVec2, [[f32; 3]; 3])>;

impl<'a> SeaBed<'a> {
    /// The finest, which `World::water_at` uses.
    pub fn new(heights: &'a Heightfield) -> Self {
        let exponent = (LEAST_SPACING / heights.spacing().max_element()).log2().ceil() as i32;
        Self { heights, exponent }
    }

    /// With its spacing doubled `times` over.
    pub fn coarsened(self, times: u32) -> Self {
        Self { exponent: self.exponent + times as i32, ..self }
    }

    /// The metres between nodes.
    pub fn spacing(self) -> DVec2 {
        self.heights.spacing() * 2f64.powi(self.exponent)
    }

    /// Has the heights in `area` read in the background. Returns whether they are in memory.
    pub fn hold(self, area: Area, hold: &mut HeightHold) -> bool {
        self.heights.hold_vertices(self.exponent.max(0) as u32, area, hold)
    }

    /// A node's height. Unless it `may_wait`, streamed heights give only a likeness.
    pub fn node(self, node: DVec2, may_wait: bool) -> f32 {
        let (heights, grid) = (self.heights, node * 2f64.powi(self.exponent));
        let within = grid.clamp(DVec2::ZERO, (heights.count() - 1).as_dvec2());
        let height = match u32::try_from(self.exponent) {
            _ if !may_wait => heights.rough_height_at(within * heights.spacing()),
            Ok(level) if heights.is_streamed() => heights.vertex_height(level, within),
            Ok(_) => heights.sample(within.as_uvec2().into()),
            Err(_) => heights.height_at(within * heights.spacing()),
        };
        // Beyond the terrain it falls away, too steeply for surf.
        height - 2.0 * ((grid - within) * heights.spacing()).length() as f32
    }

    /// Whether it is all lower than `height` within `reach` metres of a place.
    pub(super) fn is_below(self, height: f64, place: DVec2, reach: f64) -> bool {
        let area = Area::around(place, 1.5 * self.spacing() + reach);
        f64::from(self.heights.bounds(area).high) < height
    }

    /// The height, and its rise per metre.
    pub(super) fn at(self, place: DVec2, patch: &mut BedPatch) -> (f32, Vec2) {
        let grid = place / self.spacing();
        let middle = (grid + 0.5).floor();
        patch.take_if(|(held, _)| *held != middle);
        let (_, rows) = patch.get_or_insert_with(|| {
            let row = |z| [-1.0, 0.0, 1.0].map(|x| self.node(middle + DVec2::new(x, z), true));
            (middle, [-1.0, 0.0, 1.0].map(row))
        });
        let within = (grid - middle).as_vec2();
        let (weights, slopes) =
            (spline_weights(within), [within - 0.5, -2.0 * within, within + 0.5]);
        let sum = |across: [Vec2; 3], down: [Vec2; 3]| {
            let row =
                |z: usize| (0..3).map(|x| (rows[z][x] - rows[1][1]) * across[x].x).sum::<f32>();
            (0..3).map(|z| row(z) * down[z].y).sum::<f32>()
        };
        let rise = Vec2::new(sum(slopes, weights), sum(weights, slopes));
        (rows[1][1] + sum(weights, weights), rise / self.spacing().as_vec2())
    }
}
