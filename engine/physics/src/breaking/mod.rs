//! Breaking: from blasts, collisions and lost ground to pieces that come loose, within a budget.
//!
//! [`Breaking::gather`] finds what is struck and asks for its pieces. [`Breaking::strike`] and
//! [`Breaking::free`] need no world. [`Breaking::show`] then puts the pieces in it.

mod blows;
mod catalogue;
mod file;
mod prefab;
mod ruin;
mod source;
mod store;

use std::collections::BTreeMap;

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::{ThingId, World};

use crate::blast::Blast;
use crate::event::PhysicsEvent;
use crate::footing::GAP;
use crate::impacts::{HARMLESS_SPEED, Impact};
use crate::scenery::{Scenery, Upheaval};
use crate::shapes::pose_of;
use crate::shared::SharedBlow;
use crate::solver::{Solver, thing_of};
pub use blows::{Blow, BlowEffect};
pub use catalogue::Catalogue;
pub use file::FiledFracture;
pub use ruin::{Intact, Ruin};
pub use source::{Breakable, PendingPrefab};

/// Only the hardest few collisions of a step are looked at, and none of fewer joules.
const MOST_IMPACTS: usize = 8;
const LEAST_ENERGY: f64 = 1.0;
/// The points that may be put into new merged hulls in a step.
pub const MERGE_EFFORT: usize = 12_000;
/// Whole objects are not searched for under a change that is wider than this, in metres.
const WIDEST_UPHEAVAL: f64 = 512.0;

/// What may break one object.
#[derive(Clone, Copy)]
enum Cause {
    Blast(Blast),
    /// With the number of the party that the object is.
    Impact(Impact, usize),
    LostFooting,
}

#[derive(Default)]
pub struct Breaking {
    pub catalogue: Catalogue,
    pub ruins: BTreeMap<ThingId, Ruin>,
    /// Whole objects that this tick's causes reach.
    pending: BTreeMap<ThingId, (Intact, PendingPrefab)>,
    causes: Vec<(ThingId, Cause)>,
    /// The ruins whose graphs may have changed in this tick.
    touched: Vec<ThingId>,
    /// For each of the latest step's breaks, a piece and the velocity that it had.
    pub freed: Vec<(u32, DVec3)>,
    /// Those of them on which blows still wait.
    held_up: Vec<ThingId>,
}

/// All that may break something in a tick.
pub struct Threats<'a> {
    pub blasts: &'a [Blast],
    pub impacts: Vec<Impact>,
    pub upheavals: &'a [Upheaval],
}

impl Breaking {
    pub fn gather(
        &mut self,
        world: &World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        threats: Threats<'_>,
    ) -> Result<()> {
        profiling::function_scope!();
        let mut found = Vec::new();
        for blast in threats.blasts {
            let whole = self.catalogue.within(world, blast.bounds())?.into_iter().map(|(id, _)| id);
            // A ruin's clusters may have rolled anywhere.
            let loose = solver.bodies_in(blast.bounds()).map(|body| solver.state(body).thing);
            let mut things =
                Vec::from_iter(whole.chain(self.ruins_in(blast.bounds())).chain(loose));
            things.sort_unstable();
            things.dedup();
            found.extend(things.into_iter().map(|id| (id, blast.bounds(), Cause::Blast(*blast))));
        }
        found.extend(self.struck(world, solver, threats.impacts)?);
        for Upheaval { bounds, thing } in threats.upheavals {
            let bounds = bounds.grown(2.0 * GAP);
            let mut things = Vec::from_iter(self.ruins_in(bounds));
            if bounds.size().with_y(0.0).max_element() <= WIDEST_UPHEAVAL {
                for (id, _) in self.catalogue.within(world, bounds)? {
                    let may_fall =
                        solver.carrier(id).is_none() && !catalogue::is_on_terrain(world, id)?;
                    things.extend(may_fall.then_some(id));
                }
            }
            things.retain(|id| {
                Some(*id) != *thing
                    && !found
                        .iter()
                        .any(|(other, _, cause)| other == id && matches!(cause, Cause::LostFooting))
            });
            found.extend(things.into_iter().map(|id| (id, bounds, Cause::LostFooting)));
        }
        for (id, near, cause) in found {
            if !self.ruins.contains_key(&id) && !self.pending.contains_key(&id) {
                let Some(request) = self.catalogue.request(world, solver, id, near)? else {
                    continue;
                };
                scenery.ensure(solver, world, world.object_bounds_of(request.0.object)?.area())?;
                self.pending.insert(id, request);
            } else if let (Some(ruin), Cause::LostFooting) = (self.ruins.get(&id), cause) {
                scenery.ensure(solver, world, ruin.bounds().area())?;
            }
            self.causes.push((id, cause));
        }
        Ok(())
    }

