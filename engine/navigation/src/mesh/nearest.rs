//! The point of the mesh that is nearest to another.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;

use super::{Missing, NavMesh, Place, Tile};
use crate::settings::NavigationSettings;

/// How far from a point the mesh is looked for, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snap {
    pub across: f64,
    pub up_or_down: f64,
}

impl Snap {
    pub fn usual(settings: &NavigationSettings) -> Self {
        Self {
            across: (3.0 * settings.radius).max(2.0),
            up_or_down: (2.0 * settings.height).max(4.0),
        }
    }

    pub fn to_any_height(self) -> Self {
        Self { up_or_down: f64::INFINITY, ..self }
    }
}

/// A step's height counts for nothing, and a great one for little: a point far over a hillside means the
/// ground below it, and not that further up the slope.
fn remoteness(settings: &NavigationSettings, offset: DVec3) -> f64 {
    let (rise, storeys) = (offset.y.abs(), 2.0 * settings.height);
    let counted = (rise.min(storeys) - settings.climb).max(0.0) + 0.05 * rise;
    offset.xz().length() + counted
}

pub fn nearest(mesh: &impl NavMesh, point: DVec3, snap: Snap) -> Result<Option<Place>, Missing> {
    let settings = mesh.settings();
    let own = settings.tile_at(point.xz());
    let others = settings.tiles_in(Area::around(point.xz(), DVec2::splat(snap.across)));
    let mut best: Option<(f64, Place)> = None;
    for key in std::iter::once(own).chain(others.filter(|key| *key != own)) {
        let limit = best.map_or(f64::INFINITY, |(remoteness, _)| remoteness);
        if settings.tile_area(key).distance_to(point.xz()) <= limit.min(snap.across) {
            let found = nearest_in_tile(settings, mesh.tile(key)?, point, snap);
            best = found.filter(|(remoteness, _)| *remoteness < limit).or(best);
        }
    }
    Ok(best.map(|(_, place)| place))
}

/// With a measure of how far it is.
pub fn nearest_in_tile(
    settings: &NavigationSettings,
    tile: &Tile,
    point: DVec3,
    snap: Snap,
) -> Option<(f64, Place)> {
    let (around, mut best) = (Area::around(point.xz(), DVec2::splat(snap.across)), None);
    for index in (0..tile.polygons.len() as u16).filter(|index| tile.extent(*index).touches(around))
    {
        let closest = tile.closest(index, point.xz());
        let limit = best.map_or(f64::INFINITY, |(remoteness, _)| remoteness);
        if closest.distance(point.xz()) <= limit.min(snap.across) {
            let place = tile.place(index, closest, point.y);
            let (offset, own) =
                (place.position - point, remoteness(settings, place.position - point));
            if offset.y.abs() <= snap.up_or_down && own < limit {
                best = Some((own, place));
            }
        }
    }
    best
}
