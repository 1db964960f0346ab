//! What happens to bodies in a tick, and which of it a host hears of.

use glam::DVec3;
use rainshadow_world::ThingId;
use rustc_hash::FxHashSet;

/// Something that happened in a tick. The pieces of a broken object go by that object's id.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PhysicsEvent {
    /// A body struck something.
    #[non_exhaustive]
    Contact {
        /// The body.
        thing: ThingId,
        /// The object or plant that it struck, or `None` for the ground.
        other: Option<ThingId>,
        /// Where they met.
        position: DVec3,
        /// A unit vector, from `other` towards `thing`.
        normal: DVec3,
        /// How fast they were closing, in m/s.
        speed: f64,
        /// In N·s.
        impulse: f64,
    },
    /// A piece, a group of pieces or a built part broke free.
    #[non_exhaustive]
    Break {
        /// What it broke from.
        thing: ThingId,
        /// Its centre.
        position: DVec3,
        /// What the blow added to its velocity, in m/s.
        kick: DVec3,
        /// In m³.
        volume: f64,
    },
    /// A blast went off.
    #[non_exhaustive]
    Blast {
        /// Its centre.
        position: DVec3,
        /// In metres.
        radius: f64,
        /// 1 is the usual.
        strength: f64,
    },
    /// A body entered water.
    #[non_exhaustive]
    Splash {
        /// The body.
        thing: ThingId,
        /// On the surface.
        position: DVec3,
        /// Through the water, in m/s.
        speed: f64,
        /// Of a ball round the body, in metres.
        radius: f64,
    },
    /// A body came to rest, or was left behind by every viewer.
    #[non_exhaustive]
    Slept {
        /// The body.
        thing: ThingId,
    },
    /// A body that slept began to move.
    #[non_exhaustive]
    Woke {
        /// The body.
        thing: ThingId,
    },
}

/// Chooses the events of each tick's batch. It starts with all, but for contacts under 0.5 m/s.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct EventFilter {
    least_speed: f64,
    breaks: bool,
    splashes: bool,
    sleep: bool,
}

impl Default for EventFilter {
    fn default() -> Self {
        Self { least_speed: 0.5, breaks: true, splashes: true, sleep: true }
    }
}

impl EventFilter {
    /// No events, but for those of the things that are [subscribed](crate::Physics::subscribe) to.
    pub fn none() -> Self {
        Self { least_speed: f64::INFINITY, breaks: false, splashes: false, sleep: false }
    }

    /// Takes the contacts that close at this many m/s or more.
    pub fn contacts_from(self, least_speed: f64) -> Self {
        Self { least_speed, ..self }
    }

    /// Sets whether it takes breaks and blasts.
    pub fn breaks(self, breaks: bool) -> Self {
        Self { breaks, ..self }
    }

    /// Sets whether it takes splashes.
    pub fn splashes(self, splashes: bool) -> Self {
        Self { splashes, ..self }
    }

    /// Sets whether it takes sleeping and waking.
    pub fn sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    pub(crate) fn takes(&self, event: &PhysicsEvent, subscribed: &FxHashSet<ThingId>) -> bool {
        let (is_wanted, things) = match *event {
            PhysicsEvent::Contact { thing, other, speed, .. } => {
                (speed >= self.least_speed, [Some(thing), other])
            }
            PhysicsEvent::Break { thing, .. } => (self.breaks, [Some(thing), None]),
            PhysicsEvent::Blast { .. } => (self.breaks, [None; 2]),
            PhysicsEvent::Splash { thing, .. } => (self.splashes, [Some(thing), None]),
            PhysicsEvent::Slept { thing } | PhysicsEvent::Woke { thing } => {
                (self.sleep, [Some(thing), None])
            }
        };
        is_wanted || things.iter().flatten().any(|thing| subscribed.contains(thing))
    }
}
