//! What agents ask for while they move in parallel. It is done afterwards, one agent after another.

use glam::{DVec3, IVec2};
use rainshadow_core::error::{Result, check_range};
use rainshadow_navigation::LinkId;
use rainshadow_navigation::internals::PathRequest;
use rainshadow_physics::Blast;
use rainshadow_world::ObjectId;

use super::group::{SPEEDS, check_point};
use crate::agent_id::AgentId;
use crate::event::AgentEvent;

/// Something that an agent is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Go to a place. Of several floors there, it takes the nearest to its height.
    GoTo(DVec3),
    /// Wander round where it is.
    Wander,
    /// Stay where it is. It still makes way for others.
    Stand,
    /// Go at so many m/s, from 0.01 to 30.
    Speed(f64),
    /// Keep a number for its behaviours.
    Remember(u64),
    /// Lose so much health, or gain it if that is negative. With none left it dies.
    Damage(f64),
    /// Start afresh on the mesh near a place.
    Teleport(DVec3),
    /// Leave the world.
    Remove,
}

impl Order {
    pub(crate) fn check(&self) -> Result<()> {
        match *self {
            Self::GoTo(point) | Self::Teleport(point) => check_point("agent's place", point),
            Self::Speed(speed) => check_range("agent's speed", speed, SPEEDS),
            Self::Damage(damage) => check_range("damage", damage, -1e9..=1e9),
            _ => Ok(()),
        }
    }
}

pub enum Command {
    Want(IVec2),
    /// With whether the path goes on from the end of the one that it has.
    Plan(Box<PathRequest>, bool),
    Claim(LinkId),
    Tell(AgentEvent),
    Order(AgentId, Order),
    Push(ObjectId, DVec3),
    Blast(Blast),
}
