//! A closed mesh of convex polygons, in double precision. It has no attributes: each face only
//! remembers where it came from, so cutting loses nothing.

use std::f64::consts::TAU;

use glam::DVec3;
use rainshadow_core::geometry::Bounds;
use rustc_hash::FxHashMap;

use crate::mass::MassProperties;
use crate::plane::{Plane, edges, fan, vector_area};
use crate::sets::{DisjointSets, grouped};

#[derive(Clone, Copy)]
pub enum Origin {
    /// A triangle of the model, or the other side of one.
    Outer { triangle: u32, is_back: bool },
    /// A cut, or the rim of a sheet. The plane faces out.
    Inner(Plane),
}

#[derive(Clone)]
pub struct Face {
    /// Anticlockwise from outside.
    pub corners: Vec<u32>,
    pub origin: Origin,
}

impl Face {
    /// Its plane, if it is inner.
    pub fn cap(&self) -> Option<Plane> {
        match self.origin {
            Origin::Inner(plane) => Some(plane),
            Origin::Outer { .. } => None,
        }
    }

    pub fn reversed(&self) -> Self {
        let origin = match self.origin {
            Origin::Outer { triangle, is_back } => Origin::Outer { triangle, is_back: !is_back },
            Origin::Inner(plane) => Origin::Inner(plane.flipped()),
        };
        Self { corners: self.corners.iter().rev().copied().collect(), origin }
    }
}

#[derive(Clone)]
pub struct Solid {
    pub points: Vec<DVec3>,
    pub faces: Vec<Face>,
    /// Which of the model's parts it was cut from.
    pub part: usize,
}

impl Solid {
    /// Keeps only the points that the faces use.
    pub fn new(points: &[DVec3], mut faces: Vec<Face>, part: usize) -> Self {
        let (mut numbers, mut used) = (FxHashMap::default(), Vec::new());
        for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
            *corner = *numbers.entry(*corner).or_insert_with(|| {
                used.push(points[*corner as usize]);
                used.len() as u32 - 1
            });
        }
        Self { points: used, faces, part }
    }

    pub fn polygon(&self, face: &Face) -> Vec<DVec3> {
        face.corners.iter().map(|corner| self.points[*corner as usize]).collect()
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let triangles = self.faces.iter().flat_map(|face| fan(&face.corners));
        triangles.map(|corners| corners.map(|corner| self.points[corner as usize]))
    }

    pub fn bounds(&self) -> Bounds {
        self.points.iter().copied().map(Bounds::of_point).collect()
    }

    pub fn mass(&self) -> MassProperties {
        MassProperties::of(self.triangles())
    }

    /// Its volume over half its area, which for a slab is its thickness. Negative if it is inside out.
    pub fn thickness(&self) -> f64 {
        let area: f64 = self.triangles().map(|corners| vector_area(&corners).length()).sum();
        2.0 * self.mass().volume / area.max(f64::MIN_POSITIVE)
    }

    /// By its winding number: the sum of its triangles' solid angles (van Oosterom and Strackee).
    pub fn contains(&self, point: DVec3) -> bool {
        let half_angle = |corners: [DVec3; 3]| {
            let [a, b, c] = corners.map(|corner| (corner - point).normalize_or_zero());
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        self.triangles().map(half_angle).sum::<f64>() / TAU > 0.5
    }

    /// Its separate bodies, each with its cavities. Those no thicker than `tolerance` are dropped.
    pub fn islands(self, tolerance: f64) -> Vec<Self> {
        let mut sets = DisjointSets::new(self.points.len());
        for [from, to] in self.faces.iter().flat_map(|face| edges(&face.corners)) {
            sets.join(from as usize, to as usize);
        }
        let labels = sets.labels();
        let faces = self.faces.into_iter().map(|face| (labels[face.corners[0] as usize], face));
        let shells = grouped(faces).into_iter().map(|all| Self::new(&self.points, all, self.part));
        nest(shells.filter(|shell| shell.thickness().abs() > tolerance).collect()).0
    }
}

/// Makes each shell that faces inwards a cavity of the smallest one round it. Returns the solids, and
/// the inward shells that nothing is round.
pub fn nest(shells: Vec<Solid>) -> (Vec<Solid>, Vec<Solid>) {
    let (mut solids, cavities): (Vec<_>, Vec<_>) =
        shells.into_iter().partition(|shell| shell.mass().volume > 0.0);
    let boxes = Vec::from_iter(solids.iter().map(Solid::bounds));
    let mut strays = Vec::new();
    for mut cavity in cavities {
        let (bounds, volume) = (cavity.bounds(), |at: &usize| boxes[*at].size().element_product());
        let host = (0..solids.len())
            .filter(|at| boxes[*at].union(bounds) == boxes[*at])
            .filter(|at| solids[*at].contains(cavity.points[0]))
            .min_by(|a, b| volume(a).total_cmp(&volume(b)));
        let Some(host) = host.map(|at| &mut solids[at]) else {
            strays.push(cavity);
            continue;
        };
        for corner in cavity.faces.iter_mut().flat_map(|face| &mut face.corners) {
            *corner += host.points.len() as u32;
        }
        host.points.extend(cavity.points);
        host.faces.extend(cavity.faces);
    }
    (solids, strays)
}

/// The directed edges that no opposite edge cancels, in order. A closed surface has none.
pub fn unmatched(edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let mut edges = Vec::from_iter(edges.filter(|[from, to]| from != to));
    edges.sort_unstable_by_key(|[from, to]| [*from.min(to), *from.max(to)]);
    let mut open: Vec<[u32; 2]> = Vec::new();
    for [from, to] in edges {
        if open.pop_if(|last| *last == [to, from]).is_none() {
            open.push([from, to]);
        }
    }
    open.sort_unstable();
    open
}
