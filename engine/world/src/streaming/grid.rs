//! Which cell a place lies in.

use glam::{DMat2, DVec2, DVec3, IVec2, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellShape {
    Square,
    /// In rows along X, each half a cell east of the row to its north.
    Hexagon,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub shape: CellShape,
    /// Metres between the centres of neighbours.
    pub size: f64,
}

impl Grid {
    /// To coordinates that are whole at the corners of squares, or at the centres of hexagons.
    pub fn lattice_from_world(self) -> DMat2 {
        let down = match self.shape {
            CellShape::Square => DVec2::Y,
            CellShape::Hexagon => DVec2::new(0.5, 0.75f64.sqrt()),
        };
        (DMat2::from_cols(DVec2::X, down) * self.size).inverse()
    }

    pub fn centre(self, cell: IVec2) -> DVec2 {
        let offset = if self.shape == CellShape::Square { 0.5 } else { 0.0 };
        self.lattice_from_world().inverse() * (cell.as_dvec2() + offset)
    }

    pub fn cell_at(self, position: DVec2) -> IVec2 {
        if self.shape == CellShape::Square {
            return (position / self.size).floor().as_ivec2();
        }
        // A hexagon's three cube coordinates sum to zero, so the worst rounded one gives way.
        let place = self.lattice_from_world() * position;
        let cube = place.extend(-place.x - place.y);
        let rounded = cube.round();
        let worst = DVec3::AXES[(rounded - cube).abs().max_position()];
        (rounded - worst * rounded.element_sum()).xy().as_ivec2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rainshadow_core::math::Random;

    #[test]
    fn a_place_lies_in_the_hexagon_with_the_nearest_centre() {
        let (grid, mut random) = (Grid { shape: CellShape::Hexagon, size: 37.0 }, Random::new(3));
        let centre = |cell| grid.centre(cell);
        for _ in 0..2000 {
            let place = DVec2::from([(); 2].map(|()| random.between(-900.0, 900.0).into()));
            let cell = grid.cell_at(place);
            for step in (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)) {
                assert!(place.distance(centre(cell)) <= place.distance(centre(cell + step)) + 1e-9);
            }
        }
    }
}
