//! Walking a straight line over the mesh, from each polygon through the edge that the line leaves by.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Across, Missing, NavMesh, Place, PolygonId};

/// A point that is beyond an edge by less than this, times the edge's length, is on it. In m².
const ON_EDGE: f64 = 1e-7;
/// A line through a corner can go round it, from each polygon to the next, without getting anywhere.
const MOST_STEPS_IN_PLACE: u32 = 32;

/// Where a ray along the mesh ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshRay {
    /// On the mesh.
    pub end: DVec3,
    /// If a wall stopped it, that wall's unit normal in X and Z.
    pub wall: Option<DVec2>,
}

pub struct Stop {
    pub polygon: PolygonId,
    pub point: DVec2,
    pub wall: Option<DVec2>,
}

pub fn trace(
    mesh: &impl NavMesh,
    mut polygon: PolygonId,
    from: DVec2,
    to: DVec2,
) -> Result<Stop, Missing> {
    let (mut tile, mut done, mut in_place) = (mesh.tile(polygon.tile)?, 0.0, 0);
    loop {
        let (edges, mut exit) = (tile.edges_of(polygon.index), None);
        for (edge, [a, b]) in tile.outline(polygon.index).enumerate() {
            let [start, end] = [from, to].map(|point| (b - a).perp_dot(point - a));
            if end < -ON_EDGE && start > end {
                let share = (start / (start - end)).max(done);
                // Edges in one line are left at the same moment, and at a corner a way on beats a wall.
                let along = (from.lerp(to, share) - a).dot(b - a) / a.distance_squared(b);
                let beside = (-along).max(along - 1.0).max(0.0);
                let rank =
                    share + beside + if edges[edge].across == Across::Wall { 1e-9 } else { 0.0 };
                exit = exit.filter(|(least, _, _)| *least <= rank).or(Some((rank, share, edge)));
            }
        }
        let Some((_, share, edge)) = exit else {
            return Ok(Stop { polygon, point: to, wall: None });
        };
        in_place = if share > done + 1e-12 { 0 } else { in_place + 1 };
        let (point, mut next) = (from.lerp(to, share), None);
        match edges[edge].across {
            Across::Polygon(index) => next = Some(PolygonId { index, ..polygon }),
            Across::Wall => {}
            Across::Border(_) => mesh.portals(polygon, edge, |portal| {
                if super::on_segment(portal.ends, point).distance_squared(point) < 1e-10 {
                    next = Some(portal.to);
                }
            })?,
        }
        let Some(next) = next.filter(|_| in_place < MOST_STEPS_IN_PLACE) else {
            let [a, b] = tile.edge_ends(polygon.index, edge);
            return Ok(Stop { polygon, point, wall: Some((b - a).perp().normalize()) });
        };
        if next.tile != polygon.tile {
            tile = mesh.tile(next.tile)?;
        }
        (polygon, done) = (next, share);
    }
}

pub fn slide(mesh: &impl NavMesh, from: Place, mut to: DVec2) -> Result<Place, Missing> {
    let (mut polygon, mut point) = (from.polygon, from.position.xz());
    for _ in 0..3 {
        let stop = trace(mesh, polygon, point, to)?;
        (polygon, point) = (stop.polygon, stop.point);
        let Some(wall) = stop.wall else { break };
        to -= wall * (to - point).dot(wall);
    }
    mesh.place(polygon, point, from.position.y)
}
