//! The shapes of objects and plants that no force moves.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use rainshadow_asset::model::{CollisionMesh, is_leaf};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::Model;
use rapier3d_f64::prelude::{SharedShape, TriMeshFlags};
use rustc_hash::FxHashMap;

use crate::hull::ConvexHull;
use crate::mass::MassProperties;
use crate::plane::vector_area;
use crate::shapes::{PlacedShape, directions, extremes, solid_hull};

/// A mesh with more triangles is not tested for being convex.
const MOST_CONVEX_TRIANGLES: usize = 1000;
/// In metres, at a scale of 1. What is lower or thinner is walked through.
const LEAST_STONE: f64 = 0.2;
const LEAST_TRUNK: [f64; 2] = [0.04, 2.0];

/// What is solid of a plant, at a scale of 1.
enum PlantSolid {
    /// A capsule.
    Trunk { foot: DVec3, top: DVec3, radius: f64 },
    /// It has no leaves, and is as wide as it is tall: a stone, as a rule.
    Stone(ConvexHull),
}

/// A mesh's address, and the bits of a scale.
type ScaledMesh = (usize, [u64; 3]);

/// Things of one mesh and scale share their shape. An entry holds its mesh, so no address is reused.
#[derive(Default)]
pub struct MeshShapes {
    objects: FxHashMap<ScaledMesh, (Arc<CollisionMesh>, Option<PlacedShape>)>,
    plants: FxHashMap<usize, (Model, Option<PlantSolid>)>,
}

impl MeshShapes {
    /// A convex mesh is a solid, and any other is its triangles, which block from both sides.
    pub fn of_object(&mut self, mesh: &Arc<CollisionMesh>, scale: DVec3) -> Option<PlacedShape> {
        let key = (Arc::as_ptr(mesh) as usize, scale.to_array().map(f64::to_bits));
        let make = || {
            let triangles = mesh.triangles_in(
                DAffine3::from_scale(scale),
                Bounds::around(DVec3::ZERO, DVec3::splat(1e15)),
            );
            (mesh.clone(), as_convex(&triangles).or_else(|| as_triangles(&triangles)))
        };
        self.objects.entry(key).or_insert_with(make).1.clone()
    }

    fn plant(&mut self, model: &Model) -> Option<&PlantSolid> {
        let entry = self.plants.entry(Arc::as_ptr(model.data()) as usize);
        entry.or_insert_with(|| (model.clone(), plant_solid(model))).1.as_ref()
    }

    pub fn is_solid_plant(&mut self, model: &Model) -> bool {
        self.plant(model).is_some()
    }

    pub fn of_plant(&mut self, model: &Model, scale: f64) -> Option<PlacedShape> {
        Some(match self.plant(model)? {
            PlantSolid::Trunk { foot, top, radius } => PlacedShape::at(
                DVec3::ZERO,
                SharedShape::capsule(foot * scale, top * scale, radius * scale),
            ),
            PlantSolid::Stone(hull) => {
                let points = hull.points.iter().map(|point| point * scale).collect();
                PlacedShape::of_hull(&ConvexHull { points, triangles: hull.triangles.clone() })
            }
        })
    }

    /// Forgets the shapes that no collider has.
    pub fn trim(&mut self) {
        self.objects.retain(|_, (_, own)| {
            own.as_ref().is_some_and(|own| Arc::strong_count(&own.shape.0) > 1)
        });
        self.plants.retain(|_, (model, _)| Arc::strong_count(model.data()) > 1);
    }
}

fn as_convex(triangles: &[[DVec3; 3]]) -> Option<PlacedShape> {
    let few = Some(triangles).filter(|all| all.len() <= MOST_CONVEX_TRIANGLES)?;
    let hull = ConvexHull::new(few.as_flattened().iter().copied()).ok()?;
    let measures = |all: &[[DVec3; 3]]| {
        let area: f64 = all.iter().map(|corners| vector_area(corners).length()).sum();
        [area, MassProperties::of(all.iter().copied()).volume]
    };
    let (own, convex) = (measures(few), measures(&Vec::from_iter(hull.triangles())));
    (0..2).all(|at| (own[at] / convex[at] - 1.0).abs() < 1e-3).then(|| PlacedShape::of_hull(&hull))
}

