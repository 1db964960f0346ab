//! Making objects into bodies, pushing them, and joining them.

use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::views::objects::{ObjectInstance, ObjectView};
use rainshadow_world::{Flags, Model, ObjectId, ThingId, World};
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};

use super::Physics;
use crate::body::{Body, BodySolid, VELOCITIES, check_vector};
use crate::joints::{Joint, JointEnd, JointId};
use crate::mass::Mass;
use crate::queries::CastHit;
use crate::scenery::Substitute;
use crate::shapes::pose_of;
use crate::solver::{Form, Kinematics, Rider};

/// An object that is one body.
pub struct ObjectBody {
    pub object: ObjectId,
    pub body: Body,
    /// What its solid was made from.
    model: Model,
    scale: DVec3,
}

fn form(solid: &BodySolid, body: &Body) -> Form {
    let mass = Mass::of([(solid.mass, body.matter.density)].into_iter());
    Form { hulls: vec![solid.convex.clone()], exact: Vec::new(), mass, matter: body.matter }
}

/// Gives an object and its descendants [`Flags::MOVING`].
pub fn mark_moving(world: &mut World, object: ObjectId) -> Result<()> {
    let flags = world.object_flags(object)?;
    if !flags.contains(Flags::MOVING) {
        world.set_object_flags(object, flags | Flags::MOVING)?;
    }
    world.object_children(object)?.into_iter().try_for_each(|child| mark_moving(world, child))
}

impl Physics {
    /// Makes an object a body, or another kind of body. With `None` it is fixed again, where it is.
    ///
    /// A dynamic body's object becomes [`Flags::MOVING`], and cannot have a parent. Its children go
    /// with it and do not collide. Moving the object puts the body there, at rest. A model with no
    /// volume is given a thickness of 1 cm.
    pub fn set_body(
        &mut self,
        world: &mut World,
        object: ObjectId,
        body: Option<Body>,
    ) -> Result<()> {
        self.check(world)?;
        let (id, transform) = (ThingId::from(object), world.object_pose(object)?);
        let Some(body) = body else {
            self.drop_body(id);
            return self.follow_family(world, object);
        };
        body.check()?;
        if self.building.has(id) || self.ragdolls.has(id) {
            return Err(Error::argument("body", "the object is a ragdoll or a part of a building"));
        }
        if !body.is_kinematic && world.object_parent(object)?.is_some() {
            return Err(Error::argument("body", "an object with a parent can only be kinematic"));
        }
        let solid = self.solids.get(&world.object_model(object)?, transform.scale, body.shape)?;
        let (object, model) = world.hold_object(object)?;
        if body.is_kinematic {
            self.drop_body(id);
            self.take_solid(id, &solid, &body);
        } else {
            mark_moving(world, object)?;
            let (pose, Body { velocity, spin, .. }) = (pose_of(transform), body);
            let motion = Kinematics { pose, centre: pose * solid.mass.centre, velocity, spin };
            let handle = match self.solver.carrier(id).filter(|_| self.bodies.contains_key(&id)) {
                Some(kept) => {
                    self.take_solid(id, &solid, &body);
                    self.dormancy.recall(&mut self.solver, kept);
                    self.solver.set_motion(kept, motion);
                    kept
                }
                None => self.solver.add_body(id, form(&solid, &body), motion),
            };
            self.solver.state_mut(handle).shown = pose;
            self.solver.set_riders(
                handle,
                vec![Rider { object, local: Pose::IDENTITY, scale: transform.scale }],
            );
            self.solver.set_presence(handle, |state| {
                state.is_hidden = ObjectView::of(world).added().find(id).is_none()
            });
            self.solver.pin(handle, self.replica.is_some());
        }
        self.bodies.insert(id, ObjectBody { object, body, model, scale: transform.scale });
        self.follow_family(world, object)
    }

    fn take_solid(&mut self, id: ThingId, solid: &BodySolid, body: &Body) {
        match self.solver.carrier(id) {
            Some(handle) => self.solver.reshape(handle, form(solid, body)),
            None => {
                let substitute = Substitute {
                    shape: Some(solid.convex.shape().clone()),
                    thing: id,
                    matter: body.matter,
                };
                self.scenery.substitute(&mut self.solver, id, Some(substitute));
            }
        }
    }

    /// For when it has begun or ceased to be carried.
    pub(super) fn follow_family(&mut self, world: &World, object: ObjectId) -> Result<()> {
        let shown = ObjectView::of(world).added().find(object.into());
        shown.map_or(Ok(()), |instance| self.follow_object(world, instance))?;
        let children = world.object_children(object).unwrap_or_default();
        children.into_iter().try_for_each(|child| self.follow_family(world, child))
    }

    /// Follows a change of model or scale.
    pub(super) fn refit_body(&mut self, object: &ObjectInstance) -> Result<()> {
        let scale = object.transform.scale;
        let differs = |own: &&mut ObjectBody| {
            own.scale != scale || !Arc::ptr_eq(own.model.data(), object.model.data())
        };
        let Some(own) = self.bodies.get_mut(&object.id).filter(differs) else { return Ok(()) };
        (own.model, own.scale) = (object.model.clone(), scale);
        let (body, handle) = (own.body, self.solver.carrier(object.id));
        handle.into_iter().for_each(|handle| self.solver.state_mut(handle).riders[0].scale = scale);
        let solid = self.solids.get(&object.model, scale, body.shape)?;
        self.take_solid(object.id, &solid, &body);
        Ok(())
    }

