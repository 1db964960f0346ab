//! A camera that circles a point.

use std::f64::consts::FRAC_PI_2;

use rainshadow::Camera;
use rainshadow::glam::{DQuat, DVec2, DVec3};

use super::mesh::Extent;

/// Vertical, in degrees.
pub const FIELD_OF_VIEW: f64 = 45.0;
const DISTANCES: [f64; 2] = [0.05, 1e6];
const RADIANS_PER_POINT: f64 = 0.006;

#[derive(Clone, Copy, PartialEq)]
pub struct Orbit {
    pub target: DVec3,
    pub distance: f64,
    /// Of the camera about the target: from south towards east, and upwards. In radians.
    yaw: f64,
    pitch: f64,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { target: DVec3::ZERO, distance: 10.0, yaw: 0.6, pitch: 0.45 }
    }
}

impl Orbit {
    pub fn camera(&self) -> Camera {
        let mut camera = Camera::look_at(DVec3::ZERO, DVec3::NEG_Z).with_fov(FIELD_OF_VIEW);
        camera.orientation = DQuat::from_rotation_y(self.yaw) * DQuat::from_rotation_x(-self.pitch);
        camera.position = self.target - camera.forward() * self.distance;
        camera
    }

    pub fn place_camera(&mut self, position: DVec3) {
        let offset = position - self.target;
        self.distance = offset.length().max(DISTANCES[0]);
        self.yaw = offset.x.atan2(offset.z);
        self.pitch = offset.y.atan2(offset.x.hypot(offset.z));
    }

    /// Fits the boxes into the picture, apart from strays that lie far from the rest.
    pub fn frame(&mut self, mut boxes: Vec<Extent>) {
        const STRAY: f64 = 4.0;
        boxes.retain(|it| it.centre.is_finite() && it.half.is_finite());
        if boxes.is_empty() {
            return;
        }
        let median = |measure: &dyn Fn(&Extent) -> f64| {
            let mut values = Vec::from_iter(boxes.iter().map(measure));
            *values.select_nth_unstable_by(boxes.len() / 2, f64::total_cmp).1
        };
        let middle = DVec3::from([0, 1, 2].map(|axis| median(&|it| it.centre[axis])));
        let usual = median(&|it| it.centre.distance(middle) + it.half.length());
        let near = boxes.iter().filter(|it| it.centre.distance(middle) <= STRAY * usual);
        if let Some(Extent { centre, half }) = Extent::round(near.flat_map(Extent::ends)) {
            // A small body is shown with some of its surroundings.
            let radius = half.length().max(3.0 * median(&|it| it.half.length()).min(1.0));
            self.target = centre;
            self.distance = radius / (FIELD_OF_VIEW.to_radians() / 2.0).tan();
            self.zoom(1.0);
        }
    }

    pub fn turn(&mut self, points: DVec2) {
        self.yaw -= points.x * RADIANS_PER_POINT;
        self.pitch = (self.pitch + points.y * RADIANS_PER_POINT).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// By a share of the picture's height, so that the target follows the pointer.
    pub fn pan(&mut self, share: DVec2) {
        let height = 2.0 * self.distance * (FIELD_OF_VIEW.to_radians() / 2.0).tan();
        self.target += self.camera().orientation * DVec3::new(-share.x, share.y, 0.0) * height;
    }

    pub fn zoom(&mut self, factor: f64) {
        self.distance = (self.distance * factor).clamp(DISTANCES[0], DISTANCES[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_frames_a_heap_and_not_a_stray_and_goes_where_it_is_placed() {
        let at = |x| Extent { centre: DVec3::new(x, 0.0, 0.0), half: DVec3::ONE };
        let mut orbit = Orbit::default();
        orbit.frame([100.0, 102.0, 104.0, 106.0, 9000.0, f64::NAN].map(at).into());
        assert!(orbit.target.x == 103.0 && (10.0..15.0).contains(&orbit.distance));
        orbit.place_camera(DVec3::new(90.0, -4.0, -7.0));
        assert!(orbit.camera().position.distance(DVec3::new(90.0, -4.0, -7.0)) < 1e-9);
    }
}
