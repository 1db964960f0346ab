//! Splitting the view by depth into the slices that shadow cascades serve.

use glam::{DVec2, DVec3};
use rainshadow_world::ShadowSettings;

use super::projection::DepthProjection;
use super::region::TexelRegion;
use crate::frame_data::Viewpoint;

/// The first cascade reaches this far, in metres, unless the last ends soon after.
pub(super) const FIRST_REACH: f64 = 40.0;
const UNLIMITED: f64 = 1e12;

/// The part of the view between two depths, in metres.
#[derive(Clone, Copy)]
pub(super) struct ViewSlice {
    pub start: f64,
    pub end: f64,
}

pub(super) fn has_far_map(settings: &ShadowSettings) -> bool {
    settings.far && settings.cascades > 0 && settings.distance.is_some()
}

/// Each reaches the same multiple of the one before, and overlaps it.
pub(super) fn split(
    settings: &ShadowSettings,
    viewpoint: &Viewpoint,
    bounds: [DVec3; 2],
) -> Vec<ViewSlice> {
    let count = settings.cascades as i32;
    if viewpoint.is_orthographic {
        return vec![ViewSlice { start: 0.0, end: UNLIMITED }; count.min(1) as usize];
    }
    let distance = settings.distance.unwrap_or_else(|| bounds[0].distance(bounds[1]));
    let ratio = (distance / FIRST_REACH).powf(1.0 / f64::from((count - 1).max(1))).max(2.0);
    let mut ends = Vec::from_iter((0..count).map(|index| distance / ratio.powi(count - 1 - index)));
    if let (Some(last), None) = (ends.last_mut(), settings.distance) {
        *last = UNLIMITED;
    }
    ends.extend(has_far_map(settings).then_some(UNLIMITED));
    let starts = [0.0].into_iter().chain(ends.iter().map(|end| 0.8 * end));
    starts.zip(&ends).map(|(start, &end)| ViewSlice { start, end }).collect()
}

impl ViewSlice {
    /// The smallest sphere around it, or around the world if that is smaller.
    pub fn bounding_sphere(self, viewpoint: &Viewpoint, bounds: [DVec3; 2]) -> (DVec3, f64) {
        let (Self { start, end }, spread) = (self, viewpoint.half_extent.length());
        let (depth, radius) = if viewpoint.is_orthographic {
            let [near, far] = viewpoint.world_depths;
            (near.midpoint(far), spread.hypot((far - near) / 2.0).max(1.0))
        } else {
            let depth = (start.midpoint(end) * (1.0 + spread * spread)).min(end);
            (depth, (end - depth).hypot(end * spread))
        };
        let (middle, half_size) = (bounds[0].midpoint(bounds[1]), (bounds[1] - bounds[0]) / 2.0);
        if half_size.length() < radius {
            (middle, half_size.length())
        } else {
            (viewpoint.camera.position + viewpoint.camera.forward() * depth, radius)
        }
    }

    /// The part of a map that this frame can sample.
    pub fn region(
        self,
        viewpoint: &Viewpoint,
        projection: &DepthProjection,
    ) -> Option<TexelRegion> {
        if self.end == UNLIMITED {
            return Some(projection.whole());
        }
        let corners: [DVec3; 8] = std::array::from_fn(|index| {
            let side = DVec2::from([1, 2].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
            let depth = if index < 4 { self.start } else { self.end };
            let within = (side * viewpoint.half_extent).extend(-1.0) * depth;
            viewpoint.camera.position + viewpoint.camera.orientation * within
        });
        projection.region_around(&corners)
    }
}
