//! The submerged volume of a convex hull. Each triangle is clipped to the water and joined to an apex
//! on the surface, so the waterline's own face adds nothing and need not be built.

use glam::DVec3;

use crate::hull::ConvexHull;
use crate::plane::{Plane, fan};

/// The part of a shape that is under water.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Submerged {
    /// In m³.
    pub volume: f64,
    /// The centre of buoyancy.
    pub centre: DVec3,
}

impl ConvexHull {
    /// What lies under the plane through `surface` that faces `up`, both in the hull's own axes. It is
    /// `None` if the hull is dry, or if they make no plane.
    pub fn submerged(&self, surface: DVec3, up: DVec3) -> Option<Submerged> {
        let water = Plane::through(surface, up.try_normalize()?);
        let heights = self.points.iter().map(|point| water.height(*point));
        // Lowering the water to the top of the hull keeps the apex near, however deep it is.
        let depth = (-heights.fold(f64::NEG_INFINITY, f64::max)).max(0.0);
        let corner = *self.points.first()?;
        let apex = corner - water.normal * (water.height(corner) + depth);
        let (mut volume, mut moment) = (0.0, DVec3::ZERO);
        for triangle in self.triangles() {
            for corners in fan(&water.clip(&triangle)) {
                let [a, b, c] = corners.map(|corner| corner - apex);
                let own = a.dot(b.cross(c)) / 6.0;
                volume += own;
                moment += (a + b + c) * (own / 4.0);
            }
        }
        (volume > 0.0).then(|| Submerged { volume, centre: apex + moment / volume })
    }
}
