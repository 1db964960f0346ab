//! What happens in a tick.

use rainshadow_physics::PhysicsEvent;
use rainshadow_world::{Event, Mark, ThingId};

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
