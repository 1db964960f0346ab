//! One step of local erosion: stream-power incision along D8 flow, solved implicitly (Braun and Willett 2013),
//! and thermal slumping.

use glam::{DVec2, IVec2};
use rainshadow_core::geometry::Area;

use super::TerrainData;

/// The most cells along a side. A wider brush cuts wider gullies.
const MAX_SIDE: f64 = 96.0;
/// The share of its drop by which a cell is lowered that drains only itself. It grows with the root of the area.
const INCISION: f64 = 0.015;
/// The tangent of the angle of repose, 38°.
const TALUS: f64 = 0.78;

/// How much one step changes the natural ground of an area.
pub(crate) struct ErosionStep {
    area: Area,
    side: i32,
    changes: Vec<f64>,
}

impl ErosionStep {
    pub fn over(area: Area, ground: &TerrainData) -> Self {
        let cells = (area.max - area.min) / ground.heights.spacing();
        let side = cells.max_element().clamp(2.0, MAX_SIDE) as i32 + 1;
        let step = (area.max - area.min) / f64::from(side - 1);
        let place = |index: usize| IVec2::new(index as i32 % side, index as i32 / side);
        let height = |index| ground.natural_height(area.min + place(index).as_dvec2() * step);
        let heights = Vec::from_iter((0..(side * side) as usize).map(height));
        let steepest = |index: usize| {
            let ways = (0..9).map(|way| IVec2::new(way % 3 - 1, way / 3 - 1));
            let lower = ways.filter_map(|way| {
                let next = place(index) + way;
                (next.min_element() >= 0 && next.max_element() < side).then_some(())?;
                let (next, run) =
                    ((next.y * side + next.x) as usize, (way.as_dvec2() * step).length());
                let drop = heights[index] - heights[next];
                (drop > 0.0).then_some((next, drop, run))
            });
            lower.max_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2)))
        };
        let mut downwards = Vec::from_iter(0..heights.len());
        downwards.sort_by(|a, b| heights[*b].total_cmp(&heights[*a]));
        let (mut drained, mut changes) = (vec![1.0; heights.len()], vec![0.0; heights.len()]);
        let flows = Vec::from_iter(
            downwards.into_iter().filter_map(|index| Some((index, steepest(index)?))),
        );
        flows.iter().for_each(|(index, (next, ..))| drained[*next] += drained[*index]);
        // From the lowest up, so that a cell sinks towards where its outlet has sunk to, and never past it.
        for (index, (next, drop, _)) in flows.iter().rev() {
            let power = INCISION * f64::sqrt(drained[*index]);
            changes[*index] = (changes[*next] - drop) * power / (1.0 + power);
        }
        for (index, (next, drop, run)) in flows {
            let slump = (drop - TALUS * run).max(0.0) / 4.0;
            changes[index] -= slump;
            changes[next] += slump;
        }
        Self { area, side, changes }
    }

    pub fn change_at(&self, position: DVec2) -> f64 {
        let last = f64::from(self.side - 1);
        let at = (position - self.area.min) / (self.area.max - self.area.min) * last;
        let cell = at.floor().clamp(DVec2::ZERO, DVec2::splat(last - 1.0));
        let (first, share) = (cell.y as usize * self.side as usize + cell.x as usize, at - cell);
        let row = |at: usize| self.changes[at] * (1.0 - share.x) + self.changes[at + 1] * share.x;
        row(first) * (1.0 - share.y) + row(first + self.side as usize) * share.y
    }
}
