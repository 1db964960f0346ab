//! Dust and spray, as bursts of the world's emitters.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use rainshadow_asset::texture::linear_to_srgb;
use rainshadow_world::World;
use rainshadow_world::effects::{Emitter, EmitterKind};

/// A burst keeps others of its kind from starting within it for this many seconds.
const EXCLUSIVE: f64 = 0.5;
/// The most bursts in that time.
const MOST_RECENT: usize = 48;
/// Anything is paler once it is ground fine. This is the linear colour that it goes towards.
const POWDER: Vec3 = Vec3::new(0.5, 0.46, 0.4);

struct RecentBurst {
    position: DVec3,
    radius: f64,
    is_spray: bool,
    time: f64,
}

/// A collapse has thousands of breaks and blows, and needs only so many clouds.
#[derive(Default)]
pub struct Bursts {
    recent: VecDeque<RecentBurst>,
    time: f64,
    count: u64,
}

impl Bursts {
    pub fn advance(&mut self, seconds: f64) {
        self.time += seconds;
        self.recent.retain(|burst| burst.time + EXCLUSIVE > self.time);
    }

    fn claim(&mut self, position: DVec3, radius: f64, is_spray: bool) -> bool {
        let covers = |other: &RecentBurst| {
            other.is_spray == is_spray
                && other.radius > radius / 2.0
                && other.position.distance(position) < other.radius
        };
        let is_free = self.recent.len() < MOST_RECENT && !self.recent.iter().any(covers);
        self.recent.extend(is_free.then_some(RecentBurst {
            position,
            radius,
            is_spray,
            time: self.time,
        }));
        is_free
    }

    fn emit(&mut self, world: &mut World, emitter: Emitter, particles: u32) {
        self.count += 1;
        // It fails only beyond the edge of the world.
        _ = world.emit_seeded_burst(emitter, particles, Some(self.count));
    }

    /// A cloud that starts about `size` metres wide. With no `colour` it takes after the ground.
    pub fn dust(&mut self, world: &mut World, position: DVec3, size: f64, colour: Option<Vec3>) {
        let scale = size.clamp(0.3, 4.0);
        let is_under_water = world
            .water_at(position.x, position.z)
            .is_some_and(|water| water.height + 0.2 > position.y);
        if !is_under_water && self.claim(position, 2.0 * scale, false) {
            let cloud = Emitter::new(EmitterKind::Dust, position)
                .scale(scale)
                .speed(2.5 * scale.sqrt())
                .opacity(0.3);
            let powder =
                colour.map(|colour| colour.lerp(POWDER, 0.6).to_array().map(linear_to_srgb));
            self.emit(world, powder.map_or(cloud, |powder| cloud.colour(powder).spread(360.0)), 8);
        }
    }

    /// A crown of drops and a little mist, from a thing of this `radius` that went in at `speed`.
    pub fn spray(&mut self, world: &mut World, position: DVec3, radius: f64, speed: f64) {
        let (radius, speed) = (radius.clamp(0.1, 4.0), speed.min(14.0));
        if self.claim(position, radius, true) {
            let white = Emitter::new(EmitterKind::Dust, position)
                .colour([245, 250, 255])
                .radius(0.7 * radius);
            // Under the drag of dust, this rise makes them fall as under gravity.
            let drops = white
                .rise(-6.5)
                .speed(1.5 + speed)
                .spread(50.0)
                .lifetime(1.0 + 0.1 * speed)
                .wind(0.1);
            self.emit(
                world,
                drops.size(0.03 + 0.015 * radius).opacity(1.0),
                (60.0 * radius * speed).clamp(12.0, 600.0) as u32,
            );
            self.emit(
                world,
                drops.speed(1.0 + 0.8 * speed).spread(35.0).size(0.3 * radius).opacity(0.5),
                (3.0 * speed) as u32,
            );
        }
    }
}
