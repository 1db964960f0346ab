//! GeoTIFF heightmaps. Tags and keys are those of the OGC GeoTIFF standard, 1.1.

use std::io::Cursor;

use glam::{DVec2, UVec2};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{Heightmap, Result, check_size, damaged};
use crate::terrain::MAX_HEIGHTMAP_SIDE;

const MODEL_TYPE_KEY: u16 = 1024;
const GEOGRAPHIC_MODEL: u16 = 2;
const LINEAR_UNITS_KEY: u16 = 3076;
/// SRTM marks voids so, and files cut from it often fail to declare it.
const SRTM_VOID: f32 = -32_768.0;
/// Along a meridian, on a sphere of the Earth's mean radius.
const METRES_PER_DEGREE: f64 = 111_195.0;

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8]) -> Result<Heightmap> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let count = UVec2::from(decoder.dimensions().map_err(damaged)?);
    check_size(count.into(), MAX_HEIGHTMAP_SIDE)?;
    match decoder.colortype().map_err(damaged)? {
        ColorType::Gray(8 | 16 | 32 | 64) => {}
        other => {
            return Err(format!(
                "a heightmap has one band of 8 bits or more, but this is {other:?}"
            ));
        }
    }
    let mut limits = Limits::default();
    limits.decoding_buffer_size =
        limits.decoding_buffer_size.max(count.element_product() as usize * 8);
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut decoder = decoder.with_limits(limits);

    let (size, location) = georeference(&mut decoder, count)?;
    let nodata = match decoder.find_tag(Tag::GdalNodata).map_err(damaged)? {
        Some(value) => {
            value.into_string().map_err(damaged)?.trim().parse::<f64>().ok().map(|v| v as f32)
        }
        None => None,
    };
    let (mut samples, full_scale) = to_floats(decoder.read_image().map_err(damaged)?);
    for sample in &mut samples {
        if !sample.is_finite() || Some(*sample) == nodata || *sample == SRTM_VOID {
            *sample = f32::NAN;
        }
    }
    Ok(Heightmap { count, samples, full_scale, size, location })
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

/// The size in metres, and the latitude and longitude, as far as the file gives them.
fn georeference(
    decoder: &mut Reader<'_>,
    count: UVec2,
) -> Result<(Option<DVec2>, Option<[f64; 2]>)> {
    let mut doubles = |tag| -> Result<Vec<f64>> {
        let value = decoder.find_tag(tag).map_err(damaged)?;
        value.map_or(Ok(Vec::new()), |value| value.into_f64_vec().map_err(damaged))
    };
    let (scale, tie) = (doubles(Tag::ModelPixelScaleTag)?, doubles(Tag::ModelTiepointTag)?);
    let matrix = doubles(Tag::ModelTransformationTag)?;
    let (pixel, corner) = match (scale.as_slice(), tie.as_slice(), matrix.as_slice()) {
        (&[x, y, ..], &[i, j, _, east, north, ..], _) => {
            (DVec2::new(x, y), Some(DVec2::new(east - i * x, north + j * y)))
        }
        (&[x, y, ..], ..) => (DVec2::new(x, y), None),
        (.., &[x, 0.0, _, east, 0.0, y, _, north, ..]) => {
            (DVec2::new(x, -y), Some(DVec2::new(east, north)))
        }
        (.., &[_, ..]) => return Err("its grid is rotated; make it north-up with gdalwarp".into()),
        _ => return Ok((None, None)),
    };
    if !pixel.cmpgt(DVec2::ZERO).all() {
        return Err("its rows do not run north to south, or its columns west to east; mend it with gdalwarp".into());
    }
    let extent = pixel * (count - 1).as_dvec2();

    let keys: Vec<u16> = decoder
        .find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)
        .map_err(damaged)?
        .unwrap_or_default();
    let key = |id: u16| {
        keys.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3])
    };
    if key(MODEL_TYPE_KEY) == Some(GEOGRAPHIC_MODEL) {
        let middle = corner.ok_or("it is in degrees but does not say where it lies")?
            + extent * DVec2::new(0.5, -0.5);
        if !(-90.0..=90.0).contains(&middle.y) || !middle.x.is_finite() {
            return Err(format!(
                "it is in degrees, but lies at latitude {}, longitude {}",
                middle.y, middle.x
            ));
        }
        let size = extent * METRES_PER_DEGREE * DVec2::new(middle.y.to_radians().cos(), 1.0);
        return Ok((Some(size), Some([middle.y, (middle.x + 180.0).rem_euclid(360.0) - 180.0])));
    }
    let metres_per_unit = match key(LINEAR_UNITS_KEY) {
        None | Some(9001) => 1.0,
        Some(9002) => 0.3048,
        Some(9003) => 1200.0 / 3937.0,
        Some(code) => {
            return Err(format!("its unit of length (EPSG {code}) is not metres or feet"));
        }
    };
    Ok((Some(extent * metres_per_unit), None))
}
