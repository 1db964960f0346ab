//! Rays in the world, and the slab test against a box.

use glam::DVec3;

/// A half line. Distances along it are in lengths of its direction.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The distances between which the ray is inside a box.
    #[inline]
    pub fn inside(self, min: DVec3, max: DVec3) -> Option<(f64, f64)> {
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            let (low, high) = (min[axis] - self.origin[axis], max[axis] - self.origin[axis]);
            if self.direction[axis] != 0.0 {
                let (a, b) = (low / self.direction[axis], high / self.direction[axis]);
                (enter, leave) = (a.min(b).max(enter), a.max(b).min(leave));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some((enter, leave))
    }
}
