//! The `[[biomes]]` tables, and the biome files that they name.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, Vec2};
use rainshadow_asset::mask::Mask;
use rainshadow_asset::texture::to_byte;
use rainshadow_core::error::Result;
use rainshadow_core::fields::document::{self, Node};
use rainshadow_core::fields::{BUILT_IN, Field, Table};
use rainshadow_core::math::smoothstep;
use rayon::prelude::*;

use super::foliage::{self, SpeciesEntry};
use super::lakes;
use super::vectors::VectorCache;
use super::{coverage, terrain, weather};
use crate::assets::{AssetCache, FileSource};
use crate::keys::{BIOME_FILE, ground::COVERAGE, plants::BIOME};
use crate::outline::Outline;
use crate::terrain::{MAX_LAYERS, PlacedMask, TerrainData, fbm_noise, narrow_seed, wander};
use crate::weather::{Climate, Region};

/// The newest format of biome file that this release reads.
const FORMAT: u32 = 1;
const MAX_BIOMES: usize = 64;
/// Along each side of the map of where a biome lies, unless its own mask is finer.
const MAP_TEXELS: u32 = 512;
const WEATHER_TRANSITION: Duration = Duration::from_secs(20);

/// A biome's file, and the table that places it.
pub(crate) struct Biome<'a> {
    placement: Table<'a>,
    document: Node,
    path: PathBuf,
}

pub(crate) fn open<'a>(root: &Table<'a>, source: &FileSource) -> Result<Vec<Biome<'a>>> {
    let tables = root.tables("biomes", &[BIOME, COVERAGE].concat())?;
    if let Some(extra) = tables.get(MAX_BIOMES) {
        return Err(extra.error(format!("a world has at most {MAX_BIOMES} biomes")));
    }
    let open = |placement: Table<'a>| {
        let field = placement.require("biome")?;
        let name = &field.file_name()?;
        let (text, path) = if name.starts_with(BUILT_IN) {
            (field.choice(rainshadow_assets::BIOMES)?.to_owned(), PathBuf::from(name))
        } else {
            (source.read_text(name).map_err(|error| field.error(error))?, source.path(name))
        };
        Ok(Biome { placement, document: document::parse_part(&text, &path, name)?, path })
    };
    tables.into_iter().map(open).collect()
}

/// Adds the biomes' layers and weathers, and returns their species.
pub(crate) fn place<'a>(
    biomes: &'a [Biome<'_>],
    (assets, vectors): (&mut AssetCache, &VectorCache),
    ground: &mut TerrainData,
    climate: &mut Climate,
    seed: u64,
) -> Result<Vec<SpeciesEntry<'a>>> {
    let mut maps = Vec::new();
    for (index, biome) in biomes.iter().enumerate() {
        maps.push(map(
            &biome.placement,
            (assets, vectors),
            ground,
            narrow_seed(seed).wrapping_add(1000 + 16 * index as u32),
        )?);
    }
    let (mut entries, mut regions, mut prefixes) = (Vec::new(), Vec::new(), Vec::new());
    for (index, Biome { placement, document, path }) in biomes.iter().enumerate() {
        let root = Field::root(document, path);
        super::check_format(&root, FORMAT)?;
        let root = root.table(BIOME_FILE)?;
        root.require("format")?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name =
            placement.read("name", Field::text)?.unwrap_or(stem.trim_start_matches(BUILT_IN));
        let prefix = format!("{name}/");
        if prefixes.contains(&prefix) {
            return Err(
                placement.error(format!("two biomes are named `{name}`: give one a `name`"))
            );
        }

        let shown = PlacedMask {
            mask: Arc::new(uncovered(&maps[index], &maps[index + 1..])),
            area: ground.heights.area(),
        };
        entries.extend(foliage::entries(&root, &prefix, Some(&shown))?);
        if placement.read("layers", Field::boolean)? != Some(false) {
            for mut layer in terrain::read_layers(&terrain::layer_tables(&root, "layers")?, assets)?
            {
                layer.name.insert_str(0, &prefix);
                layer.mask = Some(layer.mask.map_or_else(
                    || (*shown.mask).clone(),
                    |own| product(&own, &shown.mask, |share| share),
                ));
                ground.layers.push(layer);
            }
        }
        if ground.layers.len() > MAX_LAYERS {
            let cause = format!(
                "its layers bring the terrain's to {}, and {MAX_LAYERS} is the most",
                ground.layers.len()
            );
            return Err(placement.error(cause));
        }
        let weather = match placement.get("weather") {
            Some(field) if field.boolean().is_ok() => {
                root.get("weather").filter(|_| field.boolean().is_ok_and(|is_on| is_on))
            }
            own => own.or(root.get("weather")),
        };
        if let Some(field) = weather {
            let (weather, area) = (weather::find(&field, &climate.catalogue)?, shown.area);
            regions.push(Region {
                area,
                radius: 0.0,
                mask: Some(shown),
                weather,
                strength: 1.0,
                transition: WEATHER_TRANSITION,
            });
        }
        prefixes.push(prefix);
    }
    ground.resize_masks([1, 1]);
    climate.plan.regions.splice(0..0, regions);
    Ok(entries)
}

