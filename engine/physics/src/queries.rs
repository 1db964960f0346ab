//! Rays and sweeps. The broad phase gives the candidates, and each is then tested by its exact shapes,
//! so a query goes through a gap that a cluster's merged hull covers.

use glam::{DQuat, DVec3};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::{Bounds, COORDINATES};
use rainshadow_world::ThingId;
use rapier3d_f64::parry::query::{self, ShapeCastOptions};
use rapier3d_f64::prelude::{ColliderHandle, Pose, Ray, SharedShape};

use crate::body::check_vector;
use crate::recording::{self, QueryKind, RecordedHit, RecordedQuery};
use crate::shapes::{PlacedShape, bounds_of};
use crate::solver::{Solver, thing_of};

/// In metres.
const LENGTHS: std::ops::RangeInclusive<f64> = 0.0..=2000.0;
const EXTENTS: std::ops::RangeInclusive<f64> = 1e-4..=100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    Point,
    /// Upright. With no `half_height` between its ends' centres, it is a ball.
    Capsule {
        radius: f64,
        half_height: f64,
    },
    Cuboid {
        half_size: DVec3,
        rotation: DQuat,
    },
}

/// A ray, or a shape that is swept along a line.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Cast {
    pub(crate) probe: Probe,
    pub(crate) from: DVec3,
    pub(crate) to: DVec3,
    pub(crate) ignored: Vec<ThingId>,
}

/// What stopped a [`Cast`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The object or plant, or `None` for the ground. A piece goes by the object that it broke from.
    pub thing: Option<ThingId>,
    /// How far the cast went, in metres. It is 0 if it began within something.
    pub distance: f64,
    /// Where the two touch.
    pub position: DVec3,
    /// The unit normal of what was hit.
    pub normal: DVec3,
    pub(crate) collider: ColliderHandle,
}

impl Cast {
    /// A ray between two points, at most 2 km apart.
    pub fn ray(from: DVec3, to: DVec3) -> Self {
        Self { probe: Probe::Point, from, to, ignored: Vec::new() }
    }

    /// A ball whose centre goes from one point to the other.
    pub fn sphere(from: DVec3, to: DVec3, radius: f64) -> Self {
        Self::capsule(from, to, radius, 0.0)
    }

    /// The same for an upright capsule, whose `height` takes in its round ends.
    pub fn capsule(from: DVec3, to: DVec3, radius: f64, height: f64) -> Self {
        let half_height = if height < 2.0 * radius { 0.0 } else { height / 2.0 - radius };
        Self { probe: Probe::Capsule { radius, half_height }, ..Self::ray(from, to) }
    }

    /// The same for a box with these sides.
    pub fn cuboid(from: DVec3, to: DVec3, size: DVec3, rotation: DQuat) -> Self {
        Self { probe: Probe::Cuboid { half_size: size / 2.0, rotation }, ..Self::ray(from, to) }
    }

    /// Passes through one more object or plant.
    pub fn ignore(mut self, id: impl Into<ThingId>) -> Self {
        self.ignored.push(id.into());
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        [self.from, self.to]
            .into_iter()
            .try_for_each(|end| check_vector("end of the cast", end, COORDINATES))?;
        check_range("length of the cast", self.from.distance(self.to), LENGTHS)?;
        match self.probe {
            Probe::Point => Ok(()),
            Probe::Capsule { radius, half_height } => {
                check_range("radius of the cast", radius, EXTENTS)?;
                check_range("height of the cast", 2.0 * half_height, 0.0..=*EXTENTS.end())
            }
            Probe::Cuboid { rotation, .. } if !rotation.is_normalized() => {
                Err(Error::argument("rotation of the cast", "not a unit quaternion"))
            }
            Probe::Cuboid { half_size, .. } => {
                check_vector("size of the cast", 2.0 * half_size, EXTENTS)
            }
        }
    }

    /// Its shape where it starts. A ray has none.
    fn shape(&self) -> Option<PlacedShape> {
        let (shape, rotation) = match self.probe {
            Probe::Point => return None,
            Probe::Capsule { radius, half_height: 0.0 } => {
                (SharedShape::ball(radius), DQuat::IDENTITY)
            }
            Probe::Capsule { radius, half_height } => {
                (SharedShape::capsule_y(half_height, radius), DQuat::IDENTITY)
            }
            Probe::Cuboid { half_size: half, rotation } => {
                (SharedShape::cuboid(half.x, half.y, half.z), rotation)
            }
        };
        Some(PlacedShape { pose: Pose::from_parts(self.from, rotation), shape })
    }

