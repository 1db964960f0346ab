//! The keys of `[terrain]` that turn a heightmap's values into metres.

use glam::{DVec2, UVec2};
use rainshadow_asset::import::raster::{RasterOptions, RawLayout, RawSample};
use rainshadow_asset::import::{
    HeightEncoding, HeightSource, HeightStatistics, Heightmap, HeightmapInfo, HeightmapOptions,
    MAX_HEIGHTMAP_SIDE,
};
use rainshadow_core::error::{Result, range_fault};
use rainshadow_core::fields::{Field, Table};

use crate::assets::{AssetCache, read_band, read_crs, read_nodata};
use crate::keys::ground::RAW;
use crate::pack::StoredHeights;
use crate::terrain::tiles::HeightScale;
use crate::terrain::{HEIGHTS, Heightfield, TERRAIN_SIDES};

/// The keys that change the values which are read from a heightmap's files.
const RECIPE_KEYS: [&str; 6] = ["heightmap", "band", "crs", "encoding", "nodata", "raw"];
/// With no `budget_mib`, heights that would take more than the first stream from disk, within the second.
const USUAL_BUDGETS_MIB: [f64; 2] = [96.0, 32.0];

/// The side of a terrain with no heightmap, in metres.
const FLAT_SIDE: f64 = 8192.0;
/// The longer side given to a heightmap that does not know its scale, in metres.
const GUESSED_SIDE: f64 = 4096.0;

/// The relief given to one that does not know its heights, as a share of that side.
const GUESSED_RELIEF: f64 = 0.125;
/// Floats that span less than this are taken to have no unit.
const LEAST_RELIEF_IN_METRES: f32 = 20.0;

pub(crate) struct ParsedHeights {
    pub heightfield: Heightfield,
    /// Absent if the terrain is flat.
    pub info: Option<HeightmapInfo>,
    pub exaggeration: f64,
    /// The tiles of heights that stream. A pack takes them in place of the files.
    pub stored: Option<StoredHeights>,
}

enum OpenHeights {
    InMemory(Heightmap),
    OnDisk(StoredHeights),
}

pub(crate) fn read(table: &Table<'_>, assets: &mut AssetCache) -> Result<ParsedHeights> {
    let size = table.read("size", |field| field.pair(TERRAIN_SIDES))?.map(DVec2::from);
    let guesses_heights = table
        .get("height_range")
        .is_some_and(|field| field.text().is_ok_and(|text| text == "guess"));
    let height_range = if guesses_heights {
        None
    } else {
        table.read("height_range", |field| field.numbers(HEIGHTS))?
    };
    let unit =
        table.read("height_unit", |field| field.choice(&[("metres", 1.0), ("feet", 0.3048)]))?;
    let exaggeration = table.number("exaggeration", 0.001..=1000.0)?.unwrap_or(1.0);
    let budgets = table.number("budget_mib", 0.0..=1e6)?.map_or(USUAL_BUDGETS_MIB, |mib| [mib; 2]);
    let [whole_budget, budget] = budgets.map(|mib| (mib * f64::from(1 << 20)) as usize);
    let options = read_options(table, height_range.is_some())?;
    let Some(field) = table.get("heightmap") else {
        return Ok(ParsedHeights {
            heightfield: flat(size),
            info: None,
            exaggeration,
            stored: None,
        });
    };
    let heights = open(table, &field, assets, &options, whole_budget)?;
    let name = field.one_or_more()[0].text()?;
    let (info, statistics) = match &heights {
        OpenHeights::InMemory(map) => (map.info.clone(), map.statistics),
        OpenHeights::OnDisk(stored) => (stored.info.clone(), stored.statistics),
    };
    warn(table, name, &info, statistics);
    let size = size.or(info.size).unwrap_or_else(|| guess_size(name, info.count));
    if let Some(cause) =
        size.to_array().into_iter().find_map(|side| range_fault(side, &TERRAIN_SIDES))
    {
        return Err(field.error(format!("{name}: its side in metres, {cause}; set terrain.size")));
    }
    let (offset, scale) = match (height_range, unit.or(info.unit)) {
        (Some([low, high]), _) => (low, (high - low) / info.full_scale),
        (None, None) if guesses_heights => guess_heights(name, &info, statistics, size),
        (None, known) => {
            let [low, high] = statistics.range;
            if unit.is_none() && info.full_scale == 1.0 && low < high && low >= -1.0 && high <= 1.0
            {
                log::warn!(
                    "{name}: its heights run only from {low} to {high}, and are taken for metres; set terrain.height_range"
                );
            }
            (0.0, known.unwrap_or(1.0))
        }
    };
    let scale = HeightScale { offset: offset * exaggeration, scale: scale * exaggeration };
    check_heights(&heights, scale).map_err(|cause| field.error(format!("{name}: {cause}")))?;
    let (heightfield, stored) = match heights {
        OpenHeights::InMemory(Heightmap { mut samples, .. }) => {
            samples.iter_mut().for_each(|sample| *sample = scale.apply(*sample));
            (Heightfield::new(info.count, size, samples), None)
        }
        OpenHeights::OnDisk(stored) => (stored.heightfield(size, scale, budget)?, Some(stored)),
    };
    Ok(ParsedHeights { heightfield, info: Some(info), exaggeration, stored })
}

