//! Colliders: a discrete oriented polytope (k-DOP, Klosowski and others 1998) round each bone's part
//! of the morphed body. It fits a flat back or a foot more closely than a capsule does, and is
//! fitted by nothing more than projecting the vertices on its directions.

use glam::{Affine3A, Mat3, Vec3, Vec3A, Vec4};

use crate::cloth::body::{BodySurface, inverse_or_identity};

/// In the frame of the principal axes, which come first. Sixteen faces run round each axis.
#[rustfmt::skip]
const DIRECTIONS: [[i8; 3]; 25] = [
    [1, 0, 0], [0, 1, 0], [0, 0, 1],
    [1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1],
    [1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1],
    [2, 1, 0], [2, -1, 0], [1, 2, 0], [1, -2, 0],
    [2, 0, 1], [2, 0, -1], [1, 0, 2], [1, 0, -2],
    [0, 2, 1], [0, 2, -1], [0, 1, 2], [0, 1, -2],
];
/// A vertex lies within the hull of each bone that has this much of its weight.
const LEAST_WEIGHT: f32 = 0.3;

/// Four pairs of parallel faces.
#[derive(Clone, Copy, Default)]
struct FourSlabs {
    normals: [Vec4; 3],
    middles: Vec4,
    half_widths: Vec4,
}

impl FourSlabs {
    /// From the middle of each.
    #[inline]
    fn offsets(&self, point: Vec3A) -> Vec4 {
        let [x, y, z] = self.normals;
        x * point.x + y * point.y + z * point.z - self.middles
    }
}

/// It lies where its part of the body does at rest.
pub struct Hull {
    bone: usize,
    bind_from_rest: Affine3A,
    slabs: [FourSlabs; DIRECTIONS.len().div_ceil(4)],
    /// A sphere round it.
    centre: Vec3A,
    radius: f32,
}

impl Hull {
    /// `positions` are the body's, morphed.
    pub fn fit_all(body: &BodySurface, positions: &[Vec3], rest: &[Affine3A]) -> Vec<Self> {
        let mut parts = vec![Vec::new(); rest.len()];
        for (influences, position) in body.influences.iter().zip(positions) {
            let heavy = influences.iter().enumerate();
            let heavy = heavy.filter(|(place, (_, weight))| *place == 0 || *weight >= LEAST_WEIGHT);
            heavy.for_each(|(_, (bone, _))| parts[bone].push(*position));
        }
        // Neighbouring hulls must meet, however long the triangles between them are.
        for &[a, b, c] in &body.surface.triangles {
            for ends in [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| end as usize)) {
                let bones = ends.map(|end| usize::from(body.influences[end].bones[0]));
                if bones[0] != bones[1] {
                    let middle = positions[ends[0]].midpoint(positions[ends[1]]);
                    bones.iter().for_each(|bone| parts[*bone].push(middle));
                }
            }
        }
        let parts = parts.iter().enumerate().filter(|(_, points)| points.len() >= 4);
        parts.map(|(bone, points)| Self::fit(points, bone, rest[bone])).collect()
    }

    fn fit(points: &[Vec3], bone: usize, rest: Affine3A) -> Self {
        let centre = points.iter().sum::<Vec3>() / points.len() as f32;
        let axes = principal_axes(points, centre);
        let mut slabs = [FourSlabs::default(); DIRECTIONS.len().div_ceil(4)];
        for (number, four) in slabs.iter_mut().enumerate() {
            for lane in 0..4 {
                let direction = DIRECTIONS[(4 * number + lane) % DIRECTIONS.len()];
                let normal = (axes * Vec3::from(direction.map(f32::from))).normalize();
                (0..3).for_each(|axis| four.normals[axis][lane] = normal[axis]);
            }
            let offsets = points.iter().map(|point| four.offsets((*point).into()));
            let [min, max] =
                offsets.fold([Vec4::MAX, Vec4::MIN], |[min, max], at| [min.min(at), max.max(at)]);
            (four.middles, four.half_widths) = (min.midpoint(max), (max - min) / 2.0);
        }
        let (middles, half_widths) = (slabs[0].middles.truncate(), slabs[0].half_widths.truncate());
        let (centre, radius) = ((axes * middles).into(), half_widths.length());
        Self { bone, bind_from_rest: inverse_or_identity(rest), slabs, centre, radius }
    }

    pub fn pose(&self, palette: &[Affine3A]) -> Affine3A {
        palette[self.bone] * self.bind_from_rest
    }

    /// About the farthest that any of it moves between two poses.
    pub fn travel(&self, palettes: [&[Affine3A]; 2]) -> f32 {
        let [from, to] = palettes.map(|palette| self.pose(palette));
        let turn = to.matrix3 - from.matrix3;
        let swing = (0..3).map(|axis| turn.col(axis).length()).fold(0.0, f32::max);
        let shift = from.transform_point3a(self.centre).distance(to.transform_point3a(self.centre));
        shift + swing * self.radius
    }

    /// Whether a path could come within `margin` of it.
    #[inline]
    pub fn is_near(&self, [from, to]: [Vec3A; 2], margin: f32) -> bool {
        self.slabs[..3].iter().all(|four| {
            let [from, to] = [four.offsets(from), four.offsets(to)];
            from.min(to).max(-from.max(to)).cmplt(four.half_widths + margin).all()
        })
    }

    /// The shortest move that takes a point out to `margin` from it, if it is not that far already.
    #[inline]
    pub fn push(&self, point: Vec3A, margin: f32) -> Option<Vec3A> {
        let (mut height, mut nearest) = (f32::MIN, &self.slabs[0]);
        for four in &self.slabs {
            let highest = (four.offsets(point).abs() - four.half_widths).max_element();
            if highest >= margin {
                return None;
            }
            if highest > height {
                (height, nearest) = (highest, four);
            }
        }
        let offsets = nearest.offsets(point);
        let lane = (offsets.abs() - nearest.half_widths).max_position();
        let normal = Vec3A::from(nearest.normals.map(|axis| axis[lane]));
        Some(normal * (margin - height) * offsets[lane].signum())
    }
}

/// The eigenvectors of the points' covariance, by power iteration, with the longest first.
fn principal_axes(points: &[Vec3], centre: Vec3) -> Mat3 {
    let offsets = points.iter().map(|point| *point - centre);
    let covariance: Mat3 = offsets.map(|at| Mat3::from_cols(at * at.x, at * at.y, at * at.z)).sum();
    let longest_across = |start: Vec3, excluded: Vec3| {
        (0..48).fold(start, |axis, _| {
            let stretched = (covariance * axis).normalize_or(axis);
            let across = stretched - excluded * stretched.dot(excluded);
            if across.length() > 0.1 { across.normalize() } else { axis }
        })
    };
    let first = longest_across(Vec3::new(0.48, 0.64, 0.6), Vec3::ZERO);
    let second = longest_across(first.any_orthonormal_vector(), first);
    Mat3::from_cols(first, second, first.cross(second))
}
