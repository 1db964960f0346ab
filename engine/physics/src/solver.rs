//! rapier's world, with what each of its bodies and colliders stands for.
//!
//! It runs in double precision, so one origin serves a world of any size. Nothing here costs by the
//! bodies that sleep.

use std::sync::{Arc, Mutex, PoisonError};

use glam::DVec3;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::{ObjectId, ThingId};
use rapier3d_f64::prelude as rapier;
use rapier3d_f64::prelude::{
    ActiveEvents, ActiveHooks, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle,
    PhysicsWorld, Pose, RigidBody, RigidBodyBuilder, RigidBodyHandle, SharedShape,
};
use rustc_hash::FxHashMap;

use crate::body::Matter;
use crate::event::PhysicsEvent;
use crate::mass::Mass;
use crate::recording::Recorder;
use crate::seams::SeamFilter;
use crate::shapes::{Convex, PlacedShape, aabb_of};
use crate::shared::{SharedBody, SolverLog};

/// In m/s.
const HARD_BLOW: f64 = 10.0;

/// A body's pose, and how it moves.
#[derive(Clone, Copy)]
pub struct Kinematics {
    pub pose: Pose,
    /// The point, in the world, that has `velocity`.
    pub centre: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Kinematics {
    pub fn at_rest(pose: Pose) -> Self {
        Self { pose, centre: pose.translation, velocity: DVec3::ZERO, spin: DVec3::ZERO }
    }

    pub fn of(body: &RigidBody) -> Self {
        let (velocity, spin) = if body.is_enabled() && body.is_sleeping() {
            Default::default()
        } else {
            (body.linvel(), body.angvel())
        };
        Self { pose: *body.position(), centre: body.center_of_mass(), velocity, spin }
    }

    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.centre)
    }
}

/// An object that a body carries.
#[derive(Clone, Copy)]
pub struct Rider {
    pub object: ObjectId,
    /// In the body's axes.
    pub local: Pose,
    pub scale: DVec3,
}

/// All that gives a body its shape and weight, in its own axes.
pub struct Form {
    /// What the solver and the water see.
    pub hulls: Vec<Arc<Convex>>,
    /// What queries see in their place, unless it is empty.
    pub exact: Vec<PlacedShape>,
    pub mass: Mass,
    pub matter: Matter,
}

pub struct BodyState {
    handle: RigidBodyHandle,
    /// What events and queries call it.
    pub thing: ThingId,
    /// What a server and its clients do.
    pub name: SharedBody,
    pub form: Form,
    pub riders: Vec<Rider>,
    /// The pose at which its riders were last put.
    pub shown: Pose,
    /// How far it reaches from its centre of mass.
    pub reach: f64,
    /// As the latest step found it.
    pub before: Kinematics,
    pub is_awake: bool,
    pub is_wet: bool,
    /// Whether its centre was last seen above the ground, once it has been seen.
    pub is_above_ground: Option<bool>,
    /// It has pieces that a hard landing may break off.
    pub is_fragile: bool,
    /// Each of these takes it out of the solver.
    pub is_hidden: bool,
    pub is_dormant: bool,
}

#[derive(Default)]
pub struct Solver {
    pub rapier: PhysicsWorld,
    /// By the index of a body's handle.
    states: Vec<Option<BodyState>>,
    count: usize,
    /// The body that carries each object.
    carriers: FxHashMap<ThingId, RigidBodyHandle>,
    /// Those that are awake, with perhaps some that have since been removed or disabled.
    awake: Vec<RigidBodyHandle>,
    /// The pairs that began to touch in the latest step, in order.
    pub new_pairs: Vec<[ColliderHandle; 2]>,
    /// The bodies that the latest step moved.
    pub moved: Vec<RigidBodyHandle>,
    /// All of this tick's, unfiltered.
    pub events: Vec<PhysicsEvent>,
    pub recorder: Option<Recorder>,
    pub log: Option<SolverLog>,
}

