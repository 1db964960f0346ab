//! Triangles under a bounding volume hierarchy (BVH), for rays and overlaps. The BVH and the ray
//! test are parry's.

use glam::{DAffine3, DVec3, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::details::intersection_test_aabb_triangle;
use parry3d::query::{PointQuery, RayCast};
use parry3d::shape::Triangle;
use rainshadow_core::geometry::{Bounds, Ray, Volume, VolumeShape};

use super::ModelData;

/// Triangles are tested this much larger, as a share of the mesh's reach from its origin. In single
/// precision a ray could otherwise slip between two along the edge that they share.
const OVERLAP: f32 = 1e-6;

/// A mesh in its own axes. Every query takes the transform that places it in the world.
pub struct CollisionMesh {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    bvh: Bvh,
    bounds: Bounds,
    margin: f32,
}

impl CollisionMesh {
    /// Joins meshes, each of positions and of indices into them in threes.
    pub fn new(
        meshes: impl IntoIterator<Item = (impl Iterator<Item = Vec3>, impl Iterator<Item = u32>)>,
    ) -> Self {
        let (mut positions, mut indices) = (Vec::new(), Vec::new());
        for (own_positions, own_indices) in meshes {
            indices.extend(own_indices.map(|index| index + positions.len() as u32));
            positions.extend(own_positions);
        }
        let margin =
            OVERLAP * positions.iter().map(|at| at.abs().max_element()).fold(0.0, f32::max);
        let bounds: Bounds = positions.iter().map(|at| Bounds::of_point(at.as_dvec3())).collect();
        let mut mesh = Self {
            triangles: indices.as_chunks().0.to_vec(),
            positions,
            bvh: Bvh::new(),
            bounds: bounds.grown(f64::from(4.0 * margin)),
            margin,
        };
        let boxes = (0..mesh.triangles.len()).map(|index| {
            (index, Aabb::from_points(mesh.corners(index as u32)).loosened(2.0 * margin))
        });
        mesh.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, boxes);
        mesh
    }

    /// All of a model's triangles, at full detail.
    pub fn of(model: &ModelData) -> Self {
        Self::new(model.submeshes.iter().map(|submesh| {
            (submesh.vertices.iter().map(|vertex| vertex.position), submesh.indices.iter().copied())
        }))
    }

    /// What it takes in memory.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.positions[..])
            + size_of_val(&self.triangles[..])
            + self.bvh.total_memory_size()
    }

    /// The distance to the nearest triangle, from either side, and its unit normal towards the ray.
    pub fn raycast(&self, world_from_mesh: DAffine3, ray: Ray) -> Option<(f64, DVec3)> {
        // Single precision is enough once the ray starts at the mesh's own box.
        let mesh_from_world = world_from_mesh.matrix3.inverse();
        let local = Ray {
            origin: mesh_from_world * (ray.origin - world_from_mesh.translation),
            direction: (mesh_from_world * ray.direction).try_normalize()?,
        };
        let (enter, _) = local.inside(self.bounds.min, self.bounds.max)?;
        let near = parry3d::query::Ray::new(local.at(enter).as_vec3(), local.direction.as_vec3());
        let (index, _) = self.bvh.cast_ray(&near, f32::MAX, |index, nearest| {
            let corners = self.corners(index);
            let centre = corners.iter().sum::<Vec3>() / 3.0;
            let [a, b, c] = corners.map(|at| at + (at - centre).normalize_or_zero() * self.margin);
            let has_area = (corners[1] - corners[0]).cross(corners[2] - corners[0]) != Vec3::ZERO;
            Triangle::new(a, b, c).cast_local_ray(&near, nearest, false).filter(|_| has_area)
        })?;

        // The distance comes from that triangle's plane, in double precision.
        let [a, b, c] = self.placed(world_from_mesh, index);
        let normal = (b - a).cross(c - a).try_normalize()?;
        let approach = normal.dot(ray.direction);
        let distance = normal.dot(a - ray.origin) / approach;
        distance.is_finite().then_some((distance.max(0.0), normal * -approach.signum()))
    }

    /// The triangles that touch `bounds`, and perhaps some whose boxes do, in the mesh's order. Each
    /// runs anticlockwise from its front, even if the transform mirrors it.
    pub fn triangles_in(&self, world_from_mesh: DAffine3, bounds: Bounds) -> Vec<[DVec3; 3]> {
        let mut indices =
            Vec::from_iter(self.bvh.intersect_aabb(&local_box(world_from_mesh, bounds)));
        indices.sort_unstable();
        let is_mirrored = world_from_mesh.matrix3.determinant() < 0.0;
        (indices.into_iter().map(|index| self.placed(world_from_mesh, index)))
            .filter(|corners| Bounds::from_iter(corners.map(Bounds::of_point)).touches(bounds))
            .map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] })
            .collect()
    }

    /// Whether any triangle touches a volume.
    pub fn touches(&self, world_from_mesh: DAffine3, volume: &Volume) -> bool {
        self.bvh.intersect_aabb(&local_box(world_from_mesh, volume.bounds())).any(|index| {
            let [a, b, c] =
                self.placed(world_from_mesh, index).map(|at| volume.local(at).as_vec3());
            let triangle = Triangle::new(a, b, c);
            match volume.shape {
                _ if (b - a).cross(c - a) == Vec3::ZERO => false,
                VolumeShape::Sphere { radius } => {
                    triangle.distance_to_local_point(Vec3::ZERO, true) <= radius as f32
                }
                VolumeShape::Box { half_size, .. } => {
                    let half_size = half_size.as_vec3();
                    intersection_test_aabb_triangle(&Aabb::new(-half_size, half_size), &triangle)
                }
            }
        })
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|index| self.positions[index as usize])
    }

    fn placed(&self, world_from_mesh: DAffine3, triangle: u32) -> [DVec3; 3] {
        self.corners(triangle).map(|corner| world_from_mesh.transform_point3(corner.as_dvec3()))
    }
}