    fn ruins_in(&self, bounds: Bounds) -> impl Iterator<Item = ThingId> {
        self.ruins.iter().filter(move |(_, ruin)| ruin.bounds().touches(bounds)).map(|(id, _)| *id)
    }

    fn struck(
        &mut self,
        world: &World,
        solver: &Solver,
        mut impacts: Vec<Impact>,
    ) -> Result<Vec<(ThingId, Bounds, Cause)>> {
        impacts.retain(|impact| impact.energy() >= LEAST_ENERGY);
        impacts.sort_by(|a, b| b.energy().total_cmp(&a.energy()));
        let mut found = Vec::new();
        for (impact, side) in impacts.iter().flat_map(|impact| [(impact, 0), (impact, 1)]) {
            let (party, near) =
                (impact.parties[side], Bounds::of_point(impact.position).grown(1.0));
            let Some(id) = party.thing.filter(|_| found.len() < MOST_IMPACTS) else { continue };
            let can_break = match self.ruins.get(&id).filter(|ruin| ruin.is_broken) {
                Some(_) => party
                    .body
                    .is_none_or(|body| solver.get(body).is_some_and(|state| state.is_fragile)),
                None => self.catalogue.find(world, id, near)?.is_some(),
            };
            found.extend(can_break.then_some((id, near, Cause::Impact(*impact, side))));
        }
        Ok(found)
    }

    /// Starts to get ready the pieces of what a blast will reach.
    pub fn anticipate_blast(
        &mut self,
        world: &World,
        solver: &Solver,
        blast: &Blast,
    ) -> Result<Vec<PendingPrefab>> {
        let mut all = Vec::new();
        for (id, bounds) in self.catalogue.within(world, blast.bounds())? {
            all.extend(
                self.catalogue.request(world, solver, id, bounds)?.map(|(_, pending)| pending),
            );
        }
        Ok(all)
    }

    /// The same for a few of the fast bodies, and for what each would reach within a second.
    pub fn anticipate_collisions(
        &mut self,
        world: &World,
        solver: &Solver,
        tick: u64,
    ) -> Result<()> {
        const EVERY: usize = 16;
        for body in solver.awake().skip(tick as usize % EVERY).step_by(EVERY).take(4) {
            let (motion, state) = (solver.motion(body), solver.state(body));
            if motion.velocity.length() > HARMLESS_SPEED {
                let ends = [motion.centre, motion.centre + motion.velocity.clamp_length_max(32.0)];
                let ahead = Bounds::from_iter(ends.map(Bounds::of_point)).grown(state.reach);
                let colliders = solver.colliders_in(ahead).into_iter();
                let mut things = Vec::from_iter(
                    colliders.filter_map(|own| thing_of(&solver.rapier.colliders[own])),
                );
                things.retain(|id| !self.ruins.contains_key(id));
                things.into_iter().take(32).try_for_each(|id| {
                    self.catalogue.request(world, solver, id, ahead).map(drop)
                })?;
            }
        }
        Ok(())
    }

    /// Waits for the pieces that were asked for, and returns the blows on them. At most `room` of
    /// those set a piece loose. The pieces of the others, which are the nearest to their blasts, shatter.
    pub fn strike(
        &mut self,
        solver: &mut Solver,
        scenery: &Scenery,
        room: usize,
    ) -> Result<Vec<((ThingId, u32), Blow)>> {
        profiling::function_scope!();
        for (id, (intact, pending)) in std::mem::take(&mut self.pending) {
            match pending.wait() {
                Ok(prefab) => _ = self.ruins.insert(id, Ruin::new(intact, prefab, solver, scenery)),
                Err(error) => {
                    log::warn!(
                        "the object {id} at {:.1} stays whole: {error}",
                        intact.pose.translation
                    );
                    self.catalogue.given.insert(id, None);
                }
            }
        }
        let mut blows = Vec::new();
        for (id, cause) in std::mem::take(&mut self.causes) {
            let Some(ruin) = self.ruins.get_mut(&id) else { continue };
            let own = match cause {
                Cause::Blast(blast) => ruin.blasted(solver, &blast),
                Cause::Impact(impact, side) => ruin.struck(solver, &impact, side),
                Cause::LostFooting => ruin.find_footing(solver, scenery).map(|()| Vec::new())?,
            };
            blows.extend(own.into_iter().map(|(piece, blow)| ((id, piece), blow)));
            self.touched.push(id);
        }
        let mut by_kick = Vec::from_iter(blows.iter_mut().map(|(_, blow)| blow));
        by_kick.sort_by(|a, b| a.kick.length().total_cmp(&b.kick.length()));
        let spare = by_kick.into_iter().filter(|blow| blow.effect == BlowEffect::Frees).skip(room);
        spare.for_each(|blow| blow.effect = BlowEffect::Shatters);
        Ok(blows)
    }

