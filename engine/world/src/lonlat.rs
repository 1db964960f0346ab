//! The `lonlat` key, which stands for a position.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::COORDINATES;

use crate::terrain::TerrainData;

/// X and Z, from a longitude and a latitude.
pub(crate) fn place(field: &Field<'_>, ground: &TerrainData) -> Result<DVec2> {
    ground.locate(field.numbers(COORDINATES)?.into()).map_err(|cause| field.error(cause))
}

/// `lonlat`, unless the table has the key that it stands for, which then wins.
pub(crate) fn in_place_of<'a>(table: &Table<'a>, [key, lonlat]: [&str; 2]) -> Option<Field<'a>> {
    let field = table.get(lonlat)?;
    match table.get(key) {
        // An override is meant to win.
        Some(other) if other.line().is_some() && field.line().is_some() => {
            log::warn!("{}", field.error(format!("it is not used, as there is a `{key}` too")));
            None
        }
        other => Some(field).filter(|_| other.is_none_or(|other| other.line().is_some())),
    }
}

/// The point that one of two `keys` gives: X, Y and Z, or a longitude, a latitude and perhaps a
/// height. That height counts from the ground unless `above_ground` is false, and is `usual` if it is
/// left out.
pub(crate) fn point(
    table: &Table<'_>,
    keys: [&str; 2],
    usual: f64,
    ground: &TerrainData,
) -> Result<Option<DVec3>> {
    let is_above_ground = table.read("above_ground", Field::boolean)?;
    let (at, is_above_ground) = match in_place_of(table, keys) {
        Some(field) if table.get("parent").is_some() => {
            return Err(field.error("a thing with a `parent` is placed relative to that"));
        }
        Some(field) if field.list()?.len() == 3 => {
            let [longitude, latitude, y] = field.numbers(COORDINATES)?;
            let at =
                ground.locate([longitude, latitude].into()).map_err(|cause| field.error(cause))?;
            (at.extend(y).xzy(), is_above_ground != Some(false))
        }
        Some(field) => (place(&field, ground)?.extend(usual).xzy(), true),
        None => match table.read(keys[0], |field| field.numbers(COORDINATES))? {
            Some(at) => (DVec3::from(at), is_above_ground == Some(true)),
            None => return Ok(None),
        },
    };
    let base = if is_above_ground { ground.heights.height_at(at.xz()).into() } else { 0.0 };
    Ok(Some(at.with_y(at.y + base)))
}
