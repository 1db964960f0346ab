//! Heightmaps, as their files give them.

mod ascii_grid;
#[cfg(feature = "tiff")]
mod geotiff;
mod place;
mod raw;
mod voids;
mod warnings;

use std::path::Path;

use glam::{DVec2, UVec2};
use rainshadow_core::with_feature;

use super::{EXR_MAGIC, Result, extension, guarded, picture};

pub use raw::{RawLayout, RawSample};

/// In samples.
pub const MAX_HEIGHTMAP_SIDE: u32 = 32_769;

/// SRTM marks voids so, and files cut from it often fail to declare it.
const SRTM_VOID: f32 = -32_768.0;

pub struct Heightmap {
    pub count: UVec2,
    /// North row first. A void is NaN.
    pub samples: Vec<f32>,
    /// The value that `height_range` puts at its upper height.
    pub full_scale: f64,
    /// Metres for each unit of a sample, if the format or the file says.
    pub unit: Option<f64>,
    /// Metres from the first sample to the last.
    pub size: Option<DVec2>,
    /// Latitude and longitude of the middle.
    pub location: Option<[f64; 2]>,
    /// What looks wrong with the file, each with its cure.
    pub warnings: Vec<String>,
}

impl Heightmap {
    /// With no scale and no place.
    pub fn new(count: impl Into<UVec2>, samples: Vec<f32>, full_scale: f64) -> Self {
        Self {
            count: count.into(),
            samples,
            full_scale,
            unit: None,
            size: None,
            location: None,
            warnings: Vec::new(),
        }
    }

    pub fn voids(&self) -> usize {
        self.samples.iter().filter(|sample| sample.is_nan()).count()
    }

    pub fn fill_voids(&mut self) {
        voids::fill(&mut self.samples, self.count);
    }

    /// The least and greatest sample.
    pub fn range(&self) -> [f32; 2] {
        self.samples.iter().fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], sample| {
            [low.min(*sample), high.max(*sample)]
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeightmapFormat {
    Png,
    Tiff,
    Exr,
    Srtm,
    AsciiGrid,
    Raw(RawSample),
}

impl HeightmapFormat {
    /// Headerless formats are told by name, and the rest by their first bytes.
    pub fn of(start: &[u8], path: &Path) -> Option<Self> {
        Some(match (extension(path).as_str(), start) {
            ("hgt", _) => Self::Srtm,
            ("r16" | "raw", _) => Self::Raw(RawSample::U16),
            ("r32", _) => Self::Raw(RawSample::F32),
            (_, [0x89, b'P', b'N', b'G', ..]) => Self::Png,
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => Self::Tiff,
            _ if start.starts_with(&EXR_MAGIC) => Self::Exr,
            ("asc", _) => Self::AsciiGrid,
            _ if start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"ncols")) => {
                Self::AsciiGrid
            }
            _ => return None,
        })
    }
}

/// `path` is only for its name. `projection` reads the `.prj` file of that name, if there is one.
pub fn heightmap(
    bytes: &[u8],
    path: &Path,
    layout: &RawLayout,
    projection: impl FnOnce() -> Option<Vec<u8>>,
) -> Result<Heightmap> {
    let unknown = "not a GeoTIFF, PNG, EXR, .hgt, .asc, .r16, .r32 or .raw heightmap";
    let map = match HeightmapFormat::of(bytes, path).ok_or(unknown)? {
        HeightmapFormat::Png => png(bytes),
        HeightmapFormat::Tiff => with_feature!("tiff", guarded(|| geotiff::read(bytes))),
        HeightmapFormat::Exr => with_feature!("exr", exr(bytes)),
        HeightmapFormat::Srtm => with_feature!("raw", raw::srtm(bytes, path)),
        HeightmapFormat::AsciiGrid => {
            let projection = projection().unwrap_or_default();
            with_feature!("asc", ascii_grid::read(bytes, &String::from_utf8_lossy(&projection)))
        }
        HeightmapFormat::Raw(usual) => with_feature!("raw", raw::read(bytes, usual, layout)),
    }?;
    checked(map)
}

/// Marks the voids, and refuses what no terrain can be made of.
pub fn checked(mut map: Heightmap) -> Result<Heightmap> {
    if map.count.min_element() < 2 {
        return Err(format!(
            "{}×{} samples are too few; a heightmap has 2 or more a side",
            map.count.x, map.count.y
        ));
    }
    for sample in
        map.samples.iter_mut().filter(|sample| sample.is_infinite() || **sample == SRTM_VOID)
    {
        *sample = f32::NAN;
    }
    if map.samples.iter().all(|sample| sample.is_nan()) {
        return Err("every sample is a void".into());
    }
    map.warnings.extend(warnings::terracing(&map));
    Ok(map)
}

#[cfg(feature = "exr")]
fn exr(bytes: &[u8]) -> Result<Heightmap> {
    let mut floats = guarded(|| super::exr::decode(bytes, MAX_HEIGHTMAP_SIDE))?;
    Ok(Heightmap::new(floats.size, floats.channels.swap_remove(0), 1.0))
}

fn png(bytes: &[u8]) -> Result<Heightmap> {
    let picture = picture::decode(bytes, image::ImageFormat::Png, MAX_HEIGHTMAP_SIDE)?;
    let channels = usize::from(picture.color().channel_count());
    let (samples, full_scale) = match picture.as_flat_samples_u16() {
        Some(wide) => {
            (wide.samples.iter().step_by(channels).map(|v| f32::from(*v)).collect(), 65_535.0)
        }
        None => {
            (picture.as_bytes().iter().step_by(channels).map(|v| f32::from(*v)).collect(), 255.0)
        }
    };
    Ok(Heightmap::new([picture.width(), picture.height()], samples, full_scale))
}
