//! Joints between two bodies, or between a body and something that it cannot move.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::{ObjectId, World};
use rapier3d_f64::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, Pose, RigidBodyBuilder,
    RigidBodyHandle, RopeJointBuilder,
};

use crate::body::check_vector;
use crate::shapes::pose_of;
use crate::solver::Solver;

#[derive(Clone, Copy, Debug, PartialEq)]
enum JointKind {
    Fixed,
    Ball,
    Hinge,
    Slider,
    /// With its far end.
    Rope(DVec3),
}

/// A joint. Its points and axes are in the world, as the two things stand when it is added.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    kind: JointKind,
    position: DVec3,
    axis: DVec3,
    limits: Option<[f64; 2]>,
    /// A speed, and the most force or torque.
    motor: Option<[f64; 2]>,
}

/// Names a joint in a [`Physics`](crate::Physics).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JointId(u64);

impl Joint {
    /// Holds the two rigidly together.
    pub fn fixed(position: DVec3) -> Self {
        Self { kind: JointKind::Fixed, position, axis: DVec3::X, limits: None, motor: None }
    }

    /// Lets the body turn any way about a point.
    pub fn ball(position: DVec3) -> Self {
        Self { kind: JointKind::Ball, ..Self::fixed(position) }
    }

    /// Lets it turn about one axis through a point.
    pub fn hinge(position: DVec3, axis: DVec3) -> Self {
        Self { kind: JointKind::Hinge, axis, ..Self::fixed(position) }
    }

    /// Lets it slide along one axis.
    pub fn slider(position: DVec3, axis: DVec3) -> Self {
        Self { kind: JointKind::Slider, axis, ..Self::fixed(position) }
    }

    /// Keeps a point of the body and a point of the other thing no further apart than they are now.
    pub fn rope(on_body: DVec3, on_other: DVec3) -> Self {
        Self { kind: JointKind::Rope(on_other), ..Self::fixed(on_body) }
    }

    /// Limits a hinge's turn, in radians anticlockwise about its axis, or a slider's travel, in metres.
    pub fn limits(self, least: f64, most: f64) -> Self {
        Self { limits: Some([least, most]), ..self }
    }

    /// Drives a hinge or a slider at `speed`, in radians or metres a second, with at most `force` in N·m or N.
    pub fn motor(self, speed: f64, force: f64) -> Self {
        Self { motor: Some([speed, force]), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_vector("joint position", self.position, COORDINATES)?;
        if self.axis.try_normalize().is_none() {
            return Err(Error::argument("joint axis", "it has no direction"));
        }
        let travel = match self.kind {
            JointKind::Hinge => PI,
            JointKind::Slider => 1e4,
            _ if self.limits.or(self.motor).is_some() => {
                return Err(Error::argument(
                    "joint",
                    "only a hinge or a slider takes limits or a motor",
                ));
            }
            JointKind::Rope(end) => {
                return check_range("rope length", end.distance(self.position), 1e-3..=1e4);
            }
            _ => return Ok(()),
        };
        let ([least, most], [speed, force]) =
            (self.limits.unwrap_or_default(), self.motor.unwrap_or_default());
        check_range("joint's lower limit", least, -travel..=travel)?;
        check_range("joint's upper limit", most, least..=travel)?;
        check_range("motor speed", speed, -400.0..=400.0)?;
        check_range("motor force", force, 0.0..=1e12)
    }

    /// Between the other thing and the body, which have these poses.
    fn between(&self, [other, body]: [Pose; 2]) -> GenericJoint {
        let (locked, free) = match self.kind {
            JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, JointAxis::AngX),
            JointKind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, JointAxis::AngX),
            JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
            JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
            JointKind::Rope(end) => {
                let rope = RopeJointBuilder::new(end.distance(self.position));
                let rope = rope.local_anchor1(other.inverse_transform_point(end));
                return rope.local_anchor2(body.inverse_transform_point(self.position)).into();
            }
        };
        let frame = Pose::from_parts(
            self.position,
            DQuat::from_rotation_arc(DVec3::X, self.axis.normalize()),
        );
        let mut joint = GenericJoint::new(locked);
        joint.set_local_frame1(other.inv_mul(&frame)).set_local_frame2(body.inv_mul(&frame));
        joint.set_contacts_enabled(false);
        self.limits.into_iter().for_each(|limits| _ = joint.set_limits(free, limits));
        if let Some([speed, force]) = self.motor {
            joint.set_motor_model(free, MotorModel::AccelerationBased);
            joint.set_motor_velocity(free, speed, 1e3).set_motor_max_force(free, force);
        }
        joint
    }
}

/// One end of a joint.
#[derive(Clone, Copy)]
pub enum JointEnd {
    Body(RigidBodyHandle),
    /// An object that no force moves, or with `None` the world itself.
    Anchor(Option<ObjectId>),
}

struct HeldJoint {
    handle: ImpulseJointHandle,
    /// A kinematic body with no shape, and the object that it follows.
    anchor: Option<(RigidBodyHandle, Option<ObjectId>)>,
}

#[derive(Default)]
pub struct Joints {
    held: BTreeMap<JointId, HeldJoint>,
    next: u64,
}

impl Joints {
    /// `poses` are those of `other` and `body` that the joint's points were given for.
    pub fn add(
        &mut self,
        solver: &mut Solver,
        joint: &Joint,
        (other, body): (JointEnd, RigidBodyHandle),
        poses: [Pose; 2],
    ) -> JointId {
        let (first, anchor) = match other {
            JointEnd::Body(handle) => (handle, None),
            JointEnd::Anchor(object) => {
                let handle = solver
                    .rapier
                    .insert_body(RigidBodyBuilder::kinematic_position_based().pose(poses[0]));
                (handle, Some((handle, object)))
            }
        };
        let handle = solver.rapier.insert_impulse_joint(first, body, joint.between(poses));
        self.next += 1;
        self.held.insert(JointId(self.next), HeldJoint { handle, anchor });
        JointId(self.next)
    }

    pub fn remove(&mut self, solver: &mut Solver, id: JointId) -> Result<()> {
        let HeldJoint { handle, anchor } = self.held.remove(&id).ok_or(Error::StaleHandle)?;
        solver.rapier.remove_impulse_joint(handle);
        anchor.into_iter().for_each(|(anchor, _)| solver.remove_body(anchor));
        Ok(())
    }

    /// Moves the anchors with their objects, and drops the joints that have lost an end.
    pub fn follow(&mut self, solver: &mut Solver, world: &World) {
        let mut lost = Vec::new();
        for (id, HeldJoint { handle, anchor }) in &self.held {
            let followed =
                anchor.and_then(|(body, object)| Some((body, world.object_pose(object?))));
            match followed {
                _ if solver.rapier.impulse_joints.get(*handle).is_none() => lost.push(*id),
                Some((_, Err(_))) => lost.push(*id),
                Some((body, Ok(at))) if pose_of(at) != *solver.rapier.bodies[body].position() => {
                    solver.rapier.bodies[body].set_next_kinematic_position(pose_of(at));
                }
                _ => {}
            }
        }
        lost.into_iter().for_each(|id| _ = self.remove(solver, id));
    }
}