    pub(super) fn drop_body(&mut self, id: ThingId) {
        if self.bodies.remove(&id).is_some() {
            self.solver.carrier(id).into_iter().for_each(|handle| self.solver.remove_body(handle));
            self.scenery.substitute(&mut self.solver, id, None);
        }
    }

    /// The dynamic body that carries an object, once any move of the host's has been followed.
    fn dynamic(&mut self, world: &World, object: ObjectId) -> Result<RigidBodyHandle> {
        self.check(world)?;
        self.catch_up(world)?;
        world.object_pose(object)?;
        self.solver
            .carrier(object.into())
            .ok_or_else(|| Error::argument("object", "it is not a dynamic body"))
    }

    /// The velocity of an object's origin, in m/s, and its angular velocity, in radians a second. It is
    /// `None` unless a dynamic body carries the object.
    pub fn velocity(&self, object: impl Into<ThingId>) -> Option<(DVec3, DVec3)> {
        let id = object.into();
        let body = self.solver.carrier(id)?;
        let rider = self
            .solver
            .state(body)
            .riders
            .iter()
            .find(|rider| ThingId::from(rider.object) == id)?;
        let motion = if self.is_asleep(id)? {
            Kinematics::at_rest(Pose::IDENTITY)
        } else {
            self.solver.motion(body)
        };
        Some((motion.velocity_at(motion.pose * rider.local.translation), motion.spin))
    }

    /// Whether the dynamic body that carries an object sleeps, if one does.
    pub fn is_asleep(&self, object: impl Into<ThingId>) -> Option<bool> {
        Some(!self.solver.state(self.solver.carrier(object.into())?).is_awake)
    }

    /// The mass of that body, in kilograms.
    pub fn mass(&self, object: impl Into<ThingId>) -> Option<f64> {
        Some(self.solver.state(self.solver.carrier(object.into())?).form.mass.kilograms)
    }

    /// Sets the velocity of a dynamic body's centre of mass, and its angular velocity.
    pub fn set_velocity(
        &mut self,
        world: &World,
        object: ObjectId,
        velocity: DVec3,
        spin: DVec3,
    ) -> Result<()> {
        check_vector("velocity", velocity, VELOCITIES)?;
        check_vector("spin", spin, VELOCITIES)?;
        let body = self.dynamic(world, object)?;
        self.solver.set_motion(body, Kinematics { velocity, spin, ..self.solver.motion(body) });
        Ok(())
    }

    /// Gives a dynamic body an impulse, in N·s, at a point in the world or else at its centre of mass.
    pub fn push(
        &mut self,
        world: &World,
        object: ObjectId,
        impulse: DVec3,
        at: Option<DVec3>,
    ) -> Result<()> {
        let body = self.dynamic(world, object)?;
        self.push_body(body, impulse, at.unwrap_or(self.solver.motion(body).centre))
    }

    /// The same where a cast has hit, which may be a piece. It does nothing to what is fixed or gone.
    pub fn push_hit(&mut self, hit: &CastHit, impulse: DVec3) -> Result<()> {
        self.solver
            .body_of(hit.collider)
            .map_or(Ok(()), |body| self.push_body(body, impulse, hit.position))
    }

    fn push_body(&mut self, body: RigidBodyHandle, impulse: DVec3, at: DVec3) -> Result<()> {
        check_vector("impulse", impulse, -1e15..=1e15)?;
        check_vector("point of the impulse", at, COORDINATES)?;
        self.solver.push(body, impulse, at);
        Ok(())
    }

    /// Joins a dynamic body to another object, of any kind, or with `None` to the world. The two no
    /// longer collide, unless it is a rope or the other is not dynamic. A joint goes with either of them.
    pub fn add_joint(
        &mut self,
        world: &World,
        joint: Joint,
        body: ObjectId,
        to: Option<ObjectId>,
    ) -> Result<JointId> {
        let pose = |physics: &Self, object: ObjectId| match physics.solver.carrier(object.into()) {
            Some(body) => Ok(physics.solver.motion(body).pose),
            None => world.object_pose(object).map(pose_of),
        };
        self.dynamic(world, body)?;
        let poses = [to.map_or(Ok(Pose::IDENTITY), |to| pose(self, to))?, pose(self, body)?];
        self.join(world, &joint, (body, to), poses)
    }

    /// `poses` are those of `to` and `body` that the joint's points were given for.
    pub(super) fn join(
        &mut self,
        world: &World,
        joint: &Joint,
        (body, to): (ObjectId, Option<ObjectId>),
        poses: [Pose; 2],
    ) -> Result<JointId> {
        joint.check()?;
        let (body, other) =
            (self.dynamic(world, body)?, to.and_then(|to| self.solver.carrier(to.into())));
        if other == Some(body) {
            return Err(Error::argument("joint", "a body cannot be joined to itself"));
        }
        self.solver.wake(body);
        let other = other.map_or(JointEnd::Anchor(to), JointEnd::Body);
        Ok(self.joints.add(&mut self.solver, joint, (other, body), poses))
    }

    /// Removes a joint. It fails with [`Error::StaleHandle`] if that is gone.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<()> {
        self.joints.remove(&mut self.solver, joint)
    }
}
