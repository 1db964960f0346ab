//! Blasts, and the push that they give.

use std::ops::RangeInclusive;

use glam::DVec3;
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::{Bounds, COORDINATES};

use crate::body::check_vector;
use crate::event::PhysicsEvent;
use crate::shapes::PlacedShape;
use crate::solver::Solver;

/// In metres.
pub const RADII: RangeInclusive<f64> = 0.01..=250.0;
pub const STRENGTHS: RangeInclusive<f64> = 0.0..=30.0;
/// What a light thing at the centre is given at a strength of 1, in m/s.
const SPEED: f64 = 12.0;
/// A thing of more kilograms is given less, as it has less surface for its weight.
const LIGHT: f64 = 500.0;

/// An explosion. It frees the pieces and parts that reach into its ball, and throws what is loose there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Blast {
    pub(crate) position: DVec3,
    pub(crate) radius: f64,
    pub(crate) strength: f64,
}

impl Blast {
    /// With a strength of 1, and a radius of up to 250 m.
    pub fn new(position: DVec3, radius: f64) -> Self {
        Self { position, radius, strength: 1.0 }
    }

    /// Sets a factor, from 0 to 30, on the speed that it gives. Where that is less than a thing's
    /// toughness, it frees pieces within only that share of its radius.
    pub fn strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_vector("blast position", self.position, COORDINATES)?;
        check_range("blast radius", self.radius, RADII)?;
        check_range("blast strength", self.strength, STRENGTHS)
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.position, DVec3::splat(self.radius))
    }

    /// How far from its centre it frees things of this toughness.
    pub(crate) fn reach(&self, toughness: f64) -> f64 {
        self.radius * (self.strength / toughness).min(1.0)
    }

    /// The velocity that it adds to a thing whose nearest point is `distance` away.
    pub(crate) fn kick(&self, centre: DVec3, distance: f64, kilograms: f64) -> DVec3 {
        let speed = SPEED
            * self.strength
            * (1.0 - 0.7 * distance / self.radius)
            * (LIGHT / kilograms).min(1.0).sqrt();
        (centre - self.position).normalize_or(DVec3::Y) * speed
    }

    pub(crate) fn throw_bodies(&self, solver: &mut Solver) {
        let Self { position, radius, strength } = *self;
        solver.events.push(PhysicsEvent::Blast { position, radius, strength });
        for collider in solver.colliders_in(self.bounds()) {
            let Some(body) = solver.body_of(collider) else { continue };
            let shapes = solver.exact_shapes(collider, self.bounds());
            let distance = shapes
                .iter()
                .map(|shape: &PlacedShape| shape.distance_to(position))
                .fold(f64::MAX, f64::min);
            if distance <= radius {
                solver.kick(
                    body,
                    self.kick(
                        solver.motion(body).centre,
                        distance,
                        solver.state(body).form.mass.kilograms,
                    ),
                );
            }
        }
    }
}
