//! A model's windows: the flat, connected pieces of its materials that are lit at night.

use std::collections::HashMap;

use glam::Vec3;

use super::Submesh;

/// In m². The sides of a sheet of glass and the facets of a lantern are smaller.
const LEAST_AREA: f32 = 0.1;
const MOST_PANES: usize = 64;
/// Two faces this near, and back to back, are the sides of one sheet.
const SHEET_METRES: f32 = 0.3;

/// A glowing rectangle, or any flat shape, in a model's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pane {
    pub centre: Vec3,
    pub normal: Vec3,
    pub area: f32,
    /// As its material's.
    pub emission: Vec3,
}

pub(super) fn find(submeshes: &[Submesh], bounds: [Vec3; 2]) -> Vec<Pane> {
    let lit = submeshes.iter().filter(|submesh| submesh.material.is_lit_at_night);
    let mut faces: Vec<_> = lit.flat_map(flat_pieces).collect();
    faces.retain(|face| face.area >= LEAST_AREA && face.emission != Vec3::ZERO);
    faces.sort_by(|a, b| b.area.total_cmp(&a.area));
    faces.truncate(2 * MOST_PANES);
    let middle = bounds[0].midpoint(bounds[1]);
    let is_inner_side = |face: &Pane| {
        let is_twin = |other: &Pane| {
            other.normal.dot(face.normal) < -0.9
                && other.centre.distance(face.centre) < SHEET_METRES
        };
        face.normal.dot(face.centre - middle) < -SHEET_METRES && faces.iter().any(is_twin)
    };
    faces.iter().filter(|face| !is_inner_side(face)).take(MOST_PANES).copied().collect()
}

/// Joins triangles that share a corner and face the same way, by union-find.
fn flat_pieces(submesh: &Submesh) -> Vec<Pane> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let position = |index: u32| submesh.vertices[index as usize].position;
    let triangles = submesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(position));
    let area_vector = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a) / 2.0;
    let mut parents = Vec::from_iter(0..triangles.len());
    let mut first_at_corner = HashMap::new();
    for (index, corners) in triangles.clone().enumerate() {
        let facing = (area_vector(corners).normalize_or_zero() * 8.0).round().as_ivec3();
        for corner in corners {
            let key = (corner.to_array().map(f32::to_bits), facing);
            let first = root(&mut parents, *first_at_corner.entry(key).or_insert(index));
            let own = root(&mut parents, index);
            parents[own] = first;
        }
    }
    // For each piece, the sums of area vectors and of centres weighted by area.
    let mut sums = vec![(Vec3::ZERO, Vec3::ZERO, 0.0); parents.len()];
    for (index, corners) in triangles.enumerate() {
        let (vector, sum) = (area_vector(corners), &mut sums[root(&mut parents, index)]);
        let moment = corners.iter().sum::<Vec3>() / 3.0 * vector.length();
        *sum = (sum.0 + vector, sum.1 + moment, sum.2 + vector.length());
    }
    let pane = |(vector, moment, area): (Vec3, Vec3, f32)| {
        let (normal, emission) = (vector.try_normalize()?, submesh.material.emission);
        Some(Pane { centre: moment / area, normal, area, emission })
    };
    sums.into_iter().filter_map(pane).collect()
}
