//! Agents: people and animals that find their own way.
//!
//! A tick moves them in parallel against a snapshot, and then carries out what they asked for, in the order
//! of their list. So the result does not depend on the number of threads.

mod agent;
mod behaviour;
mod commands;
mod crossing;
mod detail;
mod figures;
mod file;
mod formation;
mod group;
mod look;
mod orders;
mod pipeline;
mod placing;
mod record;
mod roster;
mod routine;
mod saving;
mod spawning;
mod standing;
mod thinking;
mod tick;

use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::id::AddedIds;
use rainshadow_navigation::internals::Crowd;
use rainshadow_world::effects::DebugShape;

use crate::agent_id::{AgentId, GroupId};
pub use behaviour::Thought;
pub use commands::Order;
pub(crate) use detail::CrowdSettings;
pub use detail::Detail;
pub(crate) use figures::Services;
pub(crate) use file::{FiledGroups, read_traits};
pub(crate) use formation::Formation;
pub use group::AgentGroup;
pub use look::Look;
pub use record::AgentState;
use roster::Roster;
pub(crate) use saving::SavedAgents;

/// So many agents' paths are drawn.
const MOST_DRAWN: usize = 2000;

/// How many agents there are, and how close they have come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AgentStats {
    /// All of them.
    pub agents: usize,
    /// Those that are not stored.
    pub awake: usize,
    /// The deepest that two have overlapped while both avoided each other, in metres.
    pub overlap_max: f64,
}

/// The agents of a [`Simulation`](crate::Simulation).
#[derive(Default)]
pub struct Agents {
    roster: Roster,
    /// As the files last had them.
    filed: Vec<(GroupId, AgentGroup)>,
    ids: AddedIds,
    /// The host's, for the next tick.
    orders: Vec<(AgentId, Order)>,
    crowd: Crowd,
    ticks: u32,
    overlap_max: f32,
}

impl Agents {
    /// Every group, each with its name, which may be empty.
    pub fn groups(&self) -> impl Iterator<Item = (GroupId, &str)> {
        let name = |slot: &u32| self.roster.groups[*slot as usize].spec.name.as_str();
        self.roster.slots.iter().map(move |(id, slot)| (*id, name(slot)))
    }

    /// The agents that a group has left, in the order of their numbers. A group that is not there has none.
    pub fn members(&self, group: GroupId) -> impl Iterator<Item = AgentState> {
        self.roster.members(group).filter_map(|id| self.roster.state(id))
    }

    /// One agent, unless it has been removed.
    pub fn state(&self, agent: AgentId) -> Option<AgentState> {
        self.roster.state(agent)
    }

    /// Tells an agent something, even one that is stored. It is done at the start of the next tick.
    pub fn order(&mut self, agent: AgentId, order: Order) -> Result<()> {
        order.check()?;
        self.state(agent).ok_or(Error::StaleHandle)?;
        self.orders.push((agent, order));
        Ok(())
    }

    /// Has `behaviour` run whenever an agent of a group thinks at one level of detail, in place of any before.
    /// At [`Detail::Stored`] it runs once, as the agent is stored. It stays when live editing changes the group.
    pub fn set_behaviour(
        &mut self,
        group: GroupId,
        detail: Detail,
        behaviour: impl Fn(&mut Thought<'_>) + Send + Sync + 'static,
    ) -> Result<()> {
        let slot = *self.roster.slots.get(&group).ok_or(Error::StaleHandle)?;
        self.roster.groups[slot as usize].behaviours[detail as usize] = Some(Arc::new(behaviour));
        Ok(())
    }

    /// Their counts, as of the latest tick.
    pub fn stats(&self) -> AgentStats {
        let (agents, awake) = (self.roster.count as usize, self.roster.awake.len());
        AgentStats { agents, awake, overlap_max: self.overlap_max.into() }
    }

    /// The paths of those that are awake, in the colours of their levels of detail, for
    /// [`World::set_debug_layer`](rainshadow_world::World::set_debug_layer).
    pub fn path_lines(&self) -> Vec<DebugShape> {
        const COLOURS: [[u8; 3]; 4] =
            [[60, 255, 60], [220, 255, 60], [255, 160, 40], [170, 170, 170]];
        let mut lines = Vec::new();
        for agent in
            self.roster.awake.iter().filter(|agent| !agent.record.is_parked).take(MOST_DRAWN)
        {
            let ahead = agent.record.follower.iter().flat_map(|follower| follower.ahead()).take(32);
            let points =
                std::iter::once(agent.record.position).chain(ahead.map(|corner| corner.position));
            let points = Vec::from_iter(points.map(|point| point + DVec3::Y * 0.4));
            let colour = COLOURS[(agent.detail as usize).min(3)];
            lines.extend(
                points
                    .windows(2)
                    .map(|ends| DebugShape::line(ends[0], ends[1]).colour(colour).width(2.0)),
            );
        }
        lines
    }
}

impl std::fmt::Debug for Agents {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Agents").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
