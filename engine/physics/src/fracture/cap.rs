//! Capping a cut. Its edges are chained into rings, each clockwise ring is a hole in the smallest
//! anticlockwise one round it, and what is not convex is triangulated by ear clipping.

use glam::{DVec2, DVec3};

use super::solid::unmatched;
use crate::plane::{edges, fan};

/// Convex polygons whose outer edges are exactly `rim`, which is in order.
pub fn cap(points: &[DVec3], rim: Vec<[u32; 2]>, normal: DVec3) -> Vec<Vec<u32>> {
    let right = normal.any_orthonormal_vector();
    let up = normal.cross(right);
    let flat = |corner: &u32| {
        let point = points[*corner as usize];
        DVec2::new(point.dot(right), point.dot(up))
    };
    let outline = |ring: &[u32]| Vec::from_iter(ring.iter().map(flat));
    let (outers, holes): (Vec<_>, Vec<_>) =
        rings(&rim).into_iter().partition(|ring| area(&outline(ring)) >= 0.0);
    let outlines = Vec::from_iter(outers.iter().map(|ring| outline(ring)));
    let mut holes_of = vec![Vec::new(); outers.len()];
    for hole in holes {
        // A corner may touch the outer ring, but the middle of an edge does not.
        let probe = flat(&hole[0]).midpoint(flat(&hole[1]));
        let size = -area(&outline(&hole));
        let host = (outlines.iter().map(|outline| area(outline)).enumerate())
            .filter(|(at, area)| *area > size && encloses(&outlines[*at], probe))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((host, _)) = host {
            holes_of[host].push(hole);
        }
    }

    let mut polygons = Vec::new();
    for ((mut corners, holes), outline) in outers.into_iter().zip(holes_of).zip(&outlines) {
        if holes.is_empty() && is_convex(outline) {
            polygons.push(corners);
            continue;
        }
        let (mut starts, mut ears) = (Vec::new(), Vec::new());
        for hole in holes {
            starts.push(corners.len() as u32);
            corners.extend(hole);
        }
        let places = corners.iter().map(|corner| flat(corner).to_array());
        earcut::Earcut::new().earcut(places, &starts, &mut ears);
        let ears = ears.as_chunks::<3>().0.iter();
        polygons.extend(ears.map(|ear| ear.map(|at| corners[at as usize]).to_vec()));
    }
    // Ear clipping skips points that are in line. Triangles with no area stitch them back in.
    let laid = polygons.iter().flat_map(|polygon| edges(polygon)).map(|[from, to]| [to, from]);
    for gap in rings(&unmatched(rim.into_iter().chain(laid))) {
        polygons.extend(fan(&gap).map(Vec::from));
    }
    polygons
}

/// Chains sorted edges into rings, none of which passes a point twice.
fn rings(edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let (mut rings, mut is_used) = (Vec::new(), vec![false; edges.len()]);
    for [start, _] in edges {
        let mut path = vec![*start];
        while let Some(at) = path.last().copied() {
            let first = edges.partition_point(|[from, _]| *from < at);
            let mut leaving = (first..edges.len()).take_while(|edge| edges[*edge][0] == at);
            let Some(edge) = leaving.find(|edge| !is_used[*edge]) else { break };
            is_used[edge] = true;
            if let Some(earlier) = path.iter().position(|corner| *corner == edges[edge][1]) {
                rings.push(path.split_off(earlier));
            }
            path.push(edges[edge][1]);
        }
    }
    rings
}

fn area(ring: &[DVec2]) -> f64 {
    fan(ring).map(|[a, b, c]| (b - a).perp_dot(c - a) / 2.0).sum()
}

/// Tests each point against each edge, since a doubled point can hide a reflex corner from its neighbours.
fn is_convex(ring: &[DVec2]) -> bool {
    let slack = -1e-9 * area(ring);
    edges(ring).all(|[a, b]| ring.iter().all(|point| (b - a).perp_dot(point - a) >= slack))
}

/// By the even-odd rule.
fn encloses(ring: &[DVec2], point: DVec2) -> bool {
    let crosses = |[a, b]: &[DVec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
    };
    edges(ring).filter(crosses).count() % 2 == 1
}
