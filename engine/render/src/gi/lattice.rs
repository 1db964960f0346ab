//! The geometry of the clipmap: boxes of cells in lattices that are fixed in the world.

use glam::{DMat4, DVec3, DVec4, IVec3};
use rainshadow_core::geometry::Bounds;

pub(crate) const MAX_CASCADES: usize = 6;
/// Along a cascade's side. Each cell has a probe.
pub(crate) const CELLS: i32 = 16;
/// Along a cell's side.
pub(crate) const CELL_NODES: i32 = 4;
/// Metres between the first cascade's nodes.
const FINEST_SPACING: f64 = 0.25;
/// Node 0 of every cascade. Floors and walls favour round numbers, and a node in one would be on neither side.
const ORIGIN: DVec3 = DVec3::new(0.0371, 0.1613, 0.0593);

/// A box of one cascade's cells. It is never empty, and `max` lies just outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CellBox {
    pub(super) cascade: usize,
    pub(super) min: IVec3,
    pub(super) max: IVec3,
}

impl CellBox {
    /// All that a cascade holds. Its probes reach at least seven cells from the camera, every way.
    pub(super) fn around(cascade: usize, camera: DVec3) -> Self {
        let min = cell_at(cascade, camera) + 1 - CELLS / 2;
        Self { cascade, min, max: min + CELLS }
    }

    /// Metres from one node to the next.
    pub fn spacing(self) -> f64 {
        spacing(self.cascade)
    }

    pub(super) fn size(self) -> IVec3 {
        self.max - self.min
    }

    /// From its first node to the end of its last link.
    pub fn bounds(self) -> Bounds {
        let [min, max] = [self.min, self.max]
            .map(|cell| ORIGIN + (cell * CELL_NODES).as_dvec3() * self.spacing());
        Bounds { min, max }
    }

    pub(super) fn clipped(self, min: IVec3, max: IVec3) -> Option<Self> {
        let (min, max) = (self.min.max(min), self.max.min(max));
        min.cmplt(max).all().then_some(Self { min, max, ..self })
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), ..self }
    }

    /// Its cells whose links may cross something within `bounds`.
    pub(super) fn touching(self, bounds: Bounds) -> Option<Self> {
        let [min, max] = [bounds.min, bounds.max].map(|corner| cell_at(self.cascade, corner));
        self.clipped(min, max.saturating_add(IVec3::ONE))
    }

    /// Up to three boxes that hold its cells which `old`, of the same size, does not.
    pub(super) fn without(self, old: Self) -> Vec<Self> {
        let (mut rest, mut slabs) = (Some(self), Vec::new());
        for axis in 0..3 {
            let Some(whole) = rest else { break };
            let between = |low, high| {
                let (mut min, mut max) = (whole.min, whole.max);
                (min[axis], max[axis]) = (low, high);
                whole.clipped(min, max)
            };
            slabs.extend(between(i32::MIN, old.min[axis]).or(between(old.max[axis], i32::MAX)));
            rest = between(old.min[axis], old.max[axis]);
        }
        slabs
    }

    /// Nodes across and down the picture that is drawn along an axis.
    pub(super) fn pixels(self, axis: usize) -> [i32; 2] {
        [1, 2].map(|turn| self.size()[(axis + turn) % 3] * CELL_NODES)
    }

    /// A projection along an axis that puts a pixel's centre on each line of nodes.
    pub fn clip_from_relative(self, axis: usize, camera: DVec3) -> DMat4 {
        let (bounds, half_node) = (self.bounds(), self.spacing() / 2.0);
        let centre = bounds.centre() - half_node - camera;
        let row = |axis: usize, scale: f64| {
            (DVec3::AXES[axis] * scale).extend(-centre[axis] * scale) / bounds.size()[axis]
        };
        let [across, down] = [1, 2].map(|turn| row((axis + turn) % 3, 2.0));
        // The depths reach well past the box, and the fragment stage drops what is outside.
        DMat4::from_cols(across, down, row(axis, 0.5) + DVec4::W * 0.5, DVec4::W).transpose()
    }
}

fn spacing(cascade: usize) -> f64 {
    FINEST_SPACING * f64::from(1 << cascade)
}

fn cell_at(cascade: usize, point: DVec3) -> IVec3 {
    ((point - ORIGIN) / (spacing(cascade) * f64::from(CELL_NODES))).floor().as_ivec3()
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn scrolling_draws_each_new_cell_once_and_no_other() {
        let (mut random, old) = (Random::new(3), CellBox::around(0, DVec3::ZERO));
        let holds = |cells: &CellBox, cell| cells.clipped(cell, cell + 1).is_some();
        for reach in 1..24 {
            let step = DVec3::from([(); 3].map(|()| (random.bits() % (2 * reach)) as f64));
            let new = CellBox::around(0, step - reach as f64);
            let slabs = new.without(old);
            for index in 0..CELLS.pow(3) {
                let cell =
                    new.min + IVec3::new(index, index / CELLS, index / CELLS / CELLS) % CELLS;
                let times = slabs.iter().filter(|slab| holds(slab, cell)).count();
                assert_eq!(times, usize::from(!holds(&old, cell)));
            }
        }
    }

    #[test]
    fn a_projection_puts_nodes_at_the_centres_of_pixels() {
        let camera = DVec3::new(60_003.3, 217.0, -59_998.1);
        let whole = CellBox::around(2, camera);
        let cells = whole.clipped(whole.min + IVec3::new(3, 9, 0), whole.max).unwrap();
        let node = DVec3::new(5.0, 11.0, 40.0);
        let relative = cells.bounds().min + node * cells.spacing() - camera;
        for axis in 0..3 {
            let clip = cells.clip_from_relative(axis, camera).transform_point3(relative);
            for (side, pixels) in cells.pixels(axis).into_iter().enumerate() {
                let pixel = (clip[side] + 1.0) / 2.0 * f64::from(pixels);
                assert!((pixel - 0.5 - node[(axis + side + 1) % 3]).abs() < 1e-6);
            }
        }
    }
}
