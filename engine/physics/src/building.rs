//! What players build: objects that are joined into one connection graph.
//!
//! A grounded part is plain scenery. The parts of a cluster ride one rigid body, which has merged hulls
//! for the solver and the parts' own meshes for queries.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{ObjectId, ThingId, World};
use rapier3d_f64::parry::query;
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};
use rustc_hash::FxHashMap;

use crate::blast::Blast;
use crate::body::{Body, BodySolid};
use crate::connections::{ClusterId, ConnectionGraph};
use crate::event::PhysicsEvent;
use crate::footing::{GAP, Supports};
use crate::hull_tree::HullTree;
use crate::mass::{Mass, MassProperties};
use crate::scenery::Scenery;
use crate::shapes::{PlacedShape, pose_of};
use crate::shared::SharedBody;
use crate::solver::{Form, Kinematics, Rider, Solver};

pub struct BuiltPart {
    pub object: ObjectId,
    pub body: Body,
    pub solid: BodySolid,
}

#[derive(Default)]
pub struct Building {
    pub graph: ConnectionGraph,
    pub parts: BTreeMap<u32, BuiltPart>,
    numbers: FxHashMap<ThingId, u32>,
    pub bodies: BTreeMap<ClusterId, RigidBodyHandle>,
    /// To be given once the parts have their bodies.
    kicks: Vec<(ThingId, DVec3)>,
}

fn not_a_part() -> Error {
    Error::argument("part", "the object has not been added as one")
}

impl Building {
    pub fn number(&self, id: ThingId) -> Result<u32> {
        self.numbers.get(&id).copied().ok_or_else(not_a_part)
    }

    pub fn has(&self, id: ThingId) -> bool {
        self.numbers.contains_key(&id)
    }

    /// With no place in the graph.
    pub fn enrol(&mut self, number: u32, part: BuiltPart) {
        self.numbers.insert(part.object.into(), number);
        self.parts.insert(number, part);
    }

    fn shape(&self, world: &World, number: u32) -> Result<PlacedShape> {
        let part = &self.parts[&number];
        Ok(part.solid.convex.shape().moved(pose_of(world.object_pose(part.object)?)))
    }

    /// The parts that show in a box, in order.
    fn within(&self, world: &World, bounds: Bounds) -> Vec<u32> {
        let near = ObjectView::of(world).added().within(|other| other.touches(bounds));
        let mut numbers =
            Vec::from_iter(near.filter_map(|(_, object)| self.number(object.id).ok()));
        numbers.sort_unstable();
        numbers
    }

    /// Adds a part, and joins it to each that it touches.
    pub fn add(
        &mut self,
        world: &World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        part: BuiltPart,
    ) -> Result<()> {
        let number = self.parts.last_key_value().map_or(0, |(last, _)| last + 1);
        self.enrol(number, part);
        self.graph.add(number, false)?;
        let own = self.shape(world, number)?;
        for other in
            self.within(world, own.bounds().grown(GAP)).into_iter().filter(|other| *other != number)
        {
            let near = self.shape(world, other)?;
            if query::distance(&own.pose, &*own.shape, &near.pose, &*near.shape)
                .is_ok_and(|gap| gap.distance <= GAP)
            {
                self.graph.join(number, other)?;
            }
        }
        let stands = self.stands(world, solver, scenery, number)?;
        self.graph.set_anchor(number, stands)
    }

    fn stands(
        &self,
        world: &World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        number: u32,
    ) -> Result<bool> {
        let (part, bounds) = (&self.parts[&number], self.shape(world, number)?.bounds());
        scenery.ensure(solver, world, bounds.area())?;
        let supports = Supports::within(solver, scenery, bounds, |thing| self.has(thing));
        Ok(supports.hold_up(&part.solid.convex, pose_of(world.object_pose(part.object)?)))
    }

    /// For when the ground or some other object has changed in a box.
    pub fn find_footing(
        &mut self,
        world: &World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        bounds: Bounds,
    ) -> Result<()> {
        let mut anchors = Vec::new();
        for number in
            self.within(world, bounds).into_iter().filter(|number| self.graph.is_grounded(*number))
        {
            anchors.push((!self.stands(world, solver, scenery, number)?, number));
        }
        // New feet come first, so that nothing falls that one of them holds.
        anchors.sort_unstable();
        anchors
            .into_iter()
            .try_for_each(|(is_loose, number)| self.graph.set_anchor(number, !is_loose))
    }

    pub fn remove(&mut self, id: ThingId) -> Result<()> {
        let number = self.numbers.remove(&id).ok_or_else(not_a_part)?;
        self.parts.remove(&number);
        self.graph.remove(number)
    }

