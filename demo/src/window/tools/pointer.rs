//! The cursor in the picture, and going between pixels and the world.

use rainshadow::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow::{Camera, Hit, Projection, World};
use rainshadow_net::web::without_waiting;

/// In metres. Nothing nearer is projected.
const NEAR: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub camera: Camera,
    /// In the display's own pixels, as is every other here.
    pub size: [u32; 2],
    pub pixel: DVec2,
    /// How many of those make a logical pixel.
    pub scale: f64,
    pub has_shift: bool,
    pub has_alt: bool,
}

impl Pointer {
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            size: [1, 1],
            pixel: DVec2::ZERO,
            scale: 1.0,
            has_shift: false,
            has_alt: false,
        }
    }

    pub fn centred(self) -> Self {
        Self { pixel: self.middle(), ..self }
    }

    fn middle(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
    }

    pub fn ray(&self) -> (DVec3, DVec3) {
        self.camera.ray(self.pixel, self.size)
    }

    /// The ground or the object under it.
    pub fn hit(&self, world: &World) -> Option<Hit> {
        let (origin, direction) = self.ray();
        world.raycast(origin, direction)
    }

    /// Where it is over the ground, at `clearance` above that.
    pub fn over_ground(&self, world: &World, clearance: f64) -> Option<DVec3> {
        let ((origin, direction), lift) = (self.ray(), DVec3::Y * clearance);
        without_waiting(|| world.terrain().raycast(origin - lift, direction))
            .map(|hit| hit.position + lift)
    }

    /// The same on the ground, even where that has a hole.
    pub fn over_surface(&self, world: &World) -> Option<DVec3> {
        const REACH: f64 = 2000.0;
        let ((origin, direction), terrain) = (self.ray(), world.terrain());
        let solid = self.over_ground(world, 0.0);
        let farthest = solid.map_or(REACH, |at| at.distance(origin));
        let distances = std::iter::successors(Some(0.1), |distance| Some(distance * 1.005 + 0.02));
        let mut points = distances
            .take_while(|distance| *distance < farthest)
            .map(|distance| origin + direction * distance);
        let is_under = |at: &DVec3| at.y < without_waiting(|| terrain.height_at(at.x, at.z));
        points.find(|at| terrain.is_hole(at.x, at.z) && is_under(at)).or(solid)
    }

    /// Where it is on the level plane at a height.
    pub fn over_level(&self, height: f64) -> Option<DVec3> {
        let (origin, direction) = self.ray();
        Some((height - origin.y) / direction.y)
            .filter(|distance| (0.0..1e5).contains(distance))
            .map(|distance| origin + direction * distance)
    }

    /// The metres that one pixel spans at a point.
    pub fn metres_per_pixel(&self, at: DVec3) -> f64 {
        let depth = (at - self.camera.position).dot(self.camera.forward()).max(NEAR);
        match self.camera.projection {
            Projection::Perspective { fov, .. } => {
                depth * (fov.to_radians() / 2.0).tan() / self.middle().y
            }
            Projection::Orthographic { width, .. } => width / f64::from(self.size[0]),
            _ => depth / self.middle().y,
        }
    }

    /// The pixel of a point that is before the camera.
    pub fn project(&self, at: DVec3) -> Option<DVec2> {
        let seen = self.camera.orientation.inverse() * (at - self.camera.position);
        (-seen.z >= NEAR)
            .then(|| self.middle() + seen.xy() * DVec2::new(1.0, -1.0) / self.metres_per_pixel(at))
    }

    /// The pixels of the part of a line that is before the camera.
    pub fn project_line(&self, ends: [DVec3; 2]) -> Option<[DVec2; 2]> {
        let [one, other] =
            ends.map(|end| (end - self.camera.position).dot(self.camera.forward()) - 1.01 * NEAR);
        let crossing = ends[0].lerp(ends[1], one / (one - other));
        let [from, to] = [(ends[0], one), (ends[1], other)]
            .map(|(end, depth)| if depth < 0.0 { crossing } else { end });
        Some([self.project(from).filter(|_| one.max(other) > 0.0)?, self.project(to)?])
    }

    /// How many logical pixels it is from a point's.
    pub fn distance_to(&self, at: DVec3) -> f64 {
        self.project(at).map_or(f64::INFINITY, |own| own.distance(self.pixel) / self.scale)
    }

    /// The same from a line's.
    pub fn distance_to_line(&self, ends: [DVec3; 2]) -> f64 {
        self.project_line(ends).map_or(f64::INFINITY, |[from, to]| {
            let along = (self.pixel - from).dot(to - from) / from.distance_squared(to).max(1e-9);
            from.lerp(to, along.clamp(0.0, 1.0)).distance(self.pixel) / self.scale
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projecting_undoes_a_ray() {
        let eye = DVec3::new(5000.0, 80.0, -300.0);
        for camera in
            [Camera::look_at(eye, DVec3::ZERO).with_fov(35.0), Camera::top_down(eye, 120.0)]
        {
            let pointer = Pointer {
                size: [1280, 720],
                pixel: DVec2::new(31.0, 650.0),
                ..Pointer::new(camera)
            };
            let (origin, direction) = pointer.ray();
            assert!(pointer.distance_to(origin + direction * 70.0) < 1e-6);
            assert!(pointer.project(origin - direction).is_none());
        }
    }
}
