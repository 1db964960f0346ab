//! The `[[decals]]`, `[[splines]]` and `[[scatter]]` tables.

use std::collections::HashMap;

use glam::DVec2;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::COORDINATES;

use super::lengths::LengthLimit;
use super::materials::{self, MATERIAL_KEYS};
use crate::assets::AssetCache;
use crate::decals::{DECAL_SIZES, Decal, DecalEntry, Scatter, Spline};
use crate::terrain::TerrainData;

pub(crate) const KEYS: &[&str] = &["mesh", "position", "size", "rotation", "opacity", "order"];

/// The scatter rules and the splines, which lie in no cell.
pub(crate) fn read_rules(
    root: &Table<'_>,
    assets: &mut AssetCache,
    ground: &TerrainData,
) -> Result<Vec<DecalEntry>> {
    let tables = |key, own: &[&str]| {
        root.tables(key, &[own, MATERIAL_KEYS, &["name", "opacity", "order"]].concat())
    };
    let scatters =
        tables("scatter", &["mesh", "density", "size", "slope", "altitude", "mask", "seed"])?;
    let splines = tables(
        "splines",
        &["points", "follows", "offset", "width", "repeat", "softness", "level", "shoulder"],
    )?;
    let mut named = HashMap::new();
    for table in &splines {
        if let Some((name, points)) =
            table.get("name").and_then(|name| name.text().ok()).zip(table.get("points"))
        {
            named.entry(name.to_ascii_lowercase()).or_insert((name, points));
        }
    }
    let (mut lengths, mut courses) = (LengthLimit::of_splines(ground), Vec::new());
    for table in &splines {
        courses.push(lengths.read_points(&points(table, &named)?)?);
    }

    let mut entries = Vec::new();
    for (index, table) in scatters.iter().enumerate() {
        let entry = scatter(index, table, assets)?.into_entry(ground.heights.size());
        entries.push(entry.map_err(|error| table.error(error))?);
    }
    for (table, points) in splines.iter().zip(courses) {
        let entry = spline(table, points, assets)?.into_entry(ground);
        entries.push(entry.map_err(|error| table.error(error))?);
    }
    Ok(entries)
}

fn order(table: &Table<'_>) -> Result<i32> {
    Ok(table.read("order", |field| field.integer(-1e9..=1e9))?.unwrap_or(0) as i32)
}

pub(crate) fn read(table: &Table<'_>, assets: &mut AssetCache) -> Result<DecalEntry> {
    let [x, z] = table.read("position", |field| field.numbers(COORDINATES))?.unwrap_or([0.0; 2]);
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

/// The spline's own points, or those of the one that it follows.
fn points<'a>(table: &Table<'a>, named: &HashMap<String, (&str, Field<'a>)>) -> Result<Field<'a>> {
    let Some(follows) = table.get("follows") else { return table.require("points") };
    if table.get("points").is_some() {
        return Err(follows.error("a spline has points or follows another, not both"));
    }
    let name = follows.text()?;
    let (_, points) = named.get(&name.to_ascii_lowercase()).ok_or_else(|| {
        let mut names = Vec::from_iter(named.values().map(|(name, _)| *name));
        names.sort_unstable();
        follows.error(unknown("value", name, &names))
    })?;
    Ok(points.clone())
}

fn spline(table: &Table<'_>, points: Vec<DVec2>, assets: &mut AssetCache) -> Result<Spline> {
    let width = table.number("width", DECAL_SIZES)?.unwrap_or(4.0);
    let mut spline = Spline::new(materials::read(table, assets)?, points, width)
        .order(order(table)?)
        .offset(table.number("offset", -1000.0..=1000.0)?.unwrap_or(0.0));
    if let Some(repeat) = table.number("repeat", DECAL_SIZES)? {
        spline = spline.repeat(repeat);
    }
    if let Some(softness) = table.number("softness", 0.0..=width / 2.0)? {
        spline = spline.softness(softness);
    }
    let shoulder = table.number("shoulder", 0.0..=1000.0)?.unwrap_or((2.0 * width).min(1000.0));
    Ok(if table.read("level", Field::boolean)? == Some(true) {
        spline.level(shoulder)
    } else {
        spline
    })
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
