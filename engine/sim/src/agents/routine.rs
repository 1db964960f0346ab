//! Errands, and taking shelter from rain.

use glam::{DVec3, Vec3Swizzles};

use super::agent::Agent;
use super::formation::in_disc;
use super::group::AgentGroup;
use super::record::Intent;

/// In mm/h.
pub const RAIN: f64 = 0.5;
/// Each keeps to a spot of its own, within this many metres of a place.
const ROOM: f64 = 1.3;
/// The mean seconds spent at an errand.
const STAY: f32 = 20.0;
/// A factor on its speed on the way to shelter.
const HURRY: f64 = 1.6;

impl Agent {
    /// Its goal tells what it is about, so a routine needs no state of its own in a save.
    pub fn follow_routine(&mut self, group: &AgentGroup, is_raining: bool, seconds: f32) {
        let record = &mut self.record;
        if self.request.is_some() || record.crossing.is_some() {
            return;
        }
        let intent = record.intent;
        let is_bound =
            |places: &[DVec3]| matches!(intent, Intent::Go { goal, .. } if places.contains(&goal));
        let remoteness = |place: &&DVec3| place.xz().distance(record.position.xz());
        let nearest =
            || group.shelters.iter().min_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
        let (goal, pace) = match is_raining.then(nearest).flatten() {
            Some(_) if is_bound(&group.shelters) => return,
            Some(shelter) => (Some(*shelter), HURRY),
            None if group.errands.is_empty() && is_bound(&group.shelters) => (None, 1.0),
            None if group.errands.is_empty() => return,
            None if is_bound(&group.errands)
                && !(record.is_parked && record.random.unit() < seconds / STAY) =>
            {
                return;
            }
            None => {
                let lot = (record.random.unit() * group.errands.len() as f32) as usize;
                (group.errands.get(lot).copied(), 1.0)
            }
        };
        let (offset, radius) = (in_disc(&mut record.random, ROOM).as_vec2(), 1.5 * ROOM as f32);
        record.speed = (group.speed * pace).min(*super::group::SPEEDS.end()) as f32;
        record.intend(goal.map_or(Intent::Wander(group.position.xz()), |goal| Intent::Go {
            goal,
            offset,
            radius,
        }));
    }
}
