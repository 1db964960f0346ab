//! Frustum culling, and the screen-space error that chooses a mesh LOD.

use glam::{DMat4, DVec3, Vec4};
use rainshadow_core::geometry::{Bounds, Frustum};

use crate::frame_data::Viewpoint;

/// A level of detail may be this many pixels from the full mesh, and an object smaller than this
/// is not drawn.
const TOLERANCE_PIXELS: f64 = 0.7;

/// A projection, with the detail that the view would show in it.
#[derive(Clone, Copy)]
pub(super) struct CullView<'a> {
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    least_tolerance: f64,
}

impl<'a> CullView<'a> {
    pub fn new(viewpoint: &'a Viewpoint, clip_from_relative: DMat4, least_tolerance: f64) -> Self {
        Self { viewpoint, frustum: Frustum::new(clip_from_relative), least_tolerance }
    }

    pub fn planes(&self) -> [Vec4; 4] {
        self.frustum.planes()
    }

    /// An error of max(x × distance + y, z) metres would not show.
    pub fn tolerance_terms(&self) -> DVec3 {
        let axis = if self.viewpoint.is_orthographic { DVec3::Y } else { DVec3::X };
        (axis * TOLERANCE_PIXELS * self.viewpoint.pixel_size()).with_z(self.least_tolerance)
    }

    /// The error in metres that would not show within a box.
    pub fn tolerance(&self, bounds: Bounds) -> f64 {
        let terms = self.tolerance_terms();
        (terms.x * bounds.distance_to(self.viewpoint.camera.position) + terms.y).max(terms.z)
    }

    pub fn is_visible(&self, bounds: Bounds) -> bool {
        let (centre, size): (DVec3, _) =
            (bounds.centre() - self.viewpoint.camera.position, bounds.size());
        self.frustum.may_see(centre, size / 2.0) && size.length() > self.tolerance(bounds)
    }
}
