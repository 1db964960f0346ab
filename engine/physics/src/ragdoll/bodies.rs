//! Making a plan's bodies and joints in the solver.

use glam::{DMat3, DVec3};
use rainshadow_core::error::Result;
use rainshadow_world::ThingId;
use rapier3d_f64::parry::query::contact;
use rapier3d_f64::prelude::{GenericJoint, JointAxesMask, JointAxis, MotorModel, RigidBodyHandle};

use super::fit::{PlannedPart, RagdollPlan};
use super::limits::JointLimits;
use crate::body::{BodySolid, Matter};
use crate::mass::Mass;
use crate::shapes::Convex;
use crate::solver::{Form, Kinematics, Solver};

/// A body just floats.
const FLESH: Matter = Matter { density: 950.0, friction: 0.8, restitution: 0.0 };
/// No part is lighter than this share of the heaviest. Joints between unlike masses stretch.
const LEAST_MASS: f64 = 0.06;
/// The friction in a joint could hold its part out level against this share of the Earth's gravity.
const STIFFNESS: f64 = 0.25 * 9.81;
/// Beyond the solver's usual number.
const ITERATIONS: usize = 4;
const AXES: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];

/// Each of the plan's parts starts with its own of `motions`. On an error nothing is added.
pub fn add(
    solver: &mut Solver,
    thing: ThingId,
    plan: &RagdollPlan,
    motions: &[Kinematics],
) -> Result<Vec<RigidBodyHandle>> {
    let solid = |PlannedPart { capsule, .. }: &PlannedPart| {
        BodySolid::capsule(capsule.centre(), capsule.ends[1] - capsule.centre(), capsule.radius)
    };
    let solids = plan.parts.iter().map(solid).collect::<Result<Vec<_>>>()?;
    let largest = solids.iter().map(|solid| solid.mass.volume).fold(0.0, f64::max);
    let mut bodies = Vec::new();
    for ((part, solid), motion) in plan.parts.iter().zip(&solids).zip(motions) {
        let density = FLESH.density * (LEAST_MASS * largest / solid.mass.volume).max(1.0);
        let mut mass = Mass::of([(solid.mass, density)].into_iter());
        // A thin capsule spins too easily about its axis for the solver to hold it.
        mass.inertia +=
            DMat3::from_diagonal(DVec3::splat(mass.inertia.diagonal().max_element() / 2.0));
        let friction = STIFFNESS * mass.kilograms * (mass.centre.length() + part.capsule.radius);
        let convex = Convex::new(solid.convex.hull.clone(), mass.kilograms / FLESH.density)
            .with_shape(solid.convex.shape().clone());
        let form = Form { hulls: vec![convex.into()], exact: Vec::new(), mass, matter: FLESH };
        let body = solver.add_body(thing, form, *motion);
        solver.rapier.bodies[body].set_additional_solver_iterations(ITERATIONS);
        for (earlier, other) in bodies.iter().copied().enumerate() {
            let mut joint = match part.parent {
                Some((parent, freedom)) if parent == earlier => {
                    limited(freedom.limits(motions[parent].pose.inv_mul(&motion.pose)), friction)
                }
                // Parts that overlap from the start would throw each other off. A joint that holds nothing stops that.
                _ if overlap([(&solids[earlier], &motions[earlier]), (solid, motion)]) => {
                    GenericJoint::new(JointAxesMask::empty())
                }
                _ => continue,
            };
            solver.rapier.impulse_joints.insert(
                other,
                body,
                *joint.set_contacts_enabled(false),
                true,
            );
        }
        bodies.push(body);
    }
    Ok(bodies)
}

fn overlap(parts: [(&BodySolid, &Kinematics); 2]) -> bool {
    let [one, other] = parts.map(|(solid, motion)| solid.convex.shape().moved(motion.pose));
    contact(&one.pose, &*one.shape, &other.pose, &*other.shape, 0.0)
        .is_ok_and(|found| found.is_some())
}

/// `friction` is in N·m.
fn limited(JointLimits { frames, turns }: JointLimits, friction: f64) -> GenericJoint {
    let mut joint = GenericJoint::new(JointAxesMask::LIN_AXES);
    joint.set_local_frame1(frames[0]).set_local_frame2(frames[1]);
    for (axis, turn) in AXES.into_iter().zip(turns) {
        match turn {
            // A motor that tries to stand still, with only so much torque, is dry friction.
            Some(limits) => joint
                .set_limits(axis, limits)
                .set_motor_model(axis, MotorModel::AccelerationBased)
                .set_motor_velocity(axis, 0.0, 1e3)
                .set_motor_max_force(axis, friction),
            None => joint.lock_axes(axis.into()),
        };
    }
    joint
}
