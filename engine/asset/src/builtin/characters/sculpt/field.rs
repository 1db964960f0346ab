//! Signed distance fields, blended by a polynomial smooth minimum (after Quílez), and the curves and
//! noise that shape them. Distances are in metres, and negative inside.

use std::ops::{Add, Mul, Sub};

use glam::{IVec3, Vec3, Vec4, vec3};

#[inline(always)]
pub fn ellipsoid(p: Vec3, centre: [f32; 3], radii: [f32; 3]) -> f32 {
    let inverse = Vec3::from(radii).recip();
    let unit = (p - Vec3::from(centre)) * inverse;
    let (length, slope) = (unit.length(), (unit * inverse).length());
    if slope > 0.0 { length * (length - 1.0) / slope } else { -Vec3::from(radii).min_element() }
}

/// A tapered capsule through points that are each x, y, z and a radius.
#[inline(always)]
pub fn limb<const N: usize>(p: Vec3, path: [[f32; 4]; N]) -> f32 {
    let mut nearest = f32::MAX;
    for next in 1..N {
        let (from, to) = (Vec4::from(path[next - 1]), Vec4::from(path[next]));
        let axis = (to - from).truncate();
        let along = (p - from.truncate()).dot(axis / axis.length_squared());
        let ball = from + (to - from) * along.clamp(0.0, 1.0);
        nearest = nearest.min(p.distance(ball.truncate()) - ball.w);
    }
    nearest
}

/// An upright tube through sections that are each a height, then a half width and depths to the
/// front and the back. It has no ends.
pub fn loft(p: Vec3, sections: &[(f32, Vec3)]) -> f32 {
    let size = curve(sections, p.y);
    let depth = if p.z > 0.0 { size.y } else { size.z };
    ellipsoid(p.with_y(0.0), [0.0; 3], [size.x, 1.0, depth])
}

/// A cord along the line where two fields are both zero.
pub fn cord(first: f32, second: f32, radius: f32) -> f32 {
    (first * first + second * second).sqrt() - radius
}

/// The offset from the nearest multiple of `period`.
pub fn repeat(value: f32, period: f32) -> f32 {
    value - (value / period).round() * period
}

pub fn rounded_box(p: Vec3, centre: [f32; 3], half: [f32; 3], radius: f32) -> f32 {
    let beyond = (p - Vec3::from(centre)).abs() - Vec3::from(half) + radius;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - radius
}

/// Negative from `low` to `high`.
pub fn between(value: f32, low: f32, high: f32) -> f32 {
    (low - value).max(value - high)
}

/// Set operations whose creases are rounded over `width`.
pub trait Blend {
    fn join(self, other: f32, width: f32) -> f32;
    fn within(self, other: f32, width: f32) -> f32;
    fn carve(self, other: f32, width: f32) -> f32;
}

impl Blend for f32 {
    fn join(self, other: f32, width: f32) -> f32 {
        let overlap = (width - (self - other).abs()).max(0.0);
        self.min(other) - overlap * overlap / (4.0 * width)
    }

    fn within(self, other: f32, width: f32) -> f32 {
        -(-self).join(-other, width)
    }

    fn carve(self, other: f32, width: f32) -> f32 {
        self.within(-other, width)
    }
}

/// The distance and its gradient, from the corners of a tetrahedron.
pub fn probe(field: impl Fn(Vec3) -> f32, p: Vec3, step: f32) -> (f32, Vec3) {
    let corners = [[1., -1., -1.], [-1., -1., 1.], [-1., 1., -1.], [1., 1., 1.]].map(Vec3::from);
    corners.into_iter().fold((0.0, Vec3::ZERO), |(mean, gradient), corner| {
        let share = field(p + corner * step) / 4.0;
        (mean + share, gradient + corner * share / step)
    })
}

/// Folds the right side onto the left, so that one half describes both.
pub fn mirror(p: Vec3) -> Vec3 {
    vec3(p.x.abs(), p.y, p.z)
}

/// Smoothstep: 0 at `from` and 1 at `to`, in either order.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// 1 at the centre, falling smoothly to 0 at the radii.
pub fn spot(p: Vec3, centre: [f32; 3], radii: [f32; 3]) -> f32 {
    (1.0 - ((p - Vec3::from(centre)) / Vec3::from(radii)).length_squared()).max(0.0).powi(2)
}

/// A Catmull-Rom spline through keys in rising order. It is level at its ends and beyond them.
pub fn curve<T>(keys: &[(f32, T)], at: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    let last = keys.len() - 1;
    let next = keys.partition_point(|key| key.0 < at).clamp(1, last);
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    let tangent = |key: usize| {
        let (before, after) = if key == 0 || key == last { (0, 0) } else { (key - 1, key + 1) };
        let span = (keys[after].0 - keys[before].0).max(f32::EPSILON);
        (keys[after].1 - keys[before].1) * ((end - start) / span)
    };
    let t = ((at - start) / (end - start)).clamp(0.0, 1.0);
    from + (to - from) * ramp(0.0, 1.0, t)
        + (tangent(next - 1) * (1.0 - t) - tangent(next) * t) * (t * (1.0 - t))
}

/// Value noise from −1 to 1, with so many cells to the metre along each axis.
pub fn noise(p: Vec3, cells: [f32; 3]) -> f32 {
    let grid = p * Vec3::from(cells) + 100.37;
    let (cell, t) = (grid.as_ivec3(), grid - grid.as_ivec3().as_vec3());
    let ease = t * t * (3.0 - 2.0 * t);
    let corner = |x, y, z| {
        let key = (cell + IVec3::new(x, y, z)).dot(IVec3::new(1, 157, 24_631)) as u32;
        let mixed = key.wrapping_mul(0x9E37_79B1);
        ((mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA77) >> 16) as f32 / 32_768.0 - 1.0
    };
    let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
    let row = |y, z| mix(corner(0, y, z), corner(1, y, z), ease.x);
    let layer = |z| mix(row(0, z), row(1, z), ease.y);
    mix(layer(0), layer(1), ease.z)
}

/// Rounded ridges between sharp creases, from −1 to 1, as cloth and hair lie. `phase` gains 2π a ridge.
pub fn ridges(phase: f32) -> f32 {
    2.0 * ((phase / 2.0).sin().powi(2) + 0.02).sqrt() - 1.0
}

/// So many ridges that wander down an upright tube.
pub fn pleats(p: Vec3, count: f32) -> f32 {
    ridges(count * p.x.atan2(p.z) + 4.0 * noise(p, [14.0, 3.5, 14.0]))
}

/// Ridges that slant round an upright tube and come and go, where cloth is bunched.
pub fn wrinkles(p: Vec3, spacing: f32) -> f32 {
    let phase = (p.y + 0.5 * p.z) * std::f32::consts::TAU / spacing;
    ridges(phase + 4.5 * noise(p, [15.0, 9.0, 15.0]))
}
