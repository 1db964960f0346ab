//! One object in pieces: what of it still stands, and a rigid body for each cluster that has come loose.
//! Every cluster's body has the model's own axes, so a piece never moves within the body that has it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::{Flags, ObjectId, ThingId, World};
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};
use rayon::prelude::*;

use super::prefab::Prefab;
use super::source::Breakable;
use crate::body::Matter;
use crate::connections::{ClusterId, ConnectionGraph};
use crate::footing::Supports;
use crate::mass::Mass;
use crate::scenery::{Scenery, Substitute};
use crate::shapes::{aabb_of, bounds_of, transform_of};
use crate::shared::SharedBody;
use crate::solver::{Form, Kinematics, Rider, Solver};

/// In pieces.
const LARGE_CLUSTER: usize = 200;

/// A cluster, or with `None` what stands.
type Group = Option<ClusterId>;

/// An object that may be about to break.
#[derive(Clone)]
pub struct Intact {
    pub object: ObjectId,
    pub breakable: Breakable,
    pub pose: Pose,
    pub scale: DVec3,
    /// If it is a dynamic one.
    pub body: Option<RigidBodyHandle>,
}

pub struct Ruin {
    pub intact: Intact,
    pub prefab: Arc<Prefab>,
    pub matter: Matter,
    pub graph: ConnectionGraph,
    /// Until a piece comes loose, the object is left as it is.
    pub is_broken: bool,
    /// Whether stand-ins have taken its place.
    is_shown: bool,
    /// For each piece, whether its centre is under the ground. Those stay where they are.
    pub buried: Vec<bool>,
    /// The body that had each piece when it was last settled.
    pub carriers: Vec<Option<RigidBodyHandle>>,
    pub bodies: BTreeMap<ClusterId, RigidBodyHandle>,
    /// Clusters that are still to be given a body.
    hanging: BTreeSet<ClusterId>,
    /// The branches that each group is drawn as, and the groups for which that is out of date.
    branches: BTreeMap<Group, Vec<u32>>,
    stale: BTreeSet<Group>,
    stand_ins: BTreeMap<u32, ObjectId>,
}

impl Ruin {
    pub fn new(intact: Intact, prefab: Arc<Prefab>, solver: &Solver, scenery: &Scenery) -> Self {
        profiling::function_scope!();
        let count = prefab.count() as usize;
        let body = intact.body.filter(|body| solver.get(*body).is_some());
        let usual = Matter { density: intact.breakable.density, ..Matter::USUAL };
        let mut ruin = Self {
            matter: body.map_or(usual, |body| solver.state(body).form.matter),
            graph: ConnectionGraph::default(),
            is_broken: false,
            is_shown: false,
            buried: vec![false; count],
            carriers: vec![body; count],
            bodies: BTreeMap::new(),
            branches: BTreeMap::new(),
            hanging: BTreeSet::new(),
            stale: BTreeSet::new(),
            stand_ins: BTreeMap::new(),
            intact: Intact { body, ..intact },
            prefab,
        };
        let anchors =
            if body.is_some() { vec![false; count] } else { ruin.survey(solver, scenery) };
        ruin.graph = ruin.prefab.fracture.connections_by(|piece| anchors[piece]);
        ruin
    }

    pub fn thing(&self) -> ThingId {
        self.intact.object.into()
    }

    /// Round the whole, where it stood.
    pub fn bounds(&self) -> Bounds {
        let local = self.prefab.tree.bounds();
        bounds_of(aabb_of(local).transform_by(&self.intact.pose))
    }

    /// Finds which pieces are buried, and returns which would stand by themselves.
    fn survey(&mut self, solver: &Solver, scenery: &Scenery) -> Vec<bool> {
        let (thing, pose) = (self.thing(), self.intact.pose);
        let supports = Supports::within(solver, scenery, self.bounds(), |other| other == thing);
        let is_anchor = |piece: u32| {
            let is_standing = self.carriers[piece as usize].is_none();
            let depth = supports.clearance(pose * self.prefab.mass(piece).centre);
            self.buried[piece as usize] = is_standing && depth.is_some_and(|height| height < 0.0);
            is_standing && supports.hold_up(self.prefab.convex(piece), pose)
        };
        (0..self.prefab.count()).map(is_anchor).collect()
    }

