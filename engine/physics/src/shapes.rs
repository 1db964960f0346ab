//! Between the world's geometry and the solver's: poses, boxes and convex shapes.

use std::sync::OnceLock;

use glam::{DMat3, DQuat, DVec3};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::Transform;
use rapier3d_f64::prelude::{Aabb, Pose, SharedShape};

use crate::hull::ConvexHull;
use crate::plane::vector_area;
use crate::polytope::Polytope;

/// A model that is flat, or a line or a point, is given this thickness, in metres.
const LEAST_THICKNESS: f64 = 0.01;
/// A hull has at most this many corners.
const MAX_CORNERS: usize = 512;

pub fn pose_of(transform: Transform) -> Pose {
    Pose::from_parts(transform.position, transform.rotation.normalize())
}

pub fn transform_of(pose: Pose, scale: DVec3) -> Transform {
    let DVec3 { x, y, z } = pose.translation;
    Transform::at(x, y, z).with_rotation(pose.rotation.normalize()).with_scale(scale)
}

pub fn bounds_of(aabb: Aabb) -> Bounds {
    Bounds { min: aabb.mins, max: aabb.maxs }
}

pub fn aabb_of(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.min, bounds.max)
}

pub fn bounds_around(points: impl IntoIterator<Item = DVec3>) -> Bounds {
    points.into_iter().map(Bounds::of_point).collect()
}

/// One of the solver's shapes, at a place in its owner's axes.
#[derive(Clone)]
pub struct PlacedShape {
    pub pose: Pose,
    pub shape: SharedShape,
}

impl PlacedShape {
    pub fn at(centre: DVec3, shape: SharedShape) -> Self {
        Self { pose: Pose::from_translation(centre), shape }
    }

    /// One shape for several convex ones.
    pub fn compound<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut parts =
            Vec::from_iter(parts.into_iter().map(|part| (part.pose, part.shape.clone())));
        match parts.len() {
            1 => parts.pop().map(|(pose, shape)| Self { pose, shape }).expect("there is one"),
            _ => Self::at(DVec3::ZERO, SharedShape::compound(parts)),
        }
    }

    pub fn moved(&self, by: Pose) -> Self {
        Self { pose: by * self.pose, shape: self.shape.clone() }
    }

    pub fn bounds(&self) -> Bounds {
        bounds_of(self.shape.compute_aabb(&self.pose))
    }

    /// It is 0 within a solid.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        self.shape.distance_to_point(&self.pose, point, true)
    }

    /// A hull that is a box becomes one, as boxes collide faster and stack better.
    pub fn of_hull(hull: &ConvexHull) -> Self {
        let (rotation, bounds) = box_around(hull);
        let cuboid = || {
            let half = bounds.size() / 2.0;
            let pose = Pose::from_parts(rotation * bounds.centre(), rotation);
            Self { pose, shape: SharedShape::cuboid(half.x, half.y, half.z) }
        };
        if bounds.size().element_product() <= 1.001 * hull.mass().volume {
            return cuboid();
        }
        // The solver's searches start from a shape's origin, so that should lie within it.
        let centre = hull.points.iter().sum::<DVec3>() / hull.points.len() as f64;
        let points = Vec::from_iter(hull.points.iter().map(|point| point - centre));
        let shape = Polytope::new(points, &hull.triangles, bounds.size().min_element() / 2.0);
        shape.map_or_else(cuboid, |shape| Self::at(centre, SharedShape::new(shape)))
    }
}

/// A box that lies along the hull's largest face and the face most nearly square to that.
fn box_around(hull: &ConvexHull) -> (DQuat, Bounds) {
    let faces = Vec::from_iter(hull.triangles().map(|corners| vector_area(&corners)));
    let best = |score: &dyn Fn(DVec3) -> f64| {
        faces.iter().copied().max_by(|a, b| score(*a).total_cmp(&score(*b))).unwrap_or(DVec3::X)
    };
    let x = best(&DVec3::length_squared).normalize_or(DVec3::X);
    let z = x.cross(best(&|face| x.cross(face).length_squared()));
    let z = z.normalize_or(x.any_orthonormal_vector());
    let rotation = DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize();
    (rotation, bounds_around(hull.points.iter().map(|point| rotation.inverse() * *point)))
}

