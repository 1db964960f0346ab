//! Bodies that every viewer has left behind. They leave the solver, so that their ground can too, and
//! go on as they were once a viewer comes back. Bodies that touch or are joined go and come together.
//!
//! It goes by distance and not by what is loaded, so it does not depend on the speed of the disk.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Bounds};
use rapier3d_f64::prelude::RigidBodyHandle;
use rustc_hash::FxHashSet;

use crate::solver::Solver;

/// A body goes this many metres beyond where it would come back.
const HYSTERESIS: f64 = 32.0;

/// Where bodies are simulated.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    /// With none, it is everywhere.
    pub viewers: &'a [DVec3],
    pub radius: f64,
}

impl Reach<'_> {
    fn holds(self, area: Area, margin: f64) -> bool {
        let is_near = |viewer: &DVec3| area.distance_to(viewer.xz()) <= self.radius + margin;
        self.viewers.is_empty() || self.viewers.iter().any(is_near)
    }

    pub fn has_left(self, area: Area) -> bool {
        !self.holds(area, HYSTERESIS)
    }
}

#[derive(Default)]
pub struct Dormancy {
    groups: Vec<(Area, Vec<RigidBodyHandle>)>,
    /// Where the viewers were when the groups were last looked through.
    checked_from: Vec<DVec3>,
}

impl Dormancy {
    /// Sends away those of `bodies` that are out of reach, each with all that it leans on.
    pub fn leave(&mut self, solver: &mut Solver, bodies: Vec<RigidBodyHandle>, reach: Reach<'_>) {
        let mut seen = FxHashSet::default();
        for first in bodies {
            let around = Bounds::around(
                solver.motion(first).centre,
                DVec3::splat(solver.state(first).reach),
            );
            if !reach.has_left(around.area()) || !seen.insert(first) {
                continue;
            }
            let mut group = vec![first];
            let mut next = 0;
            while let Some(body) = group.get(next).copied() {
                group.extend(neighbours(solver, body).filter(|other| seen.insert(*other)));
                next += 1;
            }
            let area = Bounds::from_iter(group.iter().map(|body| solver.bounds(*body))).area();
            if reach.has_left(area) {
                group
                    .iter()
                    .for_each(|body| solver.set_presence(*body, |state| state.is_dormant = true));
                self.groups.push((area, group));
            }
        }
    }

    pub fn come_back(&mut self, solver: &mut Solver, reach: Reach<'_>) {
        let is_near = |(now, then): (&DVec3, &DVec3)| now.distance(*then) < 1.0;
        if reach.viewers.len() == self.checked_from.len()
            && reach.viewers.iter().zip(&self.checked_from).all(is_near)
        {
            return;
        }
        reach.viewers.clone_into(&mut self.checked_from);
        for (_, group) in self.groups.extract_if(.., |(area, _)| reach.holds(*area, 0.0)) {
            revive(solver, group);
        }
    }

    /// For a body that has been moved. If it is still out of reach, its group leaves again.
    pub fn recall(&mut self, solver: &mut Solver, body: RigidBodyHandle) {
        if solver.state(body).is_dormant {
            let own = self.groups.iter().position(|(_, group)| group.contains(&body));
            revive(
                solver,
                own.map_or_else(|| vec![body], |place| self.groups.swap_remove(place).1),
            );
        }
    }
}

fn revive(solver: &mut Solver, mut group: Vec<RigidBodyHandle>) {
    group.retain(|body| solver.get(*body).is_some());
    group.into_iter().for_each(|body| solver.set_presence(body, |state| state.is_dormant = false));
}

fn neighbours(solver: &Solver, body: RigidBodyHandle) -> impl Iterator<Item = RigidBodyHandle> {
    let colliders = solver.rapier.bodies[body].colliders().iter();
    let pairs = colliders.flat_map(|collider| solver.rapier.contact_pairs_with(*collider));
    let touching = pairs
        .flat_map(|pair| [pair.collider1, pair.collider2])
        .filter_map(|own| solver.body_of(own));
    let joined = solver
        .rapier
        .impulse_joints
        .attached_joints(body)
        .flat_map(|(one, other, ..)| [one, other]);
    touching.chain(joined).filter(|other| solver.get(*other).is_some_and(|state| !state.is_dormant))
}
