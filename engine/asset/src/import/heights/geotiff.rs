//! GeoTIFF heightmaps. Tags and keys are those of the OGC GeoTIFF standard, 1.1, and of GDAL.

use std::io::Cursor;

use glam::{DVec2, UVec2};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{Heightmap, MAX_HEIGHTMAP_SIDE, place};
use crate::import::{Result, check_size, damaged, tiff_fault};

const MODEL_TYPE_KEY: u16 = 1024;
const GEOGRAPHIC_MODEL: u16 = 2;
const PROJECTION_KEY: u16 = 3072;
const LINEAR_UNITS_KEY: u16 = 3076;
const VERTICAL_SYSTEM_KEY: u16 = 4096;
/// The EPSG codes of the American vertical systems that count in feet.
const HEIGHTS_IN_FEET: [u16; 4] = [5702, 6360, 8228, 6358];
const VERTICAL_UNITS_KEY: u16 = 4099;
const GDAL_METADATA: Tag = Tag::Unknown(42_112);

type TiffDecoder<'a> = Decoder<Cursor<&'a [u8]>>;

/// Reads the first band of the first image; any that follow are its overviews.
pub(super) fn read(bytes: &[u8]) -> Result<Heightmap> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?;
    let count = UVec2::from(decoder.dimensions().map_err(damaged)?);
    check_size(count.into(), MAX_HEIGHTMAP_SIDE)?;
    let colour = decoder.colortype().map_err(unreadable)?;
    if !colour.bit_depth().is_multiple_of(8) || colour.num_samples() > 4 {
        return Err(format!(
            "a heightmap has up to four bands of whole bytes, not {colour:?}; convert it with gdal_translate -b 1 -ot Float32"
        ));
    }
    let mut limits = Limits::default();
    limits.decoding_buffer_size =
        limits.decoding_buffer_size.max(count.element_product() as usize * 16);
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut decoder = decoder.with_limits(limits);
    check_whole(&mut decoder, bytes.len() as u64)?;

    let mut text = |tag| -> Result<String> {
        decoder
            .find_tag(tag)
            .map_err(damaged)?
            .map_or(Ok(String::new()), |value| value.into_string().map_err(damaged))
    };
    let (nodata, metadata) = (
        text(Tag::GdalNodata)?.trim().parse::<f64>().ok().map(|value| value as f32),
        text(GDAL_METADATA)?,
    );
    let (mut samples, full_scale) = first_band(&mut decoder, count, nodata.unwrap_or(0.0))?;
    let item = |role: &str| {
        metadata
            .split_once(&format!("role=\"{role}\">"))?
            .1
            .split('<')
            .next()?
            .trim()
            .parse::<f32>()
            .ok()
    };
    let (scale, offset) = (item("scale").unwrap_or(1.0), item("offset").unwrap_or(0.0));
    for sample in &mut samples {
        *sample = if Some(*sample) == nodata { f32::NAN } else { *sample * scale + offset };
    }
    let mut map = Heightmap::new(count, samples, full_scale);
    georeference(&mut decoder, &mut map)?;
    Ok(map)
}

