//! Heightmaps, as their files give them.

#[cfg(feature = "asc")]
mod ascii_grid;
#[cfg(any(feature = "asc", feature = "tiff"))]
mod georeference;
#[cfg(feature = "tiff")]
mod geotiff;
mod picture;
mod place;
mod raw;
mod voids;
mod warnings;

use std::path::Path;

use glam::{DVec2, UVec2};
use rainshadow_core::with_feature;

use super::{EXR_MAGIC, Result, extension, foreign_format, guarded};

pub use picture::HeightEncoding;
pub use raw::{RawLayout, RawSample};

/// In samples.
pub const MAX_HEIGHTMAP_SIDE: u32 = 32_769;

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
    /// Its colours were taken for coded heights, though nothing said that they are.
    pub is_encoding_guessed: bool,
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
            is_encoding_guessed: false,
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

/// What the world file says of a heightmap that does not say it itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeightmapOptions {
    pub raw: RawLayout,
    pub encoding: Option<HeightEncoding>,
}

/// Reads the file beside a heightmap that has its name with this extension, if there is one.
type Sidecars<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Refuses a file with no header by its length alone, so that one that is too large is never read.
pub fn check_heightmap_length(path: &Path, options: &HeightmapOptions) -> Result<()> {
    match (HeightmapFormat::of(&[], path), path.metadata()) {
        (Some(HeightmapFormat::Raw(usual)), Ok(file)) if file.is_file() && file.len() > 0 => {
            raw::count(file.len(), usual, &options.raw).map(drop)
        }
        (Some(HeightmapFormat::Srtm), Ok(file)) if file.is_file() && file.len() > 0 => {
            raw::srtm_count(file.len()).map(drop)
        }
        _ => Ok(()),
    }
}

/// `path` is only for its name. `beside` reads the file of that name with another extension. It
/// gives no bytes for one that is there but cannot be read, which then gets a warning.
pub fn heightmap(
    bytes: &[u8],
    path: &Path,
    options: &HeightmapOptions,
    beside: impl Fn(&str) -> Option<Vec<u8>>,
) -> Result<Heightmap> {
    profiling::function_scope!();
    let Some(format) = HeightmapFormat::of(bytes, path) else {
        let unknown = "not a GeoTIFF, PNG, EXR, .hgt, .asc, .r16, .r32 or .raw heightmap";
        return Err(foreign_format(bytes, path).unwrap_or(unknown.into()));
    };
    if options.encoding.is_some_and(|encoding| encoding != HeightEncoding::Red)
        && format != HeightmapFormat::Png
    {
        return Err(
            "terrain.encoding is for an 8-bit colour PNG; convert it with gdal_translate -of PNG IN OUT.png"
                .into(),
        );
    }
    let sidecars =
        |extension: &str| beside(extension).or_else(|| beside(&extension.to_uppercase()));
    checked(match format {
        HeightmapFormat::Png => picture::png(bytes, options.encoding),
        HeightmapFormat::Tiff => with_feature!(
            "tiff",
            guarded(std::panic::AssertUnwindSafe(|| geotiff::read(bytes, &sidecars)))
        ),
        HeightmapFormat::Exr => with_feature!("exr", exr(bytes)),
        HeightmapFormat::Srtm => with_feature!("raw", raw::srtm(bytes, path)),
        HeightmapFormat::AsciiGrid => with_feature!("asc", ascii_grid::read(bytes, &sidecars)),
        HeightmapFormat::Raw(usual) => with_feature!("raw", raw::read(bytes, usual, &options.raw)),
    }?)
}

/// An empty list that holds a heightmap's samples without growing.
fn room_for(count: UVec2) -> Result<Vec<f32>> {
    let mut samples = Vec::new();
    let too_large = |_| format!("its {}×{} samples do not fit in memory", count.x, count.y);
    samples.try_reserve_exact(count.x as usize * count.y as usize).map_err(too_large)?;
    Ok(samples)
}

/// Marks the voids, and refuses what no terrain can be made of.
pub fn checked(mut map: Heightmap) -> Result<Heightmap> {
    if map.count.min_element() < 2 {
        return Err(format!(
            "{}×{} samples are too few; a heightmap has 2 or more a side",
            map.count.x, map.count.y
        ));
    }
    voids::mark_undeclared(&mut map.samples, map.unit.is_some());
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
