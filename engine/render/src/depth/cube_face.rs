//! One face of a cube shadow map. `lighting/lamp_shadows.wgsl` projects onto the same faces.

use glam::{DMat3, DMat4, DVec3, DVec4};
use rainshadow_core::geometry::{Bounds, Frustum};

pub(crate) const CUBE_NEAR_CM: u32 = 5;
/// A face's 90° take up this much of its map. The rest is a border for the filter.
pub(crate) const CUBE_FILL_PERCENT: u32 = 96;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CubeFace {
    pub eye: DVec3,
    /// In metres. Nothing farther is lit.
    pub range: f64,
    /// 0 to 5 look along +X, -X, +Y, -Y, +Z and -Z.
    pub index: usize,
}

impl CubeFace {
    pub fn forward(&self) -> DVec3 {
        DVec3::AXES[self.index / 2] * if self.index.is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    /// For positions relative to `origin`. Depth is reversed, and has no far plane.
    pub fn clip_from_relative(&self, origin: DVec3) -> DMat4 {
        let (forward, up) = (self.forward(), DVec3::AXES[(self.index / 2 + 2) % 3]);
        let [fill, near] = [CUBE_FILL_PERCENT, CUBE_NEAR_CM].map(|value| f64::from(value) / 100.0);
        let [x, y, w] = [forward.cross(up) * fill, up * fill, forward].map(|row| row.extend(0.0));
        DMat4::from_cols(x, y, DVec4::W * near, w).transpose()
            * DMat4::from_translation(origin - self.eye)
    }

    /// Around the part of the lamp's reach that it sees.
    pub fn bounds(&self) -> Bounds {
        // A side of its pyramid is 45° from its axis, and a little more with the border.
        let half_size = DVec3::splat(0.75) - 0.25 * self.forward().abs();
        Bounds::around(self.eye + self.forward() * self.range / 2.0, half_size * self.range)
    }

    pub fn may_see(&self, bounds: Bounds) -> bool {
        let frustum = Frustum::new(self.clip_from_relative(self.eye));
        bounds.distance_to(self.eye) < self.range
            && frustum.may_see(bounds.centre() - self.eye, bounds.size() / 2.0)
    }

    /// A projection to cull with. Culling knows only four sides, and its own would reach for ever.
    pub fn seen_from_above(&self, origin: DVec3) -> DMat4 {
        let bounds = self.bounds();
        let half_size = bounds.size() / 2.0;
        let rows = DMat3::from_cols(DVec3::X / half_size.x, DVec3::Z / half_size.z, DVec3::ZERO);
        DMat4::from_mat3(rows.transpose()) * DMat4::from_translation(origin - bounds.centre())
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn every_point_in_reach_is_on_the_face_that_it_lies_towards() {
        let (eye, mut random) = (DVec3::new(5000.0, 20.0, -300.0), Random::new(1));
        for _ in 0..1000 {
            let offset = DVec3::from([(); 3].map(|()| random.between(-1.0, 1.0).into()));
            let offset = offset.normalize() * f64::from(random.between(0.1, 9.99));
            let axis = offset.abs().max_position();
            let index = 2 * axis + usize::from(offset[axis] < 0.0);
            let (face, point) = (CubeFace { eye, range: 10.0, index }, eye + offset);
            let clip = face.clip_from_relative(eye).project_point3(offset);
            assert!(clip.truncate().abs().max_element() <= 0.96 && (0.0..1.0).contains(&clip.z));
            assert_eq!(face.bounds().distance_to(point), 0.0);
            assert!(face.seen_from_above(eye).transform_point3(offset).abs().max_element() <= 1.0);
            let speck = Bounds::of_point(point);
            assert!(face.may_see(speck) && !CubeFace { index: index ^ 1, ..face }.may_see(speck));
        }
    }
}