/// A strip or tile that a sparse file leaves out holds `absent`. A clear sample is a void.
fn first_band(decoder: &mut TiffDecoder<'_>, count: UVec2, absent: f32) -> Result<(Vec<f32>, f64)> {
    let tag = if decoder.get_chunk_type() == ChunkType::Tile {
        Tag::TileByteCounts
    } else {
        Tag::StripByteCounts
    };
    let lengths = decoder.get_tag_u64_vec(tag).map_err(damaged)?;
    let extras: Vec<u16> =
        decoder.find_tag_unsigned_vec(Tag::ExtraSamples).map_err(damaged)?.unwrap_or_default();
    let ends_in_alpha = matches!(extras.last(), Some(1 | 2));
    let chunk_size = UVec2::from(decoder.chunk_dimensions()).clamp(UVec2::ONE, count);
    let chunks = (count + chunk_size - 1) / chunk_size;
    let (mut samples, mut full_scale) = (vec![absent; count.element_product() as usize], 1.0);
    for chunk in 0..chunks.element_product() {
        if *lengths.get(chunk as usize).ok_or("it lists too few strips or tiles")? == 0 {
            continue;
        }
        let values;
        (values, full_scale) = to_floats(decoder.read_chunk(chunk).map_err(unreadable)?);
        let (width, height) = decoder.chunk_data_dimensions(chunk);
        let bands = (values.len() / (width as usize * height as usize)).max(1);
        let corner = UVec2::new(chunk % chunks.x, chunk / chunks.x) * chunk_size;
        for (row, values) in samples
            .chunks_mut(count.x as usize)
            .skip(corner.y as usize)
            .zip(values.chunks(width as usize * bands))
        {
            for (sample, bands) in row[corner.x as usize..].iter_mut().zip(values.chunks(bands)) {
                *sample = if ends_in_alpha && bands[1..].last() == Some(&0.0) {
                    f32::NAN
                } else {
                    bands[0]
                };
            }
        }
    }
    Ok((samples, full_scale))
}

fn unreadable(error: tiff::TiffError) -> String {
    tiff_fault(error, "convert it with gdal_translate -ot Float32 -co COMPRESS=DEFLATE")
}

/// A file can be cut short in its overviews and still have all of its first image.
fn check_whole(decoder: &mut TiffDecoder<'_>, length: u64) -> Result<()> {
    const MAX_IMAGES: usize = 64;
    for _ in 0..MAX_IMAGES {
        for tags in
            [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]]
        {
            let [offsets, lengths] = tags.map(|tag| {
                decoder
                    .find_tag_unsigned_vec::<u64>(tag)
                    .map(Option::unwrap_or_default)
                    .map_err(damaged)
            });
            if offsets?
                .iter()
                .zip(lengths?)
                .any(|(offset, bytes)| offset.saturating_add(bytes) > length)
            {
                return Err("the file is cut short".into());
            }
        }
        if !decoder.more_images() {
            break;
        }
        match decoder.next_image() {
            Ok(()) => {}
            Err(tiff::TiffError::UnsupportedError(_)) => break,
            Err(error) => return Err(damaged(error)),
        }
    }
    decoder.seek_to_image(0).map_err(damaged)
}

fn to_floats(samples: DecodingResult) -> (Vec<f32>, f64) {
    macro_rules! convert {
        ($values:expr, $full_scale:expr) => {
            ($values.into_iter().map(|value| value as f32).collect(), $full_scale as f64)
        };
    }
    match samples {
        DecodingResult::U8(values) => convert!(values, u8::MAX),
        DecodingResult::U16(values) => convert!(values, u16::MAX),
        DecodingResult::U32(values) => convert!(values, u32::MAX),
        DecodingResult::U64(values) => convert!(values, u64::MAX),
        DecodingResult::I8(values) => convert!(values, i8::MAX),
        DecodingResult::I16(values) => convert!(values, i16::MAX),
        DecodingResult::I32(values) => convert!(values, i32::MAX),
        DecodingResult::I64(values) => convert!(values, i64::MAX),
        DecodingResult::F64(values) => convert!(values, 1),
        DecodingResult::F16(values) => (values.into_iter().map(f32::from).collect(), 1.0),
        DecodingResult::F32(values) => (values, 1.0),
    }
}

