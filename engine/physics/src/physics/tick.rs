//! One tick, in three parts. The middle one does the heavy work and needs no world, so a frame can be
//! drawn meanwhile.

use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::{Bounds, COORDINATES};
use rainshadow_world::World;
use rainshadow_world::views::objects::ObjectView;

use super::Physics;
use crate::body::check_vector;
use crate::breaking::{Blow, BlowEffect, Threats};
use crate::dormancy::Reach;
use crate::event::PhysicsEvent;
use crate::floating::float_bodies;
use crate::footing::GAP;
use crate::scenery::crosses_seam;
use crate::shapes::transform_of;

/// A body that has fallen this many metres below all ground is put to sleep.
const ABYSS: f64 = 1000.0;

impl Physics {
    /// Moves every body on by `step`, of a second at most, and the objects with them. Call it after
    /// [`World::advance`]. Bodies beyond the streaming radius of all `viewers` sleep. With none, all run.
    pub fn step(
        &mut self,
        world: &mut World,
        step: Duration,
        viewers: &[DVec3],
    ) -> Result<Vec<PhysicsEvent>> {
        self.gather(world, step, viewers)?;
        self.solve(step)?;
        self.publish(world)
    }

    /// Reads what the step needs from the world.
    #[doc(hidden)]
    pub fn gather(&mut self, world: &mut World, step: Duration, viewers: &[DVec3]) -> Result<()> {
        profiling::function_scope!();
        self.check(world)?;
        check_range("step, in seconds", step.as_secs_f64(), 1e-6..=1.0)?;
        viewers.iter().try_for_each(|viewer| check_vector("viewer", *viewer, COORDINATES))?;
        viewers.clone_into(&mut self.viewers);
        if self.files.edition != Some(world.edition()) {
            self.read_files(world)?;
        }
        self.catch_up(world)?;
        self.learn_names(world);
        self.ragdolls.follow(world, &mut self.solver, &mut self.dormancy);
        self.time_blasts(world, step)?;
        if self.replica.is_some() {
            self.blasts.clear();
            self.scenery.upheavals.clear();
        } else {
            self.gather_threats(world)?;
        }
        self.settle_building(world)?;
        self.joints.follow(&mut self.solver, world);
        self.follow_viewers(world);
        self.lay_ground(world, step.as_secs_f64())?;
        self.breaking.anticipate_collisions(world, &self.solver, self.ticks)?;
        float_bodies(&mut self.solver, world, step.as_secs_f64());
        Ok(())
    }

    /// Steps the solver, and then breaks what was struck.
    #[doc(hidden)]
    pub fn solve(&mut self, step: Duration) -> Result<()> {
        profiling::function_scope!();
        (self.time, self.ticks) = (self.time + step, self.ticks + 1);
        self.step_solver(step);
        self.impacts = self.finder.find(&mut self.solver);
        self.blasts.drain(..).for_each(|blast| blast.throw_bodies(&mut self.solver));
        // However busy it is, some of what a blast frees is seen to fly.
        let (busy, most) =
            (self.solver.awake().count() + self.budget.waiting(), self.settings.busy_bodies);
        let room = most.saturating_sub(busy).max(most / 8);
        for ((id, piece), blow) in self.breaking.strike(&mut self.solver, &self.scenery, room)? {
            self.budget.blow((id, Some(piece)), blow);
        }
        let mut pieces = Vec::new();
        for ((id, piece), blow) in self.budget.step() {
            match piece {
                Some(piece) => pieces.push(((id, piece), blow)),
                None => self.freed_parts.push((id, blow.kick)),
            }
        }
        let is_struck = |id| self.budget.waits_for(|(other, _)| *other == id);
        self.breaking.free(&mut self.solver, &pieces, self.settings.merge_error, is_struck)
    }