fn read_options(table: &Table<'_>, has_range: bool) -> Result<HeightmapOptions> {
    Ok(HeightmapOptions {
        raster: RasterOptions {
            raw: raw_layout(table)?,
            crs: table.read("crs", read_crs)?,
            nodata: table.read("nodata", read_nodata)?,
        },
        band: table.read("band", read_band)?.unwrap_or(0),
        encoding: table.read("encoding", |field| field.choice(&HeightEncoding::NAMES))?,
        has_range,
    })
}

/// `budget` is in bytes.
fn open(
    table: &Table<'_>,
    field: &Field<'_>,
    assets: &mut AssetCache,
    options: &HeightmapOptions,
    budget: usize,
) -> Result<OpenHeights> {
    if let Some(map) = assets.heightmap_in_memory(field)? {
        return Ok(OpenHeights::InMemory(map));
    }
    let recipe = table.0.node.to_toml(|key| RECIPE_KEYS.contains(&key));
    if let Some(pack) = assets.pack().filter(|pack| StoredHeights::is_in(pack)) {
        let stored = StoredHeights::in_pack(pack.clone())?;
        let cause = "the pack holds its heights as tiles, so how they are read cannot be changed";
        return (stored.recipe == recipe)
            .then_some(OpenHeights::OnDisk(stored))
            .ok_or_else(|| field.error(cause));
    }
    let (files, names) = (assets.tracked_files(), assets.file_names(field)?);
    let read = || {
        let source = HeightSource::open(files.clone(), &names, options)?;
        if 4 * source.info.count.as_u64vec2().element_product() <= budget as u64 {
            files.keep();
            return source.read().map(OpenHeights::InMemory);
        }
        let order = Vec::from_iter(names.iter().map(|name| name.rsplit(['/', '\\']).next()));
        // A range matters only where it settles an encoding, which then shows in the warnings.
        let options = HeightmapOptions { has_range: false, ..options.clone() };
        let key = files.cache_key((), (order, format!("{options:?}"), &source.info.warnings));
        let mut stored = StoredHeights::cached(&source, key, &assets.progress)?;
        (stored.recipe, stored.paths) = (recipe, files.paths());
        Ok(OpenHeights::OnDisk(stored))
    };
    read().map_err(|error| field.error(error))
}

