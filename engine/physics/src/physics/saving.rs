//! Saving the bodies, the damage and the buildings, and going on from that.

use std::time::Duration;

use glam::{DQuat, DVec3};
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::{Bounds, COORDINATES};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{ObjectId, ThingId, World};
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};

use super::Physics;
use crate::body::{Body, check_size, check_vector};
use crate::breaking::{Breakable, Intact, Ruin};
use crate::building::Building;
use crate::connections::ConnectionGraph;
use crate::fracture::FractureRecipe;
use crate::header::{framed, unframed};
use crate::shapes::{pose_of, transform_of};
use crate::solver::Kinematics;

const TAG: [u8; 4] = *b"RSPH";
const VERSION: u32 = 1;

/// An object, with how it lay and moved.
#[derive(Clone, Copy)]
struct SavedObject {
    id: ThingId,
    motion: Kinematics,
}

struct SavedRuin {
    object: SavedObject,
    /// What tells one set of pieces from another: their number, and a hash of their centres.
    pieces: (u32, u64),
    graph: ConnectionGraph,
    /// For each cluster, in order.
    motions: Vec<Kinematics>,
}

struct SavedPhysics {
    time: Duration,
    bodies: Vec<(SavedObject, Body)>,
    ruins: Vec<SavedRuin>,
    parts: Vec<(u32, SavedObject, Body)>,
    graph: ConnectionGraph,
}

fn write_motion(to: &mut Writer, motion: Kinematics) {
    to.put(motion.pose.rotation.normalize());
    to.put([motion.pose.translation, motion.velocity_at(motion.pose.translation), motion.spin]);
}

fn read_motion(from: &mut Reader<'_>) -> Parsed<Kinematics> {
    let (rotation, [centre, velocity, spin]): (DQuat, [DVec3; 3]) = (from.get()?, from.get()?);
    let is_sound = rotation.is_normalized()
        && [centre, velocity, spin].iter().all(|at| check_vector("", *at, COORDINATES).is_ok());
    let motion = Kinematics { pose: Pose::from_parts(centre, rotation), centre, velocity, spin };
    is_sound.then_some(motion).ok_or_else(|| "a pose in it is out of range".into())
}

fn read_object(from: &mut Reader<'_>) -> Parsed<SavedObject> {
    Ok(SavedObject { id: ThingId::from_bits(from.get()?), motion: read_motion(from)? })
}

fn read_graph(from: &mut Reader<'_>) -> Parsed<ConnectionGraph> {
    ConnectionGraph::from_bytes(from.bytes()?).map_err(|error| error.to_string())
}

fn read(from: &mut Reader<'_>) -> Parsed<SavedPhysics> {
    let saved = SavedPhysics {
        time: Duration::from_nanos(from.get()?),
        bodies: from.each(|from| Ok((read_object(from)?, Body::read(from)?)))?,
        ruins: from.each(|from| {
            let (object, pieces) = (read_object(from)?, (from.get()?, from.get()?));
            Ok(SavedRuin {
                object,
                pieces,
                graph: read_graph(from)?,
                motions: from.each(read_motion)?,
            })
        })?,
        parts: from.each(|from| Ok((from.get()?, read_object(from)?, Body::read(from)?)))?,
        graph: read_graph(from)?,
    };
    let is_whole = |ruin: &SavedRuin| {
        ruin.graph.parts().iter().all(|piece| *piece < ruin.pieces.0)
            && ruin.graph.clusters().count() == ruin.motions.len()
    };
    let agrees = saved.ruins.iter().all(is_whole)
        && saved.graph.parts().into_iter().eq(saved.parts.iter().map(|(number, ..)| *number));
    agrees.then_some(saved).ok_or_else(|| "its parts do not match its joints".into())
}

pub(super) fn fingerprint(ruin: &Ruin) -> (u32, u64) {
    // To the centimetre, which rounding on another machine does not change for all but a few.
    let sum: DVec3 = (0..ruin.prefab.count())
        .map(|piece| ruin.prefab.mass(piece).centre.abs() * f64::from(piece % 7))
        .sum();
    let mean = (sum / f64::from(ruin.prefab.count()) * 100.0).round().as_i64vec3();
    (ruin.prefab.count(), ThingId::hashed(&[bytemuck::bytes_of(&mean)]).to_bits())
}

fn fault(cause: impl std::fmt::Display) -> Error {
    Error::argument("saved physics", cause)
}

