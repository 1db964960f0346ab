//! Adding walkers, steering them, and running their steps again.

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::error::{Result, check_range};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{ObjectId, World};

use super::Physics;
use super::bodies::mark_moving;
use crate::walker::{
    Surroundings, Walker, WalkerId, WalkerInput, WalkerState, Walkers, upright_capsule,
};

impl Physics {
    fn walking(&mut self, world: &World) -> Result<(&mut Walkers, Surroundings<'_>)> {
        self.check(world)?;
        self.catch_up(world)?;
        Ok((
            &mut self.walkers,
            Surroundings { solver: &mut self.solver, scenery: &mut self.scenery },
        ))
    }

    /// Adds a walker with its feet at a place, once there is collision round that. It is moved clear of
    /// whatever is there. Under the terrain it is lifted on to it, unless there is a floor to stand on.
    pub fn add_walker(
        &mut self,
        world: &mut World,
        walker: Walker,
        feet: DVec3,
    ) -> Result<WalkerId> {
        let (walkers, around) = self.walking(world)?;
        let id = walkers.add(world, around, walker, feet)?;
        walker.object.map_or(Ok(()), |object| mark_moving(world, object)).map(|()| id)
    }

    /// Has an object that something else moves collide as an upright capsule, of a radius and between two
    /// heights, or with `None` as its mesh again. Call it as the object is added, and as it is removed.
    #[doc(hidden)]
    pub fn set_capsule(&mut self, object: ObjectId, capsule: Option<(f64, [f64; 2])>) {
        let substitute = capsule.map(|(radius, [bottom, top])| {
            let ends = [bottom + radius, (top - radius).max(bottom + 1.01 * radius)];
            upright_capsule(object, radius, ends)
        });
        self.scenery.substitute(&mut self.solver, object.into(), substitute);
    }

    /// Removes a walker. Its object stays where it is.
    pub fn remove_walker(&mut self, world: &World, id: WalkerId) -> Result<()> {
        let (walkers, around) = self.walking(world)?;
        walkers.remove(around, id)?.map_or(Ok(()), |object| self.follow_family(world, object))
    }

    /// Sets what a walker does in each tick from now on. A jump is tried once, in the next tick.
    pub fn set_walker_input(&mut self, id: WalkerId, input: WalkerInput) -> Result<()> {
        self.walkers.set_input(id, input)
    }

    /// A walker's state at the latest tick.
    pub fn walker_state(&self, id: WalkerId) -> Result<WalkerState> {
        Ok(self.walkers.get(id)?.state)
    }

    /// Where the next frame has its feet, [between two ticks](World::set_frame_blend). A camera follows this.
    pub fn drawn_walker_position(&self, world: &World, id: WalkerId) -> Result<DVec3> {
        let own = self.walkers.get(id)?;
        Ok(own.previous.lerp(own.state.position, ObjectView::of(world).blend()))
    }

    /// Puts a walker somewhere else, at rest, as [`Self::add_walker`] would. So does moving its object.
    pub fn teleport_walker(&mut self, world: &mut World, id: WalkerId, feet: DVec3) -> Result<()> {
        let (walkers, mut around) = self.walking(world)?;
        let own = walkers.get(id)?;
        let mut state = around.stand(world, &own.walker, feet)?;
        state.yaw = own.state.yaw;
        walkers.set_state(world, id, state)
    }

    /// Replaces a walker's state, as when a server has corrected it.
    pub fn set_walker_state(
        &mut self,
        world: &mut World,
        id: WalkerId,
        state: WalkerState,
    ) -> Result<()> {
        self.walking(world)?.0.set_state(world, id, state)
    }

    /// The state that a tick of length `step` would make of `state` and `input`, with all else as the
    /// latest tick left it. It moves no walker and pushes no body.
    pub fn predict_walker(
        &mut self,
        world: &World,
        id: WalkerId,
        state: WalkerState,
        input: WalkerInput,
        step: Duration,
    ) -> Result<WalkerState> {
        check_range("step, in seconds", step.as_secs_f64(), 1e-6..=1.0)?;
        let (walkers, mut around) = self.walking(world)?;
        Ok(around.advance(world, &walkers.get(id)?.walker, state, input, step.as_secs_f64())?.0)
    }

    /// Steps a walker now, for one input of a player's. The ticks then no longer step it.
    #[doc(hidden)]
    pub fn drive_walker(
        &mut self,
        world: &mut World,
        id: WalkerId,
        input: WalkerInput,
        step: Duration,
    ) -> Result<WalkerState> {
        let (walkers, around) = self.walking(world)?;
        walkers.drive(world, around, id, (input, step.as_secs_f64()))
    }

    pub(super) fn step_walkers(&mut self, world: &mut World, seconds: f64) -> Result<()> {
        self.walkers.step(
            world,
            Surroundings { solver: &mut self.solver, scenery: &mut self.scenery },
            seconds,
        )
    }
}
