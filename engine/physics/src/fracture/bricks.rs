//! Bricks in a running bond, and planks, which are long bricks laid along a part's own grain.

use glam::DVec3;
use rayon::prelude::*;

use super::clip::halves;
use super::solid::Solid;
use crate::plane::{Plane, edges, vector_area};

/// Even divisions along an axis.
#[derive(Clone, Copy)]
struct Ruler {
    axis: DVec3,
    start: f64,
    length: f64,
    count: f64,
}

impl Ruler {
    fn over(solids: &[Solid], axis: DVec3) -> Self {
        let places = || solids.iter().flat_map(|solid| &solid.points).map(|point| point.dot(axis));
        let start = places().fold(f64::INFINITY, f64::min);
        Self { axis, start, length: places().fold(start, f64::max) - start, count: 1.0 }
    }

    /// A whole number of divisions, as near to `size` as can be.
    fn divided(self, size: f64) -> Self {
        Self { count: (self.length / size).round().max(1.0), ..self }
    }

    fn slices(self, solids: &[Solid], shift: f64, tolerance: f64) -> Vec<Vec<Solid>> {
        let shift = if self.count > 1.0 { shift } else { 0.0 };
        let cuts = (1..(self.count + shift).ceil() as usize).map(|cut| Plane {
            normal: self.axis,
            offset: self.start + (cut as f64 - shift) * self.length / self.count,
        });
        slices(solids.to_vec(), &Vec::from_iter(cuts), tolerance)
    }
}

fn slices(solids: Vec<Solid>, cuts: &[Plane], tolerance: f64) -> Vec<Vec<Solid>> {
    let middle = cuts.len() / 2;
    let Some(cut) = cuts.get(middle) else { return vec![solids] };
    let [low, high] = halves(&solids, *cut, tolerance);
    let mut all = slices(low, &cuts[..middle], tolerance);
    all.extend(slices(high, &cuts[middle + 1..], tolerance));
    all
}

pub struct Bond {
    /// Along a course, from course to course, and through the wall.
    rulers: [Ruler; 3],
    /// How far every other course is shifted, as a share of a brick.
    stagger: f64,
}

impl Bond {
    /// Level courses, which run along X or Z, whichever is the longer side.
    pub fn bricks(solids: &[Solid], size: [f64; 3], stagger: f64) -> Self {
        let [x, y, z] = DVec3::AXES.map(|axis| Ruler::over(solids, axis));
        let rulers = if x.length >= z.length { [x, y, z] } else { [z, y, x] };
        Self { rulers: [0, 1, 2].map(|at| rulers[at].divided(size[at])), stagger }
    }

    /// Boards in the plane of the largest face. They run the length of a beam, and up a wall or a roof.
    pub fn planks(solids: &[Solid], [length, width]: [f64; 2], stagger: f64) -> Self {
        let faces = solids.iter().flat_map(|solid| solid.faces.iter().map(|it| solid.polygon(it)));
        let area = |polygon: &[DVec3]| vector_area(polygon).length();
        let face = faces.max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or_default();
        let normal = vector_area(&face).normalize_or(DVec3::Z);
        let edge = (edges(&face).map(|[from, to]| (to - from).reject_from_normalized(normal)))
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .and_then(DVec3::try_normalize)
            .unwrap_or_else(|| normal.any_orthonormal_vector());
        let [long, short, through] =
            [edge, normal.cross(edge), normal].map(|axis| Ruler::over(solids, axis));
        let is_beam = short.length < 3.0 * width;
        let stands_up = short.axis.y.abs() > long.axis.y.abs() + 1e-3;
        let [grain, across] = if stands_up && !is_beam { [short, long] } else { [long, short] };
        let rulers = [grain.divided(length), across.divided(width), through.divided(width)];
        Self { rulers, stagger }
    }

    /// The most pieces that it can make, islands aside.
    pub fn cells(&self) -> f64 {
        let [along, courses, through] = self.rulers.map(|ruler| ruler.count);
        (along + self.stagger.ceil()) * courses * through
    }

    pub fn cut(&self, solids: &[Solid], tolerance: f64) -> Vec<Vec<Solid>> {
        let [along, courses, through] = self.rulers;
        let lay = |(number, course): (usize, Vec<Solid>)| {
            let bricks = along.slices(&course, self.stagger * (number % 2) as f64, tolerance);
            bricks.into_iter().flat_map(move |brick| through.slices(&brick, 0.0, tolerance))
        };
        let courses = courses.slices(solids, 0.0, tolerance);
        courses.into_par_iter().enumerate().flat_map_iter(lay).collect()
    }
}
