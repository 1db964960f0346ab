//! Client-side prediction with reconciliation. The player's own walker moves at once. If the server ends an
//! input elsewhere, all later ones are run again from there, and the difference fades from view.

use std::collections::VecDeque;

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_physics::internals::fading_share;
use rainshadow_physics::{Physics, Walker, WalkerId, WalkerInput, WalkerState};
use rainshadow_world::World;

use crate::game::wire::input::{MAX_INPUTS, PackedInput};
use crate::game::wire::snapshot::Verdict;
use crate::game::wire::{TICK_SECONDS, step_of};

/// Differences that rounding explains, in metres and m/s.
const TOLERANCES: [f64; 2] = [0.004, 0.05];
/// A correction fades with this time constant, in seconds, unless it is of more metres than this.
const FADE: f64 = 0.1;
const LONGEST_FADED: f64 = 3.0;
/// A step that is this many metres longer than the one before is a shove, as from a thing put where the player is.
const SHOVE: f64 = 0.15;

pub struct Prediction {
    pub walker: WalkerId,
    top_speed: f64,
    /// What the player wants. A jump waits for a tick.
    pub input: WalkerInput,
    /// How many inputs the server has run, the state after them, and each later one with the state after it.
    answered: u32,
    base: WalkerState,
    pending: VecDeque<(PackedInput, WalkerState)>,
    /// From where it is to where it is shown.
    offset: DVec3,
    /// Over the ground, in the latest tick.
    stride: f64,
    /// Where it was shown at the tick before, and at the latest.
    shown: [DVec3; 2],
    pub corrections: u64,
}

impl Prediction {
    pub fn new(
        world: &mut World,
        physics: &mut Physics,
        (walker, top_speed): (Walker, f64),
        feet: DVec3,
    ) -> Result<Self> {
        let walker = physics.add_walker(world, walker, feet)?;
        let base = physics.drive_walker(world, walker, WalkerInput::default(), step_of(0))?;
        let (input, answered, pending, offset, stride, corrections) = Default::default();
        Ok(Self {
            walker,
            top_speed,
            input,
            answered,
            base,
            pending,
            offset,
            stride,
            shown: [base.position; 2],
            corrections,
        })
    }

    pub fn state(&self) -> WalkerState {
        self.pending.back().map_or(self.base, |(_, state)| *state)
    }

    pub fn drawn_position(&self, blend: f64) -> DVec3 {
        self.shown[0].lerp(self.shown[1], blend)
    }

    /// One tick. Returns the input to send, unless the server has too many to answer.
    pub fn step(
        &mut self,
        world: &mut World,
        physics: &mut Physics,
    ) -> Result<Option<PackedInput>> {
        let input = (self.pending.len() < MAX_INPUTS).then(|| PackedInput::of(self.input));
        self.input.jumps = false;
        if let Some(input) = input {
            let state = physics.drive_walker(
                world,
                self.walker,
                input.unpacked(self.top_speed),
                step_of(0),
            )?;
            let step = (state.position - self.state().position).with_y(0.0);
            if step.length() > std::mem::replace(&mut self.stride, step.length()) + SHOVE {
                self.offset -= step;
            }
            self.pending.push_back((input, state));
        }
        self.offset *= 1.0 - fading_share(TICK_SECONDS, FADE);
        self.shown = [self.shown[1], self.state().position + self.offset];
        Ok(input)
    }

    pub fn reconcile(
        &mut self,
        world: &mut World,
        physics: &mut Physics,
        verdict: Verdict,
    ) -> Result<()> {
        let count = verdict
            .run
            .checked_sub(self.answered)
            .filter(|count| *count as usize <= self.pending.len());
        let Some(count) = count else { return Ok(()) };
        self.answered = verdict.run;
        self.base =
            self.pending.drain(..count as usize).next_back().map_or(self.base, |(_, state)| state);
        if self.base.position.distance(verdict.state.position) < TOLERANCES[0]
            && self.base.velocity.distance(verdict.state.velocity) < TOLERANCES[1]
        {
            return Ok(());
        }
        let (before, mut state) = (self.state().position, verdict.state);
        self.base = state;
        for (input, after) in &mut self.pending {
            state = physics.predict_walker(
                world,
                self.walker,
                state,
                input.unpacked(self.top_speed),
                step_of(0),
            )?;
            *after = state;
        }
        physics.set_walker_state(world, self.walker, state)?;
        self.corrections += 1;
        self.offset += before - state.position;
        if self.offset.length() > LONGEST_FADED {
            (self.offset, self.shown) = (DVec3::ZERO, [state.position; 2]);
        }
        Ok(())
    }
}
