//! Avoidance, in three layers.
//!
//! 1. Anticipation. An agent that would pass too near another steps aside in time (Reynolds, 1999).
//! 2. Right of way. Of two that touch, the one with further to go gives way. So nobody pushes from behind,
//!    a crowd at a door becomes a queue, and its head can always move.
//! 3. A hard limit. No step takes more than half the gap to any other, as in buffered Voronoi cells (Zhou
//!    and others, 2017). So two never overlap by more than is allowed here, whatever the layers above ask.

use glam::{DVec2, Vec2};

use super::{Crowd, Mover};

/// Distances between two agents' middles, in radii: the least, and what they like to keep.
const TOUCHING: f32 = 1.82;
const COMFORTABLE: f32 = 2.2;
/// In seconds: how far ahead it looks, and how soon it takes up a new velocity.
const HORIZON: f32 = 2.5;
const RESPONSE: f32 = 0.2;
/// How hard it moves from one that it touches, in its own speeds: from one with the right of way, from an equal,
/// and from one that should give way.
const YIELDING: [f32; 3] = [1.6, 0.8, 0.1];
/// More than six can hardly touch one agent.
const MOST_CONTACTS: usize = 12;

/// The step that an agent would like to take, and the limits on it.
pub struct Steering {
    pub step: Vec2,
    /// The deepest that it overlapped another before the step, in metres.
    pub overlap: f32,
    /// The direction to each that it could reach, with how far it may go that way.
    limits: [(Vec2, f32); MOST_CONTACTS],
    count: usize,
}

impl Steering {
    /// How much of a step it may take, from 0 to 1. A wall may have turned it.
    pub fn share_of(&self, step: DVec2) -> f64 {
        let shares = self.limits[..self.count].iter().map(|(towards, room)| {
            let approach = step.as_vec2().dot(*towards);
            if approach > room + 1e-6 { room / approach } else { 1.0 }
        });
        shares.fold(1.0, f32::min).into()
    }
}

impl Crowd {
    /// For an agent that would go at `wished`, and can go at `speed`, over `seconds`.
    pub fn steer(&self, own: &Mover, wished: Vec2, speed: f32, seconds: f32) -> Steering {
        let radius = self.settings.radius as f32;
        let (touching, comfortable) = (TOUCHING * radius, COMFORTABLE * radius);
        let mut steering =
            Steering { step: Vec2::ZERO, overlap: 0.0, limits: Default::default(), count: 0 };
        let (mut aside, mut away, heading) =
            (Vec2::ZERO, Vec2::ZERO, own.velocity.midpoint(wished));
        let is_going = wished != Vec2::ZERO;
        self.for_each_near(own, |other, offset| {
            let closing = heading - other.velocity;
            let time = offset.dot(closing) / closing.length_squared().max(1e-4);
            if is_going && (0.0..HORIZON).contains(&time) {
                aside += sidestep(offset - closing * time, closing, comfortable, time);
            }
            if offset.length_squared() >= (comfortable + 2.5 * speed * seconds).powi(2) {
                return;
            }
            let distance = offset.length();
            let towards = if distance > 1e-4 { offset / distance } else { parting(own, other) };
            let yielding =
                YIELDING[usize::from(other.rank >= own.rank) + usize::from(other.rank > own.rank)];
            away -= towards
                * yielding
                * ((comfortable - distance) / (comfortable - touching)).clamp(0.0, 1.0);
            steering.overlap = steering.overlap.max(2.0 * radius - distance);
            if steering.count < MOST_CONTACTS {
                steering.limits[steering.count] = (towards, (distance - touching).max(0.0) / 2.0);
                steering.count += 1;
            }
        });
        let dodge = self.obstacles.dodge(&self.settings, own, heading, speed);
        let target = wished + aside.clamp_length_max(0.7 * speed) + away * speed + dodge;
        // Without this, those who wait would shuffle for ever.
        let target = if target.length() < 0.15 * speed { Vec2::ZERO } else { target };
        let most = if dodge == Vec2::ZERO { 1.1 } else { 1.25 };
        let velocity =
            own.velocity.lerp(target.clamp_length_max(most * speed), (seconds / RESPONSE).min(1.0));
        steering.step = self.obstacles.stop_at_sides(&self.settings, own, velocity * seconds);
        for _ in 0..2 {
            for (towards, room) in &steering.limits[..steering.count] {
                steering.step -= *towards * (steering.step.dot(*towards) - room).max(0.0);
            }
        }
        steering
    }
}

/// The velocity that would widen a `miss` to `clearance` within `time`, if the other does as much.
fn sidestep(miss: Vec2, closing: Vec2, clearance: f32, time: f32) -> Vec2 {
    if miss.length_squared() >= clearance * clearance {
        return Vec2::ZERO;
    }
    // Head on, both keep to the same hand.
    let from = miss + closing.perp().normalize_or_zero() * (0.1 * clearance);
    -from.normalize_or_zero() * 0.5 * (clearance - miss.length()) / time.max(0.5)
}

/// Two at one point part along a line that they agree on.
fn parting(own: &Mover, other: &Mover) -> Vec2 {
    let line = Vec2::from_angle((own.index + other.index) as f32);
    if own.index < other.index { line } else { -line }
}
