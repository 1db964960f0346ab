//! The `[terrain]` table and its layers.

use std::path::Path;

use rainshadow_asset::material::Material;
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table, document};

use super::heights::{self, ParsedHeights};
use super::imagery::{self, NamedImagery};
use super::landscape::{Landscape, Site};
use super::materials;
use crate::assets::AssetCache;
use crate::keys::ground::{COVERAGE, LAYER, MATERIAL, PATCHES, TERRAIN};
use crate::pack::StoredHeights;
use crate::terrain::{BlendRange, MAX_LAYERS, Patches, Terrain, TerrainLayer, narrow_seed};

pub(crate) struct ParsedTerrain<'a> {
    pub terrain: Terrain,
    /// Latitude and longitude, if the heightmap gives them.
    pub location: Option<[f64; 2]>,
    pub imagery: Option<NamedImagery<'a>>,
    pub stored_heights: Option<StoredHeights>,
    /// Its layers are among the terrain's, and its plants are yet to be read.
    pub landscape: Option<Landscape>,
}

pub(crate) fn read<'a>(root: &Table<'a>, assets: &mut AssetCache) -> Result<ParsedTerrain<'a>> {
    let Some(table) = root.table("terrain", TERRAIN)? else {
        let terrain = Terrain::new(heights::flat(None), built_in_layers(assets)?, None);
        return Ok(ParsedTerrain {
            terrain,
            location: None,
            imagery: None,
            stored_heights: None,
            landscape: None,
        });
    };
    let layer_tables = layer_tables(&table, "layers")?;
    let relief = table.number("relief", 0.0..=4.0)?.unwrap_or(0.0) as f32;
    let ParsedHeights { heightfield, info, exaggeration, stored } = heights::read(&table, assets)?;
    let heights = heightfield.with_relief(relief, narrow_seed(assets.seed));
    let location = info.as_ref().and_then(|info| info.location);
    assets.grid = info.and_then(|info| info.grid);
    let imagery = table.read("imagery", |field| imagery::read(field, assets))?;
    let latitude = root.get("sky").and_then(|sky| sky.peek("latitude")?.number(-90.0..=90.0).ok());
    let latitude = location.map(|[latitude, _]| latitude).or(latitude);
    let site =
        Site { latitude, heights: heights.range().map(|end| end / exaggeration), exaggeration };
    let mut landscape = Landscape::read(&table, &site, assets)?;
    let mut layers = match (layer_tables.is_empty() && landscape.is_none(), &imagery) {
        (true, None) => built_in_layers(assets)?,
        (true, Some(_)) => vec![TerrainLayer::new("ground".into(), Material::new())],
        (false, _) => read_layers(&layer_tables, assets)?,
    };
    if let Some(field) = table.get("splat") {
        assign_splat(&field, &mut layers, assets)?;
    }
    landscape.take_if(|_| layers.iter().any(TerrainLayer::lies_everywhere));
    if let Some(landscape) = &mut landscape {
        layers.splice(0..0, landscape_layers(landscape, assets)?);
        if layers.len() > MAX_LAYERS {
            let count = layers.len();
            return Err(table.error(format!(
                "with the landscape's it has {count} layers, and {MAX_LAYERS} is the most"
            )));
        }
    }
    let mut terrain =
        Terrain::new(heights, layers, table.read("holes", |field| assets.mask(field))?);
    let ground = terrain.edit();
    ground.normalise_weights();
    ground.georeference =
        assets.grid.as_ref().and_then(|grid| grid.georeference(ground.heights.size()));
    ground.has_horizon = table.read("horizon", Field::boolean)?.unwrap_or(false);
    ground.exaggeration = exaggeration;
    Ok(ParsedTerrain { terrain, location, imagery, stored_heights: stored, landscape })
}

pub(crate) fn layer_tables<'a>(table: &Table<'a>, key: &str) -> Result<Vec<Table<'a>>> {
    let tables = table.tables(key, &[LAYER, COVERAGE, MATERIAL].concat())?;
    match tables.get(MAX_LAYERS) {
        Some(extra) => {
            Err(extra
                .error(format!("a terrain has at most {MAX_LAYERS} layers, not {}", tables.len())))
        }
        None => Ok(tables),
    }
}

