//! What an agent decides when it thinks: whether it has arrived, and whether it needs a path.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_navigation::internals::{Goal, NavMesh, PathFollower, PathRequest, Snap};
use rainshadow_navigation::{Path, PathOutcome};

use super::agent::{Agent, Snapshot};
use super::commands::Command;
use super::formation::in_disc;
use super::record::Intent;
use crate::event::AgentEvent;

/// In metres: the most that one stroll covers, and the least room to stroll in.
const STROLL: f64 = 30.0;
const LEAST_RANGE: f64 = 10.0;
/// The next leg is asked for this many metres before the end of the last.
const LOOK_AHEAD: f64 = 30.0;
/// A change this many metres off the straight way may open one, to a goal that had none.
const DETOUR: f64 = 100.0;
/// In seconds: between two requests, and before one that failed is made again.
const COOLDOWN: f32 = 0.5;
const RETRY: f32 = 2.0;
/// In seconds with no headway: before it settles for where it is, and before it looks for another way.
const SETTLES_AFTER: f32 = 2.5;
const STUCK_AFTER: f32 = 6.0;
/// It pushes back to its spot only so often, or several who have one spot would never rest.
const MOST_RETURNS: u8 = 3;

impl Agent {
    /// Whether it thinks in a tick. Their numbers spread agents' thoughts over the ticks.
    pub fn thinks_at(&self, tick: u32) -> bool {
        let turn = tick.wrapping_add(self.record.id.number).wrapping_add(self.record.slot);
        self.is_placed() && turn.is_multiple_of(self.detail.ticks_per_thought())
    }

    /// `range` is its group's radius.
    pub fn think(&mut self, around: &Snapshot<'_>, range: f64, seconds: f32) {
        self.record.rest -= seconds;
        if self.record.crossing.is_some() {
            return;
        }
        if let (Some(follower), Some(place), false) =
            (&mut self.record.follower, self.place, self.record.is_parked)
        {
            follower.look(around.tiles, place, seconds);
            self.doubts_path |= follower.is_lost();
            // The tile ahead should be there before it is.
            let ahead = place.position.xz().move_towards(follower.aim(), 4.0);
            self.commands.extend(
                around
                    .tiles
                    .tile(around.tiles.settings().tile_at(ahead))
                    .err()
                    .map(|at| Command::Want(at.0)),
            );
        }
        match self.record.intent {
            Intent::Stand => {}
            Intent::Wander(home) => self.wander(around, home, range.max(LEAST_RANGE)),
            Intent::Go { goal, offset, radius } => {
                let usual = Snap::usual(around.tiles.settings());
                let snap = Snap {
                    across: f64::from(radius).clamp(usual.across, usual.across.max(10.0)),
                    up_or_down: f64::INFINITY,
                };
                self.note_arrival(around, radius.into());
                self.go(around, Goal::At { point: goal, snap, offset: offset.as_dvec2() });
            }
        }
    }

    fn wander(&mut self, around: &Snapshot<'_>, home: DVec2, range: f64) {
        let record = &mut self.record;
        if let Some(follower) = record.follower.as_ref().filter(|_| self.request.is_none()) {
            if record.is_parked || self.standing.stalled > 2.0 * SETTLES_AFTER {
                (record.follower, record.is_parked, record.rest) =
                    (None, false, record.random.between(1.0, 8.0));
            } else if self.doubts_path {
                let goal = Goal::Near(follower.end());
                self.plan(around, goal, false);
            }
        } else if record.rest <= 0.0 {
            let mut to = record.position.xz() + in_disc(&mut record.random, STROLL);
            if to.distance(home) > range {
                to = record
                    .position
                    .xz()
                    .move_towards(home + in_disc(&mut record.random, range), STROLL);
            }
            let goal = Goal::Near(DVec3::new(to.x, record.position.y, to.y));
            self.plan(around, goal, false);
        }
    }

