//! Rasters with no header: `.r16`, `.r32`, `.raw` and SRTM's `.hgt`.

use std::io::{Read, Seek, SeekFrom};

use glam::DVec2;
use rainshadow_core::error::InFile;

use super::roughness::is_rougher;
use super::{
    MAX_RASTER_SIDE, Raster, RasterFormat, RasterHeader, RowReader, RowRequest, Stream, files,
    north_up,
};
use crate::import::crs::Crs;
use crate::import::{Result, check_size, damaged};

/// The byte order is judged by this many samples.
const JUDGED_SAMPLES: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawSample {
    U8,
    U16,
    I16,
    F32,
}

/// What the world file says of a file that says nothing itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct RawLayout {
    pub count: Option<[u32; 2]>,
    pub sample: Option<RawSample>,
    pub is_big_endian: Option<bool>,
}

impl RawSample {
    fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }

    fn full_scale(self) -> f64 {
        match self {
            Self::U8 => 255.0,
            Self::U16 => 65_535.0,
            Self::I16 => 32_767.0,
            Self::F32 => 1.0,
        }
    }

    fn decode(self, bytes: &[u8], is_big_endian: bool) -> impl Iterator<Item = f32> {
        bytes.chunks_exact(self.bytes()).map(move |sample| {
            let gather = |bits: u32, byte: &u8| bits << 8 | u32::from(*byte);
            let bits = if is_big_endian {
                sample.iter().fold(0, gather)
            } else {
                sample.iter().rfold(0, gather)
            };
            match self {
                Self::U8 | Self::U16 => bits as f32,
                Self::I16 => (bits as i16).into(),
                Self::F32 => f32::from_bits(bits),
            }
        })
    }
}

fn square(length: u64, sample: RawSample) -> [u32; 2] {
    [(length / sample.bytes() as u64).isqrt() as u32; 2]
}

fn fills(length: u64, sample: RawSample, [width, height]: [u32; 2]) -> bool {
    u128::from(length) == u128::from(width) * u128::from(height) * sample.bytes() as u128
}

/// The type of a sample, and whether it is big-endian.
fn encoding(raster: &Raster) -> (RawSample, bool) {
    match raster.format {
        RasterFormat::Raw(usual) => {
            (raster.raw.sample.unwrap_or(usual), raster.raw.is_big_endian.unwrap_or(false))
        }
        _ => (RawSample::I16, true),
    }
}

pub(super) fn header(raster: &Raster, mut stream: Box<dyn Stream>) -> Result<RasterHeader> {
    let (length, (sample, is_big_endian)) = (files::length(&mut stream)?, encoding(raster));
    let is_srtm = raster.format == RasterFormat::Srtm;
    let given = raster.raw.count.filter(|_| !is_srtm);
    let count = given.unwrap_or_else(|| square(length, sample));
    if !fills(length, sample, count) {
        let shape =
            given.map_or("a square of".into(), |[width, height]| format!("{width}×{height}"));
        let cure = if is_srtm { "" } else { ", or needs terrain.raw.size or terrain.raw.type" };
        let bytes = sample.bytes();
        return Err(format!(
            "{length} bytes are not {shape} {bytes}-byte samples: it is cut short{cure}"
        ));
    }
    check_size(count, MAX_RASTER_SIDE)?;
    let mut header = RasterHeader {
        is_float: sample == RawSample::F32,
        full_scale: sample.full_scale(),
        ..RasterHeader::new(count, 1, 8 * sample.bytes() as u32)
    };
    if is_srtm {
        place_srtm(raster, &mut header);
        return Ok(header);
    }
    let mut start = Vec::new();
    stream
        .take((JUDGED_SAMPLES * sample.bytes()) as u64)
        .read_to_end(&mut start)
        .map_err(damaged)?;
    if is_rougher(sample.decode(&start, is_big_endian), sample.decode(&start, !is_big_endian)) {
        let other = if is_big_endian { "little" } else { "big" };
        header.warnings.push(format!("it reads far smoother swapped, so its byte order is likely wrong; set terrain.raw.byte_order = \"{other}\""));
    }
    Ok(header)
}

pub(super) fn rows(
    raster: &Raster,
    mut stream: Box<dyn Stream>,
    RowRequest { bands, window, .. }: RowRequest,
) -> Result<RowReader<f32>> {
    let ((sample, is_big_endian), path) = (encoding(raster), raster.path());
    let mut bytes = vec![0; raster.header.size.x as usize * sample.bytes()];
    let start = bytes.len() as u64 * u64::from(window.first.y);
    stream.seek(SeekFrom::Start(start)).map_err(damaged)?;
    let columns = window.columns();
    let wanted = columns.start * sample.bytes()..columns.end * sample.bytes();
    Ok(Box::new(move || {
        stream.read_exact(&mut bytes).in_file(&path)?;
        let row = sample.decode(&bytes[wanted.clone()], is_big_endian);
        Ok(match bands.len() {
            1 => row.collect(),
            count => row.flat_map(|value| std::iter::repeat_n(value, count)).collect(),
        })
    }))
}

/// It is one degree square, and named for its south-west sample as in `N44W072.hgt`.
fn place_srtm(raster: &Raster, header: &mut RasterHeader) {
    header.unit = Some(1.0);
    header.nodata.push(i16::MIN.into());
    let name = raster.path().file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let Some(corner) = name.as_bytes().windows(7).find_map(south_west_corner) else {
        let cause =
            "its name does not give its place; name it as in N44W072.hgt, or set terrain.size";
        return header.warnings.push(cause.into());
    };
    let cell = (header.size.as_dvec2() - 1.0).recip();
    header.grid = Some(north_up(corner + DVec2::Y + cell * DVec2::new(-0.5, 0.5), cell));
    header.crs = Some(Crs::wgs84());
}

fn south_west_corner(name: &[u8]) -> Option<DVec2> {
    let degrees = |part: &[u8], [plus, minus]: [u8; 2]| {
        let value = f64::from(std::str::from_utf8(&part[1..]).ok()?.parse::<u8>().ok()?);
        (part[0] == plus || part[0] == minus).then_some(if part[0] == plus {
            value
        } else {
            -value
        })
    };
    Some(DVec2::new(degrees(&name[3..], *b"EW")?, degrees(&name[..3], *b"NS")?))
}
