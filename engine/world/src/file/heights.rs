//! The keys of `[terrain]` that turn a heightmap's values into metres.

use glam::{DVec2, UVec2};
use rainshadow_asset::import::{
    HeightEncoding, Heightmap, HeightmapOptions, MAX_HEIGHTMAP_SIDE, RawLayout, RawSample,
};
use rainshadow_core::error::{Result, range_fault};
use rainshadow_core::fields::{Field, Table};

use crate::assets::AssetCache;
use crate::terrain::{HEIGHTS, Heightfield, TERRAIN_SIDES};

/// The side of a terrain with no heightmap, in metres.
const FLAT_SIDE: f64 = 8192.0;
/// The longer side given to a heightmap that does not know its scale, in metres.
const GUESSED_SIDE: f64 = 4096.0;

/// The relief given to one that does not know its heights, as a share of that side.
const GUESSED_RELIEF: f64 = 0.125;
/// Floats that span less than this are taken to have no unit.
const LEAST_RELIEF_IN_METRES: f32 = 20.0;

/// Also returns the heightmap's latitude and longitude, if it gives them.
pub(crate) fn read(
    table: &Table<'_>,
    assets: &mut AssetCache,
) -> Result<(Heightfield, Option<[f64; 2]>)> {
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
    let encoding = table.read("encoding", |field| field.choice(&HeightEncoding::NAMES))?;
    let options = HeightmapOptions { raw: raw_layout(table)?, encoding };
    let Some(field) = table.get("heightmap") else { return Ok((flat(size), None)) };
    let (name, mut map) = (field.text()?, assets.heightmap(&field, &options)?);
    if map.is_encoding_guessed && height_range.is_some() {
        // A range says that the values have no unit, so they are no code.
        log::warn!(
            "{name}: only its red is read; if its colours are coded heights, set terrain.encoding in place of terrain.height_range"
        );
        map = assets.heightmap(
            &field,
            &HeightmapOptions { encoding: Some(HeightEncoding::Red), ..options },
        )?;
    }

    // A warning is settled once the key that it names has been set.
    let is_settled = |warning: &str| {
        ["size", "height_unit"]
            .iter()
            .any(|key| table.get(key).is_some() && warning.contains(&format!("terrain.{key}")))
    };
    map.warnings
        .iter()
        .filter(|warning| !is_settled(warning))
        .for_each(|warning| log::warn!("{name}: {warning}"));
    if let voids @ 1.. = map.voids() {
        log::warn!(
            "{name}: {voids} samples have no data; these voids are filled from their neighbours"
        );
        map.fill_voids();
    }
    let size = size.or(map.size).unwrap_or_else(|| {
        let cells = (map.count - 1).as_dvec2();
        let size = cells * (GUESSED_SIDE / cells.max_element()).max(1.0);
        log::warn!(
            "{name} does not give its scale, so it is drawn {:.0} × {:.0} m; set terrain.size",
            size.x,
            size.y
        );
        size
    });
    if let Some(cause) =
        size.to_array().into_iter().find_map(|side| range_fault(side, &TERRAIN_SIDES))
    {
        return Err(field.error(format!("{name}: its side in metres, {cause}; set terrain.size")));
    }
    let (offset, scale) = match (height_range, unit.or(map.unit)) {
        (Some([low, high]), _) => (low, (high - low) / map.full_scale),
        (None, None) if guesses_heights => guess_heights(name, &map, size),
        (None, known) => {
            let [low, high] = map.range();
            if unit.is_none() && map.full_scale == 1.0 && low < high && low >= -1.0 && high <= 1.0 {
                log::warn!(
                    "{name}: its heights run only from {low} to {high}, and are taken for metres; set terrain.height_range"
                );
            }
            (0.0, known.unwrap_or(1.0))
        }
    };
    map.samples
        .iter_mut()
        .for_each(|sample| *sample = (offset + f64::from(*sample) * scale) as f32);
    if let Some(index) =
        map.samples.iter().position(|sample| !HEIGHTS.contains(&f64::from(*sample)))
    {
        let (row, column) = (index / map.count.x as usize, index % map.count.x as usize);
        let cause = range_fault(map.samples[index].into(), &HEIGHTS).unwrap_or_default();
        return Err(field.error(format!(
            "{name}: the height at row {row}, column {column}: {cause}; check terrain.height_range"
        )));
    }
    Ok((Heightfield::new(map.count, size, map.samples), map.location))
}

/// The offset and the scale that make hills of values with no unit.
fn guess_heights(name: &str, map: &Heightmap, size: DVec2) -> (f64, f64) {
    let [low, high] = map.range();
    if high == low || (map.full_scale == 1.0 && high - low >= LEAST_RELIEF_IN_METRES) {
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
    let Some(table) = terrain.table("raw", &["size", "type", "byte_order"])? else {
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
