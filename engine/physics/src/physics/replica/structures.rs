//! Making the server's breaks. A change waits, and no frame does, while its pieces are being cut or its
//! objects are on their way.

use glam::{DQuat, DVec3};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::{Bounds, COORDINATES};
use rainshadow_world::{ThingId, World};
use rapier3d_f64::prelude::Pose;

use super::super::Physics;
use super::super::saving::fingerprint;
use super::Replica;
use crate::blast::Blast;
use crate::body::{Body, check_vector};
use crate::breaking::{Breakable, Intact, MERGE_EFFORT, PendingPrefab, Ruin};
use crate::connections::{ClusterId, ConnectionGraph};
use crate::event::PhysicsEvent;
use crate::fracture::FractureRecipe;
use crate::shapes::{pose_of, transform_of};
use crate::shared::{
    PieceRuns, SharedBlow, SharedBreakable, SharedCluster, SharedPart, SharedPose, StructureChange,
};

/// A change waits so many ticks for its objects. They may have been removed before they were ever sent.
const PATIENCE: u32 = 3600;
/// An assembly is formed where its first part is shown, if that is within so many metres of the server's.
const NEAR: f64 = 2.0;

fn checked_pose([x, y, z, turn @ ..]: SharedPose) -> Result<Pose> {
    let (position, rotation) = (DVec3::new(x, y, z), DQuat::from_array(turn));
    check_vector("position", position, COORDINATES)?;
    let pose = rotation.is_normalized().then(|| Pose::from_parts(position, rotation));
    pose.ok_or_else(|| Error::argument("rotation", "not a unit quaternion"))
}

impl Physics {
    pub(super) fn make_changes(&mut self, world: &mut World, replica: &mut Replica) {
        self.breaking.freed.clear();
        let (mut held_up, mut effort) = (Vec::new(), MERGE_EFFORT);
        for (change, late) in std::mem::take(&mut replica.changes) {
            let is_blast = matches!(change, StructureChange::Blast { .. });
            let made = match !is_blast && held_up.contains(&change.ruin()) {
                true => Ok(false),
                false => self.make_change(world, &change, &mut effort),
            };
            match (made, &change) {
                (Ok(true), StructureChange::Broke { blows, .. }) => {
                    replica.counts.breaks += blows.len() as u64;
                    replica.counts.late_breaks += if late > 0 { blows.len() as u64 } else { 0 };
                }
                (Ok(true), _) => {}
                (Ok(false), _) if late < PATIENCE => {
                    held_up.push(change.ruin());
                    replica.changes.push((change, late + 1));
                }
                (Ok(false), _) => log::warn!("a break is left out, as its object never came"),
                (Err(error), _) => log::warn!("a break of the server's is left out: {error}"),
            }
        }
    }

    /// Returns false if it has to wait.
    fn make_change(
        &mut self,
        world: &mut World,
        change: &StructureChange,
        effort: &mut usize,
    ) -> Result<bool> {
        match change {
            StructureChange::Threatened(object) => _ = self.request_pieces(world, object)?,
            StructureChange::Ruined(object, pieces) => {
                let request = self.request_pieces(world, object)?;
                let Some((intact, pending)) = request.filter(|(_, it)| it.is_ready()) else {
                    return Ok(false);
                };
                let mut ruin = Ruin::new(intact, pending.wait()?, &self.solver, &self.scenery);
                if fingerprint(&ruin) != *pieces {
                    return Err(Error::argument(
                        ruin.thing(),
                        "it breaks into other pieces here, so this world's `fracture` differs from the server's",
                    ));
                }
                self.clear_ruin(world, ruin.thing());
                ruin.graph = ConnectionGraph::of((0..pieces.0).map(|_| (true, Vec::new())));
                ruin.is_broken = true;
                self.breaking.ruins.insert(ruin.thing(), ruin);
            }
            StructureChange::Broke { thing, blows, gone, clusters } => {
                self.break_up(ThingId::from_bits(*thing), (blows, gone, clusters), effort)?
            }
            StructureChange::Mended { thing } => self.clear_ruin(world, ThingId::from_bits(*thing)),
            StructureChange::Assembled { number, parts, pose } => {
                return self.assemble(world, ClusterId(*number), parts, checked_pose(*pose)?);
            }
            StructureChange::Blast { position, radius, strength } => {
                let blast = Blast::new((*position).into(), *radius).strength(*strength);
                blast.check()?;
                // The pieces that it frees in this tick are given their own kicks afterwards.
                blast.throw_bodies(&mut self.solver);
            }
        }
        Ok(true)
    }

