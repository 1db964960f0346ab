//! Ground on which nothing grows: roads, and the footprints of objects.

use glam::DVec2;
use rainshadow_core::geometry::Area;
use rstar::{AABB, RTreeObject};

/// A rectangle, turned any way.
#[derive(Clone, Copy)]
pub(crate) struct ExclusionZone {
    pub centre: DVec2,
    /// The unit vector along its first side.
    pub heading: DVec2,
    pub half_size: DVec2,
}

impl ExclusionZone {
    pub fn strip([start, end]: [DVec2; 2], half_width: f64) -> Self {
        // A little longer than its stretch, to close the outside of a bend.
        let half_size = DVec2::new(start.distance(end) / 2.0 + 0.05 * half_width, half_width);
        Self {
            centre: start.midpoint(end),
            heading: (end - start).normalize_or(DVec2::X),
            half_size,
        }
    }

    pub fn area(&self) -> Area {
        let along = self.heading.abs();
        Area::around(
            self.centre,
            along * self.half_size.x + DVec2::new(along.y, along.x) * self.half_size.y,
        )
    }

    pub fn distance_to(&self, point: DVec2) -> f64 {
        let offset = point - self.centre;
        let local = DVec2::new(offset.dot(self.heading), offset.dot(self.heading.perp()));
        (local.abs() - self.half_size).max(DVec2::ZERO).length()
    }
}

impl RTreeObject for ExclusionZone {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.area().envelope()
    }
}
