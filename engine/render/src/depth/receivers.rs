//! Culling shadow casters by their receivers: a caster matters to a cascade only if its box, swept
//! along the light, meets the slice of the view that the cascade serves.

use glam::{DVec3, DVec4};
use rainshadow_core::geometry::Frustum;

use super::splits::ViewSlice;
use crate::frame_data::Viewpoint;

/// The planes round a slice, relative to the camera. Each has how far the light travels to get a metre
/// further inside it.
#[derive(Clone, Copy)]
pub(crate) struct Receivers([(DVec4, f64); 7]);

impl Receivers {
    /// For a light towards `light`, and above the Y of `floor`.
    pub(super) fn new(slice: ViewSlice, viewpoint: &Viewpoint, light: DVec3, floor: f64) -> Self {
        let forward = viewpoint.camera.forward();
        let [a, b, c, d] =
            Frustum::new(viewpoint.clip_from_relative).planes().map(|plane| plane.as_dvec4());
        let floor = DVec4::new(0.0, 1.0, 0.0, viewpoint.camera.position.y - floor);
        let planes =
            [forward.extend(-slice.start), (-forward).extend(slice.end), floor, a, b, c, d];
        Self(planes.map(|plane| (plane, (-plane.truncate().dot(light)).recip())))
    }

    /// For a box that is relative to the camera.
    #[inline]
    pub fn may_be_shadowed(&self, centre: DVec3, half_size: DVec3) -> bool {
        // Each plane cuts one end off the span over which the box, pushed along the light, is inside.
        let (mut enters, mut leaves) = (0.0, f64::MAX);
        self.0.iter().all(|(plane, travel)| {
            let crossing =
                -(plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half_size)) * travel;
            match *travel > 0.0 {
                true if crossing > enters => enters = crossing,
                false if crossing < leaves => leaves = crossing,
                _ => {}
            }
            enters <= leaves
        })
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_world::Camera;

    use super::*;

    #[test]
    fn a_caster_behind_the_camera_counts_only_if_its_shadow_falls_ahead() {
        let camera = Camera::look_at(DVec3::Y, DVec3::new(0.0, 1.0, -9.0));
        let viewpoint = Viewpoint::new(&camera, [16, 9], [DVec3::splat(-99.0), DVec3::splat(99.0)]);
        let shadows = |z, light: [f64; 3]| {
            let slice = ViewSlice { start: 0.0, end: 40.0 };
            let receivers = Receivers::new(slice, &viewpoint, DVec3::from(light).normalize(), 0.0);
            receivers.may_be_shadowed(
                DVec3::new(0.0, 5.0, z) - camera.position,
                DVec3::new(0.1, 5.0, 0.1),
            )
        };
        assert!(shadows(5.0, [0.0, 1.0, 1.0]) && shadows(-20.0, [1.0, 1.0, 0.0]));
        assert!(!shadows(12.0, [0.0, 1.0, 1.0]) && !shadows(5.0, [0.0, 1.0, -1.0]));
        assert!(shadows(-45.0, [0.0, 1.0, -1.0]) && !shadows(-55.0, [0.0, 1.0, -1.0]));
    }
}
