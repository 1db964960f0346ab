//! An object that no body moves, such as an agent or another player: dead reckoning from the server's latest
//! report, with the error of the one before fading out.

use glam::{DQuat, DVec3};
use rainshadow_core::error::Result;
use rainshadow_physics::internals::{SNAP_DISTANCE, SharedMotion, turn_between};
use rainshadow_world::{ObjectId, Transform, World};

use crate::game::wire::TICK_SECONDS;

/// A report is carried forward for so many seconds, and its spin for so many. Turns seldom last.
const LONGEST_GUESS: f64 = 60.0;
const LONGEST_TURN: f64 = 0.3;
/// In metres and radians.
const NEGLIGIBLE: f64 = 2e-4;
/// A figure that is reported within so many metres of the terrain stays as near to it.
const ON_GROUND: f64 = 0.1;

pub struct Follower {
    object: ObjectId,
    report: SharedMotion,
    tick: u32,
    scale: DVec3,
    /// For a figure that walks on the terrain, its height above that.
    clearance: Option<f64>,
    /// From the reckoned pose to the shown one.
    offset: DVec3,
    turn: DVec3,
}

/// How an object got to a report.
#[derive(Clone, Copy, PartialEq)]
pub enum Approach {
    Smooth,
    Jump,
    /// It should have been smooth, but was too far.
    Snap,
}

impl Follower {
    /// For a report of `tick`, as the tick `now` begins.
    pub fn new(
        world: &mut World,
        (object, scale, is_figure): (ObjectId, DVec3, bool),
        (report, tick): (SharedMotion, u32),
        (before, now): (Option<&Self>, u32),
        is_jump: bool,
    ) -> Result<(Self, Approach)> {
        let DVec3 { x, y, z } = report.position;
        let clearance =
            (is_figure && !report.is_resting).then(|| y - world.terrain().height_at(x, z));
        let clearance = clearance.filter(|height| height.abs() < ON_GROUND);
        let mut own =
            Self { object, report, tick, scale, clearance, offset: DVec3::ZERO, turn: DVec3::ZERO };
        let shown = match before {
            Some(before) => before.pose(world, now),
            None => world.object_transform(object)?,
        };
        let reckoned = own.pose(world, now);
        let approach = match shown.position.distance(reckoned.position) {
            _ if is_jump => Approach::Jump,
            distance if distance > SNAP_DISTANCE => Approach::Snap,
            _ => Approach::Smooth,
        };
        if approach == Approach::Smooth {
            (own.offset, own.turn) = (
                shown.position - reckoned.position,
                turn_between(reckoned.rotation, shown.rotation),
            );
        } else {
            world.teleport_object(object, reckoned)?;
        }
        Ok((own, approach))
    }

    fn pose(&self, world: &World, now: u32) -> Transform {
        let seconds = f64::from(now.saturating_sub(self.tick)) * TICK_SECONDS;
        let DVec3 { x, y, z } =
            self.report.position + self.report.velocity * seconds.min(LONGEST_GUESS) + self.offset;
        let y = self.clearance.map_or(y, |height| world.terrain().height_at(x, z) + height);
        let turned = self.report.after(seconds.min(LONGEST_TURN)).rotation;
        Transform::at(x, y, z)
            .with_rotation((DQuat::from_scaled_axis(self.turn) * turned).normalize())
            .with_scale(self.scale)
    }

    /// Moves it for the tick `now`, with `share` of its error gone. Returns whether it has any more moving to do.
    pub fn step(&mut self, world: &mut World, now: u32, share: f64) -> Result<bool> {
        let is_over = self.offset.length() < NEGLIGIBLE && self.turn.length() < NEGLIGIBLE;
        let left = if is_over { 0.0 } else { 1.0 - share };
        (self.offset, self.turn) = (self.offset * left, self.turn * left);
        world.move_object(self.object, self.pose(world, now))?;
        Ok(!(is_over && self.report.is_resting))
    }
}
