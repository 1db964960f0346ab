//! One player's inputs on the server. Each is run exactly once, so that the client can predict the outcome,
//! and no faster than time passes, so that a fast clock gains nothing.

use std::collections::VecDeque;

use crate::game::wire::input::{InputPacket, MAX_INPUTS, PackedInput};

/// With more waiting, two are run in a tick.
const SLACK: usize = 4;
/// After so many ticks with none, the player stands still, and so still falls and floats.
const PATIENCE: u32 = 45;
/// Ticks that have passed unused may be made up, to this many.
const MAX_CREDIT: u32 = (MAX_INPUTS + SLACK) as u32;

pub struct InputQueue {
    waiting: VecDeque<PackedInput>,
    /// How many have been taken out.
    pub run: u32,
    credit: u32,
    starved_for: u32,
}

impl InputQueue {
    pub fn new() -> Self {
        Self { waiting: VecDeque::new(), run: 0, credit: SLACK as u32, starved_for: 0 }
    }

    pub fn received(&self) -> u32 {
        self.run + self.waiting.len() as u32
    }

    /// Returns false if it skips some. Those for which there is no room come again.
    pub fn take_in(&mut self, packet: &InputPacket) -> bool {
        let Some(known) = self.received().checked_sub(packet.first) else { return false };
        let room = MAX_INPUTS - self.waiting.len();
        self.waiting.extend(packet.inputs.iter().skip(known as usize).take(room));
        true
    }

    pub fn pass_tick(&mut self) {
        self.credit = (self.credit + 1).min(MAX_CREDIT);
    }

    /// Those to run in this tick.
    pub fn due(&mut self) -> impl Iterator<Item = PackedInput> + use<'_> {
        let count = (1 + usize::from(self.waiting.len() > SLACK))
            .min(self.waiting.len())
            .min(self.credit as usize);
        self.starved_for = if count == 0 { self.starved_for + 1 } else { 0 };
        let idle = (self.starved_for > PATIENCE).then(PackedInput::default);
        self.credit -= count as u32;
        self.run += count as u32;
        self.waiting.drain(..count).chain(idle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_that_floods_gains_no_more_than_the_slack() {
        let (mut queue, mut run) = (InputQueue::new(), 0);
        for _tick in 0..600 {
            let inputs = vec![PackedInput::default(); MAX_INPUTS];
            assert!(queue.take_in(&InputPacket {
                first: queue.received(),
                inputs,
                ..InputPacket::default()
            }));
            queue.pass_tick();
            run += queue.due().count();
        }
        assert_eq!(run, 600 + SLACK);
        assert!(
            !queue.take_in(&InputPacket { first: queue.received() + 1, ..InputPacket::default() })
        );
    }
}
