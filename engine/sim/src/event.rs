//! What happens in a tick.

use rainshadow_navigation::{LinkId, PathOutcome};
use rainshadow_physics::PhysicsEvent;
use rainshadow_world::{Event, Mark, ThingId};

use crate::agent_id::{AgentId, GroupId};

/// Names a trigger in a [`Simulation`](crate::Simulation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TriggerId(pub(crate) ThingId);

impl TriggerId {
    /// That of the world file's trigger with this `name`.
    pub fn named(name: &str) -> Self {
        Self(ThingId::named("triggers", name))
    }
}

/// Who or what is in a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Occupant {
    /// By its place in the list of viewers.
    Viewer(usize),
    /// An object that is always in memory.
    Object(ThingId),
}

/// What an agent did, or what befell it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AgentEvent {
    /// It came within its group's spread of its goal.
    Arrived,
    /// It has no way to its goal, for this reason. It goes as near as it can, and tries again when the world changes.
    Blocked(PathOutcome),
    /// There was no room on the mesh near where it was to start, so it is removed.
    OffMesh,
    /// It began to cross a link.
    Crossing(LinkId),
    /// Its health has run out, and it is removed.
    Died,
    /// Its behaviour [signalled](crate::Thought::signal) this.
    Signal(u64),
}

/// Something that happened in a tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SimEvent {
    /// A viewer or an object came into a trigger.
    #[non_exhaustive]
    Entered {
        /// Which trigger.
        trigger: TriggerId,
        /// Who came in.
        occupant: Occupant,
    },
    /// It went out, or was hidden or removed.
    #[non_exhaustive]
    Left {
        /// Which trigger.
        trigger: TriggerId,
        /// Who went out.
        occupant: Occupant,
    },
    /// An object's clip passed a marked time.
    #[non_exhaustive]
    Mark {
        /// Whose clip.
        object: ThingId,
        /// Which mark.
        mark: Mark,
    },
    /// An agent has news.
    #[non_exhaustive]
    Agent {
        /// Which agent.
        agent: AgentId,
        /// What it is.
        event: AgentEvent,
    },
    /// The group of an encounter appeared.
    #[non_exhaustive]
    EncounterBegan {
        /// The encounter's name.
        name: String,
        /// Its agents.
        group: GroupId,
    },
    /// That group was left behind and cleared, or has no agents left.
    #[non_exhaustive]
    EncounterEnded {
        /// The encounter's name.
        name: String,
        /// The group that it had.
        group: GroupId,
    },
    /// A body struck something, broke, splashed, slept or woke.
    Physics(PhysicsEvent),
    /// A viewer saw lightning or heard thunder.
    #[non_exhaustive]
    Weather {
        /// Its place in the list of viewers. With no viewers it is 0.
        viewer: usize,
        /// What it was.
        event: Event,
    },
}
