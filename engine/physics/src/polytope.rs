//! A convex polyhedron for the solver, which rests well on a face of any number of corners.
//!
//! A contact is made from four corners of a face. parry takes the first four, over which a body with a
//! larger face tips into the ground. This takes four that are spread out, with the deepest among them.

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d_f64::parry::mass_properties::MassProperties;
use rapier3d_f64::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d_f64::parry::shape::{
    ConvexPolyhedron, FeatureId, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, Shape,
    ShapeType, SupportMap, TypedShape,
};
use rapier3d_f64::prelude::Pose;

/// Corners within this many metres of the outermost count as one face, though rounding has bent it.
const FLATNESS: f64 = 1e-3;

#[derive(Clone)]
pub struct Polytope {
    inner: ConvexPolyhedron,
    /// At a density of 1. A sweep asks for it in every step.
    mass: MassProperties,
    half_thickness: f64,
    /// For each face, all the corners that lie in its plane.
    rims: Vec<Vec<u32>>,
}

impl Polytope {
    pub fn new(points: Vec<DVec3>, triangles: &[[u32; 3]], half_thickness: f64) -> Option<Self> {
        let mass = MassProperties::from_convex_polyhedron(1.0, &points, triangles);
        let inner = ConvexPolyhedron::from_convex_mesh(points, triangles)?;
        let rim = |normal: DVec3| {
            let outermost = inner.local_support_point(normal).dot(normal);
            let corners = inner.points().iter().zip(0..);
            corners
                .filter(|(at, _)| at.dot(normal) > outermost - FLATNESS)
                .map(|(_, number)| number)
                .collect()
        };
        let rims = inner.faces().iter().map(|face| rim(face.normal)).collect();
        Some(Self { inner, mass, half_thickness, rims })
    }
}

impl SupportMap for Polytope {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        self.inner.local_support_point(direction)
    }
}

impl PolygonalFeatureMap for Polytope {
    fn local_support_feature(&self, direction: DVec3, feature: &mut PolygonalFeature) {
        let (points, faces) = (self.inner.points(), self.inner.faces());
        let alignment = |face: &usize| faces[*face].normal.dot(direction);
        let face =
            (0..faces.len()).max_by(|a, b| alignment(a).total_cmp(&alignment(b))).unwrap_or(0);
        let most = |score: &dyn Fn(DVec3) -> f64| {
            let scores =
                self.rims[face].iter().map(|corner| (score(points[*corner as usize]), *corner));
            scores.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
        };
        let (_, deepest) = most(&|at| at.dot(direction));
        let start = points[deepest as usize];
        let (_, opposite) = most(&|at| at.distance_squared(start));
        // Anticlockwise from outside: the farthest to the right of that diagonal, and then to its left.
        let right = (points[opposite as usize] - start).cross(faces[face].normal);
        let side = |sign: f64| {
            Some(most(&|at| sign * (at - start).dot(right))).filter(|(out, _)| *out > 1e-9)
        };
        let ring =
            [Some(deepest), side(1.0).map(|at| at.1), Some(opposite), side(-1.0).map(|at| at.1)];
        feature.num_vertices = 0;
        for corner in ring.into_iter().flatten() {
            let place = feature.num_vertices;
            feature.vertices[place] = points[corner as usize];
            (feature.vids[place], feature.eids[place]) =
                (PackedFeatureId::vertex(corner), PackedFeatureId::edge(corner));
            feature.num_vertices += 1;
        }
        feature.fid = PackedFeatureId::face(face as u32);
    }

    fn is_convex_polyhedron(&self) -> bool {
        true
    }
}

impl RayCast for Polytope {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        reach: f64,
        is_solid: bool,
    ) -> Option<RayIntersection> {
        self.inner.cast_local_ray_and_get_normal(ray, reach, is_solid)
    }
}

impl PointQuery for Polytope {
    fn project_local_point(&self, point: DVec3, is_solid: bool) -> PointProjection {
        self.inner.project_local_point(point, is_solid)
    }

    fn project_local_point_and_get_feature(&self, point: DVec3) -> (PointProjection, FeatureId) {
        self.inner.project_local_point_and_get_feature(point)
    }
}

impl Shape for Polytope {
    fn compute_local_aabb(&self) -> Aabb {
        self.inner.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.inner.compute_local_bounding_sphere()
    }

    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        self.inner.compute_aabb(pose)
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: DVec3, subdivisions: u32) -> Option<Box<dyn Shape>> {
        self.inner.scale_dyn(scale, subdivisions)
    }

    fn mass_properties(&self, density: f64) -> MassProperties {
        let mut mass = self.mass;
        mass.set_mass(mass.mass() * density, true);
        mass
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::ConvexPolyhedron(&self.inner)
    }

    fn ccd_thickness(&self) -> f64 {
        self.half_thickness
    }

    fn ccd_angular_thickness(&self) -> f64 {
        self.inner.ccd_angular_thickness()
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f64)> {
        Some((self, 0.0))
    }
}
