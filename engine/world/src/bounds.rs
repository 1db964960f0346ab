//! Boxes in the world, and what a camera or a ray meets of them.

use glam::{DMat4, DVec3, DVec4, Vec3Swizzles, Vec4};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject, SelectionFunction};

use crate::area::Area;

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

    pub fn around(centre: DVec3, half_size: DVec3) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn over(area: Area, [low, high]: [f64; 2]) -> Self {
        Self { min: area.min.extend(low).xzy(), max: area.max.extend(high).xzy() }
    }

    pub fn of_point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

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

    pub fn distance_to(self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length()
    }
}

impl FromIterator<Self> for Bounds {
    fn from_iter<T: IntoIterator<Item = Self>>(boxes: T) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The distances between which the ray is inside a box.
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

    /// The distance to either side of a triangle (Möller and Trumbore 1997).
    pub fn meets(self, [a, b, c]: [DVec3; 3]) -> Option<f64> {
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let (across, along) = (self.direction.cross(second), offset.cross(first));
        let solved = DVec3::new(offset.dot(across), self.direction.dot(along), second.dot(along))
            / first.dot(across);
        (solved.cmpge(DVec3::ZERO).all() && solved.x + solved.y <= 1.0).then_some(solved.z)
    }
}

/// The four side planes of a projection.
#[derive(Clone, Copy)]
pub struct Frustum([DVec4; 4]);

impl Frustum {
    pub fn new(clip_from_relative: DMat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_relative.row(row));
        Self([w + x, w - x, w + y, w - y])
    }

    /// With unit normals, which point inwards.
    pub fn planes(&self) -> [Vec4; 4] {
        self.0.map(|plane| (plane / plane.truncate().length()).as_vec4())
    }

    /// Whether a box, relative to the camera, may be in view.
    pub fn may_see(&self, centre: DVec3, half_size: DVec3) -> bool {
        self.0.iter().all(|plane| {
            plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half_size) >= 0.0
        })
    }

    /// Whether all of such a box is in view.
    pub fn contains(&self, centre: DVec3, half_size: DVec3) -> bool {
        // The sign picks each plane's farthest corner in place of its nearest.
        self.may_see(centre, -half_size)
    }
}

type Leaf = GeomWithData<Rectangle<[f64; 3]>, u32>;

/// A bounding volume hierarchy over numbered boxes.
#[derive(Default)]
pub struct Bvh(RTree<Leaf>);

impl Bvh {
    pub(crate) fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let leaf = |(bounds, index): (Bounds, u32)| {
            Leaf::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), index)
        };
        Self(RTree::bulk_load(boxes.zip(0..).map(leaf).collect()))
    }

    /// The boxes that pass `test`, which must also pass any box around one of them.
    pub fn select(&self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = usize> {
        self.0.locate_with_selection_function(Test(test)).map(|leaf| leaf.data as usize)
    }
}

struct Test<F>(F);

impl<F: Fn(Bounds) -> bool> SelectionFunction<Leaf> for Test<F> {
    fn should_unpack_parent(&self, envelope: &AABB<[f64; 3]>) -> bool {
        self.0(Bounds { min: envelope.lower().into(), max: envelope.upper().into() })
    }

    fn should_unpack_leaf(&self, leaf: &Leaf) -> bool {
        self.should_unpack_parent(&leaf.envelope())
    }
}