/// What a collider belongs to. The ground's belong to nothing.
pub fn thing_of(collider: &Collider) -> Option<ThingId> {
    (collider.user_data >> 64 != 0).then(|| ThingId::from_bits(collider.user_data as u64))
}

fn collider(shape: &PlacedShape, thing: Option<ThingId>, matter: Matter) -> ColliderBuilder {
    ColliderBuilder::new(shape.shape.clone())
        .position(shape.pose)
        .user_data(thing.map_or(0, |thing| 1 << 64 | u128::from(thing.to_bits())))
        .density(0.0)
        .friction(matter.friction)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(matter.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}

fn index(handle: RigidBodyHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

impl Solver {
    /// Adds a collider that nothing moves but the kinematic body `carrier`, in whose axes it then lies.
    pub fn add_fixture(
        &mut self,
        shape: &PlacedShape,
        thing: Option<ThingId>,
        matter: Matter,
        carrier: Option<RigidBodyHandle>,
    ) -> ColliderHandle {
        let handle = self.rapier.insert_collider(collider(shape, thing, matter), carrier);
        self.index_collider(handle);
        handle
    }

    /// Lets queries find a collider that has come or jumped, which they otherwise would after a step.
    fn index_collider(&mut self, handle: ColliderHandle) {
        let aabb = aabb_of(self.placed(&self.rapier.colliders[handle]).bounds());
        self.rapier.broad_phase.set_aabb(&self.rapier.integration_parameters, handle, aabb);
    }

    fn index_body(&mut self, handle: RigidBodyHandle) {
        let body = &self.rapier.bodies[handle];
        if let Some(own) = body.colliders().first().filter(|_| body.is_enabled()) {
            self.index_collider(*own);
        }
    }

    /// Adds a dynamic body, which is awake and carries nothing.
    pub fn add_body(&mut self, thing: ThingId, form: Form, motion: Kinematics) -> RigidBodyHandle {
        let handle = self.rapier.insert_body(RigidBodyBuilder::dynamic().pose(motion.pose));
        self.states.resize_with(self.states.len().max(index(handle) + 1), || None);
        self.states[index(handle)] = Some(BodyState {
            handle,
            thing,
            name: SharedBody::Object(thing),
            form,
            riders: Vec::new(),
            shown: motion.pose,
            reach: 0.0,
            before: motion,
            is_awake: true,
            is_wet: false,
            is_above_ground: None,
            is_fragile: false,
            is_hidden: false,
            is_dormant: false,
        });
        self.count += 1;
        self.awake.push(handle);
        self.take_form(handle);
        self.set_motion(handle, motion);
        handle
    }

    /// For a cluster or an assembly that has just been added.
    pub fn name(&mut self, handle: RigidBodyHandle, name: SharedBody) {
        self.state_mut(handle).name = name;
        self.note(|log| log.born.push(name));
    }

    pub fn note(&mut self, write: impl FnOnce(&mut SolverLog)) {
        self.log.as_mut().map(write);
    }

    /// Gives a body another form. Each of its points keeps its velocity, and its joints stay.
    pub fn reshape(&mut self, handle: RigidBodyHandle, form: Form) {
        let motion = self.motion(handle);
        self.state_mut(handle).form = form;
        for old in self.rapier.bodies[handle].colliders().to_vec() {
            self.rapier.remove_collider(old);
        }
        self.take_form(handle);
        self.set_motion(handle, motion);
    }

    fn take_form(&mut self, handle: RigidBodyHandle) {
        let state = self.state_mut(handle);
        let Form { hulls, mass, matter, .. } = &state.form;
        let corners = hulls.iter().flat_map(|part| part.hull.points());
        state.reach = corners.map(|at| at.distance_squared(mass.centre)).fold(0.0, f64::max).sqrt();
        let shape = PlacedShape::compound(hulls.iter().map(|part| part.shape()));
        // rapier sweeps a body that moves by half the thickness of the shape that it was made with, and a
        // compound's is that of its thinnest hull. So a cluster is made with a ball that suits it better.
        let core = if hulls.len() > 1 {
            SharedShape::ball(0.1 * state.reach)
        } else {
            shape.shape.clone()
        };
        let own =
            collider(&PlacedShape { pose: shape.pose, shape: core }, Some(state.thing), *matter);
        let mass =
            rapier::MassProperties::with_inertia_matrix(mass.centre, mass.kilograms, mass.inertia);
        let own = own.mass_properties(mass.transform_by(&shape.pose.inverse()));
        let own = self
            .rapier
            .insert_collider(own.active_events(ActiveEvents::COLLISION_EVENTS), Some(handle));
        self.rapier.colliders[own].set_shape(shape.shape);
        let body = &mut self.rapier.bodies[handle];
        body.recompute_mass_properties_from_colliders(&self.rapier.colliders);
    }

    pub fn remove_body(&mut self, handle: RigidBodyHandle) {
        if self.get(handle).is_some() {
            self.set_riders(handle, Vec::new());
            let name = self.state(handle).name;
            self.note(|log| log.died.push(name));
            self.states[index(handle)] = None;
            self.count -= 1;
        }
        self.rapier.remove_body(handle);
    }

    pub fn set_riders(&mut self, handle: RigidBodyHandle, riders: Vec<Rider>) {
        for old in std::mem::take(&mut self.state_mut(handle).riders) {
            // Another body may have taken it on already.
            if self.carrier(old.object.into()) == Some(handle) {
                self.carriers.remove(&old.object.into());
            }
        }
        if let SharedBody::Object(id) = self.state(handle).name {
            self.note(|log| log.redefined.push(id));
        }
        self.carriers.extend(riders.iter().map(|rider| (ThingId::from(rider.object), handle)));
        self.state_mut(handle).riders = riders;
    }

    pub fn carrier(&self, object: ThingId) -> Option<RigidBodyHandle> {
        self.carriers.get(&object).copied()
    }

    /// It is `None` for a body that is gone, and for a kinematic one.
    pub fn get(&self, handle: RigidBodyHandle) -> Option<&BodyState> {
        self.states.get(index(handle))?.as_ref().filter(|state| state.handle == handle)
    }

    pub fn state(&self, handle: RigidBodyHandle) -> &BodyState {
        self.get(handle).expect("only a live body's handle is used")
    }

    pub fn state_mut(&mut self, handle: RigidBodyHandle) -> &mut BodyState {
        self.states[index(handle)].as_mut().expect("only a live body's handle is used")
    }

    /// The dynamic body that a collider belongs to.
    pub fn body_of(&self, collider: ColliderHandle) -> Option<RigidBodyHandle> {
        self.rapier.colliders.get(collider)?.parent().filter(|body| self.get(*body).is_some())
    }

    pub fn motion(&self, handle: RigidBodyHandle) -> Kinematics {
        Kinematics::of(&self.rapier.bodies[handle])
    }

    /// Puts a body somewhere, or changes its velocity, and wakes it.
    pub fn set_motion(&mut self, handle: RigidBodyHandle, motion: Kinematics) {
        let body = &mut self.rapier.bodies[handle];
        body.set_position(motion.pose, true);
        body.set_linvel(motion.velocity_at(motion.pose * body.local_center_of_mass()), true);
        body.set_angvel(motion.spin, true);
        self.index_body(handle);
        self.wake(handle);
    }

    /// Sets whether a body stays where it is, whatever strikes it.
    pub fn pin(&mut self, handle: RigidBodyHandle, is_pinned: bool) {
        let kind =
            if is_pinned { rapier::RigidBodyType::Fixed } else { rapier::RigidBodyType::Dynamic };
        if self.rapier.bodies[handle].body_type() != kind {
            self.rapier.bodies[handle].set_body_type(kind, !is_pinned);
        }
    }

    /// Puts a body somewhere after a step. It keeps its velocity, and one that is pinned does not wake.
    pub fn place(&mut self, handle: RigidBodyHandle, pose: Pose) {
        self.rapier.bodies[handle].set_position(pose, false);
        if self.rapier.bodies[handle].is_fixed() {
            self.state_mut(handle).before = Kinematics::at_rest(pose);
            self.index_body(handle);
        }
        self.state_mut(handle).is_above_ground = None;
        self.moved.push(handle);
    }

    /// Rough fragments stop rolling and rocking soon, so that a heap of them can sleep.
    pub fn make_rubble(&mut self, handle: RigidBodyHandle) {
        let reach = self.state(handle).reach;
        let body = &mut self.rapier.bodies[handle];
        body.set_angular_damping(0.8 / reach.max(1.0).powi(2));
        body.activation_mut().normalized_linear_threshold = 0.12;
    }

    /// Adds to a body's velocity, with a tumble that follows from it.
    pub fn kick(&mut self, handle: RigidBodyHandle, kick: DVec3) {
        let (mut motion, reach) = (self.motion(handle), self.state(handle).reach);
        motion.velocity += kick;
        motion.spin += 0.3 * DVec3::Y.cross(kick) / reach.max(0.3);
        self.set_motion(handle, motion);
    }

    /// The ground has no inside, so it would never push out a body that a great weight has pressed
    /// through it. `ground` is its height under the body's centre. What goes down a hole may stay below.
    pub fn keep_above(&mut self, handle: RigidBodyHandle, ground: Option<f64>) {
        let (mut motion, state) = (self.motion(handle), self.state_mut(handle));
        let depth = ground.map_or(f64::INFINITY, |ground| ground - motion.centre.y);
        // The centre of several hulls may lie outside them all, as an arch's does.
        let is_convex = state.form.hulls.len() == 1;
        let has_sunk = is_convex
            && depth > 0.0
            && depth.is_finite()
            && state.is_above_ground.unwrap_or(depth < 0.5 * state.reach);
        state.is_above_ground = Some(depth <= 0.0 || has_sunk);
        if has_sunk {
            let rise = DVec3::Y * (depth + 0.01);
            (motion.pose.translation, motion.centre) =
                (motion.pose.translation + rise, motion.centre + rise);
            motion.velocity.y = motion.velocity.y.max(0.0);
            self.set_motion(handle, motion);
        }
    }

    /// Says whether a body may cross a seam of the ground. Filtering its contacts keeps the solver from
    /// reusing them, so the others are spared that.
    pub fn set_near_seam(&mut self, handle: RigidBodyHandle, is_near: bool) {
        let hooks =
            if is_near { ActiveHooks::MODIFY_SOLVER_CONTACTS } else { ActiveHooks::empty() };
        for own in self.rapier.bodies[handle].colliders() {
            if self.rapier.colliders[*own].active_hooks() != hooks {
                self.rapier.colliders[*own].set_active_hooks(hooks);
            }
        }
    }

    /// An impulse in N·s, at a point in the world.
    pub fn push(&mut self, handle: RigidBodyHandle, impulse: DVec3, at: DVec3) {
        self.rapier.bodies[handle].apply_impulse_at_point(impulse, at, true);
        self.wake(handle);
    }

    pub fn wake(&mut self, handle: RigidBodyHandle) {
        self.rapier.bodies[handle].wake_up(true);
        if self.rapier.bodies[handle].is_enabled()
            && !std::mem::replace(&mut self.state_mut(handle).is_awake, true)
        {
            self.awake.push(handle);
            self.events.push(PhysicsEvent::Woke { thing: self.state(handle).thing });
        }
    }

    /// Changes whether a body is hidden or dormant, and so whether the solver has it.
    pub fn set_presence(&mut self, handle: RigidBodyHandle, change: impl FnOnce(&mut BodyState)) {
        let state = self.state_mut(handle);
        change(state);
        let is_enabled = !state.is_hidden && !state.is_dormant;
        if is_enabled != self.rapier.bodies[handle].is_enabled() {
            self.rapier.bodies[handle].set_enabled(is_enabled);
            if is_enabled {
                self.index_body(handle);
                self.wake(handle);
            }
        }
    }

    /// The bodies that the next step will move, but for those that it wakes.
    pub fn awake(&self) -> impl Iterator<Item = RigidBodyHandle> {
        let can_move = |body: &RigidBody| body.is_enabled() && body.is_dynamic();
        self.awake
            .iter()
            .copied()
            .filter(move |it| self.rapier.bodies.get(*it).is_some_and(can_move))
    }

    /// Of the dynamic ones.
    pub fn body_count(&self) -> usize {
        self.count
    }

    /// Where a collider is now, even if its body has been moved since the last step.
    pub fn placed(&self, collider: &Collider) -> PlacedShape {
        let parent = collider.parent().zip(collider.position_wrt_parent());
        let pose = parent.map_or(*collider.position(), |(body, local)| {
            *self.rapier.bodies[body].position() * *local
        });
        PlacedShape { pose, shape: collider.shared_shape().clone() }
    }

    /// The colliders whose boxes touch `bounds`, in order, and perhaps some that only come near.
    pub fn colliders_in(&self, bounds: Bounds) -> Vec<ColliderHandle> {
        let (pipeline, colliders) = (self.rapier.query_pipeline(), &self.rapier.colliders);
        let indexed =
            pipeline.intersect_aabb_conservative(aabb_of(bounds)).map(|(handle, _)| handle);
        let is_enabled = |handle: &ColliderHandle| {
            colliders[*handle].parent().is_none_or(|body| self.rapier.bodies[body].is_enabled())
        };
        let mut all = Vec::from_iter(indexed.filter(is_enabled));
        all.sort_unstable_by_key(|handle| handle.into_raw_parts());
        all
    }

    /// The same for dynamic bodies.
    pub fn bodies_in(&self, bounds: Bounds) -> impl Iterator<Item = RigidBodyHandle> {
        self.colliders_in(bounds).into_iter().filter_map(|collider| self.body_of(collider))
    }

    /// Whether a dynamic body is in a box. It stops at the first.
    pub fn has_body_in(&self, bounds: Bounds) -> bool {
        let pipeline = self.rapier.query_pipeline_with_filter(rapier::QueryFilter::only_dynamic());
        pipeline.intersect_aabb_conservative(aabb_of(bounds)).next().is_some()
    }

    pub fn bounds(&self, handle: RigidBodyHandle) -> Bounds {
        let own = self.rapier.bodies[handle].colliders().iter();
        own.map(|own| self.placed(&self.rapier.colliders[*own]).bounds()).collect()
    }

    pub fn step(&mut self, seconds: f64) {
        profiling::function_scope!();
        if self.rapier.colliders.is_empty() && self.rapier.bodies.is_empty() {
            return;
        }
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|handle| self.get(*handle).is_some());
        awake.iter().for_each(|handle| self.before_step(*handle, seconds));
        let started = StartedPairs::default();
        self.rapier.integration_parameters.dt = seconds;
        self.rapier.step_with_events(&SeamFilter, &started);
        self.new_pairs = started.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Threads report them in any order.
        self.new_pairs.sort_unstable_by_key(|pair| pair.map(|own| own.into_raw_parts()));

        for handle in self.rapier.islands.active_bodies() {
            if let Some(state) = self.states.get_mut(index(handle)).and_then(Option::as_mut)
                && !std::mem::replace(&mut state.is_awake, true)
            {
                self.events.push(PhysicsEvent::Woke { thing: state.thing });
                awake.push(handle);
            }
        }
        awake.iter().for_each(|handle| self.hold_back(*handle, seconds));
        self.moved.clone_from(&awake);
        awake.retain(|handle| self.stays_awake(*handle));
        self.awake = awake;
    }

    fn before_step(&mut self, handle: RigidBodyHandle, seconds: f64) {
        let before = self.motion(handle);
        let state = self.state_mut(handle);
        state.before = before;
        // rapier sweeps every fast body against what is fixed, and a bullet against other bodies too.
        let speed = before.velocity.length();
        let is_bullet = speed > 5.0 && speed * seconds > 0.25 * state.reach.min(1.0);
        if is_bullet != self.rapier.bodies[handle].is_ccd_enabled() {
            self.rapier.bodies[handle].enable_ccd(is_bullet);
        }
        let mut has_target = false;
        if is_bullet {
            // A sleeper does not feel the ground in the step that wakes it, and would be driven in.
            let ends = [0.0, 2.0 * seconds]
                .map(|time| Bounds::of_point(before.centre + before.velocity * time));
            let ahead = aabb_of(Bounds::from_iter(ends).grown(self.state(handle).reach));
            let pipeline = self.rapier.query_pipeline();
            let near =
                pipeline.intersect_aabb_conservative(ahead).filter_map(|(_, own)| own.parent());
            for other in
                Vec::from_iter(near.filter(|body| *body != handle && self.get(*body).is_some()))
            {
                has_target = true;
                if !self.state(other).is_awake {
                    self.rapier.wake_up(other, true);
                }
            }
        }
        // One pass would leave a hard blow on a stack as a bounce. In a heap of rubble that does not show.
        let body = &self.rapier.bodies[handle];
        let passes =
            if has_target && body.angular_damping() == 0.0 && speed > HARD_BLOW { 3 } else { 0 };
        if passes != body.additional_pgs_iterations() {
            self.rapier.bodies[handle].set_additional_pgs_iterations(passes);
        }
    }

    /// A sweep leaves a fast body just within what it hit. Such a contact is a spring, which the body
    /// would push through a thin wall. One with a gap is rigid, so the body is put back a little.
    fn hold_back(&mut self, handle: RigidBodyHandle, seconds: f64) {
        /// In metres. The solver sees contacts across 2 cm.
        const GAP: f64 = 0.012;
        let body = &self.rapier.bodies[handle];
        if body.is_ccd_active() && body.is_enabled() {
            let (gone, due) =
                (body.center_of_mass() - self.state(handle).before.centre, body.linvel() * seconds);
            let was_stopped = gone.length() < due.length() - GAP
                && gone.dot(due) > 0.999 * gone.length() * due.length();
            if was_stopped && due.length() > 0.1 && gone.length() > 2.0 * GAP {
                let pose = Pose::from_translation(-gone.clamp_length_max(GAP)) * *body.position();
                self.rapier.bodies[handle].set_position(pose, false);
            }
        }
    }

    fn stays_awake(&mut self, handle: RigidBodyHandle) -> bool {
        let body = &self.rapier.bodies[handle];
        if body.is_enabled() && body.is_dynamic() && !body.is_sleeping() {
            return true;
        }
        let before = Kinematics::at_rest(*body.position());
        let state = self.state_mut(handle);
        (state.is_awake, state.before) = (false, before);
        let thing = state.thing;
        self.events.push(PhysicsEvent::Slept { thing });
        false
    }
}

#[derive(Default)]
struct StartedPairs(Mutex<Vec<[ColliderHandle; 2]>>);

impl rapier::EventHandler for StartedPairs {
    fn handle_collision_event(
        &self,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        event: rapier::CollisionEvent,
        _: Option<&rapier::ContactPair>,
    ) {
        if let rapier::CollisionEvent::Started(one, other, _) = event {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push([one, other]);
        }
    }

    fn handle_contact_force_event(
        &self,
        _: f64,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        _: &rapier::ContactPair,
        _: f64,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rapier::SoftBodySet, _: &rapier::SoftBodyTearEvent) {}
}
