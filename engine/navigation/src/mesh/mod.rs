//! The navigation mesh: tiles of convex polygons, and the queries that need no search.
//!
//! A tile never changes and holds no link to its neighbours. Where a polygon meets the tile's border,
//! what lies across is found by the overlap of edges when it is asked for. So any tile can come, go or be
//! replaced alone, and a query that needs one that is absent says which.

mod flood;
mod nearest;
mod surface;
mod tile;
mod walk;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::settings::NavigationSettings;
pub use nearest::{Snap, nearest_in_tile};
pub use surface::{FloorSample, Surface};
pub use tile::{Across, Cover, Edge, Polygon, SIDES, Tile};
pub use walk::MeshRay;

/// The tile that a query could not go on without.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Missing(pub IVec2);

/// Names a polygon, for as long as its tile is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PolygonId {
    pub tile: IVec2,
    pub index: u16,
}

/// A point on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub position: DVec3,
    pub polygon: PolygonId,
    /// The fingerprint of the tile that the polygon was in.
    pub fingerprint: u32,
}

/// A way from one polygon into another.
#[derive(Clone, Copy)]
pub struct Portal {
    pub to: PolygonId,
    /// Its left and its right end, for one who goes through. Left is where [`DVec2::perp`] points.
    pub ends: [DVec2; 2],
}

/// Something that has tiles.
pub trait NavMesh: Sized {
    fn settings(&self) -> &NavigationSettings;

    fn tile(&self, key: IVec2) -> Result<&Tile, Missing>;

    /// The nearest point of the mesh, if any is within reach.
    fn nearest(&self, point: DVec3, snap: Snap) -> Result<Option<Place>, Missing> {
        nearest::nearest(self, point, snap)
    }

    /// The same place in a tile that may have been rebuilt. It is `None` if the floor has gone.
    fn refresh(&self, place: Place) -> Result<Option<Place>, Missing> {
        if self.tile(place.polygon.tile)?.fingerprint == place.fingerprint {
            return Ok(Some(place));
        }
        self.nearest(place.position, Snap::usual(self.settings()).to_any_height())
    }

    /// Goes straight towards `to`, as far as the first wall.
    fn ray(&self, from: Place, to: DVec2) -> Result<(Place, Option<DVec2>), Missing> {
        let stop = walk::trace(self, from.polygon, from.position.xz(), to)?;
        Ok((self.place(stop.polygon, stop.point, from.position.y)?, stop.wall))
    }

    /// Takes a short step towards `to`, and slides along the walls that it meets.
    fn slide(&self, from: Place, to: DVec2) -> Result<Place, Missing> {
        walk::slide(self, from, to)
    }

    /// Whether all that can be walked to from a place lies within `radius` of it, as inside a closed house.
    fn is_shut_in(&self, place: Place, radius: f64) -> Result<bool, Missing> {
        flood::is_shut_in(self, place, radius)
    }

    /// A point within `radius` that can be walked to without leaving that circle by more than a polygon.
    fn random_point(&self, from: Place, radius: f64, seed: u64) -> Result<Place, Missing> {
        flood::random_point(self, from, radius, seed)
    }

    /// A point of a polygon with its height. Of several floors it takes the one nearest to the polygon's
    /// own plane, unless it is a step or two from `near`.
    fn place(&self, polygon: PolygonId, point: DVec2, near: f64) -> Result<Place, Missing> {
        Ok(self.tile(polygon.tile)?.place(polygon.index, point, near))
    }

    /// Shows `visit` each way through one edge of a polygon. An edge on a tile's border may have several.
    fn portals(
        &self,
        from: PolygonId,
        edge: usize,
        mut visit: impl FnMut(Portal),
    ) -> Result<(), Missing> {
        let tile = self.tile(from.tile)?;
        let [right, left] = tile.edge_ends(from.index, edge);
        let side = match tile.edges_of(from.index)[edge].across {
            Across::Wall => return Ok(()),
            Across::Polygon(index) => {
                visit(Portal { to: PolygonId { index, ..from }, ends: [left, right] });
                return Ok(());
            }
            Across::Border(side) => usize::from(side),
        };
        let (other, axis) = (self.tile(from.tile + SIDES[side])?, 1 - side % 2);
        for &(index, facing) in &other.borders[(side + 2) % 4] {
            let [one, two] = other.edge_ends(index, facing.into()).map(|end| end[axis]);
            let ends = [left, right].map(|mut end| {
                end[axis] = end[axis].clamp(one.min(two), one.max(two));
                end
            });
            let is_level = || {
                let middle = ends[0].midpoint(ends[1]);
                let [here, there] = [(tile, from.index), (other, index)]
                    .map(|(tile, index)| tile.place(index, middle, f64::NAN).position.y);
                (here - there).abs() <= self.settings().climb + self.settings().cell[1]
            };
            let is_ground = !(tile.cover(from.index).is_floor || other.cover(index).is_floor);
            if ends[0] != ends[1] && (is_ground || is_level()) {
                visit(Portal { to: PolygonId { tile: other.key, index }, ends });
            }
        }
        Ok(())
    }
}

/// The point of a segment that is nearest to `point`.
pub fn on_segment([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let along = to - from;
    from + along * ((point - from).dot(along) / along.length_squared().max(1e-18)).clamp(0.0, 1.0)
}
