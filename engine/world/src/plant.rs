//! One plant, as the placer gives it and a ray meets it.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use rainshadow_core::id::ThingId;

/// One plant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plant {
    /// It follows from the world's seed, the species' name and density, and the plant's place.
    pub id: ThingId,
    /// The name of its species.
    pub species: Arc<str>,
    /// Where it meets the ground.
    pub position: DVec3,
    /// Degrees clockwise from above.
    pub yaw: f64,
    /// A factor on its model's size.
    pub scale: f64,
    /// The unit vector that it grows along.
    pub up: DVec3,
}

impl Plant {
    /// From its model's axes, as it is drawn in still air.
    pub(crate) fn rotation(&self) -> DQuat {
        let (sin, cos) = self.yaw.to_radians().sin_cos();
        let up = self.up.normalize_or(DVec3::Y);
        let ahead = DVec3::new(cos, 0.0, sin).cross(up).normalize_or(up.any_orthonormal_vector());
        DQuat::from_mat3(&DMat3::from_cols(up.cross(ahead), up, ahead)).normalize()
    }
}
