//! Ragdolls: a character's main bones as capsules with limited joints, which then drive its pose.
//!
//! The trunk's body carries the object, so the pose only has to say how the rest lies round that.

mod bodies;
mod capsule;
mod drive;
mod fit;
mod frame;
mod limits;
mod segments;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use glam::{DQuat, DVec3, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{Model, ObjectId, ThingId, World};
use rapier3d_f64::prelude::{Pose as Frame, RigidBodyHandle};

use crate::dormancy::Dormancy;
use crate::shapes::{pose_of, transform_of};
use crate::solver::{Kinematics, Rider, Solver};
use drive::PoseDriver;
use fit::RagdollPlan;
use frame::frame_of;

/// The plans that are kept for the next ragdolls.
const KEPT_PLANS: usize = 16;
/// A part's velocity is its motion over this many seconds.
const MOMENT: f64 = 1.0 / 120.0;

/// A trunk that is slower than this, in m/s, has come down.
const CALM_SPEED: f64 = 0.3;
/// Its parts' damping then rises by this much each second, for so many seconds.
const STIFFENING: f64 = 8.0;
const STIFFENS_FOR: f64 = 5.0;
/// So does the speed under which they may sleep, in m/s.
const SLEEP_SPEED: f64 = 0.08;

struct Ragdoll {
    object: ObjectId,
    plan: Arc<RagdollPlan>,
    driver: PoseDriver,
    /// One for each of the plan's parts, and so the trunk first.
    bodies: Vec<RigidBodyHandle>,
    /// Where the trunk was when the pose was last set.
    trunk: Frame,
    /// The seconds for which that has hardly moved.
    calm: f64,
}

#[derive(Default)]
pub struct Ragdolls {
    all: BTreeMap<ThingId, Ragdoll>,
    plans: Vec<Arc<RagdollPlan>>,
}

impl Ragdolls {
    pub fn has(&self, object: ThingId) -> bool {
        self.all.contains_key(&object)
    }

    /// Which of an object's bodies one is.
    pub fn part_of(&self, object: ThingId, body: RigidBodyHandle) -> Option<usize> {
        self.all.get(&object)?.bodies.iter().position(|own| *own == body)
    }

    fn plan(&mut self, model: &Model, scale: DVec3) -> Result<Arc<RagdollPlan>> {
        let known = self
            .plans
            .iter()
            .position(|plan| Arc::ptr_eq(plan.model.data(), model.data()) && plan.scale == scale);
        let plan = known.map_or_else(
            || RagdollPlan::new(model, scale).map(Arc::new),
            |place| Ok(self.plans.remove(place)),
        )?;
        self.plans.insert(0, plan.clone());
        self.plans.truncate(KEPT_PLANS);
        Ok(plan)
    }

    /// `added` is a velocity on top of its own.
    pub fn start(
        &mut self,
        world: &mut World,
        solver: &mut Solver,
        object: ObjectId,
        added: DVec3,
    ) -> Result<()> {
        let animator = world.edit_animator(object, |animator| Ok(animator.clone()))?;
        let (transform, start) = (world.object_pose(object)?, world.skeleton_pose(object)?);
        let (plan, placed) = (self.plan(animator.model(), transform.scale)?, pose_of(transform));
        let (velocity, moments) = (
            world.object_velocity(object)? + added,
            [-MOMENT, 0.0].map(|by| animator.pose_at(animator.time() + by)),
        );
        let motions = Vec::from_iter(plan.parts.iter().map(|part| {
            let [then, now, pose] = [&moments[0], &moments[1], &start]
                .map(|pose| placed * frame_of(&pose.joints()[part.joint], plan.scale));
            let turn = now.rotation * then.rotation.inverse();
            let spin = (turn * turn.w.signum()).to_scaled_axis() / MOMENT;
            Kinematics {
                pose,
                centre: pose.translation,
                velocity: velocity + (now.translation - then.translation) / MOMENT,
                spin,
            }
        }));
        let bodies = bodies::add(solver, object.into(), &plan, &motions)?;
        let trunk = motions[0].pose;
        solver.set_riders(
            bodies[0],
            vec![Rider { object, local: trunk.inv_mul(&placed), scale: plan.scale }],
        );
        let ragdoll = Ragdoll {
            object,
            driver: PoseDriver::new(plan.skeleton(), start.joints()),
            plan,
            bodies,
            trunk,
            calm: 0.0,
        };
        self.all.entry(object.into()).or_insert(ragdoll).show(world, solver, Duration::ZERO)
    }

