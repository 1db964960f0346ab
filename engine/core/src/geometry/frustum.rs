//! Frustum culling, by the planes of a projection matrix (Gribb and Hartmann 2001).

use glam::{DMat4, DVec3, DVec4, Vec4};

/// The four side planes of a projection.
#[derive(Clone, Copy)]
pub struct Frustum([DVec4; 4]);

impl Frustum {
    pub fn new(clip_from_relative: DMat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_relative.row(row));
        Self([w + x, w - x, w + y, w - y])
    }

    /// With unit normals, which point inwards.
    pub fn planes(&self) -> [Vec4; 4] {
        self.0.map(|plane| (plane / plane.truncate().length()).as_vec4())
    }

    /// Whether a box, relative to the camera, may be in view.
    #[inline]
    pub fn may_see(&self, centre: DVec3, half_size: DVec3) -> bool {
        self.0.iter().all(|plane| {
            plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half_size) >= 0.0
        })
    }

    /// Whether all of such a box is in view.
    pub fn contains(&self, centre: DVec3, half_size: DVec3) -> bool {
        // The sign picks each plane's farthest corner in place of its nearest.
        self.may_see(centre, -half_size)
    }
}
