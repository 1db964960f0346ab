//! A rectangle of ground.

use glam::DVec2;

/// An axis-aligned rectangle in world X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn around(centre: DVec2, half_size: DVec2) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }

    pub fn envelope(self) -> rstar::AABB<[f64; 2]> {
        rstar::AABB::from_corners(self.min.to_array(), self.max.to_array())
    }

    pub fn touches(self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    pub fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn distance_to(self, point: DVec2) -> f64 {
        point.distance(point.clamp(self.min, self.max))
    }
}
