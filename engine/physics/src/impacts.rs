//! Finding the blows among a step's contacts. A pile at rest has thousands of contacts and no blows,
//! so only new pairs are looked at, and those of fast bodies that can break.

use glam::DVec3;
use rainshadow_world::ThingId;
use rapier3d_f64::prelude::{ColliderHandle, RigidBodyHandle};

use crate::event::PhysicsEvent;
use crate::solver::{Kinematics, Solver, thing_of};

/// A pair is new while it is still a hair apart, so it is watched for this many steps.
const PATIENCE: u32 = 4;
/// Nothing breaks by closing more slowly than this, in m/s.
pub const HARMLESS_SPEED: f64 = 2.5;

/// One of the two things that met.
#[derive(Clone, Copy)]
pub struct Party {
    pub thing: Option<ThingId>,
    pub body: Option<RigidBodyHandle>,
    /// At the point of contact, before the step.
    pub velocity: DVec3,
}

#[derive(Clone, Copy)]
pub struct Impact {
    pub parties: [Party; 2],
    pub position: DVec3,
    /// From the first party towards the second.
    pub normal: DVec3,
    pub speed: f64,
    pub impulse: f64,
}

impl Impact {
    /// The work of stopping the two, in joules.
    pub fn energy(&self) -> f64 {
        0.5 * self.impulse * self.speed
    }

    fn event(&self) -> Option<PhysicsEvent> {
        let Self { parties: [one, other], position, normal, speed, impulse } = *self;
        let (body, other, normal) =
            if other.body.is_some() { (other, one, normal) } else { (one, other, -normal) };
        Some(PhysicsEvent::Contact {
            thing: body.thing?,
            other: other.thing,
            position,
            normal,
            speed,
            impulse,
        })
    }
}

#[derive(Default)]
pub struct ImpactFinder {
    /// Each with the steps that it has left.
    watched: Vec<([ColliderHandle; 2], u32)>,
}

impl ImpactFinder {
    /// Reports the latest step's contacts, and returns those that are fast enough to do harm.
    pub fn find(&mut self, solver: &mut Solver) -> Vec<Impact> {
        profiling::function_scope!();
        let mut impacts = Vec::new();
        self.watched.extend(solver.new_pairs.iter().map(|pair| (*pair, PATIENCE)));
        let mut lasting = lasting_pairs(solver);
        lasting.retain(|pair| !self.watched.iter().any(|(new, _)| new == pair));
        self.watched.retain_mut(|(pair, steps)| {
            *steps -= 1;
            impact(solver, *pair).map(|impact| impacts.push(impact)).is_none() && *steps > 0
        });
        let lasting = lasting.into_iter().filter_map(|pair| impact(solver, pair));
        impacts.extend(lasting.filter(|impact| impact.speed > HARMLESS_SPEED));
        solver.events.extend(impacts.iter().filter_map(Impact::event));
        impacts.retain(|impact| impact.speed > HARMLESS_SPEED);
        impacts
    }
}

/// A wall that topples has touched the ground all along, so no new pair tells of its landing.
fn lasting_pairs(solver: &Solver) -> Vec<[ColliderHandle; 2]> {
    let is_at_risk = |handle: &RigidBodyHandle| {
        let state = solver.state(*handle);
        let fastest = state.before.velocity.length() + state.before.spin.length() * state.reach;
        state.is_fragile && fastest > HARMLESS_SPEED
    };
    let colliders =
        solver.awake().filter(is_at_risk).flat_map(|body| solver.rapier.bodies[body].colliders());
    let pairs = colliders.flat_map(|collider| solver.rapier.contact_pairs_with(*collider));
    let mut pairs = Vec::from_iter(
        pairs
            .filter(|pair| pair.has_any_active_contact())
            .map(|pair| [pair.collider1, pair.collider2]),
    );
    pairs.sort_unstable_by_key(|pair| pair.map(|own| own.into_raw_parts()));
    pairs.dedup();
    pairs
}

/// At the point where the two were closing fastest. It is `None` until they push on each other.
fn impact(solver: &Solver, [one, other]: [ColliderHandle; 2]) -> Option<Impact> {
    let pair = solver.rapier.contact_pair(one, other)?;
    let impulse = Some(pair.total_impulse_magnitude()).filter(|impulse| *impulse > 0.0)?;
    let colliders = [
        solver.rapier.colliders.get(pair.collider1)?,
        solver.rapier.colliders.get(pair.collider2)?,
    ];
    let motions = colliders.map(|collider| {
        let body = collider.parent()?;
        Some(
            solver
                .get(body)
                .map_or_else(|| Kinematics::of(&solver.rapier.bodies[body]), |state| state.before),
        )
    });
    let velocities =
        |point| motions.map(|motion| motion.map_or(DVec3::ZERO, |at| at.velocity_at(point)));
    let contacts = pair.solver_manifolds().iter().flat_map(|manifold| {
        manifold.data.solver_contacts.iter().map(|contact| {
            let (from, to) =
                manifold.data.solver_contact_world_points(contact, &solver.rapier.bodies);
            let [first, second] = velocities(from.midpoint(to));
            ((first - second).dot(manifold.data.normal), from.midpoint(to), manifold.data.normal)
        })
    });
    let (speed, position, normal) = contacts.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let party = |side: usize| Party {
        thing: thing_of(colliders[side]),
        body: colliders[side].parent().filter(|body| solver.get(*body).is_some()),
        velocity: velocities(position)[side],
    };
    Some(Impact { parties: [party(0), party(1)], position, normal, speed: speed.max(0.0), impulse })
}
