//! A route as a closed polyline by arc length. A route that goes there and back is closed by its way back.
//!
//! The position keeps exactly to the line. The heading eases from each leg's to the next's on either
//! side of their corner.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;

pub(super) const MAX_POINTS: usize = 100_000;
/// A turn begins this many seconds before its corner and ends as long after, if the legs allow.
const TURN_SECONDS: f64 = 0.5;
/// In metres. Points that are nearer count as one.
const SHORTEST_LEG: f64 = 1e-3;

struct Leg {
    /// Metres along the whole path to its start.
    along: f64,
    start: DVec2,
    direction: DVec2,
    length: f64,
    /// Anticlockwise from above, from +Z.
    yaw: f64,
}

pub(super) struct RoutePath {
    legs: Vec<Leg>,
    length: f64,
    speed: f64,
}

impl RoutePath {
    pub fn new(points: &[DVec2], is_loop: bool, speed: f64) -> Result<Self> {
        check_range("number of route points", points.len() as f64, 0.0..=MAX_POINTS as f64)?;
        let mut coordinates = points.iter().flat_map(DVec2::to_array);
        coordinates.try_for_each(|value| check_range("route point", value, COORDINATES))?;
        let back = points.iter().rev().filter(|_| !is_loop).chain(points.first());
        let mut closed = Vec::from_iter(points.iter().chain(back).copied());
        closed.dedup_by(|a, b| a.distance(*b) < SHORTEST_LEG);
        if closed.len() < 3 {
            return Err(Error::argument(
                "route points",
                "there must be two different points or more",
            ));
        }
        let mut whole = 0.0;
        let leg = |ends: &[DVec2]| {
            let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
            let (along, yaw) = (whole, direction.x.atan2(direction.y));
            whole += length;
            Leg { along, start: ends[0], direction, length, yaw }
        };
        let legs = closed.windows(2).map(leg).collect();
        Ok(Self { legs, length: whole, speed })
    }

    /// The place and the yaw after `seconds`.
    pub fn at(&self, seconds: f64) -> (DVec2, f64) {
        let (travelled, count) = (seconds * self.speed, self.legs.len());
        let along = travelled % self.length;
        let index = self.legs.partition_point(|leg| leg.along <= along) - 1;
        let (leg, into) = (&self.legs[index], along - self.legs[index].along);
        let (before, after) =
            (&self.legs[(index + count - 1) % count], &self.legs[(index + 1) % count]);
        let yaw = if into > leg.length / 2.0 {
            self.turning(leg, after, into - leg.length)
        } else if index == 0 && travelled < self.length {
            // It sets off facing ahead.
            leg.yaw
        } else {
            self.turning(before, leg, into)
        };
        (leg.start + leg.direction * into, yaw)
    }

    /// The yaw at `past` metres beyond the corner between two legs.
    fn turning(&self, from: &Leg, to: &Leg, past: f64) -> f64 {
        let reach = (TURN_SECONDS * self.speed).min(from.length.min(to.length) / 2.0).max(1e-9);
        let share = (0.5 + 0.5 * past / reach).clamp(0.0, 1.0);
        let turn = (to.yaw - from.yaw + PI).rem_euclid(TAU) - PI;
        from.yaw + turn * share * share * (3.0 - 2.0 * share)
    }
}