    /// The parts that a blast frees, the nearest first, each with its kick.
    pub fn blasted(&self, world: &World, blast: &Blast) -> Result<Vec<(ThingId, DVec3)>> {
        let mut struck = Vec::new();
        for number in self.within(world, blast.bounds()) {
            let (shape, BuiltPart { object, body, solid }) =
                (self.shape(world, number)?, &self.parts[&number]);
            let distance = shape.distance_to(blast.position);
            let kick = blast.kick(
                shape.bounds().centre(),
                distance,
                solid.mass.volume * body.matter.density,
            );
            struck.extend((distance < blast.reach(1.0)).then_some((
                distance,
                ThingId::from(*object),
                kick,
            )));
        }
        struck.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(struck.into_iter().map(|(_, id, kick)| (id, kick)).collect())
    }

    /// Breaks all of a part's joints, unless it is gone or has none.
    pub fn free(
        &mut self,
        world: &World,
        solver: &mut Solver,
        thing: ThingId,
        kick: DVec3,
    ) -> Result<()> {
        let is_held = |number: &u32| {
            self.graph.cluster_of(*number).is_none_or(|id| self.graph.size_of(id) > 1)
        };
        let Some(number) = self.number(thing).ok().filter(is_held) else { return Ok(()) };
        let (position, volume) =
            (self.shape(world, number)?.bounds().centre(), self.parts[&number].solid.mass.volume);
        solver.events.push(PhysicsEvent::Break { thing, position, kick, volume });
        self.kicks.push((thing, kick));
        self.graph.isolate(&[number])
    }

    /// Gives each cluster that has changed a new body. Returns the objects that rode the old ones or
    /// ride the new.
    pub fn settle(
        &mut self,
        world: &World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        error: f64,
    ) -> Result<Vec<ObjectId>> {
        let (changed, mut formed, mut objects) =
            (self.graph.take_changed(), Vec::new(), Vec::new());
        for id in changed.iter().copied().filter(|id| self.graph.size_of(*id) > 0) {
            formed.push((id, self.form(world, solver, scenery, id, error)?));
        }
        for body in changed.iter().filter_map(|id| self.bodies.remove(id)) {
            objects.extend(
                solver
                    .get(body)
                    .into_iter()
                    .flat_map(|state| &state.riders)
                    .map(|rider| rider.object),
            );
            solver.remove_body(body);
        }
        for (id, (form, riders, motion)) in formed {
            let body = solver.add_body(riders[0].object.into(), form, motion);
            solver.name(body, SharedBody::Assembly(id.0));
            objects.extend(riders.iter().map(|rider| rider.object));
            solver.set_riders(body, riders);
            self.bodies.insert(id, body);
        }
        for (thing, kick) in self.kicks.drain(..) {
            solver.carrier(thing).into_iter().for_each(|body| solver.kick(body, kick));
        }
        Ok(objects)
    }

    /// In the axes of its first part, which moves on as it was moving.
    fn form(
        &self,
        world: &World,
        solver: &Solver,
        scenery: &mut Scenery,
        id: ClusterId,
        error: f64,
    ) -> Result<(Form, Vec<Rider>, Kinematics)> {
        let parts = Vec::from_iter(self.graph.parts_of(id).map(|number| &self.parts[&number]));
        let pose = pose_of(world.object_pose(parts[0].object)?);
        let old = solver.carrier(parts[0].object.into()).map(|body| solver.motion(body));
        let (mut riders, mut exact) = (Vec::new(), Vec::new());
        for BuiltPart { object, .. } in parts.iter().copied() {
            let at = world.object_pose(*object)?;
            let local = pose.inv_mul(&pose_of(at));
            exact.extend(
                scenery
                    .shape_of(&world.object_model(*object)?, at.scale)
                    .map(|shape| shape.moved(local)),
            );
            riders.push(Rider { object: *object, local, scale: at.scale });
        }
        let placed = parts.iter().zip(&riders);
        let tree = HullTree::new(
            placed.clone().map(|(part, at)| Arc::new(part.solid.convex.moved(at.local))).collect(),
        );
        let mut effort = usize::MAX;
        let hulls = tree.merge(&Vec::from_iter(0..parts.len() as u32), error, &mut effort);
        let mass = Mass::of(
            placed.map(|(part, at)| (moved(part.solid.mass, at.local), part.body.matter.density)),
        );
        let motion = Kinematics { pose, ..old.unwrap_or(Kinematics::at_rest(pose)) };
        Ok((Form { hulls, exact, mass, matter: parts[0].body.matter }, riders, motion))
    }
}

fn moved(mass: MassProperties, by: Pose) -> MassProperties {
    let turn = glam::DMat3::from_quat(by.rotation);
    MassProperties {
        centre: by * mass.centre,
        inertia: turn * mass.inertia * turn.transpose(),
        ..mass
    }
}