impl SavedObject {
    /// An object that was added gets another id in a world that is saved and opened, but keeps its place.
    fn find(&self, world: &World) -> Result<ObjectId> {
        let at = self.motion.pose.translation;
        let by_place = || {
            let near = rainshadow_world::views::region::RegionView::of(
                world,
                Bounds::of_point(at).grown(100.0),
            )
            .ok()?;
            let is_there = |own: &&rainshadow_world::views::region::Collider| {
                super::following::is_same(pose_of(own.transform), self.motion.pose)
            };
            world.object_id(near.objects().ok()?.iter().find(is_there)?.id).ok()
        };
        let found = world.object_id(self.id).ok().or_else(|| self.id.is_added().then(by_place)?);
        found.ok_or_else(|| {
            fault(format!("the world lacks the object {} that was at {at:.1}", self.id))
        })
    }

    fn put(&self, world: &mut World, object: ObjectId) -> Result<()> {
        let now = world.object_pose(object)?;
        let is_there = super::following::is_same(pose_of(now), self.motion.pose)
            || world.object_parent(object)?.is_some();
        if is_there {
            Ok(())
        } else {
            world.teleport_object(object, transform_of(self.motion.pose, now.scale))
        }
    }
}

impl Physics {
    /// Every body, all damage and every built part, and the time by which blasts go off. Later releases
    /// read it too. It leaves out the host's joints and [`Breakable`](crate::Breakable)s, and blows
    /// that wait.
    pub fn save(&mut self, world: &World) -> Result<Vec<u8>> {
        self.check(world)?;
        self.catch_up(world)?;
        let write_object = |to: &mut Writer, object: ObjectId| {
            let pose = world.object_pose(object).map_or(Pose::IDENTITY, pose_of);
            let moving = self.solver.carrier(object.into()).map(|body| self.solver.motion(body));
            to.put(ThingId::from(object).to_bits());
            write_motion(to, Kinematics { pose, ..moving.unwrap_or(Kinematics::at_rest(pose)) });
        };
        let mut bodies = Vec::from_iter(self.bodies.iter());
        bodies.sort_unstable_by_key(|(id, _)| **id);
        Ok(framed(TAG, VERSION, |to| {
            to.put(self.time.as_nanos() as u64);
            to.each(bodies, |to, (_, own)| {
                write_object(to, own.object);
                own.body.write(to);
            });
            to.each(
                Vec::from_iter(self.breaking.ruins.values().filter(|ruin| ruin.is_broken)),
                |to, ruin| {
                    write_object(to, ruin.intact.object);
                    let (count, hash) = fingerprint(ruin);
                    to.put(count);
                    to.put(hash);
                    to.list(&ruin.graph.to_bytes());
                    to.each(Vec::from_iter(ruin.graph.clusters()), |to, id| {
                        let first = ruin.graph.parts_of(id).next().unwrap_or_default();
                        write_motion(to, ruin.motion_of(&self.solver, first));
                    });
                },
            );
            to.each(&self.building.parts, |to, (number, part)| {
                to.put(*number);
                write_object(to, part.object);
                part.body.write(to);
            });
            to.list(&self.building.graph.to_bytes());
        }))
    }

    /// Goes on from a [`Self::save`] of the same world, which must have the same objects. Whatever has
    /// broken or been built since is undone. If the save does not fit, nothing changes.
    pub fn restore(&mut self, world: &mut World, saved: &[u8]) -> Result<()> {
        self.check(world)?;
        let saved = unframed(saved, TAG, VERSION, read).map_err(fault)?;
        self.catch_up(world)?;
        let solid = |object: &SavedObject| {
            let own = object.find(world)?;
            check_size(&world.object_model(own)?, world.object_pose(own)?.scale).map(|()| own)
        };
        let bodies: Vec<_> =
            saved.bodies.iter().map(|(object, _)| solid(object)).collect::<Result<_>>()?;
        let parts: Vec<_> =
            saved.parts.iter().map(|(_, object, _)| solid(object)).collect::<Result<_>>()?;
        let ruins: Vec<_> =
            saved.ruins.iter().map(|ruin| self.cut_again(world, ruin)).collect::<Result<_>>()?;

        self.undo_damage(world)?;
        (self.time, self.files.anticipated) = (saved.time, saved.time);
        for ((saved, body), object) in saved.bodies.iter().zip(bodies) {
            saved.put(world, object)?;
            self.set_body(world, object, Some(*body))?;
            self.resume(self.solver.carrier(object.into()), saved.motion);
        }
        for ((number, saved, body), object) in saved.parts.iter().zip(&parts) {
            saved.put(world, *object)?;
            let part = self.make_part(world, *object, *body)?;
            self.building.enrol(*number, part);
        }
        self.building.graph = saved.graph;
        self.settle_building(world)?;
        for ((_, saved, _), object) in saved.parts.iter().zip(parts) {
            let body = self.solver.carrier(object.into());
            self.resume(
                body.filter(|body| self.solver.state(*body).thing == object.into()),
                saved.motion,
            );
        }
        saved
            .ruins
            .into_iter()
            .zip(ruins)
            .try_for_each(|(saved, ruin)| self.restore_ruin(world, saved, ruin))?;
        self.catch_up(world)
    }

