//! One tile's ground as a heightfield. It is sampled from the smooth surface that is drawn, and then
//! thinned to the coarsest grid that stays close to that.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_world::Terrain;
use rapier3d_f64::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags};
use rapier3d_f64::parry::utils::Array2;
use rapier3d_f64::prelude::SharedShape;

use crate::shapes::PlacedShape;

/// Along each side, at the finest.
const CELLS: u32 = 64;
/// A coarser grid may miss a sample by this many metres.
const TOLERANCE: f64 = 0.015;

#[derive(PartialEq)]
pub struct GroundPatch {
    area: Area,
    /// North row first.
    heights: Vec<f64>,
    /// For each cell, if any is one.
    holes: Option<Vec<bool>>,
}

fn grid(side: u32) -> impl Iterator<Item = UVec2> {
    (0..side * side).map(move |at| UVec2::new(at % side, at / side))
}

impl GroundPatch {
    /// It is `None` beyond the terrain.
    pub fn sample(terrain: &Terrain, tile: Area) -> Option<Self> {
        let area = tile.intersection(Area::between(DVec2::ZERO, terrain.size()));
        let area = area.filter(|area| (area.max - area.min).min_element() > 1e-3)?;
        let place = |at: DVec2| area.min + (area.max - area.min) * at / f64::from(CELLS);
        let corners = grid(CELLS + 1).map(|at| place(at.as_dvec2()));
        let middles = grid(CELLS).map(|at| place(at.as_dvec2() + 0.5));
        let holes = Vec::from_iter(middles.map(|at| terrain.is_hole(at.x, at.y)));
        let heights = corners.map(|at| terrain.height_at(at.x, at.y)).collect();
        Some(Self { area, heights, holes: holes.contains(&true).then_some(holes) })
    }

    fn at(&self, sample: UVec2) -> f64 {
        self.heights[(sample.y * (CELLS + 1) + sample.x) as usize]
    }

    /// The height at a place, counted in cells, on the triangles of every `stride`th sample.
    fn on_grid(&self, place: DVec2, stride: u32) -> f64 {
        let first = (place.as_uvec2() / stride * stride).min(UVec2::splat(CELLS - stride));
        let DVec2 { x, y } = (place - first.as_dvec2()) / f64::from(stride);
        let [near, east, south, far] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|step| self.at(first + step * stride));
        if x + y <= 1.0 {
            near + (east - near) * x + (south - near) * y
        } else {
            far + (south - far) * (1.0 - x) + (east - far) * (1.0 - y)
        }
    }

    /// It is `None` in a hole, and beyond the patch.
    pub fn height(&self, position: DVec2) -> Option<f64> {
        let place = (position - self.area.min) / (self.area.max - self.area.min) * f64::from(CELLS);
        let cell = place.as_uvec2().min(UVec2::splat(CELLS - 1));
        let is_hole =
            self.holes.as_ref().is_some_and(|holes| holes[(cell.y * CELLS + cell.x) as usize]);
        (self.area.contains(position) && !is_hole).then(|| self.on_grid(place, 1))
    }

    pub fn shape(&self) -> PlacedShape {
        let is_close = |stride: &u32| {
            grid(CELLS + 1)
                .all(|at| (self.on_grid(at.as_dvec2(), *stride) - self.at(at)).abs() <= TOLERANCE)
        };
        let stride = [64, 32, 16, 8, 4, 2]
            .into_iter()
            .filter(|_| self.holes.is_none())
            .find(is_close)
            .unwrap_or(1);
        let (side, base) = ((CELLS / stride + 1) as usize, self.heights[0]);
        let heights = Array2::from_fn(side, side, |row, column| {
            self.at(UVec2::new(column as u32, row as u32) * stride) - base
        });
        let size: DVec3 = (self.area.max - self.area.min).extend(1.0).xzy();
        // Without the flag, a box that slides would trip on the edges between triangles.
        let mut field =
            HeightField::with_flags(heights, size, HeightFieldFlags::FIX_INTERNAL_EDGES);
        for (cell, _) in
            grid(CELLS).zip(self.holes.iter().flatten()).filter(|(_, is_hole)| **is_hole)
        {
            field.set_cell_status(
                cell.y as usize,
                cell.x as usize,
                HeightFieldCellStatus::CELL_REMOVED,
            );
        }
        PlacedShape::at(
            self.area.min.midpoint(self.area.max).extend(base).xzy(),
            SharedShape::new(field),
        )
    }
}