/// A convex part of a body, as the solver and the water see it.
pub struct Convex {
    pub hull: ConvexHull,
    pub hull_volume: f64,
    /// Of the matter that it stands for, in m³.
    pub volume: f64,
    pub bounds: Bounds,
    shape: OnceLock<PlacedShape>,
}

impl Convex {
    pub fn new(hull: ConvexHull, volume: f64) -> Self {
        let (hull_volume, bounds) =
            (hull.mass().volume, bounds_around(hull.points.iter().copied()));
        Self { hull, hull_volume, volume, bounds, shape: OnceLock::new() }
    }

    /// For a round shape, which `hull` only comes close to.
    pub fn with_shape(self, shape: PlacedShape) -> Self {
        Self { shape: shape.into(), ..self }
    }

    pub fn shape(&self) -> &PlacedShape {
        self.shape.get_or_init(|| PlacedShape::of_hull(&self.hull))
    }

    /// The same, but the solver sees it a little smaller, so that it does not jam in the hole that it fills.
    pub fn eased(&self) -> Self {
        /// From each side, in metres, and at most as a share of the size.
        const PLAY: [f64; 2] = [0.015, 0.1];
        let (rotation, bounds) = box_around(&self.hull);
        let factor = 1.0 - (2.0 * PLAY[0] / bounds.size()).min(DVec3::splat(2.0 * PLAY[1]));
        let shrink = |at: &DVec3| {
            rotation * (bounds.centre() + (rotation.inverse() * *at - bounds.centre()) * factor)
        };
        let small = ConvexHull {
            points: self.hull.points.iter().map(shrink).collect(),
            ..self.hull.clone()
        };
        Self::new(self.hull.clone(), self.volume).with_shape(PlacedShape::of_hull(&small))
    }

    pub fn moved(&self, by: Pose) -> Self {
        let points = self.hull.points.iter().map(|point| by * *point).collect();
        let hull = ConvexHull { points, triangles: self.hull.triangles.clone() };
        Self::new(hull, self.volume).with_shape(self.shape().moved(by))
    }
}

/// Directions that are spread evenly over the sphere, on a Fibonacci spiral.
pub fn directions(count: usize) -> impl Iterator<Item = DVec3> {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    (0..count).map(move |index| {
        let y = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (sin, cos) = (GOLDEN_ANGLE * index as f64).sin_cos();
        DVec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt() + DVec3::Y * y
    })
}

/// The point that lies farthest along each direction.
pub fn extremes(points: &[DVec3], directions: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
    let farthest = |direction: DVec3| {
        let (mut most, mut found) = (f64::NEG_INFINITY, None);
        for point in points {
            if point.dot(direction) >= most {
                (most, found) = (point.dot(direction), Some(point));
            }
        }
        found.copied()
    };
    directions.filter_map(farthest).collect()
}

/// The hull of any finite points, with few enough corners and some volume.
pub fn solid_hull(mut points: Vec<DVec3>) -> Result<ConvexHull> {
    if points.len() > MAX_CORNERS {
        let size = bounds_around(points.iter().copied()).size().max(DVec3::splat(1e-9));
        points = extremes(&points, directions(MAX_CORNERS).map(|direction| direction / size));
    }
    let is_thick = |hull: &ConvexHull| box_around(hull).1.size().min_element() > 1e-4;
    ConvexHull::new(points.iter().copied()).ok().filter(is_thick).map(Ok).unwrap_or_else(|| {
        let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let points = &points;
        ConvexHull::new(
            sides.flat_map(|side| points.iter().map(move |at| at + side * LEAST_THICKNESS / 2.0)),
        )
    })
}