    /// Writes the outcome to the world.
    #[doc(hidden)]
    pub fn publish(&mut self, world: &mut World) -> Result<Vec<PhysicsEvent>> {
        profiling::function_scope!();
        self.check(world)?;
        self.breaking.show(
            world,
            &mut self.solver,
            &mut self.scenery,
            self.budget.waiting() > 0,
        )?;
        self.catch_up(world)?;
        for handle in std::mem::take(&mut self.solver.moved) {
            self.place_riders(world, handle, World::move_object);
        }
        let seconds = self.solver.rapier.integration_parameters.dt;
        self.ragdolls.show(world, &mut self.solver, Duration::from_secs_f64(seconds));
        self.occupants.pass_over(world);
        for (id, kick) in std::mem::take(&mut self.freed_parts) {
            self.building.free(world, &mut self.solver, id, kick)?;
        }
        self.settle_building(world)?;
        self.step_walkers(world, seconds)?;
        self.step_debris(world, seconds);
        Ok(self.take_events())
    }

    pub(super) fn place_riders(
        &mut self,
        world: &mut World,
        handle: rapier3d_f64::prelude::RigidBodyHandle,
        put: fn(&mut World, rainshadow_world::ObjectId, rainshadow_world::Transform) -> Result<()>,
    ) {
        let Some(state) = self.solver.get(handle) else { return };
        let pose = self.solver.motion(handle).pose;
        for rider in &state.riders {
            // The host may have removed one rider of several.
            _ = put(world, rider.object, transform_of(pose * rider.local, rider.scale));
        }
        self.solver.state_mut(handle).shown = pose;
    }

    fn gather_threats(&mut self, world: &World) -> Result<()> {
        let (mut impacts, upheavals) =
            (std::mem::take(&mut self.impacts), std::mem::take(&mut self.scenery.upheavals));
        if !impacts.is_empty()
            && (!self.settings.impacts
                || self.solver.awake().count() + self.budget.waiting() > self.settings.busy_bodies)
        {
            impacts.clear();
        }
        let threats = Threats { blasts: &self.blasts, impacts, upheavals: &upheavals };
        self.breaking.gather(world, &mut self.solver, &mut self.scenery, threats)?;
        if self.building.parts.is_empty() {
            return Ok(());
        }
        for blast in &self.blasts {
            for (id, kick) in self.building.blasted(world, blast)? {
                self.budget.blow((id, None), Blow { kick, effect: BlowEffect::Frees });
            }
        }
        // The graph knows already when one of its own parts goes.
        for upheaval in &upheavals {
            if upheaval.thing.is_none_or(|id| !self.building.has(id)) {
                self.building.find_footing(
                    world,
                    &mut self.solver,
                    &mut self.scenery,
                    upheaval.bounds.grown(2.0 * GAP),
                )?;
            }
        }
        Ok(())
    }

    fn follow_viewers(&mut self, world: &World) {
        let reach =
            Reach { viewers: &self.viewers, radius: ObjectView::of(world).streaming_radius() };
        self.dormancy.come_back(&mut self.solver, reach);
        let (awake, floor) =
            (Vec::from_iter(self.solver.awake()), world.terrain().height_range()[0] - ABYSS);
        for body in awake.iter().copied() {
            if self.solver.motion(body).centre.y < floor {
                self.solver.set_presence(body, |state| state.is_dormant = true);
            }
        }
        if !reach.viewers.is_empty() {
            self.dormancy.leave(&mut self.solver, awake, reach);
        }
        self.scenery.release(&mut self.solver, world, &mut self.dormancy, reach);
    }

    /// Makes the tiles that each body that is awake could reach in a step.
    pub(super) fn lay_ground(&mut self, world: &World, seconds: f64) -> Result<()> {
        profiling::function_scope!();
        let mut covered = Bounds::EMPTY.area();
        for body in Vec::from_iter(self.solver.awake()) {
            let motion = self.solver.motion(body);
            let speed = motion.velocity.length().min(400.0);
            let reach = self.solver.state(body).reach + speed * seconds;
            let swept = Bounds::around(motion.centre, DVec3::splat(reach)).area();
            let area = swept.grown(1.0);
            if !(covered.contains(area.min) && covered.contains(area.max)) {
                covered = self.scenery.ensure(&mut self.solver, world, area)?;
            }
            let ground = self.scenery.ground_at(motion.centre.xz());
            let is_low = ground.is_none_or(|ground| motion.centre.y < ground + 2.0 * reach);
            self.solver.set_near_seam(body, speed > 0.2 && is_low && crosses_seam(swept));
            self.solver.keep_above(body, ground);
        }
        Ok(())
    }
}
