//! Heightmaps, as their files give them.

mod encoding;
mod georeference;
mod source;
mod survey;
mod tiles;
mod voids;

use glam::{DVec2, UVec2};

use super::Result;
use super::raster::{RasterOptions, TerrainGrid};
use voids::UndeclaredVoids;

pub use encoding::HeightEncoding;
pub use source::HeightSource;
pub use survey::{HeightStatistics, HeightSurvey};
pub use voids::bilinear;

/// In samples.
pub const MAX_HEIGHTMAP_SIDE: u32 = 131_073;

/// All that is known of a heightmap but its samples.
#[derive(Clone, Debug)]
pub struct HeightmapInfo {
    pub count: UVec2,
    /// The value that `height_range` puts at its upper height.
    pub full_scale: f64,
    /// Metres for each unit of a sample, if the format or the file says.
    pub unit: Option<f64>,
    /// Metres from the first sample to the last.
    pub size: Option<DVec2>,
    /// Latitude and longitude of the middle.
    pub location: Option<[f64; 2]>,
    pub grid: Option<TerrainGrid>,
    /// What looks wrong with the file, each with its cure.
    pub warnings: Vec<String>,
}

impl HeightmapInfo {
    /// With no scale and no place.
    pub fn new(count: impl Into<UVec2>, full_scale: f64) -> Self {
        let (unit, size, location, grid, warnings) = Default::default();
        Self { count: count.into(), full_scale, unit, size, location, grid, warnings }
    }

    fn check_count(&self) -> Result<()> {
        let UVec2 { x, y } = self.count;
        if x.min(y) < 2 {
            return Err(format!("{x}×{y} samples are too few; a heightmap has 2 or more a side"));
        }
        super::check_size([x, y], MAX_HEIGHTMAP_SIDE)
    }
}

/// A heightmap that is in memory.
pub struct Heightmap {
    pub info: HeightmapInfo,
    /// North row first, with its voids filled.
    pub samples: Vec<f32>,
    pub statistics: HeightStatistics,
}

impl Heightmap {
    /// A void among `samples` is NaN. It refuses what no terrain can be made of.
    pub fn new(mut info: HeightmapInfo, mut samples: Vec<f32>) -> Result<Self> {
        info.check_count()?;
        UndeclaredVoids::mark_in(&mut samples, info.unit.is_some());
        let mut tally = survey::Tally::new();
        tally.add(&samples);
        let statistics = tally.finish(&mut info)?;
        voids::fill(&mut samples, info.count);
        Ok(Self { info, samples, statistics })
    }
}

/// What the world file says of a heightmap that does not say it itself.
#[derive(Clone, Debug, Default)]
pub struct HeightmapOptions {
    pub raster: RasterOptions,
    /// Counted from 0.
    pub band: usize,
    pub encoding: Option<HeightEncoding>,
    /// Its values have no unit, so its colours are no code unless `encoding` says that they are.
    pub has_range: bool,
}
