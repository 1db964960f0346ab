//! Clipping a closed solid by a plane, so that it stays closed.
//!
//! Each edge is cut once, for both of its faces. The hole is found from the topology alone, as the edges
//! that have lost their twins, so rounding cannot leave a gap.

use std::collections::BTreeMap;

use glam::DVec3;
use rainshadow_core::geometry::Bounds;
use rustc_hash::FxHashMap;

use super::cap::cap;
use super::solid::{Face, Origin, Solid, unmatched};
use crate::plane::{Plane, edges};

/// Where an edge crosses the plane.
struct Cut {
    point: u32,
    /// The plane of the cap that all of the edge's faces lie in, if they do.
    cap: Option<Plane>,
    faces: u32,
}

impl Solid {
    /// What lies behind the plane. A point within `tolerance` of it is on it, and a face that lies in it
    /// is dropped, so no sliver of that face is left to either side.
    pub fn clipped(self, plane: Plane, tolerance: f64) -> Option<Self> {
        let Self { mut points, faces, part } = self;
        let snap = |height: f64| if height.abs() <= tolerance { 0.0 } else { height };
        let heights = Vec::from_iter(points.iter().map(|point| snap(plane.height(*point))));
        if heights.iter().all(|height| *height >= 0.0) {
            return None;
        }
        if heights.iter().all(|height| *height <= 0.0) {
            return Some(Self { points, faces, part });
        }
        let height = |corner: u32| heights.get(corner as usize).copied().unwrap_or(0.0);
        let (mut kept, mut cuts, mut rim) = (Vec::new(), FxHashMap::default(), Vec::new());
        for face in faces {
            let behind = face.corners.iter().filter(|corner| height(**corner) < 0.0).count();
            if behind == face.corners.len() {
                kept.push(face);
            } else if behind > 0 {
                let mut corners = Vec::new();
                for [from, to] in edges(&face.corners) {
                    corners.extend((height(from) <= 0.0).then_some(from));
                    if height(from) * height(to) < 0.0 {
                        let cut = cuts.entry([from.min(to), from.max(to)]).or_insert_with(|| {
                            let share = height(from) / (height(from) - height(to));
                            points.push(points[from as usize].lerp(points[to as usize], share));
                            Cut { point: points.len() as u32 - 1, cap: face.cap(), faces: 0 }
                        });
                        cut.faces += 1;
                        cut.cap = cut.cap.filter(|cap| Some(*cap) == face.cap());
                        corners.push(cut.point);
                    }
                }
                let in_plane = edges(&corners).filter(|ends| ends.map(height) == [0.0; 2]);
                rim.extend(in_plane.map(|[from, to]| [to, from]));
                kept.push(Face { corners, origin: face.origin });
            }
        }
        // An older cap whose diagonals were cut is laid again without those points. They would
        // otherwise multiply with every cut.
        let diagonals = cuts.into_values().filter(|cut| cut.faces == 2);
        let spare = BTreeMap::from_iter(diagonals.filter_map(|cut| Some((cut.point, cut.cap?))));
        let mut holes = vec![(plane, rim)];
        for older in spare.values().copied() {
            if holes.iter().all(|(plane, _)| *plane != older) {
                let mut outline = Vec::new();
                for face in kept.extract_if(.., |face| face.cap() == Some(older)) {
                    outline.extend(edges(&face.corners));
                }
                holes.push((older, outline));
            }
        }
        for (plane, rim) in holes {
            let rim = bypassing(unmatched(rim.into_iter()), |point| spare.contains_key(&point));
            let origin = Origin::Inner(plane);
            let caps = cap(&points, rim, plane.normal);
            kept.extend(caps.into_iter().map(|corners| Face { corners, origin }));
        }
        Some(Self::new(&points, kept, part))
    }

    /// A box, whose faces are all cuts.
    pub fn cuboid(Bounds { min, max }: Bounds) -> Self {
        let corner =
            |bits: usize| DVec3::from([0, 1, 2].map(|axis| [min, max][(bits >> axis) & 1][axis]));
        let sides =
            [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
        let faces = Plane::around(min, max)
            .zip(sides)
            .map(|(plane, corners)| Face { corners: corners.into(), origin: Origin::Inner(plane) });
        Self { points: (0..8).map(corner).collect(), faces: faces.collect(), part: 0 }
    }
}

/// Joins the sorted edges into and out of each spare point, which has one of each.
fn bypassing(rim: Vec<[u32; 2]>, is_spare: impl Fn(u32) -> bool) -> Vec<[u32; 2]> {
    unmatched(rim.iter().filter(|[from, _]| !is_spare(*from)).map(|&[from, mut to]| {
        while is_spare(to) {
            to = rim[rim.partition_point(|[start, _]| *start < to)][1];
        }
        [from, to]
    }))
}

/// What lies behind all of the planes.
pub fn clip_all(solids: &[Solid], planes: &[Plane], tolerance: f64) -> Vec<Solid> {
    let clip = |solid: &Solid| {
        planes.iter().try_fold(solid.clone(), |solid, plane| solid.clipped(*plane, tolerance))
    };
    solids.iter().filter_map(clip).collect()
}

/// What lies behind the plane, and what lies in front.
pub fn halves(solids: &[Solid], plane: Plane, tolerance: f64) -> [Vec<Solid>; 2] {
    [plane, plane.flipped()].map(|side| clip_all(solids, &[side], tolerance))
}
