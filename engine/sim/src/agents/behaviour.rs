//! A host's own behaviours, which run whenever an agent thinks.

use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use rainshadow_core::math::Random;
use rainshadow_physics::Blast;
use rainshadow_world::{ObjectId, World};

use super::commands::{Command, Order};
use super::record::AgentState;
use crate::agent_id::AgentId;
use crate::event::AgentEvent;

pub type Behaviour = Arc<dyn Fn(&mut Thought<'_>) + Send + Sync>;

/// What a [behaviour](crate::Agents::set_behaviour) sees and does. It runs on any thread, and sees the others as
/// they were when the tick began. What it asks for is done once all have moved, in a fixed order.
pub struct Thought<'a> {
    pub(super) agent: AgentState,
    pub(super) world: &'a World,
    pub(super) elapsed: Duration,
    pub(super) neighbours: &'a [(AgentId, DVec3)],
    pub(super) random: &'a mut Random,
    pub(super) commands: &'a mut Vec<Command>,
}

impl<'a> Thought<'a> {
    /// The agent that thinks.
    pub fn agent(&self) -> AgentState {
        self.agent
    }

    /// Its world.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The time between two thoughts at its level of detail.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The others within five radii, each with its position. Only agents that avoid each other are listed.
    pub fn neighbours(&self) -> &'a [(AgentId, DVec3)] {
        self.neighbours
    }

    /// A number from 0 to 1, which follows from the world's seed and the agent.
    pub fn random(&mut self) -> f64 {
        self.random.unit().into()
    }

    /// Tells an agent something. That may be itself. An order that is out of range is dropped with a warning.
    pub fn order(&mut self, agent: AgentId, order: Order) {
        self.commands.push(Command::Order(agent, order));
    }

    /// Has the tick return an [`AgentEvent::Signal`].
    pub fn signal(&mut self, code: u64) {
        self.commands.push(Command::Tell(AgentEvent::Signal(code)));
    }

    /// Gives a dynamic body an impulse, in N·s.
    pub fn push(&mut self, object: ObjectId, impulse: DVec3) {
        self.commands.push(Command::Push(object, impulse));
    }

    /// Sets off a blast.
    pub fn blast(&mut self, blast: Blast) {
        self.commands.push(Command::Blast(blast));
    }
}

impl std::fmt::Debug for Thought<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Thought").field("agent", &self.agent).finish_non_exhaustive()
    }
}
