//! A server's side of replication: what has changed among its structures, and how its bodies move.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rainshadow_core::codec::{Reader, Writer};
use rainshadow_core::error::{Error, Result};
use rainshadow_world::{ThingId, World};
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};

use super::Physics;
use super::saving::fingerprint;
use crate::body::Body;
use crate::breaking::Ruin;
use crate::connections::ClusterId;
use crate::event::PhysicsEvent;
use crate::file::FiledBlasts;
use crate::shared::{
    PieceRuns, SharedBlow, SharedBody, SharedBreakable, SharedCluster, SharedMotion, SharedPart,
    SharedPose, SolverLog, StructureChange,
};

/// All that has happened since it was last asked for.
#[derive(Default)]
pub struct Published {
    /// In order.
    pub changes: Vec<StructureChange>,
    /// The bodies that have come, gone or become of another kind, and the loose clusters that move.
    pub bodies: Vec<SharedBody>,
}

/// What moves an object.
#[derive(Clone, Copy)]
pub enum Carriage {
    /// Anything but a body.
    Free,
    /// It is a dynamic body, or a ragdoll.
    Own(SharedMotion),
    /// It is one part of an assembly.
    Assembled {
        /// Whether that sleeps.
        is_resting: bool,
    },
}

fn shared_pose(pose: Pose) -> SharedPose {
    let (at, turn) = (pose.translation, pose.rotation.normalize());
    [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]
}

// For the engine's other crates.
#[doc(hidden)]
impl Physics {
    /// Notes from now on what [`Self::take_published`] gives. It returns the loose bodies that there are.
    pub fn start_publishing(&mut self) -> Vec<SharedBody> {
        self.solver.log = Some(SolverLog::default());
        self.breaking.catalogue.threatened = Some(Vec::new());
        let ruins = self.breaking.ruins.values().flat_map(|ruin| ruin.bodies.values());
        let all = ruins.chain(self.building.bodies.values());
        all.map(|body| self.solver.state(*body).name).collect()
    }

    pub(super) fn publish_blasts(&mut self, events: &[PhysicsEvent]) {
        for event in events.iter().filter(|_| self.solver.log.is_some()) {
            if let PhysicsEvent::Blast { position, radius, strength } = *event {
                let position = position.to_array();
                self.unpublished.push(StructureChange::Blast { position, radius, strength });
            }
        }
    }

    pub fn take_published(&mut self, world: &World) -> Published {
        let log = self.solver.log.as_mut().map(std::mem::take).unwrap_or_default();
        let threatened = self.breaking.catalogue.threatened.as_mut().map(std::mem::take);
        let threats = threatened.into_iter().flatten().filter_map(|id| self.shared(world, id));
        let mut changes = Vec::from_iter(threats.map(StructureChange::Threatened));
        changes.append(&mut self.unpublished);
        changes.extend(log.mended.iter().map(|id| StructureChange::Mended { thing: id.to_bits() }));

        let mut broken = BTreeMap::<ThingId, (Vec<SharedBlow>, Vec<u64>)>::new();
        let mut assemblies = BTreeSet::new();
        log.ruined.iter().for_each(|id| _ = broken.entry(*id).or_default());
        log.blows.iter().for_each(|(id, blow)| broken.entry(*id).or_default().0.push(*blow));
        for body in &log.born {
            if let SharedBody::Cluster(id, number) = *body {
                broken.entry(id).or_default().1.push(number);
            }
        }
        for body in log.born.iter().chain(&log.died) {
            if let SharedBody::Assembly(number) = *body {
                assemblies.insert(number);
            }
        }
        for (id, (blows, born)) in broken {
            let Some(ruin) = self.breaking.ruins.get(&id) else { continue };
            let mut struck = Vec::from_iter(blows.iter().map(|blow| blow.piece));
            if log.ruined.contains(&id) {
                changes.extend(
                    self.shared(world, id).map(|it| StructureChange::Ruined(it, fingerprint(ruin))),
                );
                struck = Vec::from_iter(0..ruin.prefab.count());
            }
            struck.sort_unstable();
            struck.dedup();
            changes.push(self.breaks_of(ruin, blows, struck, born.into_iter(), false));
        }
        changes.extend(assemblies.into_iter().map(|number| self.assembly(number)));

        let mut bodies = [log.born, log.died].concat();
        bodies.extend(log.redefined.into_iter().map(SharedBody::Object));
        if !(self.breaking.ruins.is_empty() && self.building.bodies.is_empty()) {
            let awake = self.solver.awake().filter_map(|body| Some(self.solver.get(body)?.name));
            bodies.extend(awake.filter(|name| !matches!(name, SharedBody::Object(_))));
        }
        Published { changes, bodies }
    }

    /// The changes that bring a client that has just joined up to date.
    pub fn structures(&self, world: &World) -> Vec<StructureChange> {
        let mut changes = Vec::new();
        for (id, ruin) in self.breaking.ruins.iter().filter(|(_, ruin)| ruin.is_broken) {
            changes.extend(
                self.shared(world, *id).map(|it| StructureChange::Ruined(it, fingerprint(ruin))),
            );
            let (all, clusters) = (Vec::from_iter(0..ruin.prefab.count()), ruin.bodies.keys());
            changes.push(self.breaks_of(ruin, Vec::new(), all, clusters.map(|id| id.0), true));
        }
        changes.extend(self.building.bodies.keys().map(|id| self.assembly(id.0)));
        changes
    }

