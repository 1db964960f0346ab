//! The names of agents and of their groups.

use rainshadow_world::ThingId;

/// Names a group of agents in a [`Simulation`](crate::Simulation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId(pub(crate) ThingId);

impl GroupId {
    /// That of the world file's `[[agents]]` table with this `name`.
    pub fn named(name: &str) -> Self {
        Self(ThingId::named("agents", name))
    }

    /// One of its agents, which are numbered from 0.
    pub fn member(self, number: u32) -> AgentId {
        AgentId { group: self, number }
    }
}

/// Names an agent. It is the same on every machine, and while the agent is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct AgentId {
    /// Its group.
    pub group: GroupId,
    /// Its place in that.
    pub number: u32,
}

/// The id of the object that shows an agent, as rays, triggers and contacts give it.
impl From<AgentId> for ThingId {
    fn from(AgentId { group, number }: AgentId) -> Self {
        Self::hashed(&[b"agent", &group.0.to_bits().to_le_bytes(), &number.to_le_bytes()])
    }
}
