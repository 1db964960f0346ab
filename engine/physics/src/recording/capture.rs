//! What has changed among the solver's bodies, found by comparing them with a copy.
//!
//! The solver's own lists of changes can only be read by emptying them, and a recording must not
//! change the run. Comparing also catches every change, whoever made it.

use std::sync::Arc;

use glam::Vec3;
use rainshadow_core::id::ThingId;
use rapier3d_f64::math::Pose;
use rapier3d_f64::prelude::{
    Collider, ColliderHandle, PhysicsWorld, RigidBody, RigidBodyHandle, SharedShape,
};

use super::data::{
    BodyKey, BodyStatus, RecordedBody, RecordedCollider, RecordedMotion, RecordedPose,
};
use super::state::TickChanges;

/// Set in the key of a collider with no body, which is recorded as a fixed body of its own.
const BODILESS: BodyKey = 1 << 63;

/// What a collider belongs to.
#[derive(Default)]
pub struct BodyLabel {
    pub thing: Option<ThingId>,
    pub part: Option<u32>,
    pub name: String,
    /// What queries meet in place of the body's colliders, in its axes.
    pub exact: Vec<(Pose, SharedShape)>,
}

/// The shapes of a described body, which the writing thread makes its parts of.
pub struct BodyShapes {
    pub colliders: Vec<SharedShape>,
    pub exact: Vec<(Pose, SharedShape)>,
}

#[derive(Default)]
pub struct CapturedBodies {
    pub changes: TickChanges,
    /// One for each of the described bodies.
    pub shapes: Vec<BodyShapes>,
}

struct KnownBody {
    motion: RecordedMotion,
    /// Holding a shape keeps another from taking its address.
    colliders: Vec<(RecordedCollider, SharedShape)>,
    is_seen: bool,
}

#[derive(Default)]
pub struct BodyCapture {
    /// By [`place_of`], so that they are met in the order in which they lie.
    known: Vec<Option<KnownBody>>,
}

impl BodyCapture {
    pub fn before_step(
        &mut self,
        solver: &PhysicsWorld,
        label: impl Fn(ColliderHandle) -> BodyLabel,
    ) -> CapturedBodies {
        let mut found = CapturedBodies::default();
        for (handle, body) in solver.bodies.iter() {
            self.compare(solver, motion_of(handle, body), body.colliders(), &label, &mut found);
        }
        for (handle, collider) in solver.colliders.iter().filter(|(_, it)| it.parent().is_none()) {
            let status =
                if collider.is_enabled() { BodyStatus::Fixed } else { BodyStatus::Disabled };
            let motion = at_rest(key_of(handle, collider), collider.position(), status);
            self.compare(solver, motion, &[handle], &label, &mut found);
        }
        for known in &mut self.known {
            let gone = known.take_if(|known| !std::mem::take(&mut known.is_seen));
            found.changes.removed.extend(gone.map(|gone| gone.motion.body));
        }
        found
    }

    fn compare(
        &mut self,
        solver: &PhysicsWorld,
        motion: RecordedMotion,
        handles: &[ColliderHandle],
        label: impl Fn(ColliderHandle) -> BodyLabel,
        found: &mut CapturedBodies,
    ) {
        let colliders = handles.iter().map(|handle| {
            let collider = &solver.colliders[*handle];
            (describe(*handle, collider), collider.shared_shape())
        });
        let is_as_known = |known: &KnownBody| {
            let mut pairs = known.colliders.iter().zip(colliders.clone());
            known.motion.body == motion.body
                && known.colliders.len() == handles.len()
                && pairs.all(|(then, now)| then.0 == now.0 && Arc::ptr_eq(&then.1.0, &now.1.0))
        };
        let place = place_of(motion.body);
        self.known.resize_with(self.known.len().max(place + 1), || None);
        if let Some(known) = self.known[place].as_mut().filter(|known| is_as_known(known)) {
            found.changes.before.extend(known.update(motion));
            known.is_seen = true;
            return;
        }
        let BodyLabel { thing, part, name, exact } =
            handles.first().copied().map(label).unwrap_or_default();
        let colliders = Vec::from_iter(colliders.map(|(it, shape)| (it, shape.clone())));
        let (described, shapes) = colliders.iter().cloned().unzip();
        let body = RecordedBody {
            key: motion.body,
            thing,
            part,
            name,
            colliders: described,
            exact: Vec::new(),
        };
        found.changes.described.push((body, motion));
        found.shapes.push(BodyShapes { colliders: shapes, exact });
        let earlier = self.known[place].replace(KnownBody { motion, colliders, is_seen: true });
        found
            .changes
            .removed
            .extend(earlier.map(|it| it.motion.body).filter(|key| *key != motion.body));
    }

    /// The motions that the step changed.
    pub fn after_step(&mut self, solver: &PhysicsWorld) -> Vec<RecordedMotion> {
        let motions = solver.bodies.iter().map(|(handle, body)| motion_of(handle, body));
        motions
            .filter_map(|motion| {
                self.known.get_mut(place_of(motion.body))?.as_mut()?.update(motion)
            })
            .collect()
    }
}

impl KnownBody {
    /// Gives it back if it is news.
    fn update(&mut self, motion: RecordedMotion) -> Option<RecordedMotion> {
        (std::mem::replace(&mut self.motion, motion) != motion).then_some(motion)
    }
}

/// The key of the body that a collider is recorded under.
pub fn key_of(handle: ColliderHandle, collider: &Collider) -> BodyKey {
    let own = || BODILESS | key_from(handle.into_raw_parts());
    collider.parent().map_or_else(own, |body| key_from(body.into_raw_parts()))
}

fn key_from((index, generation): (u32, u32)) -> BodyKey {
    u64::from(generation) << 32 | u64::from(index)
}

/// Bodies and bodiless colliders alternate, each by its index in the solver.
fn place_of(key: BodyKey) -> usize {
    2 * (key as u32 as usize) + usize::from(key & BODILESS != 0)
}

pub fn pose_of(pose: &Pose) -> RecordedPose {
    RecordedPose::new(pose.translation, pose.rotation)
}

fn at_rest(body: BodyKey, pose: &Pose, status: BodyStatus) -> RecordedMotion {
    let (pose, status) = (pose_of(pose), status as u32);
    RecordedMotion { body, pose, velocity: Vec3::ZERO, spin: Vec3::ZERO, mass: 0.0, status }
}

fn motion_of(handle: RigidBodyHandle, body: &RigidBody) -> RecordedMotion {
    let status = match body {
        _ if !body.is_enabled() => BodyStatus::Disabled,
        _ if body.is_fixed() => BodyStatus::Fixed,
        _ if body.is_kinematic() => BodyStatus::Kinematic,
        _ if body.is_sleeping() => BodyStatus::Asleep,
        _ => BodyStatus::Awake,
    };
    RecordedMotion {
        velocity: body.linvel().as_vec3(),
        spin: body.angvel().as_vec3(),
        mass: body.mass() as f32,
        ..at_rest(key_from(handle.into_raw_parts()), body.position(), status)
    }
}

fn describe(handle: ColliderHandle, collider: &Collider) -> RecordedCollider {
    RecordedCollider {
        slot: handle.into_raw_parts().0,
        pose: collider.position_wrt_parent().map_or(RecordedPose::IDENTITY, pose_of),
        friction: collider.friction() as f32,
        restitution: collider.restitution() as f32,
        parts: Vec::new(),
    }
}