/// A box in the mesh's axes around one in the world's.
fn local_box(world_from_mesh: DAffine3, bounds: Bounds) -> Aabb {
    let mesh_from_world = world_from_mesh.matrix3.inverse();
    let centre = mesh_from_world * (bounds.centre() - world_from_mesh.translation);
    let half_size = mesh_from_world.abs() * bounds.size() / 2.0;
    Aabb::new((centre - half_size).as_vec3(), (centre + half_size).as_vec3())
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use rainshadow_core::math::Random;

    use super::*;

    fn point(random: &mut Random) -> Vec3 {
        Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0)))
    }

    /// Far from the origin, turned, stretched and mirrored.
    fn placement() -> DAffine3 {
        let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, -0.4));
        DAffine3::from_scale_rotation_translation(
            [3.0, -0.5, 9.0].into(),
            rotation,
            DVec3::splat(6e4),
        )
    }

    /// Möller and Trumbore 1997.
    fn oracle(ray: Ray, [a, b, c]: [DVec3; 3]) -> Option<f64> {
        let (first, second, offset) = (b - a, c - a, ray.origin - a);
        let (across, along) = (ray.direction.cross(second), offset.cross(first));
        let solved = DVec3::new(offset.dot(across), ray.direction.dot(along), second.dot(along))
            / first.dot(across);
        (solved.cmpge(DVec3::ZERO).all() && solved.x + solved.y <= 1.0).then_some(solved.z)
    }

    #[test]
    fn queries_find_what_trying_every_triangle_finds() {
        let (mut random, placed, mut hits) = (Random::new(1), placement(), 0);
        let centres = Vec::from_iter((0..300).map(|_| point(&mut random)));
        let positions = (0..900).map(|index| centres[index / 3] + 0.2 * point(&mut random));
        let mesh = CollisionMesh::new([(positions, 0..900)]);
        let all = Vec::from_iter((0..300).map(|index| mesh.placed(placed, index)));
        for distance in [0.0, 20.0, 5000.0].repeat(300) {
            let target = placed.transform_point3(point(&mut random).as_dvec3());
            let direction = point(&mut random).as_dvec3().normalize();
            let ray = Ray { origin: target - direction * distance, direction };
            let expected = all.iter().filter_map(|corners| oracle(ray, *corners)).reduce(f64::min);
            let found = mesh.raycast(placed, ray);
            assert_eq!(found.is_some(), expected.is_some());
            if let Some(((found, normal), expected)) = found.zip(expected) {
                assert!((found - expected).abs() < 1e-7 && normal.dot(direction) < 0.0);
                hits += 1;
            }

            let bounds = Bounds::around(target, DVec3::splat(0.7));
            let found = mesh.triangles_in(placed, bounds);
            for [a, b, c] in all.iter().copied() {
                let is_inside = |point| bounds.distance_to(point) == 0.0;
                let must = [a, b, c, a.midpoint(b), b.midpoint(c), (a + b + c) / 3.0]
                    .into_iter()
                    .any(is_inside);
                let may = Bounds::from_iter([a, b, c].map(Bounds::of_point)).touches(bounds);
                assert!(if found.contains(&[a, c, b]) { may } else { !must });
            }
        }
        assert!(hits > 300, "{hits}");
    }

    #[test]
    fn no_ray_slips_between_two_triangles() {
        let (mut random, placed) = (Random::new(2), placement());
        let corners = [Vec3::ZERO, Vec3::X, Vec3::new(1.1, 0.0, 0.9), Vec3::Z];
        let mesh = CollisionMesh::new([(corners.into_iter(), [0, 1, 2, 0, 2, 3].into_iter())]);
        for _ in 0..5000 {
            let target = corners[2].as_dvec3() * f64::from(random.between(0.01, 0.99));
            let origin = target + (point(&mut random) + 2.0 * Vec3::Y).as_dvec3();
            let [origin, target] = [origin, target].map(|at| placed.transform_point3(at));
            let hit =
                mesh.raycast(placed, Ray { origin, direction: (target - origin).normalize() });
            assert!((hit.unwrap().0 - origin.distance(target)).abs() < 1e-7);
        }
    }
}