/// `value` is given places from (0, 0) to (1, 1).
fn paint(size: [u32; 2], value: impl Fn(DVec2) -> f32 + Sync) -> Mask {
    let [width, height] = size;
    let place = |index: u32| {
        (DVec2::new((index % width).into(), (index / width).into()) + 0.5)
            / DVec2::new(width.into(), height.into())
    };
    Mask {
        size,
        values: (0..width * height)
            .into_par_iter()
            .map(|index| to_byte(value(place(index))))
            .collect(),
    }
}

fn product(mask: &Mask, other: &Mask, factor: impl Fn(f32) -> f32 + Sync) -> Mask {
    if mask.size == other.size {
        let share = |value: &u8| f32::from(*value) / 255.0;
        let pairs = mask.values.iter().zip(&other.values);
        let values = pairs.map(|(own, other)| to_byte(share(own) * factor(share(other))));
        return Mask { size: mask.size, values: values.collect() };
    }
    let size = [0, 1].map(|axis| mask.size[axis].max(other.size[axis]));
    paint(size, |place| mask.sample(place) * factor(other.sample(place)))
}

/// What later biomes leave of one.
fn uncovered(mask: &Mask, later: &[Mask]) -> Mask {
    later.iter().fold(mask.clone(), |left, other| product(&left, other, |share| 1.0 - share))
}

/// Where a placement's rules allow its biome.
fn map(
    table: &Table<'_>,
    (assets, vectors): (&mut AssetCache, &VectorCache),
    ground: &TerrainData,
    seed: u32,
) -> Result<Mask> {
    let (zone, patches) = (weather::zone(table, Some(ground))?, terrain::read_patches(table)?);
    let [slope, altitude] = terrain::read_ranges(table)?;
    let mask = table.read("mask", |field| assets.mask(field))?;
    let blend = table.number("blend", 0.01..=1e5)?.unwrap_or(30.0);
    let outline = match vectors.of(table, &["points"], ground)? {
        Some(all) => Some(Outline::new(all.polygons(table)?.into_iter().map(|(rings, _)| rings))),
        None => table.read("points", lakes::read_ring)?.map(|ring| Outline::new([&[ring][..]])),
    };
    let mask = match outline {
        Some(outline) => {
            let within = coverage::mask(&outline, blend, ground.heights.size());
            Some(mask.map(|own| product(&own, &within, |share| share)).unwrap_or(within))
        }
        None => mask,
    };
    let size =
        mask.as_ref().map_or([MAP_TEXELS; 2], |mask| mask.size.map(|side| side.max(MAP_TEXELS)));
    Ok(paint(size, |place| {
        let position = place * ground.heights.size();
        let mut share = mask.as_ref().map_or(1.0, |mask| mask.sample(place));
        if let Some((area, radius)) = zone {
            let outside = (area.min - position).max(position - area.max);
            let beyond = (outside.max(DVec2::ZERO).length() + outside.max_element().min(0.0)
                - radius)
                / blend;
            let stray = || {
                fbm_noise(position, 3.0 * blend as f32, 3, Vec2::splat(0.6), seed)
                    .x
                    .clamp(-0.6, 0.6)
            };
            share *= if beyond.abs() < 1.0 {
                smoothstep(0.4, -0.4, beyond as f32 + stray())
            } else {
                f32::from(beyond < 0.0)
            };
        }
        if share > 0.0 && slope.or(altitude).is_some() {
            let (spot, wander) = (ground.spot(position), wander(position, seed));
            share *= slope.map_or(1.0, |rule| rule.share(spot.slope, wander.x))
                * altitude.map_or(1.0, |rule| rule.share(spot.altitude, wander.y));
        }
        patches
            .filter(|_| share > 0.0)
            .map_or(share, |patches| share * patches.share(position, seed.wrapping_add(8)))
    }))
}
