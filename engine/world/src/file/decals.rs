//! The `[[decals]]` and `[[scatter]]` tables.

use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::COORDINATES;

use super::materials;
use crate::assets::AssetCache;
use crate::decals::{DECAL_SIZES, Decal, DecalEntry, Scatter};
use crate::keys::ground::{MATERIAL, SCATTER};
use crate::lonlat;
use crate::registry::ReadContext;
use crate::terrain::TerrainData;

/// The scatter rules, which lie in no cell.
pub(crate) fn read_scatters(
    root: &Table<'_>,
    assets: &mut AssetCache,
    ground: &TerrainData,
) -> Result<Vec<DecalEntry>> {
    let entry = |(index, table): (usize, &Table<'_>)| {
        let entry = scatter(index, table, assets)?.into_entry(ground.heights.size());
        entry.map_err(|error| table.error(error))
    };
    root.tables("scatter", &[SCATTER, MATERIAL].concat())?.iter().enumerate().map(entry).collect()
}

pub(super) fn order(table: &Table<'_>) -> Result<i32> {
    Ok(table.read("order", |field| field.integer(-1e9..=1e9))?.unwrap_or(0) as i32)
}

pub(crate) fn read(table: &Table<'_>, context: &mut ReadContext<'_>) -> Result<DecalEntry> {
    let assets = &mut *context.assets;
    let [x, z] = match lonlat::in_place_of(table, ["position", "lonlat"]) {
        Some(field) => lonlat::place(&field, &context.terrain.data)?.into(),
        None => table.read("position", |field| field.numbers(COORDINATES))?.unwrap_or([0.0; 2]),
    };
    let [width, depth] = table.read("size", |field| field.pair(DECAL_SIZES))?.unwrap_or([1.0; 2]);
    let rotation = table.number("rotation", -1e9..=1e9)?.unwrap_or(0.0);
    let decal = Decal::new(materials::read(table, assets)?)
        .at(x, z)
        .size(width, depth)
        .rotation(rotation)
        .order(order(table)?);
    let decal = match table.get("mesh") {
        Some(field) => decal.mesh(assets.mesh(&field)?),
        None => decal,
    };
    decal.into_entry().map_err(|error| table.error(error))
}

fn scatter(index: usize, table: &Table<'_>, assets: &mut AssetCache) -> Result<Scatter> {
    let density = table.number("density", 1e-9..=10_000.0)?.unwrap_or(1.0);
    let seed = table.read("seed", Field::seed)?.unwrap_or(index as u64);
    let mut scatter =
        Scatter::new(materials::read(table, assets)?, density).seed(seed).order(order(table)?);
    for field in table.get("mesh").iter().flat_map(Field::one_or_more) {
        scatter = scatter.mesh(assets.mesh(&field)?);
    }
    if let Some([smallest, largest]) = table.read("size", |field| field.pair(DECAL_SIZES))? {
        scatter = scatter.size(smallest, largest);
    }
    if let Some([min, max]) = table.read("slope", |field| field.interval(0.0..=90.0))? {
        scatter = scatter.slope(min, max);
    }
    if let Some([min, max]) = table.read("altitude", |field| field.interval(-1e9..=1e9))? {
        scatter = scatter.altitude(min, max);
    }
    if let Some(mask) = table.read("mask", |field| assets.mask(field))? {
        scatter = scatter.with_mask(mask);
    }
    Ok(scatter)
}
