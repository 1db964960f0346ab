//! A square grid of numbers whose outer samples lie on the edges of the unit square.

use glam::Vec2;
use rayon::prelude::*;

#[derive(Clone)]
pub(super) struct Grid {
    pub side: usize,
    pub values: Vec<f32>,
}

impl Grid {
    /// `value` is given each sample's index and place.
    pub fn from_fn(side: usize, value: impl Fn(usize, Vec2) -> f32 + Sync) -> Self {
        let place = |index: usize| {
            Vec2::new((index % side) as f32, (index / side) as f32) / (side - 1) as f32
        };
        Self {
            side,
            values: (0..side * side)
                .into_par_iter()
                .map(|index| value(index, place(index)))
                .collect(),
        }
    }

    /// The sample `[dx, dy]` away from `index`, or the nearest one on the edge.
    pub fn beside(&self, index: usize, [dx, dy]: [isize; 2]) -> f32 {
        let step = |from: usize, by| from.saturating_add_signed(by).min(self.side - 1);
        self.values[step(index / self.side, dy) * self.side + step(index % self.side, dx)]
    }

    /// The rise from one sample to the next.
    pub fn steepness(&self, index: usize) -> f32 {
        let across = |dx, dy| (self.beside(index, [dx, dy]) - self.beside(index, [-dx, -dy])) / 2.0;
        across(1, 0).hypot(across(0, 1))
    }

    /// Catmull-Rom interpolation.
    pub fn sample(&self, place: Vec2) -> f32 {
        let grid = place.clamp(Vec2::ZERO, Vec2::ONE) * (self.side - 1) as f32;
        let index = grid.y as usize * self.side + grid.x as usize;
        let cubic = |[a, b, c, d]: [f32; 4], t: f32| {
            b + 0.5
                * t
                * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        let row = |dy| cubic([-1, 0, 1, 2].map(|dx| self.beside(index, [dx, dy])), grid.x.fract());
        cubic([-1, 0, 1, 2].map(row), grid.y.fract())
    }

    pub fn blurred(&self, passes: u32) -> Self {
        let along = |grid: &Self, [dx, dy]: [isize; 2]| {
            Self::from_fn(grid.side, |index, _| {
                0.5 * grid.values[index]
                    + 0.25 * (grid.beside(index, [dx, dy]) + grid.beside(index, [-dx, -dy]))
            })
        };
        (0..passes).fold(self.clone(), |grid, _| along(&along(&grid, [1, 0]), [0, 1]))
    }
}
