//! A world with its physics, for tests.

use std::time::{Duration, Instant};

use glam::DVec3;
use rainshadow_physics::{Cast, CastHit, Damage, Physics, PhysicsEvent};
use rainshadow_world::{Error, Model, Object, ObjectId, OpenOptions, ThingId, Transform, World};

use crate::solids::cuboid;

pub const STEP: Duration = Duration::from_nanos(16_666_667);
pub const GRAVITY: f64 = 9.81;
pub const FLAT: &str = "terrain = { size = 1000, layers = [{}] }";

/// A metre each way, round its origin.
pub fn unit_box() -> Model {
    let corners = cuboid([-0.5; 3], [0.5; 3]).concat();
    Model::from_triangles(&corners, &Vec::from_iter(0..corners.len() as u32), [150; 3]).unwrap()
}

pub fn options() -> OpenOptions {
    OpenOptions::new().register(rainshadow_physics::registry()).model("box", unit_box())
}

pub fn parse(text: &str) -> Result<World, Error> {
    options().parse(&format!("format = 1\n{text}"), "")
}

pub struct Stage {
    pub world: World,
    pub physics: Physics,
    pub viewers: Vec<DVec3>,
}

impl Stage {
    pub fn of(mut world: World) -> Self {
        Self { physics: Physics::new(&mut world).unwrap(), world, viewers: Vec::new() }
    }

    pub fn new(text: &str) -> Self {
        Self::of(parse(text).unwrap())
    }

    /// On flat ground at a height of 0.
    pub fn flat(text: &str) -> Self {
        Self::new(&format!("{FLAT}\n{text}"))
    }

    pub fn tick(&mut self) -> Vec<PhysicsEvent> {
        self.world.advance(STEP, &self.viewers).unwrap();
        self.physics.step(&mut self.world, STEP, &self.viewers).unwrap()
    }

    pub fn run(&mut self, seconds: f64) -> Vec<PhysicsEvent> {
        (0..(seconds * 60.0).round() as u32).flat_map(|_| self.tick()).collect()
    }

    /// Waits until the world has taken in its saved file.
    pub fn reload(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(300);
        while !self.world.reload().unwrap() {
            assert!(Instant::now() < deadline, "the world was not reloaded");
            std::thread::yield_now();
        }
    }

    pub fn object(&self, name: &str) -> ObjectId {
        self.world.object_id(ThingId::named("objects", name)).unwrap()
    }

    pub fn at(&self, object: ObjectId) -> DVec3 {
        self.world.object_pose(object).unwrap().position
    }

    pub fn position(&self, name: &str) -> DVec3 {
        self.at(self.object(name))
    }

    pub fn velocity(&self, name: &str) -> DVec3 {
        self.physics.velocity(self.object(name)).unwrap().0
    }

    pub fn is_asleep(&self, name: &str) -> bool {
        self.physics.is_asleep(self.object(name)).unwrap()
    }

    pub fn damage(&mut self, name: &str) -> Damage {
        let object = self.object(name);
        self.physics.damage(&self.world, object).unwrap().unwrap()
    }

    pub fn add_box(&mut self, [x, y, z]: [f64; 3], size: [f64; 3]) -> ObjectId {
        self.world
            .add_object(Object::new(unit_box(), Transform::at(x, y, z).with_scale(size.into())))
            .unwrap()
    }

    pub fn ray(&mut self, from: [f64; 3], to: [f64; 3]) -> Option<CastHit> {
        self.physics.cast(&self.world, &Cast::ray(from.into(), to.into())).unwrap()
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, margin: f64) {
    assert!((found - expected).abs() <= margin, "{found} is not within {margin} of {expected}");
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
