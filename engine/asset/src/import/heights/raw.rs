//! Heightmaps with no header: `.r16`, `.r32`, `.raw` and SRTM's `.hgt`.

use std::path::Path;

use glam::DVec2;

use super::{Heightmap, MAX_HEIGHTMAP_SIDE, place, warnings};
use crate::import::{Result, check_size};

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

/// The samples across and down in a file of `length` bytes.
pub(super) fn count(length: u64, usual: RawSample, layout: &RawLayout) -> Result<[u32; 2]> {
    let sample = layout.sample.unwrap_or(usual);
    let count = layout.count.unwrap_or_else(|| square(length, sample));
    if !fills(length, sample, count) {
        let shape = layout
            .count
            .map_or("a square of".into(), |[width, height]| format!("{width}×{height}"));
        let cure = "it is cut short, or needs terrain.raw.size or terrain.raw.type";
        return Err(format!(
            "{length} bytes are not {shape} {}-byte samples: {cure}",
            sample.bytes()
        ));
    }
    check_size(count, MAX_HEIGHTMAP_SIDE).map(|()| count)
}

pub(super) fn srtm_count(length: u64) -> Result<[u32; 2]> {
    let count = square(length, RawSample::I16);
    if !fills(length, RawSample::I16, count) {
        return Err(format!(
            "{length} bytes are not a square of 2-byte samples, so it is cut short"
        ));
    }
    check_size(count, MAX_HEIGHTMAP_SIDE).map(|()| count)
}

pub(super) fn read(bytes: &[u8], usual: RawSample, layout: &RawLayout) -> Result<Heightmap> {
    let (count, sample) =
        (count(bytes.len() as u64, usual, layout)?, layout.sample.unwrap_or(usual));
    let is_big_endian = layout.is_big_endian.unwrap_or(false);
    let mut map =
        Heightmap::new(count, sample.decode(bytes, is_big_endian).collect(), sample.full_scale());
    if warnings::is_rougher(map.samples.iter().copied(), sample.decode(bytes, !is_big_endian)) {
        let other = if is_big_endian { "little" } else { "big" };
        map.warnings.push(format!("it reads far smoother swapped, so its byte order is likely wrong; set terrain.raw.byte_order = \"{other}\""));
    }
    Ok(map)
}

/// One degree square, big-endian, named for its south-west corner as in `N44W072.hgt`.
pub(super) fn srtm(bytes: &[u8], path: &Path) -> Result<Heightmap> {
    let count = srtm_count(bytes.len() as u64)?;
    let mut map = Heightmap::new(
        count,
        RawSample::I16.decode(bytes, true).collect(),
        RawSample::I16.full_scale(),
    );
    map.unit = Some(1.0);
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    match name.as_bytes().windows(7).find_map(south_west_corner) {
        Some(corner) => (map.size, map.location) = place::from_degrees(DVec2::ONE, corner + 0.5)?,
        None => map.warnings.push(
            "its name does not give its place; name it as in N44W072.hgt, or set terrain.size"
                .into(),
        ),
    }
    Ok(map)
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
