//! One square of the mesh. Seen from above its polygons are convex, and each has its inside on the left
//! of its edges.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use glam::{DVec2, IVec2, Vec3Swizzles};
use rainshadow_core::geometry::Area;

use super::{Place, PolygonId, Surface, on_segment};
use crate::settings::NavigationSettings;

/// Towards the neighbour on each side.
pub const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// What lies on the other side of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Across {
    Wall,
    Polygon(u16),
    /// One of the [`SIDES`].
    Border(u8),
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// Its first corner, in voxels from the tile's.
    pub from: [u16; 2],
    /// Of that corner, to the nearest voxel.
    pub height: f32,
    pub across: Across,
}

/// What a polygon lies on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Cover {
    pub is_road: bool,
    /// It is more than a step from the terrain.
    pub is_floor: bool,
}

pub struct Polygon {
    pub edges: Range<u32>,
    pub cover: Cover,
    /// The least and the greatest corner, in voxels.
    pub extent: [[u16; 2]; 2],
}

pub struct Tile {
    pub key: IVec2,
    /// A hash of its polygons, so that one that is built again is known to be the same.
    pub fingerprint: u32,
    pub polygons: Box<[Polygon]>,
    /// For each side, the polygons that lie along it, each with that edge's number.
    pub borders: [Box<[(u16, u8)]>; 4],
    edges: Box<[Edge]>,
    surface: Surface,
    /// Its first corner, in voxels. Whole numbers, so that neighbours agree exactly on their border.
    origin: DVec2,
    cell: f64,
}

impl Tile {
    pub fn new(
        settings: &NavigationSettings,
        key: IVec2,
        (polygons, edges): (Vec<Polygon>, Vec<Edge>),
        surface: Surface,
    ) -> Self {
        let (mut borders, mut hasher) =
            ([const { Vec::new() }; 4], rustc_hash::FxHasher::default());
        for (index, polygon) in (0..).zip(&polygons) {
            let own = &edges[polygon.edges.start as usize..polygon.edges.end as usize];
            for (number, edge) in (0..).zip(own) {
                (edge.from, edge.height.to_bits(), edge.across, polygon.cover).hash(&mut hasher);
                if let Across::Border(side) = edge.across {
                    borders[usize::from(side)].push((index, number));
                }
            }
        }
        (settings.tile, settings.cell[0].to_bits()).hash(&mut hasher);
        Self {
            key,
            fingerprint: (hasher.finish() >> 32) as u32,
            polygons: polygons.into(),
            borders: borders.map(Into::into),
            edges: edges.into(),
            surface,
            origin: key.as_dvec2() * f64::from(settings.tile),
            cell: settings.cell[0],
        }
    }

    /// One with nowhere to stand.
    pub fn empty(settings: &NavigationSettings, key: IVec2) -> Self {
        Self::new(settings, key, Default::default(), Surface::default())
    }

    pub fn bytes(&self) -> usize {
        let borders: usize = self.borders.iter().map(|side| size_of_val(&side[..])).sum();
        let polygons = size_of_val(&self.polygons[..]) + size_of_val(&self.edges[..]);
        size_of::<Self>() + borders + polygons + self.surface.bytes()
    }

    #[inline]
    pub fn edges_of(&self, polygon: u16) -> &[Edge] {
        let Range { start, end } = self.polygons[usize::from(polygon)].edges;
        &self.edges[start as usize..end as usize]
    }

    #[inline]
    pub fn cover(&self, polygon: u16) -> Cover {
        self.polygons[usize::from(polygon)].cover
    }

    #[inline]
    pub fn point(&self, [x, z]: [u16; 2]) -> DVec2 {
        (self.origin + DVec2::new(x.into(), z.into())) * self.cell
    }

    #[inline]
    pub fn edge_ends(&self, polygon: u16, edge: usize) -> [DVec2; 2] {
        let edges = self.edges_of(polygon);
        [&edges[edge], edges.get(edge + 1).unwrap_or(&edges[0])].map(|edge| self.point(edge.from))
    }

    /// The ends of each of a polygon's edges.
    #[inline]
    pub fn outline(&self, polygon: u16) -> impl Iterator<Item = [DVec2; 2]> {
        (0..self.edges_of(polygon).len()).map(move |edge| self.edge_ends(polygon, edge))
    }

    pub fn extent(&self, polygon: u16) -> Area {
        let [min, max] = self.polygons[usize::from(polygon)].extent.map(|at| self.point(at));
        Area { min, max }
    }

    /// The point of a polygon that is nearest to `point`, seen from above.
    pub fn closest(&self, polygon: u16, point: DVec2) -> DVec2 {
        let facing = self.outline(polygon).filter(|[a, b]| (*b - *a).perp_dot(point - *a) < 0.0);
        let nearest = facing.map(|ends| on_segment(ends, point));
        let order =
            |a: &DVec2, b: &DVec2| a.distance_squared(point).total_cmp(&b.distance_squared(point));
        nearest.min_by(order).unwrap_or(point)
    }

    /// See [`NavMesh::place`](super::NavMesh::place).
    #[inline]
    pub fn place(&self, index: u16, point: DVec2, near: f64) -> Place {
        let floor = self.cover(index).is_floor.then(|| {
            let plane = self.plane_height(index, point);
            if (near - plane).abs() < self.surface.step.into() { near } else { plane }
        });
        let height = self.surface.height(point / self.cell - self.origin, floor);
        let polygon = PolygonId { tile: self.key, index };
        Place { position: point.extend(height).xzy(), polygon, fingerprint: self.fingerprint }
    }

    /// Between a polygon's corners, by Wachspress coordinates that are kept from dividing by zero.
    fn plane_height(&self, polygon: u16, point: DVec2) -> f64 {
        let edges = self.edges_of(polygon);
        let depth = |edge: usize| {
            let [a, b] = self.edge_ends(polygon, edge);
            (b - a).perp_dot(point - a).max(1e-6)
        };
        let (mut sum, mut weights, mut before) = (0.0, 0.0, edges.len() - 1);
        for (edge, own) in edges.iter().enumerate() {
            let ([a, b], [_, c]) = (self.edge_ends(polygon, before), self.edge_ends(polygon, edge));
            let weight = (b - a).perp_dot(c - b).max(1e-9) / (depth(before) * depth(edge));
            (sum, weights, before) = (sum + weight * f64::from(own.height), weights + weight, edge);
        }
        sum / weights
    }
}
