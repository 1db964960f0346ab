//! Avoidance, in three layers.
//!
//! 1. Anticipation. An agent that would pass too near another steps aside in time (Reynolds, 1999), and
//!    slows behind one who is slower.
//! 2. Right of way. Of two that touch, the one with further to go gives way. So nobody pushes from behind,
//!    a crowd at a door becomes a queue, and its head can always move.
//! 3. A hard limit. No step takes more than half the gap to any other, as in buffered Voronoi cells (Zhou
//!    and others, 2017). So two never overlap by more than is allowed here, whatever the layers above ask.

use std::cmp::Ordering;

use glam::{DVec2, Vec2};

use super::{Crowd, Mover, Rank};

/// Distances between two agents' middles, in radii: the least, and what they like to keep.
const TOUCHING: f32 = 1.82;
const COMFORTABLE: f32 = 2.15;
/// In seconds: how far ahead it looks, and how soon it takes up a new velocity.
const HORIZON: f32 = 2.5;
const RESPONSE: f32 = 0.2;
/// Cosines between two agents' ways.
const ONCOMING: f32 = -0.3;
const ALONGSIDE: f32 = 0.5;
/// In its own speeds, for each that comes the other way. All keep to the same hand, so lanes form.
const KEEPING_ASIDE: f32 = 0.1;
/// It slows to the pace of one ahead at so many radii, over so many seconds. That keeps a jam loose enough to clear.
const HEADWAY: f32 = 2.4;
const CLOSING_UP: f32 = 0.6;
/// One who is moving off is taken to be where it will be after so many seconds.
const TRUST: f32 = 0.2;
/// More than six can hardly touch one agent.
const MOST_CONTACTS: usize = 12;

/// The step that an agent would like to take, and the limits on it.
pub struct Steering {
    pub step: Vec2,
    /// The deepest that it overlapped another before the step, in metres.
    pub overlap: f32,
    /// The least rank among those that it touches.
    pub least_rank: Option<Rank>,
    /// The direction to each that it could reach, with how far it may go that way.
    limits: [(Vec2, f32); MOST_CONTACTS],
    count: usize,
}

impl Steering {
    fn limit(&mut self, towards: Vec2, room: f32) {
        if self.count < MOST_CONTACTS {
            self.limits[self.count] = (towards, room);
            self.count += 1;
        }
    }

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
        let mut steering = Steering {
            step: Vec2::ZERO,
            overlap: 0.0,
            least_rank: None,
            limits: Default::default(),
            count: 0,
        };
        let (mut aside, mut away, mut pace) = (Vec2::ZERO, Vec2::ZERO, speed);
        let heading = own.velocity.midpoint(wished);
        self.for_each_near(own, |other, offset| {
            let alignment = own.way.dot(other.way);
            if offset.dot(own.way) > 0.0 {
                aside += sidestep(offset, heading - other.velocity, comfortable);
                if alignment < ONCOMING {
                    aside -= own.way.perp() * KEEPING_ASIDE * speed;
                } else if alignment > ALONGSIDE
                    && other.rank < own.rank
                    && own.way.perp_dot(offset).abs() < touching
                {
                    let lead = other.velocity.dot(own.way).max(0.0);
                    let gap = offset.length() + TRUST * lead - HEADWAY * radius;
                    pace = pace.min((lead + gap / CLOSING_UP).max(0.0));
                }
            }
            if offset.length_squared() < (comfortable + 2.5 * speed * seconds).powi(2) {
                let distance = offset.length();
                let towards = if distance > 1e-4 { offset / distance } else { parting(own, other) };
                let soon = distance + TRUST * other.velocity.dot(towards).max(0.0);
                let pressure = ((comfortable - soon) / (comfortable - touching)).clamp(0.0, 1.0);
                away -= towards * pressure * yielding(own, other, alignment);
                // Where there is no room for both, moving straight away may lead only into a wall, so it backs out.
                let must_clear = other.rank.is_urgent || alignment < ONCOMING && own.is_impatient;
                if must_clear
                    && own.is_hemmed_in
                    && other.rank < own.rank
                    && towards.dot(own.way) > 0.0
                {
                    pace = 0.0;
                    away -= 0.5 * pressure * own.way;
                }
                steering.least_rank =
                    steering.least_rank.filter(|least| *least < other.rank).or(Some(other.rank));
                steering.limit(towards, (distance - touching).max(0.0) / 2.0);
                steering.overlap = steering.overlap.max(2.0 * radius - distance);
            }
        });
        let dodge = self.obstacles.dodge(&self.settings, own, heading, speed);
        let target = wished.clamp_length_max(pace)
            + aside.clamp_length_max(0.6 * speed)
            + away * speed
            + dodge;
        // Without this, those who wait would shuffle for ever.
        let target = if target.length() < 0.15 * speed { Vec2::ZERO } else { target };
        let target = target.clamp_length_max(speed * if dodge == Vec2::ZERO { 1.1 } else { 1.25 });
        let velocity = own.velocity.lerp(target, (seconds / RESPONSE).min(1.0));
        steering.step = self.obstacles.stop_at_sides(&self.settings, own, velocity * seconds);
        for _ in 0..2 {
            for (towards, room) in &steering.limits[..steering.count] {
                steering.step -= *towards * (steering.step.dot(*towards) - room).max(0.0);
            }
        }
        steering
    }
}

/// How hard an agent moves from one that it touches, in its own speeds. Two who meet are equals until one
/// loses patience, or the front of one crowd would drive the other all the way back.
fn yielding(own: &Mover, other: &Mover, alignment: f32) -> f32 {
    let has_precedence = alignment >= ONCOMING || own.is_impatient || other.is_impatient;
    match other.rank.partial_cmp(&own.rank) {
        Some(Ordering::Less) if has_precedence => 1.5,
        Some(Ordering::Greater) if has_precedence => 0.1,
        _ => 0.8,
    }
}

/// The velocity that would make one at `offset` pass at `clearance`, if it does as much.
fn sidestep(offset: Vec2, closing: Vec2, clearance: f32) -> Vec2 {
    let time = offset.dot(closing) / closing.length_squared().max(1e-4);
    let miss = offset - closing * time;
    if !(0.0..HORIZON).contains(&time) || miss.length_squared() >= clearance * clearance {
        return Vec2::ZERO;
    }
    // Head on, both keep to the same hand.
    let from = miss + closing.perp().normalize_or_zero() * (0.1 * clearance);
    -from.normalize_or_zero() * 0.45 * (clearance - miss.length()) / time.max(0.5)
}

/// Two at one point part along a line that they agree on.
fn parting(own: &Mover, other: &Mover) -> Vec2 {
    let line = Vec2::from_angle((own.index + other.index) as f32);
    if own.index < other.index { line } else { -line }
}