    /// What the host has said of how objects break, which has to be restored before their damage.
    #[doc(hidden)]
    pub fn write_breakables(&self, to: &mut Writer) {
        let mut given = Vec::from_iter(&self.breaking.catalogue.given);
        given.sort_unstable_by_key(|(id, _)| **id);
        to.each(given, |to, (id, breakable)| {
            to.put(id.to_bits());
            to.each(breakable, |to, own| {
                to.text(&own.recipe.text);
                to.put([own.density, own.toughness]);
            });
        });
    }

    #[doc(hidden)]
    pub fn read_breakables(&mut self, from: &mut Reader<'_>) -> Parsed<()> {
        let breakable = |from: &mut Reader<'_>| {
            let (text, [density, toughness]) = (from.text()?, from.get()?);
            let own = FractureRecipe::parse(&text, "recipe".as_ref())
                .map(|recipe| Breakable::new(recipe).density(density).toughness(toughness));
            own.and_then(|own| own.check().map(|()| own.into())).map_err(|error| error.to_string())
        };
        let given =
            from.each(|from| Ok((ThingId::from_bits(from.get()?), from.option(breakable)?)))?;
        self.breaking.catalogue.given.extend(given);
        Ok(())
    }

    fn resume(&mut self, body: Option<RigidBodyHandle>, motion: Kinematics) {
        body.into_iter().for_each(|body| self.solver.set_motion(body, motion));
    }

    fn cut_again(&mut self, world: &World, saved: &SavedRuin) -> Result<Ruin> {
        let object = saved.object.find(world)?;
        let changed = || {
            fault(format!("the object {} no longer breaks into the same pieces", saved.object.id))
        };
        let request = self.breaking.catalogue.request(
            world,
            &self.solver,
            object.into(),
            world.object_bounds_of(object)?,
        )?;
        let (intact, pending) = request.ok_or_else(changed)?;
        let ruin = Ruin::new(
            Intact { pose: saved.object.motion.pose, ..intact },
            pending.wait()?,
            &self.solver,
            &self.scenery,
        );
        (fingerprint(&ruin) == saved.pieces).then_some(ruin).ok_or_else(changed)
    }

    pub(super) fn undo_damage(&mut self, world: &mut World) -> Result<()> {
        Vec::from_iter(self.breaking.ruins.keys().copied())
            .into_iter()
            .for_each(|id| self.clear_ruin(world, id));
        self.budget.spare(|_| true);
        (self.impacts, self.blasts) = Default::default();
        let Building { bodies, parts, .. } = std::mem::take(&mut self.building);
        bodies.into_values().for_each(|body| self.solver.remove_body(body));
        let shown = Vec::from_iter(
            parts
                .into_values()
                .filter(|part| ObjectView::of(world).added().find(part.object.into()).is_some()),
        );
        shown.into_iter().try_for_each(|part| self.follow_family(world, part.object))
    }

    fn restore_ruin(&mut self, world: &mut World, saved: SavedRuin, ruin: Ruin) -> Result<()> {
        saved.object.put(world, ruin.intact.object)?;
        self.scenery.ensure(&mut self.solver, world, ruin.bounds().area())?;
        let intact = Intact { body: self.solver.carrier(ruin.thing()), ..ruin.intact };
        let mut ruin = Ruin::new(intact, ruin.prefab, &self.solver, &self.scenery);
        (ruin.graph, ruin.is_broken) = (saved.graph, true);
        let mut effort = usize::MAX;
        ruin.settle(&mut self.solver, self.settings.merge_error, &mut effort, false);
        for (body, motion) in ruin.bodies.values().zip(saved.motions) {
            self.solver.set_motion(*body, motion);
            self.solver.state_mut(*body).shown = motion.pose;
        }
        ruin.show(world, &mut self.solver, &mut self.scenery)?;
        self.breaking.ruins.insert(ruin.thing(), ruin);
        Ok(())
    }
}
