//! The `[[foliage]]` tables.

use rainshadow_asset::mask::Mask;
use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};

use super::terrain::read_patches;
use crate::assets::AssetCache;
use crate::foliage::{Affinity, Appearance, MAX_SPECIES, Species, SpeciesSet, dependents_first};
use crate::keys::plants::{NEAR, SPECIES};
use crate::terrain::{PlacedMask, TerrainData};

/// The most candidates that the rules of affinity may call for around one point.
const MAX_CANDIDATES: f64 = 250_000.0;
/// The most candidates of one species around a camera.
const MAX_IN_REACH: f64 = 2e6;

/// A species' table, and what its biome adds.
pub(crate) struct SpeciesEntry<'a> {
    table: Table<'a>,
    /// Goes before its name, and before the names that it gives.
    prefix: String,
    mask: Option<PlacedMask>,
}

pub(crate) fn entries<'a>(
    parent: &Table<'a>,
    prefix: &str,
    mask: Option<&PlacedMask>,
) -> Result<Vec<SpeciesEntry<'a>>> {
    let entry = |table| SpeciesEntry { table, prefix: prefix.to_owned(), mask: mask.cloned() };
    Ok(parent.tables("foliage", SPECIES)?.into_iter().map(entry).collect())
}

pub(crate) fn read(
    entries: &[SpeciesEntry<'_>],
    assets: &mut AssetCache,
    ground: &TerrainData,
) -> Result<SpeciesSet> {
    if let Some(extra) = entries.get(MAX_SPECIES) {
        return Err(extra.table.error(format!("a world has at most {MAX_SPECIES} species")));
    }
    let mut names = Vec::new();
    for (index, SpeciesEntry { table, prefix, .. }) in entries.iter().enumerate() {
        let name =
            format!("{prefix}{}", table.read("name", Field::text)?.unwrap_or(&index.to_string()));
        if names.contains(&name) {
            return Err(table.error(format!("two species are named `{name}`")));
        }
        names.push(name);
    }
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let read = |(entry, name): (_, &&str)| read_species(entry, name, &names, assets, ground);
    let species = entries.iter().zip(&names).map(read).collect::<Result<Vec<_>>>()?;

    let near = |index: usize| entries[index].table.require("near");
    let order = dependents_first(&species).or_else(|cycle| {
        let path = Vec::from_iter(cycle.iter().map(|index| names[*index])).join(" → ");
        Err(near(cycle[0])?.error(format!("a cycle: {path}")))
    })?;
    let species_set = SpeciesSet { species, order };
    if let Some(index) =
        (0..entries.len()).find(|index| species_set.candidates(*index, 0.0) > MAX_CANDIDATES)
    {
        return Err(near(index)?.error(format!(
            "these distances span more than {MAX_CANDIDATES} plants of other species"
        )));
    }
    Ok(species_set)
}

/// A name within the biome, or else in the world.
fn find(what: &str, field: &Field<'_>, prefix: &str, names: &[&str]) -> Result<usize> {
    let text = field.text()?;
    let found = [format!("{prefix}{text}"), text.to_owned()]
        .iter()
        .find_map(|wanted| names.iter().position(|name| name == wanted));
    found.ok_or_else(|| field.error(unknown(what, text, names)))
}

fn read_affinity(table: &Table<'_>, prefix: &str, names: &[&str]) -> Result<Affinity> {
    let species = find("species", &table.require("species")?, prefix, names)?;
    let min = table.number("min", 0.0..=1000.0)?;
    let max = table.number("max", min.unwrap_or(0.0)..=1000.0)?;
    if min.or(max).is_none() {
        return Err(table.error("give `min`, `max` or both"));
    }
    Ok(Affinity { species, min: min.unwrap_or(0.0), max })
}

fn read_species(
    SpeciesEntry { table, prefix, mask }: &SpeciesEntry<'_>,
    name: &str,
    names: &[&str],
    assets: &mut AssetCache,
    ground: &TerrainData,
) -> Result<Species> {
    let model_field = table.require("model")?;
    let model = assets.plant(&model_field)?;
    let span = |key, range: std::ops::RangeInclusive<f64>, usual: [f64; 2]| -> Result<[f32; 2]> {
        let read = |field: &Field<'_>| {
            if field.is_number() { field.pair(range) } else { field.interval(range) }
        };
        Ok(table.read(key, read)?.unwrap_or(usual).map(|end| end as f32))
    };
    let interval = |key, range: std::ops::RangeInclusive<f64>| -> Result<[f32; 2]> {
        let ends = table.read(key, |field| field.interval(range.clone()))?;
        Ok(ends.unwrap_or(range.into_inner().into()).map(|end| end as f32))
    };
    let density = table.number("density", 0.0..=1000.0)?.unwrap_or(0.1);
    let spacing =
        table.number("spacing", 0.0..=10_000.0)?.unwrap_or(0.2 / density.sqrt().max(1e-4));
    let most = 1.0 / (spacing * spacing);
    if density > most * (1.0 + 1e-9) {
        log::warn!(
            "{}",
            table.error(format!("this spacing leaves room for a density of only {most:.2e}"))
        );
    }

    let density = density.min(most);
    let fits_whole = density * ground.heights.size().element_product() <= MAX_IN_REACH;
    let farthest = if fits_whole {
        f64::INFINITY
    } else {
        (MAX_IN_REACH / (std::f64::consts::PI * density)).sqrt()
    };
    if let Some(field) = table
        .get("distance")
        .filter(|field| field.number(0.0..=farthest).is_err() && field.is_number())
    {
        log::warn!(
            "{}",
            field.error(format!(
                "at this density, plants are drawn no farther than {farthest:.0} m"
            ))
        );
    }

    let mut masks = Vec::from_iter(mask.clone());
    match (table.get("mask"), table.get("mask_area")) {
        (Some(field), area) => {
            let area = area.map_or(Ok(ground.heights.area()), |area| area.area())?;
            masks.push(PlacedMask { mask: Arc::new(assets.mask(&field)?), area });
        }
        (None, Some(area)) => return Err(area.error("there is no `mask` to stretch over it")),
        (None, None) => {}
    }
    if let Some(area) = table.read("area", Field::area)? {
        masks.push(PlacedMask { mask: Arc::new(Mask::filled([1; 2], u8::MAX)), area });
    }
    let layer_names = Vec::from_iter(ground.layers.iter().map(|layer| layer.name.as_str()));
    let layers = table
        .get("layers")
        .iter()
        .flat_map(Field::one_or_more)
        .map(|layer| find("layer", &layer, prefix, &layer_names))
        .collect::<Result<_>>()?;
    let near = table.tables("near", NEAR)?;

    let scale = span("scale", 0.001..=1000.0, [0.8, 1.2])?;
    let size = f64::from(model.size() * scale[1]);
    let is_grass = model_field.text()? == "builtin:grass";
    let look = Appearance {
        tint: table
            .read("tint", |field| field.numbers(0.0..=16.0))?
            .map_or(DVec3::ONE, DVec3::from)
            .as_vec3(),
        sway: table.number("sway", 0.0..=10.0)?.unwrap_or(model.has_leaves().into()) as f32,
        ground_colour: table.number("ground_colour", 0.0..=1.0)?.unwrap_or(is_grass.into()) as f32,
        // A forest still shows when its trees are specks, but a tuft is soon lost in the ground's texture.
        distance: table
            .number("distance", 1.0..=20_000.0)?
            .unwrap_or((size * (40.0 + 25.0 * size)).clamp(15.0, 10_000.0)),
        farthest,
        casts_shadow: table
            .read("casts_shadow", Field::boolean)?
            .unwrap_or(size > 1.0 && !is_grass),
        is_grass,
    };
    Ok(Species {
        name: name.into(),
        density,
        spacing,
        scale,
        tilt: span("tilt", 0.0..=60.0, [0.0, 3.0])?,
        follows_slope: table.number("follows_slope", 0.0..=1.0)?.unwrap_or(f64::from(size < 2.0))
            as f32,
        slope: interval("slope", 0.0..=90.0)?,
        altitude: interval("altitude", -1e9..=1e9)?,
        layers,
        masks,
        patches: read_patches(table)?,
        is_wild: table.read("wild", Field::boolean)?.unwrap_or(true),
        near: near.iter().map(|rule| read_affinity(rule, prefix, names)).collect::<Result<_>>()?,
        shore: table.number("shore", 0.0..=1000.0)?,
        clearance: table
            .number("clearance", 0.0..=1000.0)?
            .unwrap_or((0.6 * model.radius * scale[1]).min(10.0).into()),
        model,
        look,
    })
}