    fn shared(&self, world: &World, id: ThingId) -> Option<SharedBreakable> {
        let centre = world.object_bounds_of(world.object_id(id).ok()?).ok()?.centre().to_array();
        let given = self.breaking.catalogue.given.get(&id).cloned().flatten();
        let given = given.map(|own| (own.recipe.text.to_string(), own.density, own.toughness));
        Some(SharedBreakable { thing: id.to_bits(), centre, given })
    }

    /// `struck` are the pieces that may have gone, in order.
    fn breaks_of(
        &self,
        ruin: &Ruin,
        blows: Vec<SharedBlow>,
        struck: Vec<u32>,
        clusters: impl Iterator<Item = u64>,
        has_poses: bool,
    ) -> StructureChange {
        let cluster = |number| {
            let body = ruin.bodies.get(&ClusterId(number))?;
            let pose = has_poses.then(|| shared_pose(self.solver.motion(*body).pose));
            let pieces = PieceRuns::of(ruin.graph.parts_of(ClusterId(number)));
            Some(SharedCluster { number, pieces, pose })
        };
        StructureChange::Broke {
            thing: ruin.thing().to_bits(),
            blows,
            gone: PieceRuns::of(struck.into_iter().filter(|piece| !ruin.graph.contains(*piece))),
            clusters: clusters.filter_map(cluster).collect(),
        }
    }

    fn assembly(&self, number: u64) -> StructureChange {
        let body = self.handle_of(SharedBody::Assembly(number));
        let riders = body.into_iter().flat_map(|body| &self.solver.state(body).riders);
        let parts = riders.filter_map(|rider| {
            let id = ThingId::from(rider.object);
            let number = self.building.number(id).ok()?;
            let body = self.building.parts[&number].body.to_bytes();
            Some(SharedPart { number, thing: id.to_bits(), body, local: shared_pose(rider.local) })
        });
        let pose = shared_pose(body.map_or(Pose::IDENTITY, |body| self.solver.motion(body).pose));
        StructureChange::Assembled { number, parts: parts.collect(), pose }
    }

    pub(super) fn handle_of(&self, name: SharedBody) -> Option<RigidBodyHandle> {
        let handle = match name {
            SharedBody::Object(id) => self.solver.carrier(id),
            SharedBody::Cluster(id, number) => {
                self.breaking.ruins.get(&id)?.bodies.get(&ClusterId(number)).copied()
            }
            SharedBody::Assembly(number) => self.building.bodies.get(&ClusterId(number)).copied(),
        };
        handle.filter(|body| self.solver.get(*body).is_some_and(|state| state.name == name))
    }

    fn motion_of(&self, body: RigidBodyHandle) -> SharedMotion {
        let (state, motion) = (self.solver.state(body), self.solver.motion(body));
        let (pose, position) = match (state.name, state.riders.first()) {
            (SharedBody::Object(_), Some(rider)) => {
                (motion.pose * rider.local, motion.pose * rider.local.translation)
            }
            _ => (motion.pose, motion.pose * state.form.mass.centre),
        };
        let (velocity, spin) = if state.is_awake {
            (motion.velocity_at(position), motion.spin)
        } else {
            Default::default()
        };
        SharedMotion {
            position,
            rotation: pose.rotation,
            velocity,
            spin,
            is_resting: !state.is_awake,
        }
    }

    pub fn shared_motion(&self, name: SharedBody) -> Option<SharedMotion> {
        self.handle_of(name).map(|body| self.motion_of(body))
    }

    #[inline]
    pub fn carriage(&self, object: ThingId) -> Carriage {
        let Some(body) = self.solver.carrier(object) else { return Carriage::Free };
        match self.solver.state(body) {
            state if state.name == SharedBody::Object(object) => {
                Carriage::Own(self.motion_of(body))
            }
            state => Carriage::Assembled { is_resting: !state.is_awake },
        }
    }

    /// The body that an object has, and the one that the files give it.
    pub fn bodies_of(&self, object: ThingId) -> [Option<Body>; 2] {
        [self.bodies.get(&object).map(|own| own.body), self.files.body(object)]
    }

    /// What [`Self::set_capsule`] would be given for the capsule that an object collides as.
    pub fn capsule_of(&self, object: ThingId) -> Option<(f64, [f64; 2])> {
        let shape = self.scenery.substitute_of(object)?.shape.as_ref()?;
        let capsule = shape.shape.as_capsule().filter(|_| !self.bodies.contains_key(&object))?;
        let (radius, ends) = (capsule.radius, capsule.segment);
        Some((radius, [ends.a.y - radius, ends.b.y + radius]))
    }

    /// Where the files' blasts go off.
    pub fn blast_sites(world: &World) -> impl Iterator<Item = DVec3> {
        let all = world.section::<FiledBlasts>().into_iter().flat_map(|all| &all.0);
        all.map(|(_, blast)| blast.position)
    }
}

#[doc(hidden)]
impl Body {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut to = Writer::default();
        self.write(&mut to);
        to.0
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(&mut Reader(bytes)).map_err(|cause| Error::argument("body", cause))
    }
}