    fn request_pieces(
        &mut self,
        world: &World,
        object: &SharedBreakable,
    ) -> Result<Option<(Intact, PendingPrefab)>> {
        let id = ThingId::from_bits(object.thing);
        check_vector("centre", object.centre.into(), COORDINATES)?;
        if let Some((recipe, density, toughness)) = &object.given {
            let recipe = FractureRecipe::parse(recipe, "the server's recipe".as_ref())?;
            let breakable = Breakable::new(recipe).density(*density).toughness(*toughness);
            breakable.check()?;
            self.breaking.catalogue.given.insert(id, Some(breakable.into()));
        }
        let near = Bounds::of_point(object.centre.into()).grown(1.0);
        self.breaking.catalogue.request(world, &self.solver, id, near)
    }

    fn break_up(
        &mut self,
        id: ThingId,
        (blows, gone, clusters): (&[SharedBlow], &PieceRuns, &[SharedCluster]),
        effort: &mut usize,
    ) -> Result<()> {
        let Some(ruin) = self.breaking.ruins.get_mut(&id) else { return Ok(()) };
        let (solver, count) = (&mut self.solver, ruin.prefab.count());
        let blows = blows.iter().filter(|blow| blow.piece < count);
        for blow in blows.clone() {
            let (motion, mass) = (ruin.motion_of(solver, blow.piece), ruin.prefab.mass(blow.piece));
            let position = motion.pose * mass.centre;
            solver.events.push(PhysicsEvent::Break {
                thing: id,
                position,
                kick: blow.kick(),
                volume: mass.volume,
            });
            self.breaking.freed.push((blow.piece, motion.velocity_at(position)));
        }
        for piece in gone.below(count) {
            if ruin.graph.contains(piece) {
                ruin.shatter(piece)?;
            }
        }
        for cluster in clusters {
            ruin.graph.impose(cluster.pieces.below(count), ClusterId(cluster.number));
        }
        ruin.settle(solver, self.settings.merge_error, effort, false);
        for blow in blows.filter(|blow| ruin.graph.contains(blow.piece)) {
            let body =
                ruin.carriers[blow.piece as usize].filter(|body| solver.get(*body).is_some());
            body.into_iter().for_each(|body| solver.kick(body, blow.kick()));
        }
        for SharedCluster { number, pose, .. } in clusters {
            if let (Some(pose), Some(body)) = (pose, ruin.bodies.get(&ClusterId(*number))) {
                solver.pin(*body, true);
                solver.place(*body, checked_pose(*pose)?);
                solver.state_mut(*body).shown = checked_pose(*pose)?;
            }
        }
        Ok(())
    }

    /// Only loose parts are parts here. One that the ground holds up is plain scenery.
    fn assemble(
        &mut self,
        world: &mut World,
        cluster: ClusterId,
        parts: &[SharedPart],
        pose: Pose,
    ) -> Result<bool> {
        let objects = parts.iter().map(|part| world.object_id(ThingId::from_bits(part.thing)));
        let Ok(objects) = objects.collect::<Result<Vec<_>>>() else { return Ok(false) };
        let shown =
            objects.first().map(|first| world.object_pose(*first)).transpose()?.map(pose_of);
        let pose =
            shown.filter(|at| at.translation.distance(pose.translation) < NEAR).unwrap_or(pose);

        let numbers =
            self.building.graph.parts_of(cluster).chain(parts.iter().map(|part| part.number));
        let former = numbers.filter_map(|number| Some(self.building.parts.get(&number)?.object));
        for object in Vec::from_iter(former.chain(objects.iter().copied())) {
            _ = self.building.remove(object.into());
        }
        for (part, object) in parts.iter().zip(objects) {
            let own = self.make_part(world, object, Body::from_bytes(&part.body)?)?;
            let place =
                transform_of(pose * checked_pose(part.local)?, world.object_pose(object)?.scale);
            world.move_object(object, place)?;
            self.building.graph.add(part.number, true)?;
            self.building.enrol(part.number, own);
        }
        self.building.graph.impose(parts.iter().map(|part| part.number), cluster);
        self.settle_building(world).map(|()| true)
    }
}
