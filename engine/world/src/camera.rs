//! Cameras, and the named shots of a world file.

use glam::{DMat3, DQuat, DVec2, DVec3};
use rainshadow_core::clock::TimeOfDay;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;

pub(crate) const FIELDS_OF_VIEW: std::ops::RangeInclusive<f64> = 0.1..=170.0;

/// How a camera maps the world onto the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Distant things look smaller.
    #[non_exhaustive]
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f64,
    },
    /// All rays are parallel.
    #[non_exhaustive]
    Orthographic {
        /// Metres from the picture's left edge to its right.
        width: f64,
    },
}

/// A point of view. It looks along its own −Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where the camera is.
    pub position: DVec3,
    /// The unit rotation from the camera's axes to the world's.
    pub orientation: DQuat,
    /// Its lens.
    pub projection: Projection,
}

impl Camera {
    /// A level camera with a 60° field of view. Looking straight down, it has north at the top.
    pub fn look_at(position: DVec3, target: DVec3) -> Self {
        let forward = (target - position).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let axes = DMat3::from_cols(right, right.cross(forward), -forward);
        let projection = Projection::Perspective { fov: 60.0 };
        Self { position, orientation: DQuat::from_mat3(&axes), projection }
    }

    /// An orthographic camera that looks straight down on `width` metres, with north at the top.
    pub fn top_down(position: DVec3, width: f64) -> Self {
        let projection = Projection::Orthographic { width };
        Self { projection, ..Self::look_at(position, position - DVec3::Y) }
    }

    /// The same camera, in perspective, with a vertical field of view of `fov` degrees.
    #[must_use]
    pub fn with_fov(self, fov: f64) -> Self {
        Self { projection: Projection::Perspective { fov }, ..self }
    }

    /// The direction in which the camera looks.
    pub fn forward(&self) -> DVec3 {
        self.orientation * DVec3::NEG_Z
    }

    /// The origin and unit direction of the ray through a point of a picture of `size` pixels.
    /// Pixel (0, 0) is the picture's top-left corner.
    pub fn ray(&self, pixel: DVec2, size: [u32; 2]) -> (DVec3, DVec3) {
        let size = DVec2::new(size[0].into(), size[1].into());
        let offset = (pixel - size / 2.0) * DVec2::new(1.0, -1.0);
        match self.projection {
            Projection::Perspective { fov } => {
                let focal_length = size.y / 2.0 / (fov.to_radians() / 2.0).tan();
                (self.position, self.orientation * offset.extend(-focal_length).normalize())
            }
            Projection::Orthographic { width } => {
                let shift = self.orientation * (offset * width / size.x).extend(0.0);
                (self.position + shift, self.forward())
            }
        }
    }

    /// Fails if a number is not finite or is out of range, so that nothing could be drawn.
    pub fn validate(&self) -> Result<()> {
        for coordinate in self.position.to_array() {
            check_range("camera position", coordinate, COORDINATES)?;
        }
        if !self.orientation.is_normalized() {
            return Err(Error::argument("camera orientation", "not a unit quaternion"));
        }
        match self.projection {
            Projection::Perspective { fov } => check_range("field of view", fov, FIELDS_OF_VIEW),
            Projection::Orthographic { width } => check_range("camera width", width, 0.001..=1e7),
        }
    }
}

/// A camera, a time of day and a weather, named in the world file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// What `--shot` calls it.
    pub name: String,
    /// Its point of view.
    pub camera: Camera,
    /// Its local time, unless it keeps the world's.
    pub time: Option<TimeOfDay>,
    /// Its weather, unless it keeps the world's.
    pub weather: Option<String>,
    /// How long ago its weather began on dry ground, unless that is fully developed.
    pub seconds: Option<std::time::Duration>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_down_puts_north_west_at_the_top_left() {
        let camera = Camera::top_down(DVec3::new(50.0, 10.0, 50.0), 20.0);
        let (origin, direction) = camera.ray(DVec2::ZERO, [200, 100]);
        assert!(origin.abs_diff_eq(DVec3::new(40.0, 10.0, 45.0), 1e-9));
        assert!(direction.abs_diff_eq(DVec3::NEG_Y, 1e-9));
    }

    #[test]
    fn the_field_of_view_is_vertical() {
        let camera = Camera::look_at(DVec3::ZERO, DVec3::X).with_fov(90.0);
        let (_, direction) = camera.ray(DVec2::new(100.0, 0.0), [200, 100]);
        assert!(direction.abs_diff_eq(DVec3::new(1.0, 1.0, 0.0).normalize(), 1e-9));
    }
}