    /// Stands its object upright under its trunk, and fades from how it lies to its clips.
    pub fn end(
        &mut self,
        world: &mut World,
        solver: &mut Solver,
        object: ObjectId,
        fade: Duration,
    ) -> Result<()> {
        let ragdoll = self
            .all
            .remove(&object.into())
            .ok_or_else(|| Error::argument("object", "it is not a ragdoll"))?;
        let lowest =
            ragdoll.bodies.iter().map(|body| solver.bounds(*body).min.y).fold(f64::MAX, f64::min);
        let (trunk, lying) = (solver.motion(ragdoll.bodies[0]).pose, world.object_pose(object)?);
        // The least turn that stands it up.
        let ahead = DQuat::from_rotation_arc((lying.rotation * DVec3::Y).normalize(), DVec3::Y)
            * lying.rotation
            * DVec3::Z;
        let upright = Frame::from_parts(
            trunk.translation.xz().extend(lowest).xzy(),
            DQuat::from_rotation_y(ahead.x.atan2(ahead.z)),
        );
        let shown = world
            .teleport_object(object, transform_of(upright, lying.scale))
            .and_then(|()| ragdoll.show(world, solver, Duration::ZERO));
        ragdoll.bodies.iter().for_each(|body| solver.remove_body(*body));
        shown.and_then(|()| world.edit_animator(object, |animator| animator.release_pose(fade)))
    }

    /// Follows what the host has done to their objects, which the trunks have followed already.
    pub fn follow(&mut self, world: &mut World, solver: &mut Solver, dormancy: &mut Dormancy) {
        let set = ObjectView::of(world).added();
        let is_void = |id: &ThingId, own: &mut Ragdoll| {
            let is_changed = set.find(*id).is_some_and(|now| {
                !Arc::ptr_eq(now.model.data(), own.plan.model.data())
                    || now.transform.scale != own.plan.scale
            });
            is_changed || set.slot_of(*id).is_none() || solver.carrier(*id) != Some(own.bodies[0])
        };
        for (_, void) in Vec::from_iter(self.all.extract_if(.., is_void)) {
            void.bodies.iter().for_each(|body| solver.remove_body(*body));
            if world.object_animator(void.object).is_ok_and(|animator| animator.is_some()) {
                _ = world
                    .edit_animator(void.object, |animator| animator.release_pose(Duration::ZERO));
            }
        }
        for own in self.all.values_mut() {
            let (trunk, is_hidden) =
                (solver.motion(own.bodies[0]).pose, solver.state(own.bodies[0]).is_hidden);
            let was = std::mem::replace(&mut own.trunk, trunk);
            for body in own.bodies[1..].iter().copied() {
                solver.set_presence(body, |state| state.is_hidden = is_hidden);
                if was != trunk {
                    dormancy.recall(solver, body);
                    solver.set_motion(
                        body,
                        Kinematics::at_rest(trunk * was.inv_mul(&solver.motion(body).pose)),
                    );
                }
            }
        }
    }

    /// Sets the poses of those that the latest step moved, once their objects have been put in place.
    pub fn show(&mut self, world: &mut World, solver: &mut Solver, step: Duration) {
        profiling::function_scope!();
        for own in self.all.values_mut() {
            let trunk = solver.motion(own.bodies[0]).pose;
            if std::mem::replace(&mut own.trunk, trunk) != trunk
                || own.bodies.iter().any(|body| solver.state(*body).is_awake)
            {
                own.stiffen(solver, step.as_secs_f64());
                // The host may have changed its model during the step, and then the next tick ends it.
                _ = own.show(world, solver, step);
            }
        }
    }
}

impl Ragdoll {
    /// A limb that is caught between a joint's limit and the ground would otherwise twitch, and never sleep.
    fn stiffen(&mut self, solver: &mut Solver, seconds: f64) {
        let is_calm = solver.motion(self.bodies[0]).velocity.length() < CALM_SPEED;
        self.calm = if is_calm { (self.calm + seconds).min(STIFFENS_FOR) } else { 0.0 };
        for body in &self.bodies {
            let body = &mut solver.rapier.bodies[*body];
            body.set_angular_damping(STIFFENING * self.calm);
            // One twitch of over a quarter turn a second would keep the whole of it awake.
            if self.calm > 1.0 && body.angvel().length() > 1.0 {
                body.set_angvel(body.angvel().normalize(), false);
            }
            body.activation_mut().normalized_linear_threshold = SLEEP_SPEED * (1.0 + self.calm);
        }
    }

    fn show(&self, world: &mut World, solver: &Solver, step: Duration) -> Result<()> {
        let placed = pose_of(world.object_pose(self.object)?);
        let frames = self.bodies.iter().map(|body| placed.inv_mul(&solver.motion(*body).pose));
        let (locals, bounds) = self.driver.pose(&self.plan, frames);
        world.edit_animator(self.object, |animator| animator.hold_pose(locals, bounds, step))
    }
}
