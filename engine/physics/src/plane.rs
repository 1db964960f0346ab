//! Planes, and Sutherland–Hodgman clipping of convex polygons.

use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// A unit vector, which points to the front.
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// The six sides of a box, facing out.
    pub fn around(min: DVec3, max: DVec3) -> impl Iterator<Item = Self> {
        let sides = move |axis: DVec3| [Self::through(max, axis), Self::through(min, -axis)];
        DVec3::AXES.into_iter().flat_map(sides)
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// What lies behind it.
    pub fn clip(self, polygon: &[DVec3]) -> Vec<DVec3> {
        let mut kept = Vec::new();
        for [from, to] in edges(polygon) {
            let (start, end) = (self.height(from), self.height(to));
            kept.extend((start < 0.0).then_some(from));
            if (start < 0.0) != (end < 0.0) {
                kept.push(from.lerp(to, start / (start - end)));
            }
        }
        kept
    }
}

pub fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    (0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]])
}

/// The triangles of a convex polygon.
pub fn fan<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 3]> {
    (2..ring.len()).map(|at| [ring[0], ring[at - 1], ring[at]])
}

/// A polygon's normal times its area.
pub fn vector_area(polygon: &[DVec3]) -> DVec3 {
    fan(polygon).map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}