/// Sets the size, the location and the unit of height, as far as the file gives them.
fn georeference(decoder: &mut TiffDecoder<'_>, map: &mut Heightmap) -> Result<()> {
    let mut doubles = |tag| -> Result<Vec<f64>> {
        let value = decoder.find_tag(tag).map_err(damaged)?;
        value.map_or(Ok(Vec::new()), |value| value.into_f64_vec().map_err(damaged))
    };
    let (scale, tie) = (doubles(Tag::ModelPixelScaleTag)?, doubles(Tag::ModelTiepointTag)?);
    let matrix = doubles(Tag::ModelTransformationTag)?;
    let (mut cell, corner) = match (scale.as_slice(), tie.as_slice(), matrix.as_slice()) {
        (&[x, y, ..], &[i, j, _, east, north, ..], _) => {
            (DVec2::new(x, y), DVec2::new(east - i * x, north + j * y))
        }
        (&[x, y, ..], ..) => (DVec2::new(x, y), DVec2::NAN),
        (.., &[x, 0.0, _, east, 0.0, y, _, north, ..]) => {
            (DVec2::new(x, -y), DVec2::new(east, north))
        }
        (.., &[_, ..]) => return Err("its grid is rotated; make it north-up with gdalwarp".into()),
        _ => return Ok(()),
    };
    let middle = corner + cell * map.count.as_dvec2() * DVec2::new(0.5, -0.5);
    if cell.y < 0.0 {
        // Its first row is south.
        map.samples = map.samples.rchunks(map.count.x as usize).flatten().copied().collect();
        cell.y = -cell.y;
    }
    if !(cell.cmpgt(DVec2::ZERO).all() && cell.is_finite()) {
        return Err(format!("its cell size is {cell}; mend it with gdalwarp"));
    }
    let extent = cell * (map.count - 1).as_dvec2();

    let keys: Vec<u16> = decoder
        .find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)
        .map_err(damaged)?
        .unwrap_or_default();
    let key = |id: u16| {
        keys.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3])
    };
    let metres_per_unit = |id| match key(id) {
        None | Some(9001) => Ok(1.0),
        Some(9002) => Ok(0.3048),
        Some(9003) => Ok(1200.0 / 3937.0),
        Some(code) => Err(format!("its unit of length (EPSG {code}) is not metres or feet")),
    };
    let has_feet = key(VERTICAL_SYSTEM_KEY).is_some_and(|epsg| HEIGHTS_IN_FEET.contains(&epsg));
    map.unit = Some(if has_feet { 0.3048 } else { metres_per_unit(VERTICAL_UNITS_KEY)? });
    let is_guessed = key(MODEL_TYPE_KEY).is_none() && place::looks_like_degrees(cell, middle);
    if is_guessed || key(MODEL_TYPE_KEY) == Some(GEOGRAPHIC_MODEL) {
        (map.size, map.location) = place::from_degrees(extent, middle)?;
        map.warnings.extend(is_guessed.then(|| place::degrees_doubt(cell)));
        return Ok(());
    }
    let mut unit = metres_per_unit(LINEAR_UNITS_KEY)?;
    // GeoTIFF 1.1 may leave the unit to a code that only the EPSG's database explains.
    let unexplained = key(PROJECTION_KEY).filter(|epsg| {
        key(LINEAR_UNITS_KEY).is_none() && place::unproject(*epsg, middle).is_none()
    });
    if let Some(epsg) = unexplained {
        unit = map.unit.unwrap_or(unit);
        let name = if unit == 1.0 { "metres" } else { "feet, like its heights" };
        map.warnings.push(format!("it does not give the unit of EPSG:{epsg}, which is taken to be {name}; if it is not, set terrain.size"));
    }
    map.location = key(PROJECTION_KEY).and_then(|epsg| place::unproject(epsg, middle * unit));
    // Mercator's metres are true only at the equator.
    let stretch = map.location.filter(|_| key(PROJECTION_KEY) == Some(place::WEB_MERCATOR));
    map.size =
        Some(extent * unit * stretch.map_or(1.0, |[latitude, _]| latitude.to_radians().cos()));
    if unit != 1.0 && key(VERTICAL_UNITS_KEY).or(key(VERTICAL_SYSTEM_KEY)).is_none() {
        map.warnings.push(place::FEET_DOUBT.into());
    }
    if place::looks_like_degrees(cell, middle) {
        map.warnings.push(format!("its cell size of {} looks like degrees, though it says that it is not; set terrain.size", cell.x));
    }
    Ok(())
}
