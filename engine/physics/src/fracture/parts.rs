//! Finding the solids in a soup of triangles, and giving sheets a thickness.
//!
//! Where more than two triangles share an edge, as between boxes that touch, they are paired in radial
//! order: each with the first that it meets as it turns about the edge into its own inside.

use std::f64::consts::TAU;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::solid::{Face, Origin, Solid, nest, unmatched};
use super::source::Source;
use crate::plane::{Plane, edges, vector_area};
use crate::sets::{DisjointSets, grouped};

/// No more triangles than this are paired each way along one edge.
const MAX_FAN: usize = 16;

/// The model's parts. Those that are not closed become slabs of `thickness`, or are left out if it is 0.
pub fn parts(source: &Source, thickness: f64) -> Vec<Solid> {
    let (mut closed, mut slabs, mut sheets) = (Vec::new(), Vec::new(), FxHashSet::default());
    for faces in surfaces(source) {
        let mut corners = Vec::from_iter(faces.iter().flat_map(|face| face.corners.clone()));
        let shell = Solid::new(&source.points, faces, 0);
        let rim = unmatched(shell.faces.iter().flat_map(|face| edges(&face.corners)));
        if rim.is_empty() && shell.thickness().abs() > source.tolerance {
            closed.push(shell);
            continue;
        }
        corners.sort_unstable();
        corners.dedup();
        // The two sides of a sheet make one slab.
        if sheets.insert(corners) {
            slabs.push(extruded(&shell, &rim, thickness));
        }
    }
    let (mut solids, inside_out) = nest(closed);
    solids.extend(
        inside_out.into_iter().map(|solid| Solid {
            faces: solid.faces.iter().map(Face::reversed).collect(),
            ..solid
        }),
    );
    solids.extend(slabs.into_iter().filter(|slab| slab.thickness() > source.tolerance));
    for (part, solid) in solids.iter_mut().enumerate() {
        solid.part = part;
        join_quads(solid, source);
    }
    solids
}

fn surfaces(source: &Source) -> Vec<Vec<Face>> {
    let point = |corner: u32| source.points[corner as usize];
    let normals = Vec::from_iter(source.triangles.iter().map(|triangle| {
        let corners = triangle.corners.map(point);
        let (area, side) = (vector_area(&corners), corners[0].distance(corners[1]));
        // A needle's normal is only noise.
        if area.length() > source.tolerance * side { area.normalize() } else { DVec3::ZERO }
    }));
    let mut half_edges = Vec::new();
    for (index, triangle) in source.triangles.iter().enumerate() {
        half_edges
            .extend(edges(&triangle.corners).map(|[a, b]| ([a.min(b), a.max(b)], a > b, index)));
    }
    half_edges.sort_unstable();
    let mut sets = DisjointSets::new(normals.len());
    for around in half_edges.chunk_by(|a, b| a.0 == b.0) {
        let axis = (point(around[0].0[1]) - point(around[0].0[0])).normalize_or_zero();
        let (forward, backward) = around.split_at(around.partition_point(|edge| !edge.1));
        let mut pairs = Vec::new();
        for (_, _, one) in forward.iter().take(MAX_FAN) {
            for (_, _, other) in backward.iter().take(MAX_FAN) {
                let (normal, onward) = (normals[*one], axis.cross(normals[*other]));
                let angle = (-normal.dot(onward)).atan2(normal.cross(axis).dot(onward));
                let is_back_to_back = normal.dot(normals[*other]) < -1.0 + 1e-7;
                pairs.extend((!is_back_to_back).then_some((angle.rem_euclid(TAU), *one, *other)));
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut taken = Vec::new();
        for (_, one, other) in pairs {
            if !taken.contains(&one) && !taken.contains(&other) {
                taken.extend([one, other]);
                sets.join(one, other);
            }
        }
    }
    let faces = source.triangles.iter().zip(0..).map(|(own, triangle)| Face {
        corners: own.corners.into(),
        origin: Origin::Outer { triangle, is_back: false },
    });
    grouped(sets.labels().into_iter().zip(faces))
}

/// Moves a sheet by half the thickness each way along its normals, and closes its rim.
fn extruded(sheet: &Solid, rim: &[[u32; 2]], thickness: f64) -> Solid {
    let mut normals = vec![DVec3::ZERO; sheet.points.len()];
    for face in &sheet.faces {
        let area = vector_area(&sheet.polygon(face));
        for corner in &face.corners {
            normals[*corner as usize] += area;
        }
    }
    let side = |distance: f64| {
        let points = sheet.points.iter().zip(&normals);
        points.map(move |(point, normal)| point + normal.normalize_or_zero() * distance)
    };
    let points = Vec::from_iter(side(thickness / 2.0).chain(side(-thickness / 2.0)));
    let back = sheet.points.len() as u32;
    let mut faces = sheet.faces.clone();
    for Face { corners, origin } in sheet.faces.iter().map(Face::reversed) {
        faces.push(Face { corners: corners.iter().map(|corner| corner + back).collect(), origin });
    }
    for [a, b] in rim.iter().copied() {
        for corners in [[b, a, a + back], [b, a + back, b + back]] {
            let triangle = corners.map(|corner| points[corner as usize]);
            let plane = Plane::through(triangle[0], vector_area(&triangle).normalize_or(DVec3::Y));
            faces.push(Face { corners: corners.into(), origin: Origin::Inner(plane) });
        }
    }
    Solid { points, faces, part: 0 }
}

/// Joins triangles into flat, convex quads. A diagonal would make each brick that it crosses unique.
fn join_quads(solid: &mut Solid, source: &Source) {
    let is_one_surface = |one: Origin, other: Origin| match (one, other) {
        (Origin::Outer { triangle: a, .. }, Origin::Outer { triangle: b, .. }) => {
            source.triangles[a as usize].continues_into(&source.triangles[b as usize])
        }
        (Origin::Inner(_), Origin::Inner(_)) => true,
        _ => false,
    };
    let mut waiting = FxHashMap::<[u32; 2], (usize, u32)>::default();
    for index in 0..solid.faces.len() {
        let Face { corners, origin } = solid.faces[index].clone();
        for turn in 0..3 {
            let [a, b, c] = [0, 1, 2].map(|step| corners[(turn + step) % 3]);
            waiting.insert([a, b], (index, c));
            let Some((other, d)) = waiting.get(&[b, a]).copied() else { continue };
            let quad = Face { corners: vec![a, d, b, c], origin };
            if solid.faces[other].corners.len() == 3
                && is_flat_and_convex(&solid.polygon(&quad), source.tolerance)
                && is_one_surface(origin, solid.faces[other].origin)
            {
                solid.faces[index] = quad;
                solid.faces[other].corners.clear();
                break;
            }
        }
    }
    solid.faces.retain(|face| !face.corners.is_empty());
}

fn is_flat_and_convex(quad: &[DVec3], tolerance: f64) -> bool {
    let area = vector_area(quad);
    let plane = Plane::through(quad[0], area.normalize_or_zero());
    (0..4).all(|at| {
        let corner = [0, 1, 2].map(|step| quad[(at + step) % 4]);
        plane.height(quad[at]).abs() < tolerance / 2.0
            && vector_area(&corner).dot(area) > 0.05 * area.length_squared()
    })
}
