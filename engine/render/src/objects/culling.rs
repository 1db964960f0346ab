//! Frustum culling, and the screen-space error that chooses a mesh LOD.

use glam::{DMat4, DVec3, Mat4, Vec3A, Vec4};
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

    pub fn camera(&self) -> DVec3 {
        self.viewpoint.camera.position
    }

    pub fn box_test(&self) -> BoxTest {
        let ([a, b, c, d], terms) = (self.planes(), self.tolerance_terms().as_vec3());
        let planes = Mat4::from_cols(a, b, c, d).transpose();
        BoxTest {
            planes,
            slopes: planes.abs(),
            per_metre: terms.x,
            fixed: terms.y,
            least_tolerance: terms.z,
        }
    }

    /// An error of max(x × distance + y, z) metres would not show.
    pub fn tolerance_terms(&self) -> DVec3 {
        let axis = if self.viewpoint.is_orthographic { DVec3::Y } else { DVec3::X };
        (axis * TOLERANCE_PIXELS * self.viewpoint.shown_pixel_size()).with_z(self.least_tolerance)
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

/// The same tests for many boxes that are relative to the camera, against all four planes at once.
#[derive(Clone, Copy)]
pub(super) struct BoxTest {
    /// One in each row.
    planes: Mat4,
    slopes: Mat4,
    per_metre: f32,
    fixed: f32,
    pub least_tolerance: f32,
}

impl BoxTest {
    #[inline]
    pub fn tolerance(&self, centre: Vec3A, half_size: Vec3A) -> f32 {
        self.per_metre * (centre.abs() - half_size).max(Vec3A::ZERO).length() + self.fixed
    }

    #[inline]
    pub fn sees(&self, centre: Vec3A, half_size: Vec3A, tolerance: f32) -> bool {
        let margins = self.planes * centre.extend(1.0) + self.slopes * half_size.extend(0.0);
        margins.cmpge(Vec4::ZERO).all() && 4.0 * half_size.length_squared() > tolerance * tolerance
    }
}
