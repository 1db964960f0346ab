//! Flying the camera by mouse and keyboard.

use std::collections::HashSet;

use rainshadow::glam::{DQuat, DVec2, DVec3};
use rainshadow::{Camera, Terrain};
use winit::keyboard::KeyCode;

/// They go by their places, so that they lie under the hand on any layout.
pub const FLYING_KEYS: [KeyCode; 6] =
    [KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD, KeyCode::KeyQ, KeyCode::KeyE];
/// The least height of the camera above the ground, in metres.
const EYE_CLEARANCE: f64 = 0.6;
/// In m/s.
const SPEEDS: [f64; 2] = [0.5, 5000.0];
const SPRINT: f64 = 5.0;
const RADIANS_PER_PIXEL: f64 = 0.003;
const KEY_TURN_RADIANS_PER_SECOND: f64 = 1.2;

pub struct FlyCamera {
    pub camera: Camera,
    /// In m/s.
    pub speed: f64,
    pub held: HashSet<KeyCode>,
}

impl FlyCamera {
    /// The higher it starts, the faster it flies.
    pub fn new(camera: Camera, terrain: &Terrain) -> Self {
        let height = camera.position.y - terrain.height_at(camera.position.x, camera.position.z);
        Self { camera, speed: (height / 4.0).clamp(5.0, SPEEDS[1]), held: HashSet::new() }
    }

    pub fn change_speed(&mut self, notches: f64) {
        self.speed = (self.speed * 1.25f64.powf(notches)).clamp(SPEEDS[0], SPEEDS[1]);
    }

    pub fn drag(&mut self, pixels: DVec2) {
        self.turn(-pixels * RADIANS_PER_PIXEL);
    }

    /// Turns left and up, stopping at straight up and straight down.
    fn turn(&mut self, radians: DVec2) {
        let pitch = self.camera.forward().y.clamp(-1.0, 1.0).asin();
        let up = (pitch + radians.y)
            .clamp(-std::f64::consts::FRAC_PI_2, std::f64::consts::FRAC_PI_2)
            - pitch;
        self.camera.orientation = (DQuat::from_rotation_y(radians.x)
            * self.camera.orientation
            * DQuat::from_rotation_x(up))
        .normalize();
    }

    fn axis(&self, more: KeyCode, less: KeyCode) -> f64 {
        f64::from(self.held.contains(&more)) - f64::from(self.held.contains(&less))
    }

    /// What the keys ask for: right, up and back, each from −1 to 1.
    pub fn steering(&self) -> DVec3 {
        use KeyCode::{KeyA, KeyD, KeyE, KeyQ, KeyS, KeyW};
        DVec3::new(self.axis(KeyD, KeyA), self.axis(KeyE, KeyQ), self.axis(KeyS, KeyW))
    }

    /// The same as a direction in the world, or zero.
    pub fn heading(&self) -> DVec3 {
        let keys = self.steering();
        (self.camera.orientation * keys.with_y(0.0) + DVec3::Y * keys.y).normalize_or_zero()
    }

    pub fn is_sprinting(&self) -> bool {
        self.held.contains(&KeyCode::ShiftLeft) || self.held.contains(&KeyCode::ShiftRight)
    }

    pub fn turn_by_keys(&mut self, seconds: f64) {
        use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp};
        let turning = DVec2::new(self.axis(ArrowLeft, ArrowRight), self.axis(ArrowUp, ArrowDown));
        if turning != DVec2::ZERO {
            self.turn(turning * KEY_TURN_RADIANS_PER_SECOND * seconds);
        }
    }

    pub fn advance(&mut self, seconds: f64, terrain: &Terrain) {
        self.turn_by_keys(seconds);
        let speed = self.speed * if self.is_sprinting() { SPRINT } else { 1.0 };
        let position = (self.camera.position + self.heading() * speed * seconds)
            .clamp(DVec3::splat(-5e6), DVec3::splat(5e6));
        // Beside a cliff, the ground to clear is not only that below.
        let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
            .map(|side| side * EYE_CLEARANCE / 2.0);
        let ground = around.map(|side| terrain.height_at(position.x + side.x, position.z + side.y));
        self.camera.position = position
            .with_y(ground.into_iter().fold(position.y, |y, ground| y.max(ground + EYE_CLEARANCE)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dive_levels_out_above_the_ground() {
        let text = "format = 1\n[[terrain.layers]]";
        let world = rainshadow::OpenOptions::new().parse(text, ".").unwrap();
        let camera = Camera::look_at(DVec3::new(50.0, 10.0, 50.0), DVec3::new(60.0, 0.0, 50.0));
        let mut flight = FlyCamera::new(camera, world.terrain());
        flight.held.insert(KeyCode::KeyW);
        (0..100).for_each(|_| flight.advance(0.1, world.terrain()));
        assert_eq!(flight.camera.position.y, EYE_CLEARANCE);
        assert!(flight.camera.position.x > 80.0);
    }
}
