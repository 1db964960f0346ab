//! From regions to convex polygons: a constrained Delaunay triangulation of each region's contours, whose
//! triangles are then joined across their longest edges for as long as they stay convex (Hertel and Mehlhorn).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rerecast::{BuildContoursFlags, CompactHeightfield};
use rustc_hash::{FxHashMap, FxHashSet};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::contours::{Junctions, Ring, Tolerance, simplify};
use super::voxels::cover_of;
use crate::mesh::{Across, Cover, Edge, Polygon};
use crate::settings::NavigationSettings;

/// The first makes any straight wall one edge. It can pinch a narrow way shut or make contours cross, and
/// then the next is tried.
const TOLERANCES: [Tolerance; 4] = [
    Tolerance { wall: 1.0, between_regions: 6.0 },
    Tolerance { wall: 1.0, between_regions: 1.5 },
    Tolerance { wall: 0.6, between_regions: 0.6 },
    Tolerance { wall: 0.0, between_regions: 0.0 },
];
const MOST_CORNERS: usize = 12;

fn sides(ring: &[IVec3]) -> impl Iterator<Item = [IVec3; 2]> {
    (0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]])
}

pub fn of_regions(
    settings: &NavigationSettings,
    field: &CompactHeightfield,
) -> Result<(Vec<Polygon>, Vec<Edge>), String> {
    // Only its unsimplified contours are used. It drops those that this error would leave with no area.
    let (contours, mut regions) = (
        field.build_contours(0.6, 0, BuildContoursFlags::empty()).contours,
        BTreeMap::<_, Vec<_>>::new(),
    );
    contours.iter().for_each(|at| regions.entry(at.region.bits()).or_default().push(at));
    let junctions = Junctions::of(&contours);
    let mut best = (usize::MAX, Vec::new());
    for tolerance in TOLERANCES {
        let (mut flaws, mut rings) = (0, Vec::new());
        for contours in regions.values() {
            let outlines =
                Vec::from_iter(contours.iter().map(|at| simplify(at, tolerance, &junctions)));
            let (triangles, own_flaws) = triangulate(&outlines);
            rings.extend(join(triangles).map(|ring| (ring, cover_of(contours[0].area))));
            flaws += own_flaws;
        }
        if flaws < best.0 {
            best = (flaws, rings);
        }
        if flaws == 0 {
            break;
        }
    }
    if best.1.len() > u16::MAX.into() {
        return Err("it has over 65,535 polygons; make `navigation.tile` smaller".into());
    }
    Ok(connect(settings, field, &best.1))
}

/// With a count of the edges that cross another, or have nothing inside them.
fn triangulate(rings: &[Ring]) -> (Vec<Ring>, usize) {
    let edges = Vec::from_iter(rings.iter().flat_map(|ring| sides(ring)));
    let (mut mesh, mut corners) =
        (ConstrainedDelaunayTriangulation::<Point2<f64>>::new(), Vec::new());
    let mut insert = |corner: IVec3| {
        let handle = mesh.insert(Point2::new(corner.x.into(), corner.z.into()));
        let handle = handle.expect("16-bit coordinates are in its range");
        corners.extend((handle.index() == corners.len()).then_some(corner));
        handle
    };
    for [from, to] in Vec::from_iter(edges.iter().map(|ends| ends.map(&mut insert))) {
        if from != to && mesh.can_add_constraint(from, to) {
            mesh.add_constraint(from, to);
        }
    }
    let faces = mesh.inner_faces().map(|face| face.vertices().map(|at| corners[at.fix().index()]));
    let inside = faces.filter(|[a, b, c]| winding(&edges, (*a + *b + *c).xz()) > 0);
    let triangles = Vec::from_iter(inside.map(Ring::from));
    let flat = |ends: [IVec3; 2]| ends.map(|end| end.xz());
    let made = FxHashSet::from_iter(triangles.iter().flat_map(|ring| sides(ring)).map(flat));
    (triangles, edges.iter().filter(|ends| !made.contains(&flat(**ends))).count())
}