    /// Frees the pieces whose turn has come, and gives bodies to all that has lost its ground.
    pub fn free(
        &mut self,
        solver: &mut Solver,
        due: &[((ThingId, u32), Blow)],
        merge_error: f64,
        is_struck: impl Fn(ThingId) -> bool,
    ) -> Result<()> {
        profiling::function_scope!();
        let mut kicks = Vec::new();
        self.freed.clear();
        for ((id, piece), blow) in due.iter().copied() {
            let Some(ruin) = self.ruins.get_mut(&id) else { continue };
            let unit = ruin.unit(piece, blow);
            if !unit.is_empty() {
                let position = ruin.motion_of(solver, piece).pose * ruin.prefab.mass(piece).centre;
                let volume = unit.iter().map(|own| ruin.prefab.mass(*own).volume).sum();
                solver.events.push(PhysicsEvent::Break {
                    thing: id,
                    position,
                    kick: blow.kick,
                    volume,
                });
                self.freed.push((piece, ruin.motion_of(solver, piece).velocity_at(position)));
                solver.note(|log| log.blows.push((id, SharedBlow::new(piece, blow.kick))));
                if blow.effect == BlowEffect::Shatters {
                    ruin.shatter(piece)?;
                } else {
                    ruin.graph.isolate(&unit)?;
                    kicks.push((id, piece, blow.kick));
                }
                ruin.is_broken = true;
                self.touched.push(id);
            }
        }
        self.touched.append(&mut self.held_up);
        self.touched.sort_unstable();
        self.touched.dedup();
        let mut effort = MERGE_EFFORT;
        for id in &self.touched {
            self.ruins
                .entry(*id)
                .and_modify(|ruin| ruin.settle(solver, merge_error, &mut effort, is_struck(*id)));
        }
        self.held_up.extend(self.touched.iter().filter(|id| is_struck(**id)));
        for (id, piece, kick) in kicks {
            self.ruins[&id].carriers[piece as usize]
                .into_iter()
                .for_each(|body| solver.kick(body, kick));
        }
        Ok(())
    }

    /// While `are_blows_waiting`, a ruin that is still whole is kept for them.
    pub fn show(
        &mut self,
        world: &mut World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        are_blows_waiting: bool,
    ) -> Result<()> {
        self.touched.clear();
        let mut void = Vec::new();
        for (id, ruin) in &mut self.ruins {
            let now = world
                .object_pose(ruin.intact.object)
                .ok()
                .filter(|at| at.scale == ruin.intact.scale);
            let Some(now) = now.filter(|_| ruin.is_broken || are_blows_waiting) else {
                void.push(*id);
                continue;
            };
            if pose_of(now) != ruin.intact.pose {
                ruin.move_to(world, pose_of(now));
            }
            ruin.show(world, solver, scenery)?;
        }
        void.into_iter().for_each(|id| self.mend(world, solver, scenery, id));
        Ok(())
    }

    pub fn mend(
        &mut self,
        world: &mut World,
        solver: &mut Solver,
        scenery: &mut Scenery,
        id: ThingId,
    ) {
        self.ruins.remove(&id).into_iter().for_each(|ruin| ruin.clear(world, solver, scenery));
    }

    /// The ruins whose recipes the files no longer have as they were.
    pub fn outdated(&mut self, world: &World) -> Result<Vec<ThingId>> {
        self.catalogue.forget_files();
        let mut outdated = Vec::new();
        for (id, ruin) in &self.ruins {
            let now = self.catalogue.find(world, *id, ruin.bounds())?;
            outdated
                .extend(now.is_none_or(|now| !now.is_like(&ruin.intact.breakable)).then_some(*id));
        }
        Ok(outdated)
    }
}
