//! Convex hulls by incremental insertion. Which faces a point sees is decided exactly, on an integer
//! grid, because the corners of cut pieces are nearly all coplanar with others.

use glam::{DVec3, I64Vec3};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Bounds;

use crate::mass::MassProperties;
use crate::plane::edges;

/// Steps along each side of the points' box. A triple product of such lengths fits in an `i64`.
const GRID: f64 = (1 << 20) as f64;
/// A point within this many steps of the hull is not worth a corner.
const SLACK: f64 = 2.0;

/// A convex polyhedron with some volume.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvexHull {
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

struct Facet {
    corners: [usize; 3],
    normal: I64Vec3,
    offset: i64,
    slack: i64,
}

impl Facet {
    fn new(corners: [usize; 3], grid: &[I64Vec3]) -> Self {
        let [a, b, c] = corners.map(|corner| grid[corner]);
        let normal = (b - a).cross(c - a);
        let slack = (SLACK * normal.as_dvec3().length()) as i64;
        Self { corners, normal, offset: normal.dot(a), slack }
    }

    fn height(&self, point: I64Vec3) -> i64 {
        self.normal.dot(point) - self.offset
    }
}

impl ConvexHull {
    /// The hull of points, which must be finite and not all in one plane.
    pub fn new(points: impl IntoIterator<Item = DVec3>) -> Result<Self> {
        let mut points = Vec::from_iter(points);
        if !points.iter().all(|point| point.abs().cmplt(DVec3::splat(1e15)).all()) {
            return Err(Error::argument("hull", "a point is not finite, or is beyond 10¹⁵"));
        }
        let bounds: Bounds = points.iter().copied().map(Bounds::of_point).collect();
        let steps = GRID / bounds.size().max(DVec3::splat(1e-12));
        let snap = |point: &DVec3| ((point - bounds.centre()) * steps).round().as_i64vec3();
        // With the farthest first, most of the others are inside by the time that they are tried.
        points.sort_by_cached_key(|point| -snap(point).length_squared());
        let grid = Vec::from_iter(points.iter().map(snap));
        let mut facets = tetrahedron(&grid)
            .ok_or_else(|| Error::argument("hull", "its points enclose no volume"))?;
        for (index, point) in grid.iter().copied().enumerate() {
            if facets.iter().all(|facet| facet.height(point) <= facet.slack) {
                continue;
            }
            let mut seen = Vec::new();
            for facet in facets.extract_if(.., |facet| facet.height(point) > 0) {
                seen.extend(edges(&facet.corners));
            }
            seen.sort_unstable();
            let horizon = seen.iter().filter(|[a, b]| seen.binary_search(&[*b, *a]).is_err());
            facets.extend(horizon.map(|[a, b]| Facet::new([*a, *b, index], &grid)));
        }
        let mut used = Vec::from_iter(facets.iter().flat_map(|facet| facet.corners));
        used.sort_unstable();
        used.dedup();
        let renumber = |corner| used.partition_point(|other| *other < corner) as u32;
        Ok(Self {
            triangles: facets.iter().map(|facet| facet.corners.map(renumber)).collect(),
            points: used.iter().map(|index| points[*index]).collect(),
        })
    }

    /// Its corners.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// Its surface, anticlockwise from outside.
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|corners| corners.map(|corner| self.points[corner as usize]))
    }

    /// Its volume, centre and inertia.
    pub fn mass(&self) -> MassProperties {
        MassProperties::of(self.triangles())
    }

    /// Of its surface.
    pub fn area(&self) -> f64 {
        self.triangles().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    }

    pub(crate) fn moved(&self, by: DVec3) -> Self {
        let points = self.points.iter().map(|point| point + by).collect();
        Self { points, triangles: self.triangles.clone() }
    }
}

fn tetrahedron(grid: &[I64Vec3]) -> Option<Vec<Facet>> {
    let first = *grid.first()?;
    let best = |score: &dyn Fn(I64Vec3) -> i64| {
        (0..grid.len()).max_by_key(|index| score(grid[*index] - first)).unwrap_or(0)
    };
    let b = best(&|offset| offset.length_squared());
    let c = best(&|offset| offset.cross(grid[b] - first).abs().max_element());
    let base = Facet::new([0, b, c], grid);
    let d = best(&|offset| offset.dot(base.normal).abs());
    let height = base.height(grid[d]);
    let [b, c] = if height > 0 { [c, b] } else { [b, c] };
    let faces = [[0, b, c], [b, 0, d], [c, b, d], [0, c, d]];
    (height.abs() > base.slack / 2).then(|| faces.map(|corners| Facet::new(corners, grid)).into())
}