fn warn(table: &Table<'_>, name: &str, info: &HeightmapInfo, statistics: HeightStatistics) {
    // A warning is settled once a key that it names has been set.
    let is_settled = |warning: &str| {
        let names =
            |key: &&str| table.get(key).is_some() && warning.contains(&format!("terrain.{key}"));
        ["size", "height_unit", "crs"].iter().any(names)
    };
    let warnings = info.warnings.iter().filter(|warning| !is_settled(warning));
    warnings.for_each(|warning| log::warn!("{name}: {warning}"));
    if let voids @ 1.. = statistics.voids {
        log::warn!(
            "{name}: {voids} samples have no data; these voids are filled from their neighbours"
        );
    }
    if let (Some(field), None) = (table.get("crs"), &info.grid) {
        let cause = "has no coordinates for it to apply to; put a world file beside it";
        log::warn!("{}", field.error(format!("{name} {cause}")));
    }
}

fn guess_size(name: &str, count: UVec2) -> DVec2 {
    let cells = (count - 1).as_dvec2();
    let size @ DVec2 { x, y } = cells * (GUESSED_SIDE / cells.max_element()).max(1.0);
    log::warn!(
        "{name} does not give its scale, so it is drawn {x:.0} × {y:.0} m; set terrain.size"
    );
    size
}

fn check_heights(heights: &OpenHeights, scale: HeightScale) -> std::result::Result<(), String> {
    let (statistics, map) = match heights {
        OpenHeights::InMemory(map) => (map.statistics, Some(map)),
        OpenHeights::OnDisk(stored) => (stored.statistics, None),
    };
    let fault = |value: f32| Some((value, range_fault(scale.apply(value).into(), &HEIGHTS)?));
    let Some((value, cause)) = statistics.range.into_iter().find_map(fault) else { return Ok(()) };
    let place = map.and_then(|map| {
        let (index, width) =
            (map.samples.iter().position(|at| *at == value)?, map.info.count.x as usize);
        Some(format!("the height at row {}, column {}", index / width, index % width))
    });
    Err(format!(
        "{}: {cause}; check terrain.height_range and terrain.nodata",
        place.unwrap_or("a height".into())
    ))
}

/// The offset and the scale that make hills of values with no unit.
fn guess_heights(
    name: &str,
    info: &HeightmapInfo,
    statistics: HeightStatistics,
    size: DVec2,
) -> (f64, f64) {
    let [low, high] = statistics.range;
    if high == low || (info.full_scale == 1.0 && high - low >= LEAST_RELIEF_IN_METRES) {
        return (0.0, f64::from(high != low));
    }
    let relief = size.max_element() * GUESSED_RELIEF;
    log::warn!(
        "{name} does not give its heights in metres, so they are drawn from 0 to {relief:.0}; set terrain.height_range"
    );
    let scale = relief / f64::from(high - low);
    (-f64::from(low) * scale, scale)
}

fn raw_layout(terrain: &Table<'_>) -> Result<RawLayout> {
    let Some(table) = terrain.table("raw", RAW)? else {
        return Ok(RawLayout::default());
    };
    let samples = [
        ("u8", RawSample::U8),
        ("u16", RawSample::U16),
        ("i16", RawSample::I16),
        ("f32", RawSample::F32),
    ];
    let count = |field: &Field<'_>| field.pair(2.0..=MAX_HEIGHTMAP_SIDE.into());
    Ok(RawLayout {
        count: table.read("size", count)?.map(|count| count.map(|side| side as u32)),
        sample: table.read("type", |field| field.choice(&samples))?,
        is_big_endian: table
            .read("byte_order", |field| field.choice(&[("little", false), ("big", true)]))?,
    })
}

pub(crate) fn flat(size: Option<DVec2>) -> Heightfield {
    let size = size.unwrap_or(DVec2::splat(FLAT_SIDE));
    // Enough samples for later edits to have something to move.
    let count = (size / 8.0)
        .ceil()
        .clamp(DVec2::splat(128.0), DVec2::splat(1024.0))
        .min(size.ceil())
        .as_uvec2()
        + UVec2::ONE;
    Heightfield::new(count, size, vec![0.0; count.element_product() as usize])
}
