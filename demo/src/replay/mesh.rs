//! A recorded shape, made ready to draw and to pick.

use std::cell::OnceCell;
use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use rainshadow::glam::{DAffine3, DMat3, DVec3, Vec3};
use rainshadow::wgpu;
use rainshadow_physics::recording::{RecordedShape, RecordedShapeKind};

/// Two triangles whose normals agree better than this are one face, with no edge between them.
const FLAT: f32 = 0.9999;

/// Triangles share no corners, so that the shader can tell which corner each is.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Corner {
    position: Vec3,
    /// Bit `n` is set if the side that faces the triangle's corner `n` is an edge.
    edges: u32,
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub struct Extent {
    pub centre: DVec3,
    pub half: DVec3,
}

impl Extent {
    pub fn round(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| (point, point));
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(Self { centre: (low + high) / 2.0, half: (high - low) / 2.0 })
    }

    pub fn ends(&self) -> [DVec3; 2] {
        [self.centre - self.half, self.centre + self.half]
    }

    /// Arvo's method.
    pub fn moved(&self, by: &DAffine3) -> Self {
        Self { centre: by.transform_point3(self.centre), half: DMat3::abs(&by.matrix3) * self.half }
    }
}

pub struct SolidMesh {
    /// The shape's, in its recording.
    pub number: u64,
    pub kind: RecordedShapeKind,
    pub corners: Vec<Corner>,
    pub extent: Extent,
    /// The corners, once they have been drawn.
    pub buffer: OnceCell<wgpu::Buffer>,
}

impl SolidMesh {
    pub fn new(number: u64, RecordedShape { kind, vertices, indices }: RecordedShape) -> Self {
        let triangles = indices.as_chunks::<3>().0;
        let points = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize]);
        // Every line of a heightfield's grid is drawn, as it shows how fine the ground is.
        let masks = if kind == RecordedShapeKind::Heightfield {
            Vec::from_iter(triangles.iter().map(|triangle| grid_lines(points(triangle))))
        } else {
            creases(triangles, points)
        };
        let corners = triangles.iter().zip(masks).flat_map(|(triangle, edges)| {
            points(triangle).map(|position| Corner { position, edges })
        });
        let extent = Extent::round(vertices.iter().map(|it| it.as_dvec3()))
            .unwrap_or(Extent { centre: DVec3::ZERO, half: DVec3::ZERO });
        Self { number, kind, corners: corners.collect(), extent, buffer: OnceCell::new() }
    }

    /// How far along a ray its nearest triangle is, by Möller and Trumbore's test.
    pub fn raycast(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let miss = (self.extent.centre - origin).cross(direction).length();
        if miss > self.extent.half.length() {
            return None;
        }
        let hits = self.corners.as_chunks::<3>().0.iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|corner| corner.position.as_dvec3());
            let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
            let solved = DVec3::new((origin - a).dot(p), direction.dot(q), (c - a).dot(q));
            let [u, v, distance] = (solved / (b - a).dot(p)).to_array();
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
        });
        hits.min_by(f64::total_cmp)
    }
}

fn mask(is_edge: impl Fn(usize, usize) -> bool) -> u32 {
    (0..3).map(|corner| u32::from(is_edge((corner + 1) % 3, (corner + 2) % 3)) << corner).sum()
}

fn grid_lines(points: [Vec3; 3]) -> u32 {
    mask(|from, to| points[from].x == points[to].x || points[from].z == points[to].z)
}

/// The sides where a surface bends or ends.
fn creases(triangles: &[[u32; 3]], points: impl Fn(&[u32; 3]) -> [Vec3; 3]) -> Vec<u32> {
    let normal = |triangle| {
        let [a, b, c] = points(triangle);
        (b - a).cross(c - a).normalize_or_zero()
    };
    // A side is known by its ends' places, since a mesh may repeat a vertex.
    let side =
        |from: Vec3, to: Vec3| [from, to].map(|end| (end + 0.0).to_array().map(f32::to_bits));
    let mut normals = HashMap::new();
    for triangle in triangles {
        let ([a, b, c], normal) = (points(triangle), normal(triangle));
        normals.extend([side(a, b), side(b, c), side(c, a)].map(|side| (side, normal)));
    }
    let masks = triangles.iter().map(|triangle| {
        let (points, own) = (points(triangle), normal(triangle));
        let neighbour = |from: usize, to: usize| normals.get(&side(points[to], points[from]));
        mask(|from, to| neighbour(from, to).is_none_or(|other| other.dot(own) < FLAT))
    });
    masks.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_has_edges_round_it_and_none_across_it_and_stops_a_ray() {
        let vertices = vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y];
        let (kind, indices) = (RecordedShapeKind::Mesh, vec![0, 1, 2, 0, 2, 3]);
        let mesh = SolidMesh::new(0, RecordedShape { kind, vertices, indices });
        assert_eq!([mesh.corners[0].edges, mesh.corners[3].edges], [0b101, 0b011]);
        assert_eq!(mesh.raycast(DVec3::new(0.2, 0.7, 3.0), DVec3::NEG_Z), Some(3.0));
        assert_eq!(mesh.raycast(DVec3::new(0.5, 1.1, 3.0), DVec3::NEG_Z), None);
        assert_eq!(mesh.raycast(DVec3::new(0.2, 0.7, 3.0), DVec3::Z), None);
    }
}
