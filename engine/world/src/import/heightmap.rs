//! Heightmaps, as their files give them.

use std::path::Path;

use glam::{DVec2, UVec2};

use super::{Result, geotiff, picture, voids};
use crate::terrain::MAX_HEIGHTMAP_SIDE;

pub(crate) struct Heightmap {
    pub count: UVec2,
    /// North row first. While a reader holds them, a void is NaN.
    pub samples: Vec<f32>,
    /// The value that `height_range` puts at its upper height.
    pub full_scale: f64,
    /// Metres from the first sample to the last.
    pub size: Option<DVec2>,
    /// Latitude and longitude of the middle.
    pub location: Option<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HeightmapFormat {
    Png,
    Tiff,
}

impl HeightmapFormat {
    /// Tells by the first bytes, so that the file's name does not matter.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            _ => None,
        }
    }
}

/// `path` is for warnings.
pub(crate) fn heightmap(bytes: &[u8], path: &Path) -> Result<Heightmap> {
    let mut map = match HeightmapFormat::of(bytes).ok_or("not a PNG or TIFF heightmap")? {
        HeightmapFormat::Png => png(bytes)?,
        HeightmapFormat::Tiff => geotiff::read(bytes)?,
    };
    if map.count.min_element() < 2 {
        return Err(format!(
            "{}×{} samples are too few; a heightmap has 2 or more a side",
            map.count.x, map.count.y
        ));
    }
    let voids = map.samples.iter().filter(|sample| sample.is_nan()).count();
    if voids == map.samples.len() {
        return Err("every sample is a void".into());
    }
    if voids > 0 {
        log::warn!("{}: filled {voids} samples that have no data", path.display());
        voids::fill(&mut map.samples, map.count);
    }
    Ok(map)
}

fn png(bytes: &[u8]) -> Result<Heightmap> {
    let picture = picture(bytes, MAX_HEIGHTMAP_SIDE)?;
    let channels = usize::from(picture.color().channel_count());
    let (samples, full_scale) = match picture.as_flat_samples_u16() {
        Some(wide) => {
            (wide.samples.iter().step_by(channels).map(|v| f32::from(*v)).collect(), 65_535.0)
        }
        None => {
            (picture.as_bytes().iter().step_by(channels).map(|v| f32::from(*v)).collect(), 255.0)
        }
    };
    let count = UVec2::new(picture.width(), picture.height());
    Ok(Heightmap { count, samples, full_scale, size: None, location: None })
}
