//! The exact shapes within reach of a walker's step, and what it asks of them.

use glam::DVec3;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::ThingId;
use rapier3d_f64::parry::query::{self, Contact};
use rapier3d_f64::prelude::{Pose, Ray, RigidBodyHandle, Shape, SharedShape};

use super::controls::Walker;
use crate::queries::sweep;
use crate::recording::{self, BodyKey, QueryKind, QueryLog, RecordedHit, RecordedQuery};
use crate::shapes::PlacedShape;
use crate::solver::{Solver, thing_of};

/// The gap that a walker keeps round itself, in metres, so that no sweep starts in contact.
pub const SKIN: f64 = 0.01;

pub struct Obstacle {
    pub shape: PlacedShape,
    bounds: Bounds,
    pub thing: Option<ThingId>,
    /// Dynamic or kinematic.
    pub body: Option<RigidBodyHandle>,
    key: BodyKey,
}

#[derive(Clone, Copy)]
pub struct Touch {
    /// Its place among the obstacles.
    pub obstacle: usize,
    pub position: DVec3,
    /// Towards the walker.
    pub normal: DVec3,
}

pub struct Obstacles {
    pub all: Vec<Obstacle>,
    capsule: SharedShape,
    half_size: DVec3,
    /// While the physics is recorded.
    log: Option<QueryLog>,
}

impl Obstacles {
    pub fn within(solver: &Solver, bounds: Bounds, walker: &Walker, ignored: &[ThingId]) -> Self {
        let mut all = Vec::new();
        for handle in solver.colliders_in(bounds) {
            let collider = &solver.rapier.colliders[handle];
            let (thing, body) = (thing_of(collider), collider.parent());
            if thing.is_none_or(|thing| !ignored.contains(&thing)) {
                let shapes = solver.exact_shapes(handle, bounds).into_iter();
                all.extend(shapes.map(|shape| Obstacle {
                    bounds: shape.bounds(),
                    shape,
                    thing,
                    body,
                    key: recording::key_of(handle, collider),
                }));
            }
        }
        let Walker { radius, height, .. } = *walker;
        let capsule = SharedShape::capsule_y((height / 2.0 - radius).max(1e-4), radius);
        let log = solver.recorder.as_ref().map(|recorder| recorder.queries.clone());
        Self { all, capsule, half_size: DVec3::new(radius, height / 2.0, radius), log }
    }

    fn capsule_at(&self, feet: DVec3) -> (PlacedShape, Bounds) {
        let centre = feet + DVec3::Y * self.half_size.y;
        (
            PlacedShape::at(centre, self.capsule.clone()),
            Bounds::around(centre, self.half_size + SKIN),
        )
    }

    fn near(&self, bounds: Bounds) -> impl Iterator<Item = (usize, &PlacedShape)> {
        let near = self.all.iter().enumerate().filter(move |(_, own)| own.bounds.touches(bounds));
        near.map(|(number, own)| (number, &own.shape))
    }

    /// How much of `motion` it can make while it keeps its gap, and what stops it.
    pub fn sweep(&self, feet: DVec3, motion: DVec3) -> (DVec3, Option<Touch>) {
        let (direction, length) = motion.normalize_and_length();
        if length < 1e-9 {
            return (DVec3::ZERO, None);
        }
        let (capsule, start) = self.capsule_at(feet);
        let swept = start.union(self.capsule_at(feet + motion).1);
        let hits = self.near(swept).filter_map(|(obstacle, shape)| {
            let (distance, position, normal) = sweep(&capsule, direction, length + SKIN, shape)?;
            let normal = normal.normalize_or(-direction);
            // It may always leave what it is caught in.
            let approach = Some(-direction.dot(normal)).filter(|approach| *approach > 1e-6)?;
            Some((distance - SKIN / approach.max(0.1), Touch { obstacle, position, normal }))
        });
        let nearest = hits.min_by(|a, b| a.0.total_cmp(&b.0));
        self.record(capsule, motion, swept, nearest);
        match nearest {
            Some((distance, touch)) => (direction * distance.clamp(0.0, length), Some(touch)),
            None => (motion, None),
        }
    }

    fn record(
        &self,
        capsule: PlacedShape,
        motion: DVec3,
        swept: Bounds,
        nearest: Option<(f64, Touch)>,
    ) {
        let Some(log) = &self.log else { return };
        let query = RecordedQuery {
            kind: QueryKind::Walk,
            start: recording::pose_of(&capsule.pose),
            end: capsule.pose.translation + motion,
            parts: Vec::new(),
            tested: self.near(swept).map(|(obstacle, _)| self.all[obstacle].key).collect(),
            hit: nearest.map(|(distance, Touch { obstacle, position, normal })| RecordedHit {
                body: self.all[obstacle].key,
                position,
                normal,
                distance: distance.max(0.0),
            }),
        };
        log.note(query, Some(capsule.shape));
    }

    /// The normal of the first surface within `reach` under a point, unless the point is within something.
    pub fn normal_under(&self, point: DVec3, reach: f64) -> Option<DVec3> {
        let ray = Ray::new(point, DVec3::NEG_Y);
        let near = self.near(Bounds::of_point(point).union(Bounds::of_point(ray.point_at(reach))));
        let hits = near
            .filter_map(|(_, own)| own.shape.cast_ray_and_get_normal(&own.pose, &ray, reach, true));
        let first = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
        (first.time_of_impact > 0.0)
            .then(|| (first.normal * first.normal.y.signum()).normalize_or_zero())
    }

    /// Each obstacle that is within half its gap, with the distance between them, which may be negative.
    pub fn overlaps(&self, feet: DVec3) -> impl Iterator<Item = (f64, Touch)> {
        let (capsule, bounds) = self.capsule_at(feet);
        self.near(bounds).filter_map(move |(obstacle, shape)| {
            let contact = deepest_contact(shape, &capsule)?;
            Some((
                contact.dist,
                Touch { obstacle, position: contact.point1, normal: contact.normal1 },
            ))
        })
    }
}

fn deepest_contact(target: &PlacedShape, capsule: &PlacedShape) -> Option<Contact> {
    let with = |pose: &Pose, shape: &dyn Shape| {
        query::contact(pose, shape, &capsule.pose, &*capsule.shape, SKIN / 2.0).ok()?
    };
    let Some(ground) = target.shape.as_heightfield() else {
        return with(&target.pose, &*target.shape);
    };
    let (near, mut contacts) =
        (capsule.shape.compute_aabb(&target.pose.inv_mul(&capsule.pose)), Vec::new());
    let near = rapier3d_f64::prelude::Aabb::new(near.mins - SKIN, near.maxs + SKIN);
    ground.map_elements_in_local_aabb(&near, &mut |_, triangle| {
        contacts.extend(with(&target.pose, triangle))
    });
    contacts.into_iter().min_by(|a, b| a.dist.total_cmp(&b.dist))
}
