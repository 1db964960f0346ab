//! The projection of a depth map: orthographic and snapped to whole texels, or a face of a cube.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Mat4, UVec2};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::Camera;

use super::cube_face::CubeFace;
use super::region::TexelRegion;

/// The metres by which the world may grow towards the light before a map has to be drawn again.
const HEADROOM: f64 = 64.0;

/// The box of the world that a map shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DepthProjection {
    map_from_world: DQuat,
    /// In the map's axes.
    centre: DVec2,
    resolution: u32,
    /// Along the rays, from the world's origin.
    depths: [f64; 2],
    /// Metres a texel.
    pub texel: f64,
    /// If it looks out from a lamp, and not along parallel rays.
    pub face: Option<CubeFace>,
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
        let depths = [depths[0] - HEADROOM - 1.0, depths[1] + 1.0 + 4.0 * texel];
        Self { map_from_world, centre, resolution, depths, texel, face: None }
    }

    pub fn of_face(face: CubeFace, resolution: u32) -> Self {
        // Its texels grow with distance. This is their size a quarter of the way out.
        let texel = face.range / f64::from(2 * resolution);
        let (map_from_world, centre, depths) = (DQuat::IDENTITY, DVec2::ZERO, [0.0; 2]);
        Self { map_from_world, centre, resolution, depths, texel, face: Some(face) }
    }

    /// Shifts it by under a texel, so that `anchor` lies within its texel as it does in `old`. Turning
    /// about the world's origin, the grid would slide under casters, and their edges would shimmer.
    pub fn aligned_to(self, old: &Self, anchor: DVec3) -> Self {
        let slip = self.place(anchor) - old.place(anchor);
        let shift = (slip - slip.round()) * DVec2::new(self.texel, -self.texel);
        Self { centre: self.centre + shift, ..self }
    }

    /// Whether its near plane lies before a depth along its rays.
    pub fn begins_before(&self, depth: f64) -> bool {
        self.depths[0] <= depth
    }

    /// Whether it differs from `wanted` by no more than its headroom.
    pub fn can_stand_for(&self, wanted: &Self) -> bool {
        self.begins_before(wanted.depths[0] + HEADROOM)
            && Self { depths: wanted.depths, ..*self } == *wanted
    }

    /// In texels, from the top left.
    fn place(&self, point: DVec3) -> DVec2 {
        let offset = ((self.map_from_world * point).truncate() - self.centre) / self.texel;
        offset * DVec2::new(1.0, -1.0) + f64::from(self.resolution) / 2.0
    }

    pub fn whole(&self) -> TexelRegion {
        TexelRegion { min: UVec2::ZERO, max: UVec2::splat(self.resolution) }
    }

    /// The texels that a box may cover.
    pub fn region_of(&self, bounds: Bounds) -> Option<TexelRegion> {
        if let Some(face) = self.face {
            return face.may_see(bounds).then(|| self.whole());
        }
        let extent = DMat3::from_quat(self.map_from_world).abs() * bounds.size();
        let (centre, reach) = (self.place(bounds.centre()), extent.truncate() / 2.0 / self.texel);
        self.region_between(centre - reach, centre + reach)
    }

    /// The texels that the convex hull of `points` may cover.
    pub fn region_around(&self, points: &[DVec3]) -> Option<TexelRegion> {
        let places = || points.iter().map(|point| self.place(*point));
        self.region_between(places().reduce(DVec2::min)?, places().reduce(DVec2::max)?)
    }

    fn region_between(&self, min: DVec2, max: DVec2) -> Option<TexelRegion> {
        /// For rounding, and for the reach of a filter.
        const SPARE_TEXELS: f64 = 4.0;
        let [min, max] = [min - SPARE_TEXELS, max + SPARE_TEXELS].map(|corner| corner.as_uvec2());
        TexelRegion::new(min, max)?.intersection(self.whole())
    }

    /// The metres from its near plane to its far one, along the rays.
    pub fn through(&self) -> DVec3 {
        self.map_from_world.inverse() * DVec3::NEG_Z * (self.depths[1] - self.depths[0])
    }

    /// For positions relative to `origin`.
    pub fn clip_from_relative(&self, origin: DVec3) -> DMat4 {
        if let Some(face) = self.face {
            return face.clip_from_relative(origin);
        }
        let [near, far] = self.depths;
        let half_side = self.texel * f64::from(self.resolution) / 2.0;
        let scale = DVec3::new(half_side, half_side, far - near).recip();
        let shift = self.map_from_world * origin - self.centre.extend(-far);
        DMat4::from_scale(scale) * DMat4::from_rotation_translation(self.map_from_world, shift)
    }

    /// A projection that sees only a region, to cull with.
    pub fn cropped(&self, origin: DVec3, region: TexelRegion) -> DMat4 {
        if let Some(face) = self.face {
            return face.seen_from_above(origin);
        }
        let side = f64::from(self.resolution);
        let centre = ((region.min + region.max).as_dvec2() / side - 1.0) * DVec2::new(1.0, -1.0);
        let zoom = side / (region.max - region.min).as_dvec2();
        DMat4::from_scale(zoom.extend(1.0))
            * DMat4::from_translation(-centre.extend(0.0))
            * self.clip_from_relative(origin)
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

    #[test]
    fn an_anchor_keeps_its_place_within_a_texel_as_the_light_turns() {
        let anchor = DVec3::new(60_003.0, 20.0, 59_998.0);
        let at = |step: u32| {
            let direction =
                DQuat::from_rotation_z(4e-4 * f64::from(step)) * DVec3::new(0.6, -0.48, 0.64);
            DepthProjection::around(anchor + 5.0, 50.0, direction, [0.0, 1e5], 1024)
        };
        let last = (1..50).fold(at(0), |old, step| at(step).aligned_to(&old, anchor));
        assert!(last.place(anchor).fract().abs_diff_eq(at(0).place(anchor).fract(), 1e-5));
        assert!(last.centre.distance(at(49).centre) < last.texel);
    }

    #[test]
    fn a_cropped_projection_sees_the_box_that_its_region_is_of() {
        let direction = DVec3::new(0.6, -0.48, 0.64);
        let projection = DepthProjection::around(DVec3::ZERO, 50.0, direction, [-99.0, 99.0], 1024);
        let centre = DVec3::new(11.0, 7.0, -16.0);
        let region = projection.region_of(Bounds::around(centre, DVec3::ONE)).unwrap();
        let clip =
            |point| projection.cropped(DVec3::ZERO, region).transform_point3(point).truncate();
        assert!(clip(centre).length() < 0.1 && clip(centre + 1.0).abs().max_element() < 1.0);
        assert!(clip(centre + 4.0 * DVec3::Y).y > 1.0);
        assert_eq!(projection.region_of(Bounds::around(centre * 20.0, DVec3::ONE)), None);
    }
}
