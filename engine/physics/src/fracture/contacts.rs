//! Which solids touch, and over what area.
//!
//! Two that were cut from one part share the overlap of their opposed inner faces. Different parts may
//! also run into each other, so they share the mean of how much of each one's surface is in the other.

use glam::DVec3;
use rainshadow_core::geometry::{Bounds, Bvh};
use rayon::prelude::*;

use super::solid::{Origin, Solid};
use crate::plane::{Plane, edges, fan, vector_area};

/// Parts touch across a gap of this many tolerances.
const GAP: f64 = 100.0;
/// A solid with more faces is not tested for convexity.
const MAX_CONVEX_FACES: usize = 64;
/// How many points estimate the area within a concave solid.
const SAMPLES: usize = 64;

pub struct Contact {
    pub pair: [usize; 2],
    pub area: f64,
}

struct Polygon {
    points: Vec<DVec3>,
    plane: Plane,
    is_inner: bool,
}

struct Boundary<'a> {
    solid: &'a Solid,
    bounds: Bounds,
    polygons: Vec<Polygon>,
    is_convex: bool,
}

/// In the order of their pairs.
pub fn contacts(solids: &[Solid], tolerance: f64) -> Vec<Contact> {
    let all: Vec<_> = solids.par_iter().map(|solid| Boundary::new(solid, tolerance)).collect();
    let (index, gap) = (Bvh::new(all.iter().map(|it| it.bounds)), GAP * tolerance);
    let contacts_of = |one: usize| {
        let reach = all[one].bounds.grown(gap);
        let near = index.select(|bounds| bounds.touches(reach));
        let mut near = Vec::from_iter(near.filter(|other| *other > one));
        near.sort_unstable();
        Vec::from_iter(near.into_iter().filter_map(|other| {
            let (a, b) = (&all[one], &all[other]);
            let area = match a.solid.part == b.solid.part {
                true => a.area_against(b, tolerance),
                false => a.area_within(b, tolerance).midpoint(b.area_within(a, tolerance)),
            };
            (area > gap * gap).then_some(Contact { pair: [one, other], area })
        }))
    };
    (0..all.len()).into_par_iter().flat_map_iter(contacts_of).collect()
}

impl<'a> Boundary<'a> {
    fn new(solid: &'a Solid, tolerance: f64) -> Self {
        let polygons = Vec::from_iter(solid.faces.iter().filter_map(|face| {
            let points = solid.polygon(face);
            let area =
                Some(vector_area(&points)).filter(|it| it.length() > GAP * tolerance.powi(2))?;
            Some(match face.origin {
                Origin::Inner(plane) => Polygon { points, plane, is_inner: true },
                Origin::Outer { .. } => {
                    let plane = Plane::through(points[0], area.normalize());
                    Polygon { points, plane, is_inner: false }
                }
            })
        }));
        let is_outermost = |polygon: &Polygon| {
            solid.points.iter().all(|point| polygon.plane.height(*point) < 10.0 * tolerance)
        };
        let is_convex = polygons.len() <= MAX_CONVEX_FACES && polygons.iter().all(is_outermost);
        Self { solid, bounds: solid.bounds(), polygons, is_convex }
    }

    fn cuts(&self) -> impl Iterator<Item = &Polygon> {
        self.polygons.iter().filter(|polygon| polygon.is_inner)
    }

    fn area_against(&self, other: &Self, tolerance: f64) -> f64 {
        let mut area = 0.0;
        for own in self.cuts() {
            let is_opposed = |facing: &&Polygon| {
                own.plane.normal.dot(facing.plane.normal) < -1.0 + 1e-9
                    && own.plane.height(facing.points[0]).abs() < 10.0 * tolerance
            };
            for facing in other.cuts().filter(is_opposed) {
                let sides = edges(&facing.points).filter(|[a, b]| a.distance(*b) > tolerance);
                let sides = Vec::from_iter(sides.map(|[from, to]| {
                    Plane::through(from, (to - from).cross(facing.plane.normal))
                }));
                if sides.len() >= 3 {
                    area += vector_area(&clipped(own.points.clone(), &sides)).length();
                }
            }
        }
        area
    }

    /// Each face is first pushed out by the gap, so one that only touches the other is in it.
    fn area_within(&self, other: &Self, tolerance: f64) -> f64 {
        let sides = match other.is_convex {
            true => Vec::from_iter(other.polygons.iter().map(|polygon| polygon.plane)),
            false => Vec::from_iter(Plane::around(other.bounds.min, other.bounds.max)),
        };
        let shrunk = |side: Plane| Plane { offset: side.offset - 2.0 * tolerance, ..side };
        let (sides, mut triangles) = (Vec::from_iter(sides.into_iter().map(shrunk)), Vec::new());
        for Polygon { points, plane, .. } in &self.polygons {
            let pushed = points.iter().map(|point| point + plane.normal * GAP * tolerance);
            triangles.extend(fan(&clipped(pushed.collect(), &sides)));
        }
        let total = triangles.iter().map(|corners| vector_area(corners).length()).sum();
        if other.is_convex || total == 0.0 {
            return total;
        }
        // Samples are spaced evenly by area, and spread across each triangle by the golden ratio.
        let (share, mut passed, mut taken, mut inside) = (total / SAMPLES as f64, 0.0, 0.0, 0.0);
        for [a, b, c] in triangles {
            let area = vector_area(&[a, b, c]).length();
            passed += area;
            while (taken + 0.5) * share < passed {
                let out = (1.0 - (passed - (taken + 0.5) * share) / area).max(0.0).sqrt();
                let point = a.lerp(b.lerp(c, (0.5 + taken * 0.618_034_f64).fract()), out);
                inside += if other.solid.contains(point) { share } else { 0.0 };
                taken += 1.0;
            }
        }
        inside
    }
}

fn clipped(polygon: Vec<DVec3>, sides: &[Plane]) -> Vec<DVec3> {
    sides.iter().fold(polygon, |polygon, side| side.clip(&polygon))
}