    /// For when the ground or a neighbour has changed.
    pub fn find_footing(&mut self, solver: &Solver, scenery: &Scenery) -> Result<()> {
        let mut anchors = Vec::from_iter((0..).zip(self.survey(solver, scenery)));
        anchors.retain(|(piece, _)| self.graph.is_grounded(*piece));
        // New feet come first, so that nothing falls that one of them holds.
        anchors.sort_by_key(|(_, is_anchor)| !is_anchor);
        anchors
            .into_iter()
            .try_for_each(|(piece, is_anchor)| self.graph.set_anchor(piece, is_anchor))
    }

    /// Takes a piece away for good.
    pub fn shatter(&mut self, piece: u32) -> Result<()> {
        self.stale.extend(self.carriers[piece as usize].is_none().then_some(None));
        self.graph.remove(piece)
    }

    /// That of the model's axes, as they go with one piece.
    pub fn motion_of(&self, solver: &Solver, piece: u32) -> Kinematics {
        let carrier = self.carriers[piece as usize].filter(|body| solver.get(*body).is_some());
        carrier.map_or(Kinematics::at_rest(self.intact.pose), |body| solver.motion(body))
    }

    /// Gives each cluster that has changed its body. A new one moves as its pieces were moving.
    ///
    /// While it `is_struck` by blows that wait their turn, a large cluster hangs where it stood. It would
    /// otherwise be merged again in every step.
    pub fn settle(&mut self, solver: &mut Solver, error: f64, effort: &mut usize, is_struck: bool) {
        self.is_broken |= self.intact.body.is_none() && self.graph.clusters().next().is_some();
        if !self.is_broken {
            return;
        }
        profiling::function_scope!();
        self.hanging.extend(self.graph.take_changed());
        let hangs = |id: &ClusterId| {
            let stood = self
                .graph
                .parts_of(*id)
                .next()
                .is_some_and(|piece| self.carriers[piece as usize].is_none());
            is_struck && stood && self.graph.size_of(*id) > LARGE_CLUSTER
        };
        let (hanging, changed): (_, BTreeSet<_>) = self.hanging.iter().copied().partition(hangs);
        self.hanging = hanging;
        let changed = changed.into_iter();
        let mut changed = Vec::from_iter(changed.map(|id| {
            let pieces = Vec::from_iter(self.graph.parts_of(id));
            (id, pieces.first().map(|first| self.motion_of(solver, *first)), pieces)
        }));
        // The largest have most to gain from the effort.
        changed.sort_by_key(|(.., pieces)| std::cmp::Reverse(pieces.len()));
        for (id, motion, pieces) in changed {
            self.stale.insert(Some(id));
            let Some(motion) = motion else {
                self.bodies.remove(&id).into_iter().for_each(|body| solver.remove_body(body));
                continue;
            };
            let form = self.form(&pieces, error, effort);
            let body = match self.bodies.get(&id).copied() {
                Some(body) => {
                    solver.reshape(body, form);
                    body
                }
                None => {
                    let body = solver.add_body(self.thing(), form, motion);
                    solver.name(body, SharedBody::Cluster(self.thing(), id.0));
                    body
                }
            };
            self.bodies.insert(id, body);
            solver.make_rubble(body);
            solver.state_mut(body).is_fragile = pieces.len() > 1;
            for piece in pieces {
                if self.carriers[piece as usize].replace(body).is_none() {
                    self.stale.insert(None);
                }
            }
        }
    }

    fn form(&self, pieces: &[u32], error: f64, effort: &mut usize) -> Form {
        let (prefab, matter) = (&self.prefab, self.matter);
        let hulls = match *pieces {
            [only] => vec![prefab.loose[only as usize].clone()],
            _ => prefab.tree.merge(pieces, error, effort),
        };
        // The solver's shapes are made on first use, and a large cluster needs dozens at once.
        hulls.par_iter().with_min_len(8).for_each(|hull| _ = hull.shape());
        let exact = prefab
            .branches_of(pieces)
            .into_iter()
            .map(|node| prefab.shape(node).moved(Pose::from_translation(prefab.origin(node))));
        let mass = Mass::of(pieces.iter().map(|piece| (prefab.mass(*piece), matter.density)));
        Form { hulls, exact: exact.collect(), mass, matter }
    }