/// The winding number of the point that is a third of `thrice`.
fn winding(edges: &[[IVec3; 2]], thrice: IVec2) -> i32 {
    let turn = |ends: &[IVec3; 2]| {
        let [a, b] = ends.map(|end| 3 * end.xz() - thrice);
        match (a.y <= 0, b.y <= 0, a.perp_dot(b)) {
            (true, false, 1..) => 1,
            (false, true, ..0) => -1,
            _ => 0,
        }
    };
    edges.iter().map(turn).sum()
}

fn join(mut rings: Vec<Ring>) -> impl Iterator<Item = Ring> {
    let mut owners = FxHashMap::default();
    let mut shared = Vec::new();
    for (index, ring) in rings.iter().enumerate() {
        for [a, b] in sides(ring) {
            shared.extend(owners.contains_key(&[b, a]).then_some([a, b]));
            owners.insert([a, b], index);
        }
    }
    shared.sort_by_key(|[a, b]| Reverse((*b - *a).xz().length_squared()));
    for [a, b] in shared {
        let (one, other) = (owners[&[a, b]], owners[&[b, a]]);
        // Each from the shared edge's end round to just before its start.
        let opened = |ring: &Ring, first: IVec3| {
            let from = ring.iter().position(|at| *at == first).unwrap_or(0);
            Ring::from_iter(ring.iter().cycle().skip(from).take(ring.len() - 1).copied())
        };
        let both = [opened(&rings[one], b), opened(&rings[other], a)].concat();
        if one != other && both.len() <= MOST_CORNERS && is_convex(&both) {
            sides(&both).for_each(|ends| _ = owners.insert(ends, one));
            (rings[one], rings[other]) = (both, Ring::new());
        }
    }
    rings.into_iter().filter(|ring| !ring.is_empty())
}

fn is_convex(ring: &[IVec3]) -> bool {
    sides(ring).zip(ring.iter().cycle().skip(2)).all(|([a, b], c)| {
        let (before, after) = ((b - a).xz(), (*c - b).xz());
        (before.perp_dot(after), before.dot(after)) > (0, 0)
    })
}

/// Finds what is across each edge.
fn connect(
    settings: &NavigationSettings,
    field: &CompactHeightfield,
    rings: &[(Ring, Cover)],
) -> (Vec<Polygon>, Vec<Edge>) {
    let mut owners = FxHashMap::<_, Vec<_>>::default();
    for (index, (ring, _)) in (0..).zip(rings) {
        sides(ring).for_each(|[a, b]| {
            owners.entry([a.xz(), b.xz()]).or_default().push((index, [a.y, b.y]))
        });
    }
    let (last, step) = (i32::from(settings.tile), i32::from(settings.height_cells()));
    let across = |[a, b]: [IVec3; 2]| {
        let facing = owners.get(&[b.xz(), a.xz()]).into_iter().flatten();
        let mut level =
            facing.filter(|(_, [from, to])| (from - b.y).abs().max((to - a.y).abs()) < step);
        let borders = [
            [a.x, b.x] == [0; 2],
            [a.z, b.z] == [last; 2],
            [a.x, b.x] == [last; 2],
            [a.z, b.z] == [0; 2],
        ];
        let border =
            (0..).zip(borders).find(|(_, is_on)| *is_on).map(|(side, _)| Across::Border(side));
        border.or(level.next().map(|(index, _)| Across::Polygon(*index))).unwrap_or(Across::Wall)
    };
    let (mut polygons, mut edges) = (Vec::new(), Vec::new());
    for (ring, cover) in rings {
        let (first, corner) = (edges.len() as u32, |at: IVec3| [at.x as u16, at.z as u16]);
        edges.extend(sides(ring).map(|[a, b]| Edge {
            from: corner(a),
            height: field.aabb.min.y + (a.y as f32 - 0.5) * field.cell_height,
            across: across([a, b]),
        }));
        let extent =
            [IVec3::min, IVec3::max].map(|pick| corner(ring.iter().copied().fold(ring[0], pick)));
        polygons.push(Polygon { edges: first..edges.len() as u32, cover: *cover, extent });
    }
    (polygons, edges)
}
