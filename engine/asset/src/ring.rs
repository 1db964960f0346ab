//! Closed rings of points, such as a polygon's outline.

use glam::DVec2;

/// Twice the area of a ring. It is positive if the ring turns from +X towards +Y.
pub fn double_area(ring: &[DVec2]) -> f64 {
    ring.windows(2).map(|ends| (ends[0] - ring[0]).perp_dot(ends[1] - ring[0])).sum()
}