    /// The box that it sweeps between two distances from its start.
    pub(crate) fn bounds(&self, span: [f64; 2]) -> Bounds {
        let start = self.shape().map_or(Bounds::of_point(self.from), |shape| shape.bounds());
        let direction = (self.to - self.from).normalize_or_zero();
        span.map(|at| Bounds { min: start.min + direction * at, max: start.max + direction * at })
            .into_iter()
            .collect()
    }
}

impl Solver {
    /// The exact shapes of a collider that touch `bounds`, in the world.
    pub fn exact_shapes(&self, collider: ColliderHandle, bounds: Bounds) -> Vec<PlacedShape> {
        let own = &self.rapier.colliders[collider];
        match self
            .body_of(collider)
            .map(|body| (self.motion(body).pose, &self.state(body).form.exact))
        {
            Some((pose, exact)) if !exact.is_empty() => {
                let is_near = |at: &&PlacedShape| {
                    bounds_of(at.shape.compute_aabb(&(pose * at.pose))).touches(bounds)
                };
                exact.iter().filter(is_near).map(|shape| shape.moved(pose)).collect()
            }
            _ => vec![self.placed(own)],
        }
    }

    /// The nearest hit among the colliders that lie along a span of a cast, if it is within that span.
    /// `tested` is told of each of them.
    pub fn cast(
        &self,
        cast: &Cast,
        span: [f64; 2],
        mut tested: impl FnMut(ColliderHandle),
    ) -> Option<CastHit> {
        let (bounds, probe, mut nearest) = (cast.bounds(span), cast.shape(), None::<CastHit>);
        let direction = (cast.to - cast.from).normalize_or(DVec3::NEG_Y);
        // A loose piece's collider is a little smaller than the piece.
        for collider in self.colliders_in(bounds.grown(0.03)) {
            let thing = thing_of(&self.rapier.colliders[collider]);
            if thing.is_some_and(|thing| cast.ignored.contains(&thing)) {
                continue;
            }
            tested(collider);
            for target in self.exact_shapes(collider, bounds) {
                let reach = nearest.map_or(span[1], |hit| hit.distance);
                let hit = match &probe {
                    Some(probe) => sweep(probe, direction, reach, &target),
                    None => {
                        let ray = Ray::new(cast.from, direction);
                        let hit =
                            target.shape.cast_ray_and_get_normal(&target.pose, &ray, reach, true);
                        hit.map(|hit| {
                            (hit.time_of_impact, ray.point_at(hit.time_of_impact), hit.normal)
                        })
                    }
                };
                if let Some((distance, position, normal)) = hit {
                    let normal = normal.normalize_or(-direction);
                    nearest = Some(CastHit { thing, distance, position, normal, collider });
                }
            }
        }
        nearest
    }

    /// Tells the recorder, if there is one, how a whole cast went.
    pub fn record_cast(&self, cast: &Cast, tested: &[ColliderHandle], hit: Option<CastHit>) {
        let Some(recorder) = &self.recorder else { return };
        let key = |handle| Some(recording::key_of(handle, self.rapier.colliders.get(handle)?));
        let probe = cast.shape();
        let start = probe.as_ref().map_or(Pose::from_translation(cast.from), |probe| probe.pose);
        let query = RecordedQuery {
            kind: if probe.is_some() { QueryKind::Sweep } else { QueryKind::Ray },
            start: recording::pose_of(&start),
            end: cast.to,
            parts: Vec::new(),
            tested: tested.iter().copied().filter_map(key).collect(),
            hit: hit.and_then(|CastHit { collider, position, normal, distance, .. }| {
                Some(RecordedHit { body: key(collider)?, position, normal, distance })
            }),
        };
        recorder.queries.note(query, probe.map(|probe| probe.shape));
    }
}

/// The distance, the point and the target's normal.
pub fn sweep(
    probe: &PlacedShape,
    direction: DVec3,
    reach: f64,
    target: &PlacedShape,
) -> Option<(f64, DVec3, DVec3)> {
    let options = ShapeCastOptions {
        max_time_of_impact: reach,
        target_distance: 0.0,
        stop_at_penetration: true,
        compute_impact_geometry_on_penetration: true,
    };
    let hit = query::cast_shapes(
        &target.pose,
        DVec3::ZERO,
        &*target.shape,
        &probe.pose,
        direction,
        &*probe.shape,
        options,
    );
    let hit = hit.ok()??;
    Some((hit.time_of_impact, target.pose * hit.witness1, target.pose.rotation * hit.normal1))
}