    /// Puts stand-ins in the world for the groups that have changed. A branch that stays keeps its own.
    pub fn show(
        &mut self,
        world: &mut World,
        solver: &mut Solver,
        scenery: &mut Scenery,
    ) -> Result<()> {
        if !self.is_broken || (self.is_shown && self.stale.is_empty()) {
            return Ok(());
        }
        profiling::function_scope!();
        if !std::mem::replace(&mut self.is_shown, true) {
            self.intact.object = world.hold_object(self.intact.object)?.0;
            world.set_object_replaced(self.intact.object, true)?;
            self.stale.insert(None);
            solver.note(|log| log.ruined.push(self.thing()));
        }
        let mut unused = BTreeSet::new();
        for group in &self.stale {
            unused.extend(self.branches.remove(group).into_iter().flatten());
        }
        for group in std::mem::take(&mut self.stale) {
            let pieces = match group {
                Some(id) => Vec::from_iter(self.graph.parts_of(id)),
                None => Vec::from_iter((0..self.prefab.count()).filter(|piece| {
                    self.carriers[*piece as usize].is_none() && self.graph.contains(*piece)
                })),
            };
            let (nodes, body) = (
                self.prefab.branches_of(&pieces),
                group.and_then(|id| self.bodies.get(&id).copied()),
            );
            let mut riders = Vec::new();
            for node in nodes.iter().copied() {
                let is_kept = unused.remove(&node);
                if !is_kept || body.is_some() {
                    riders.push(self.show_branch(node, body, world, solver, scenery)?);
                }
            }
            body.into_iter().for_each(|body| solver.set_riders(body, std::mem::take(&mut riders)));
            self.branches.extend((!nodes.is_empty()).then_some((group, nodes)));
        }
        unused.into_iter().for_each(|node| self.drop_branch(node, world, solver, scenery));
        Ok(())
    }

    fn show_branch(
        &mut self,
        node: u32,
        body: Option<RigidBodyHandle>,
        world: &mut World,
        solver: &mut Solver,
        scenery: &mut Scenery,
    ) -> Result<Rider> {
        let (local, thing) = (Pose::from_translation(self.prefab.origin(node)), self.thing());
        let id = ThingId::hashed(&[&thing.to_bits().to_le_bytes(), &node.to_le_bytes()]);
        let pose = body.map_or(self.intact.pose, |body| solver.state(body).shown);
        let object = match self.stand_ins.get(&node) {
            Some(kept) => *kept,
            None => {
                let model = self.prefab.model(node).clone();
                world.add_stand_in(
                    id,
                    self.intact.object,
                    model,
                    transform_of(pose * local, DVec3::ONE),
                )?
            }
        };
        self.stand_ins.insert(node, object);
        let shape = body.is_none().then(|| self.prefab.shape(node).clone());
        scenery.substitute(solver, id, Some(Substitute { shape, thing, matter: Matter::SCENERY }));
        // The host may have removed it.
        if let Some(flags) = world
            .object_flags(object)
            .ok()
            .filter(|at| body.is_some() && !at.contains(Flags::MOVING))
        {
            world.set_object_flags(object, flags | Flags::MOVING)?;
        }
        Ok(Rider { object, local, scale: DVec3::ONE })
    }

    fn drop_branch(
        &mut self,
        node: u32,
        world: &mut World,
        solver: &mut Solver,
        scenery: &mut Scenery,
    ) {
        if let Some(object) = self.stand_ins.remove(&node) {
            scenery.substitute(solver, object.into(), None);
            _ = world.remove_object(object);
        }
    }

    /// Takes what stands along with an object that is moved.
    pub fn move_to(&mut self, world: &mut World, pose: Pose) {
        self.intact.pose = pose;
        for node in self.branches.get(&None).into_iter().flatten() {
            let local = Pose::from_translation(self.prefab.origin(*node));
            _ = world.move_object(self.stand_ins[node], transform_of(pose * local, DVec3::ONE));
        }
    }

    /// Takes all its pieces away, and shows the object again if that is still there.
    pub fn clear(mut self, world: &mut World, solver: &mut Solver, scenery: &mut Scenery) {
        self.bodies.values().for_each(|body| solver.remove_body(*body));
        let nodes = Vec::from_iter(self.stand_ins.keys().copied());
        if self.is_shown {
            _ = world.set_object_replaced(self.intact.object, false);
            solver.note(|log| log.mended.push(self.thing()));
        }
        nodes.into_iter().for_each(|node| self.drop_branch(node, world, solver, scenery));
    }
}