fn as_triangles(triangles: &[[DVec3; 3]]) -> Option<PlacedShape> {
    let triangles = triangles.iter().filter(|corners| vector_area(&corners[..]).length() > 1e-12);
    let points = Vec::from_iter(triangles.flatten().copied());
    let indices =
        (0..points.len() as u32 / 3).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
    let flags =
        TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DUPLICATE_TRIANGLES;
    Some(PlacedShape::at(
        DVec3::ZERO,
        SharedShape::trimesh_with_flags(points, indices, flags).ok()?,
    ))
}

/// The surface of what collides of a plant, at a scale of 1. For one that is walked through it is empty.
pub fn plant_surface(model: &Model) -> Vec<[DVec3; 3]> {
    let hull = match plant_solid(model) {
        Some(PlantSolid::Stone(hull)) => Some(hull),
        Some(PlantSolid::Trunk { foot, top, radius }) => {
            let ring = (0..6).map(|step| DQuat::from_rotation_y(TAU * f64::from(step) / 6.0));
            let ring = ring.map(|turn| turn * DVec3::X * radius);
            // On a slope, the ground on one side is below its foot.
            ConvexHull::new(ring.flat_map(|side| [foot - DVec3::Y * radius + side, top + side]))
                .ok()
        }
        None => None,
    };
    hull.iter().flat_map(ConvexHull::triangles).collect()
}

fn plant_solid(model: &Model) -> Option<PlantSolid> {
    let (submeshes, [min, max]) = (&model.data().submeshes, model.bounds());
    let wood = Vec::from_iter(
        submeshes.iter().filter(|at| !is_leaf(at.material.alpha, at.material.is_double_sided)),
    );
    let triangles = Vec::from_iter(wood.iter().flat_map(|submesh| {
        let corner = |index: u32| submesh.vertices[index as usize].position.as_dvec3();
        submesh.indices.as_chunks().0.iter().map(move |corners: &[u32; 3]| corners.map(corner))
    }));
    if wood.len() == submeshes.len()
        && max.y < LEAST_TRUNK[1].max(0.75 * (max - min).xz().min_element())
    {
        let hull = solid_hull(extremes(triangles.as_flattened(), directions(32))).ok();
        return hull.filter(|_| max.y >= LEAST_STONE).map(PlantSolid::Stone);
    }
    // The trunk is measured where level planes cut it, below the first boughs.
    let section = |height: f64| {
        let edges = triangles.iter().flat_map(|corners| crate::plane::edges(corners));
        let crossing = edges.filter(|[from, to]| from.y < height && to.y >= height);
        let ring = Vec::from_iter(
            crossing.map(|[from, to]| from.lerp(to, (height - from.y) / (to.y - from.y))),
        );
        let median = |value: &dyn Fn(&DVec3) -> f64| {
            let mut values = Vec::from_iter(ring.iter().map(value));
            values.sort_by(f64::total_cmp);
            Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
        };
        let centre = DVec3::new(median(&|at| at.x)?, height, median(&|at| at.z)?);
        Some((centre, median(&|at| at.distance(centre))?))
    };
    let (low, radius) = section((0.08 * max.y).min(1.0))?;
    let top = section(0.5 * max.y).map_or(low.with_y(0.5 * max.y), |(centre, _)| centre);
    let foot = low.lerp(top, -low.y / (top.y - low.y));
    (radius >= LEAST_TRUNK[0] && max.y >= LEAST_TRUNK[1]).then_some(PlantSolid::Trunk {
        foot,
        top,
        radius,
    })
}
