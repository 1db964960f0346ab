//! Axis-aligned bounding boxes (AABBs) in the world.

use glam::{DVec3, Vec3Swizzles};

use super::Area;

/// An axis-aligned box.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// Its union with any box is that box.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn around(centre: DVec3, half_size: DVec3) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn over(area: Area, [low, high]: [f64; 2]) -> Self {
        Self { min: area.min.extend(low).xzy(), max: area.max.extend(high).xzy() }
    }

    pub fn of_point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn area(self) -> Area {
        Area { min: self.min.xz(), max: self.max.xz() }
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn distance_to(self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length()
    }
}

impl FromIterator<Self> for Bounds {
    fn from_iter<T: IntoIterator<Item = Self>>(boxes: T) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
