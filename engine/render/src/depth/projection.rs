//! An orthographic projection that is snapped to whole texels.

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, Mat4};
use rainshadow_world::Camera;

/// The box of the world that a map shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DepthProjection {
    map_from_world: DQuat,
    /// In the map's axes.
    centre: DVec2,
    half_side: f64,
    /// Along the rays, from the world's origin.
    depths: [f64; 2],
    /// Metres a texel.
    pub texel: f64,
}

impl DepthProjection {
    /// Covers a sphere, for rays along `direction`. The map moves only by whole texels, so that
    /// its edges do not crawl as the sphere moves.
    pub fn around(
        centre: DVec3,
        radius: f64,
        direction: DVec3,
        depths: [f64; 2],
        resolution: u32,
    ) -> Self {
        const SPARE_TEXELS: u32 = 8;
        let map_from_world = Camera::look_at(DVec3::ZERO, direction).orientation.inverse();
        let texel = 2.0 * radius / f64::from(resolution - SPARE_TEXELS);
        let centre = ((map_from_world * centre).truncate() / texel).round() * texel;
        let depths = [depths[0] - 1.0, depths[1] + 1.0 + 4.0 * texel];
        Self {
            map_from_world,
            centre,
            half_side: texel * f64::from(resolution) / 2.0,
            depths,
            texel,
        }
    }

    /// The metres from its near plane to its far one, along the rays.
    pub fn through(&self) -> DVec3 {
        self.map_from_world.inverse() * DVec3::NEG_Z * (self.depths[1] - self.depths[0])
    }

    /// For positions relative to `origin`.
    pub fn clip_from_relative(&self, origin: DVec3) -> DMat4 {
        let [near, far] = self.depths;
        let scale = DVec3::new(1.0 / self.half_side, 1.0 / self.half_side, 1.0 / (far - near));
        let shift = self.map_from_world * origin - self.centre.extend(-far);
        DMat4::from_scale(scale) * DMat4::from_rotation_translation(self.map_from_world, shift)
    }

    /// To texture coordinates and depth.
    pub fn map_from_relative(&self, origin: DVec3) -> Mat4 {
        let map_from_clip = DMat4::from_cols(
            DVec4::X * 0.5,
            DVec4::Y * -0.5,
            DVec4::Z,
            DVec4::new(0.5, 0.5, 0.0, 1.0),
        );
        (map_from_clip * self.clip_from_relative(origin)).as_mat4()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_keeps_its_place_within_a_texel_as_the_map_moves() {
        let (point, direction) =
            (DVec3::new(60_003.0, 20.0, 59_998.0), DVec3::new(0.6, -0.48, 0.64));
        let within_texel = |camera: DVec3| {
            let projection = DepthProjection::around(camera, 50.0, direction, [0.0, 1e5], 1024);
            (projection
                .map_from_relative(camera)
                .transform_point3((point - camera).as_vec3())
                .truncate()
                * 1024.0)
                .fract()
        };
        for step in 1..50 {
            let camera = DVec3::new(60_000.0, 25.0, 60_000.0);
            assert!(
                within_texel(camera + f64::from(step) * 0.137)
                    .abs_diff_eq(within_texel(camera), 1e-3)
            );
        }
    }
}