fn landscape_layers(
    landscape: &mut Landscape,
    assets: &mut AssetCache,
) -> Result<Vec<TerrainLayer>> {
    let mut layers = read_layers(&layer_tables(&landscape.root(), "layers")?, assets)?;
    for (name, mask) in landscape.masks.drain(..) {
        if let Some(layer) = layers.iter_mut().find(|layer| layer.name == name) {
            layer.mask = Some(mask);
        }
    }
    Ok(layers)
}

fn built_in_layers(assets: &mut AssetCache) -> Result<Vec<TerrainLayer>> {
    let path = Path::new("built-in layers");
    let document = document::parse(rainshadow_assets::DEFAULT_LAYERS, path)?;
    let root = Field::root(&document, path).table(&["format", "terrain"])?;
    read_layers(&layer_tables(&root.require("terrain")?.table(TERRAIN)?, "layers")?, assets)
}

pub(crate) fn read_layers(
    tables: &[Table<'_>],
    assets: &mut AssetCache,
) -> Result<Vec<TerrainLayer>> {
    tables.iter().enumerate().map(|(index, table)| read_layer(index, table, assets)).collect()
}

fn read_layer(index: usize, table: &Table<'_>, assets: &mut AssetCache) -> Result<TerrainLayer> {
    let name = table.read("name", Field::text)?.map_or_else(|| index.to_string(), str::to_owned);
    let mut layer = TerrainLayer::new(name, materials::read(table, assets)?);
    layer.repeat = table.number("repeat", 0.001..=1e7)?.unwrap_or(layer.repeat);
    layer.tint = table
        .read("tint", |field| field.numbers(0.0..=16.0))?
        .map_or(layer.tint, |tint| tint.map(|c| c as f32));
    layer.anti_tiling = table.read("anti_tiling", Field::boolean)?.unwrap_or(true);
    // A plain colour has no repeat to hide, and stays the colour that was asked for.
    let repeats = layer.material.maps().albedo.as_ref().is_some_and(|albedo| !albedo.is_constant());
    let usual_variation = if layer.anti_tiling && repeats { 0.25 } else { 0.0 };
    layer.variation = table.number("variation", 0.0..=1.0)?.unwrap_or(usual_variation) as f32;

    [layer.slope, layer.altitude] = read_ranges(table)?;
    layer.patches = read_patches(table)?;
    layer.mask = table.read("mask", |field| assets.mask(field))?;
    layer.weight = table.read("weight", |field| assets.mask(field))?;
    Ok(layer)
}

/// The rules of slope and of altitude.
pub(crate) fn read_ranges(table: &Table<'_>) -> Result<[Option<BlendRange>; 2]> {
    let rule = |key: &str, values, usual_blend| -> Result<Option<BlendRange>> {
        let blend = table.number(&format!("{key}_blend"), 0.0..=1e5)?.unwrap_or(usual_blend) as f32;
        let range = |[min, max]: [f64; 2]| BlendRange { min: min as f32, max: max as f32, blend };
        Ok(table.read(key, |field| field.interval(values))?.map(range))
    };
    Ok([rule("slope", 0.0..=90.0, 3.0)?, rule("altitude", -1e9..=1e9, 5.0)?])
}

pub(crate) fn read_patches(table: &Table<'_>) -> Result<Option<Patches>> {
    let Some(patches) = table.table("patches", PATCHES)? else { return Ok(None) };
    Ok(Some(Patches {
        size: patches.number("size", 0.1..=1e6)?.unwrap_or(50.0) as f32,
        cover: patches.number("cover", 0.0..=1.0)?.unwrap_or(0.5) as f32,
    }))
}

/// Hands the channels of the splat maps to the layers, in order.
fn assign_splat(
    field: &Field<'_>,
    layers: &mut [TerrainLayer],
    assets: &mut AssetCache,
) -> Result<()> {
    let mut unassigned = layers.iter_mut();
    for file in field.one_or_more() {
        let mut channels = assets.splat(&file)?;
        // Painting programs add an alpha channel unasked. Full everywhere, it is no weight.
        if channels.get(3).is_some_and(|alpha| alpha.values.iter().all(|value| *value == 255)) {
            channels[3].values.fill(0);
        }
        for channel in channels {
            match unassigned.next() {
                Some(layer) if layer.weight.is_some() => {
                    return Err(
                        file.error(format!("the layer `{}` has a weight of its own", layer.name))
                    );
                }
                Some(layer) => layer.weight = Some(channel),
                None if channel.values.iter().all(|value| *value == 0) => {}
                None => {
                    return Err(
                        file.error("it has more channels in use than there are layers left")
                    );
                }
            }
        }
    }
    Ok(())
}
