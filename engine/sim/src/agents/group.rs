//! A group of agents, as a host or a file describes it.

use std::ops::RangeInclusive;

use glam::DVec3;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_physics::internals::check_vector;
use rainshadow_world::{Model, Motion};

use super::look::Look;

/// In a world.
pub(crate) const MAX_AGENTS: u32 = 1_000_000;
/// In m/s.
pub(crate) const SPEEDS: RangeInclusive<f64> = 0.01..=30.0;
/// In metres.
pub(crate) const SPREADS: RangeInclusive<f64> = 0.0..=1e6;
pub(crate) const SCALES: RangeInclusive<f64> = 1e-4..=1e4;
pub(crate) const HEALTHS: RangeInclusive<f64> = 1e-6..=1e9;

pub(crate) fn check_point(name: &str, point: DVec3) -> Result<()> {
    check_vector(name, point, COORDINATES)
}

/// Agents that start together. Unless they are given a goal, they wander.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct AgentGroup {
    pub(crate) name: String,
    pub(crate) position: DVec3,
    pub(crate) count: u32,
    pub(crate) spread: f64,
    pub(crate) goal: Option<DVec3>,
    pub(crate) speed: f64,
    pub(crate) scale: f64,
    pub(crate) health: f64,
    /// With none, the built-in person.
    pub(crate) looks: Vec<Look>,
    /// Only the files give these. A host has behaviours.
    pub(crate) errands: Vec<DVec3>,
    pub(crate) shelters: Vec<DVec3>,
}

impl AgentGroup {
    /// So many of the built-in person, who walk at 1.4 m/s. They start as near to `position` as they fit.
    pub fn new(position: DVec3, count: u32) -> Self {
        let (name, goal, looks, errands, shelters) = Default::default();
        Self {
            name,
            position,
            count,
            spread: 0.0,
            goal,
            speed: 1.4,
            scale: 1.0,
            health: 100.0,
            looks,
            errands,
            shelters,
        }
    }

    /// Names it, for reports.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Has them start and wander within so many metres of their position, and arrive within it of their goal.
    pub fn spread(self, metres: f64) -> Self {
        Self { spread: metres, ..self }
    }

    /// Sends them to a place. Of several floors there, they take the nearest to its height.
    pub fn goal(self, goal: DVec3) -> Self {
        Self { goal: Some(goal), ..self }
    }

    /// Sets their speed, from 0.01 to 30 m/s.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Scales their models. It does not change the room that they take.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Sets how much [damage](crate::Order::Damage) each can take, which is 100 unless it is set.
    pub fn health(self, health: f64) -> Self {
        Self { health, ..self }
    }

    /// Adds a model, which faces +Z. Each agent takes one of them by lot. With no [`gait`](Motion::gait), it plays any
    /// clips that are named `idle`, `walk` and `run`. It fails if the model lacks a clip of the gait.
    pub fn model(mut self, model: Model, gait: Option<Motion>) -> Result<Self> {
        self.looks.push(Look::new(model, gait)?);
        Ok(self)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.name.contains(char::is_control) {
            return Err(Error::argument("group's name", "it holds a control character"));
        }
        check_point("agents' position", self.position)?;
        check_point("agents' goal", self.goal.unwrap_or_default())?;
        check_range("count of agents", self.count.into(), 0.0..=MAX_AGENTS.into())?;
        check_range("agents' spread", self.spread, SPREADS)?;
        check_range("agents' speed", self.speed, SPEEDS)?;
        check_range("agents' scale", self.scale, SCALES)?;
        check_range("agents' health", self.health, HEALTHS)
    }
}
