//! What lasts of an agent, even while it is stored.

use glam::{DVec2, DVec3, Vec2};
use rainshadow_core::math::Random;
use rainshadow_navigation::internals::PathFollower;
use rainshadow_world::ObjectId;

use super::crossing::LinkCrossing;
use super::detail::Detail;
use crate::agent_id::AgentId;

#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Stand,
    /// Round this place.
    Wander(DVec2),
    /// To a spot that is `offset` from a goal. It has arrived within `radius` of that.
    Go {
        goal: DVec3,
        offset: Vec2,
        radius: f32,
    },
}

pub struct AgentRecord {
    pub id: AgentId,
    /// Of its group.
    pub slot: u32,
    /// Of its feet. Until it is placed, where it is to start.
    pub position: DVec3,
    /// About +Y, from +Z.
    pub yaw: f32,
    pub velocity: Vec2,
    pub speed: f32,
    pub health: f32,
    pub memory: u64,
    pub random: Random,
    pub intent: Intent,
    pub follower: Option<Box<PathFollower>>,
    pub crossing: Option<Box<LinkCrossing>>,
    /// Seconds before it next asks for a path.
    pub rest: f32,
    /// How many places it has tried to start at. It is `None` once it has one.
    pub tries: Option<u8>,
    /// Where it was last teleported to.
    pub sent_to: Option<Box<DVec3>>,
    pub has_arrived: bool,
    /// It is at the end of its path, or as near as the others let it get.
    pub is_parked: bool,
}

/// An agent as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Its name.
    pub id: AgentId,
    /// Of its feet.
    pub position: DVec3,
    /// East and south, in m/s.
    pub velocity: DVec2,
    /// Its level of detail.
    pub detail: Detail,
    /// Where it has been sent, if anywhere.
    pub goal: Option<DVec3>,
    /// Whether it has been within its group's spread of that.
    pub has_arrived: bool,
    /// What [damage](crate::Order::Damage) has left.
    pub health: f64,
    /// What it was last told to [remember](crate::Order::Remember), or 0.
    pub memory: u64,
    /// The object that shows it, which can be dressed or given props. It has none while it is stored or waits for
    /// its ground, and gets a new one afterwards.
    pub object: Option<ObjectId>,
}

impl AgentRecord {
    pub fn state(&self, detail: Detail, object: Option<ObjectId>) -> AgentState {
        AgentState {
            id: self.id,
            position: self.position,
            velocity: self.velocity.as_dvec2(),
            detail,
            goal: if let Intent::Go { goal, .. } = self.intent { Some(goal) } else { None },
            has_arrived: self.has_arrived,
            health: self.health.into(),
            memory: self.memory,
            object,
        }
    }

    pub fn intend(&mut self, intent: Intent) {
        (self.intent, self.follower, self.rest) = (intent, None, 0.0);
        (self.has_arrived, self.is_parked) = (false, false);
    }
}