    fn note_arrival(&mut self, around: &Snapshot<'_>, radius: f64) {
        let (record, settings) = (&mut self.record, around.tiles.settings());
        let Some(follower) =
            record.follower.as_ref().filter(|at| at.onward().is_none() && !self.has_old_path)
        else {
            return;
        };
        let (offset, is_reached) =
            (follower.goal() - record.position, follower.outcome() == PathOutcome::Reached);
        let (distance, is_near_end) =
            (offset.xz().length(), follower.remaining(record.position.xz()) <= 2.0 * radius + 1.0);
        let is_level = offset.y.abs() <= settings.storey() + distance;
        // One that is near, but has a long way round a wall, has not arrived.
        let is_within =
            || follower.is_on_last_stretch() || follower.rank(record.position.xz()) <= 1.2 * radius;
        if !record.has_arrived
            && is_reached
            && distance <= radius
            && is_near_end
            && is_level
            && is_within()
        {
            record.has_arrived = true;
            self.commands.push(Command::Tell(AgentEvent::Arrived));
        }
        // It does not settle readily where it would be in the others' way, as before a door.
        let is_done = self.standing.is_weary()
            || self.standing.stalled > SETTLES_AFTER && follower.is_on_last_stretch();
        record.is_parked |= is_done && (record.has_arrived || !is_reached && is_near_end);
        // It has been pushed out by those who came later.
        let is_out = is_reached
            && distance > radius + settings.radius
            && (self.standing.returns < MOST_RETURNS || self.standing.touched.is_none());
        if record.is_parked && is_out && record.rest <= 0.0 && self.request.is_none() {
            (self.doubts_path, self.standing.returns) =
                (true, self.standing.returns.saturating_add(1));
        }
    }

    fn go(&mut self, around: &Snapshot<'_>, goal: Goal) {
        let Some(follower) = &self.record.follower else { return self.plan(around, goal, false) };
        let goes_on = follower.onward().is_some() || follower.outcome() == PathOutcome::Closed;
        if self.doubts_path || self.standing.stalled > STUCK_AFTER {
            self.plan(around, goal, false);
        } else if goes_on && follower.remaining(self.record.position.xz()) < LOOK_AHEAD {
            self.plan(around, goal, true);
        }
    }

    /// Asks for a path from where it is, or else `from_end` of the one that it has.
    fn plan(&mut self, around: &Snapshot<'_>, goal: Goal, from_end: bool) {
        if self.request.is_some() || self.record.rest > 0.0 {
            return;
        }
        let follower = self.record.follower.as_ref();
        let from =
            follower.filter(|_| from_end).map_or(self.record.position, |follower| follower.end());
        let onward = follower.filter(|_| from_end).and_then(|follower| follower.onward().cloned());
        let snap = Snap::usual(around.tiles.settings()).to_any_height();
        let request = PathRequest {
            from,
            snap,
            goal,
            is_whole: false,
            urgency: 2 * self.detail as u8 + 2,
            onward,
        };
        self.commands.push(Command::Plan(request.into(), from_end));
        (self.record.rest, self.doubts_path) = (COOLDOWN, false);
    }

    /// Takes the path that it asked for. Returns why it has no way to its goal, if that is news.
    pub fn take_path(&mut self, path: Path, from_end: bool) -> Option<PathOutcome> {
        let (record, outcome) = (&mut self.record, path.outcome());
        let before = record
            .follower
            .as_ref()
            .filter(|_| !self.has_old_path)
            .map(|follower| follower.outcome());
        match &mut record.follower {
            Some(follower) if from_end => follower.extend(path),
            follower => *follower = PathFollower::new(path).map(Box::new),
        }
        (record.is_parked, self.has_old_path) = (false, false);
        self.standing.start_afresh();
        if outcome != PathOutcome::Reached {
            record.rest = RETRY;
        }
        let is_failure = !matches!(outcome, PathOutcome::Reached | PathOutcome::Closed);
        (is_failure && before != Some(outcome) && matches!(record.intent, Intent::Go { .. }))
            .then_some(outcome)
    }

    /// Whether a change there could block its path, or open a shorter one. Any such way lies in an ellipse
    /// whose foci are itself and its path's end.
    pub fn is_touched_by(&self, area: Area) -> bool {
        let at = self.record.position.xz();
        let Some(follower) = &self.record.follower else { return false };
        let is_done = self.record.is_parked && self.record.has_arrived;
        let is_blocked = follower.outcome() != PathOutcome::Reached
            && matches!(self.record.intent, Intent::Go { .. });
        let slack = if is_blocked { 2.0 * DETOUR } else { 4.0 };
        !is_done
            && area.distance_to(at) + area.distance_to(follower.end().xz())
                <= follower.remaining(at) + slack
    }
}
