//! Whether a piece or a part stands on something: on the ground, or on an object that no force moves.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::ThingId;
use rapier3d_f64::parry::query;
use rapier3d_f64::prelude::Pose;

use crate::scenery::Scenery;
use crate::shapes::{Convex, PlacedShape};
use crate::solver::{Solver, thing_of};

/// A gap of this many metres still counts as standing on.
pub const GAP: f64 = 0.05;

/// What there is to stand on within a box. Its tiles must be there.
pub struct Supports<'a> {
    scenery: &'a Scenery,
    fixtures: Vec<(Bounds, PlacedShape)>,
}

impl<'a> Supports<'a> {
    /// Leaves out the things that `is_own` is true of.
    pub fn within(
        solver: &Solver,
        scenery: &'a Scenery,
        bounds: Bounds,
        is_own: impl Fn(ThingId) -> bool,
    ) -> Self {
        let fixed = solver
            .colliders_in(bounds.grown(GAP))
            .into_iter()
            .filter(|own| solver.body_of(*own).is_none());
        let colliders = fixed.map(|handle| &solver.rapier.colliders[handle]);
        let shapes = colliders
            .filter(|own| thing_of(own).is_some_and(|thing| !is_own(thing)))
            .map(|own| solver.placed(own));
        Self { scenery, fixtures: shapes.map(|shape| (shape.bounds().grown(GAP), shape)).collect() }
    }

    /// How far a point is above the ground. It is `None` where there is no ground.
    pub fn clearance(&self, point: DVec3) -> Option<f64> {
        Some(point.y - self.scenery.ground_at(point.xz())?)
    }

    pub fn hold_up(&self, part: &Convex, pose: Pose) -> bool {
        let (centre, reach) = (pose * part.bounds.centre(), part.bounds.size().length() / 2.0);
        // No ground is steeper than this.
        let may_touch = self.clearance(centre).is_none_or(|height| height < 6.0 * reach + GAP);
        let is_low = |point: DVec3| self.clearance(point).is_some_and(|height| height <= GAP);
        if may_touch && part.hull.points().iter().any(|corner| is_low(pose * *corner)) {
            return true;
        }
        let around = Bounds::around(centre, DVec3::splat(reach));
        self.fixtures.iter().filter(|(bounds, _)| bounds.touches(around)).any(|(_, other)| {
            // Shapes that just touch have no sure normal, so it is lifted a little.
            let own = part.shape().moved(Pose::from_translation(DVec3::Y * GAP) * pose);
            let contact =
                query::contact(&other.pose, &*other.shape, &own.pose, &*own.shape, 2.0 * GAP)
                    .ok()
                    .flatten();
            // Leaning on a neighbour is not standing on it, or two walls would hold each other in the air.
            contact.is_some_and(|contact| contact.normal1.y > 0.5)
        })
    }
}
