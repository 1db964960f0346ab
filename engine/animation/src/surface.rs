//! A bare triangle mesh, with its edges and its nearest point to any other.

use std::ops::{Add, Mul};

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{PointQuery, PointQueryWithLocation};
use parry3d::shape::Triangle;

#[derive(Clone, Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub struct Edge {
    /// In the order in which one of its triangles runs through them.
    pub ends: [usize; 2],
    /// If it lies between just two triangles: each with its far corner, that triangle first.
    pub wings: Option<[(usize, usize); 2]>,
}

impl Surface {
    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.positions[corner as usize])
    }

    /// As long as the triangle's area.
    pub fn normal(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        0.5 * (b - a).cross(c - a)
    }

    pub fn area(&self) -> f32 {
        self.triangles.iter().map(|triangle| self.normal(*triangle).length()).sum()
    }

    pub fn length(&self, [a, b]: [usize; 2]) -> f32 {
        self.positions[a].distance(self.positions[b])
    }

    pub fn edges(&self) -> Vec<Edge> {
        let mut halves = Vec::with_capacity(3 * self.triangles.len());
        for (number, &[a, b, c]) in self.triangles.iter().enumerate() {
            for [from, to, far] in [[a, b, c], [b, c, a], [c, a, b]] {
                halves.push(([from.min(to), from.max(to)], [from, to], (number, far as usize)));
            }
        }
        halves.sort_unstable();
        let edges = halves.chunk_by(|one, other| one.0 == other.0).map(|shared| Edge {
            ends: shared[0].1.map(|end| end as usize),
            wings: if let [one, other] = shared { Some([one.2, other.2]) } else { None },
        });
        edges.collect()
    }

    /// The triangles round each vertex.
    pub fn fans(&self) -> Vec<Vec<usize>> {
        let mut fans = vec![Vec::new(); self.positions.len()];
        for (number, triangle) in self.triangles.iter().enumerate() {
            triangle.iter().for_each(|corner| fans[*corner as usize].push(number));
        }
        fans
    }

    /// The vertices round each vertex, in ascending order.
    pub fn rings(&self) -> Vec<Vec<usize>> {
        let mut rings = vec![Vec::new(); self.positions.len()];
        for Edge { ends: [a, b], .. } in self.edges() {
            rings[a].push(b);
            rings[b].push(a);
        }
        rings
    }

    /// Drops triangles that have a corner twice or that repeat another, and then the vertices that
    /// none uses. Returns the former number of each vertex that is left.
    pub fn tidy(&mut self) -> Vec<usize> {
        let sorted = |triangle: &[u32; 3]| {
            let mut corners = *triangle;
            corners.sort_unstable();
            corners
        };
        self.triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        self.triangles.sort_by_key(sorted);
        self.triangles.dedup_by_key(|triangle| sorted(triangle));
        let mut kept = self.triangles.as_flattened().to_vec();
        kept.sort_unstable();
        kept.dedup();
        for corner in self.triangles.as_flattened_mut() {
            *corner = kept.partition_point(|vertex| vertex < corner) as u32;
        }
        self.positions = kept.iter().map(|vertex| self.positions[*vertex as usize]).collect();
        kept.into_iter().map(|vertex| vertex as usize).collect()
    }
}

/// A point of a triangle, by its barycentric weights.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SurfacePoint {
    pub corners: [u32; 3],
    pub weights: [f32; 3],
}

impl SurfacePoint {
    /// Interpolates values that are given for each vertex.
    #[inline]
    pub fn sample<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> T {
        let part = |corner: usize| values[self.corners[corner] as usize] * self.weights[corner];
        part(0) + part(1) + part(2)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.corners.map(|corner| corner as usize).into_iter().zip(self.weights)
    }
}

/// Finds nearest points, through a bounding volume hierarchy.
pub struct SurfaceIndex(Bvh);

impl SurfaceIndex {
    pub fn new(surface: &Surface) -> Self {
        let boxes = surface.triangles.iter().map(|at| Aabb::from_points(surface.corners(*at)));
        Self(Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate()))
    }

    /// `surface` is the one that was indexed, and has a triangle.
    pub fn nearest(&self, surface: &Surface, point: Vec3) -> SurfacePoint {
        let within = |number: u32| {
            let corners = surface.triangles[number as usize];
            let [a, b, c] = surface.corners(corners);
            let (_, place) =
                Triangle::new(a, b, c).project_local_point_and_get_location(point, true);
            // A triangle with no area has no barycentric coordinates.
            let weights = place.barycentric_coordinates().filter(|at| Vec3::from(*at).is_finite());
            SurfacePoint { corners, weights: weights.unwrap_or([1.0, 0.0, 0.0]) }
        };
        let best = self.0.find_best(
            f32::MAX,
            |node, _| node.aabb().distance_to_local_point(point, true),
            |number, _| Some(within(number).sample(&surface.positions).distance(point)),
        );
        within(best.map_or(0, |(number, _)| number))
    }
}
