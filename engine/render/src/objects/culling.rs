//! Frustum culling, and the screen-space error that chooses a mesh LOD.

use glam::{DMat4, DVec3};
use rainshadow_core::geometry::{Bounds, Frustum};

use crate::frame_data::Viewpoint;

/// A level of detail may be this many pixels from the full mesh, and an object smaller than this
/// is not drawn.
const TOLERANCE_PIXELS: f64 = 0.7;

/// A projection, with the detail that the view would show in it.
pub(super) struct CullView<'a> {
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    least_tolerance: f64,
}

impl<'a> CullView<'a> {
    pub fn new(viewpoint: &'a Viewpoint, clip_from_relative: DMat4, least_tolerance: f64) -> Self {
        Self { viewpoint, frustum: Frustum::new(clip_from_relative), least_tolerance }
    }

    /// The error in metres that would not show within a box.
    pub fn tolerance(&self, bounds: Bounds) -> f64 {
        let Viewpoint { camera, is_orthographic, .. } = self.viewpoint;
        let distance = if *is_orthographic { 1.0 } else { bounds.distance_to(camera.position) };
        (TOLERANCE_PIXELS * self.viewpoint.pixel_size() * distance).max(self.least_tolerance)
    }

    pub fn is_visible(&self, bounds: Bounds) -> bool {
        let (centre, size): (DVec3, _) =
            (bounds.centre() - self.viewpoint.camera.position, bounds.size());
        self.frustum.may_see(centre, size / 2.0) && size.length() > self.tolerance(bounds)
    }
}
