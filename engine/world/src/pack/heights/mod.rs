//! A large heightmap, stored as pyramids of tiles. They hold the file's own values, so a change of
//! scale or of exaggeration builds nothing again.

mod builder;
mod codec;

use std::sync::Arc;

use glam::{DVec2, UVec2};
use rainshadow_asset::import::crs::Crs;
use rainshadow_asset::import::raster::TerrainGrid;
use rainshadow_asset::import::{
    HeightSource, HeightStatistics, HeightSurvey, HeightmapInfo, MAX_HEIGHTMAP_SIDE,
};
use rainshadow_core::codec::{Parsed, Reader, Writer, decompress};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::progress::Progress;

use super::cached::{BuiltPack, CacheKey};
use super::{Pack, PackWriter};
use crate::terrain::tiles::{HeightLevel, HeightScale, TileId, TiledHeights};
use crate::terrain::{Heightfield, LeafSurvey};
use builder::PyramidBuilder;

const VERSION: u32 = 1;
const PREFIX: &str = "heights/";
const HEADER_ENTRY: &str = "heights/header";
const LEAVES_ENTRY: &str = "heights/leaves";

fn entry(TileId { level, place }: TileId) -> String {
    match level {
        HeightLevel::Means(mip) => format!("{PREFIX}means/{mip}/{}/{}", place.x, place.y),
        HeightLevel::Points(level) => format!("{PREFIX}points/{level}/{}/{}", place.x, place.y),
    }
}

#[derive(Clone)]
pub(crate) struct StoredHeights {
    home: Arc<BuiltPack>,
    /// The keys of the world file that say how its files were read.
    pub recipe: String,
    /// Those files, unless it comes from a world's pack.
    pub paths: Vec<std::path::PathBuf>,
    pub info: HeightmapInfo,
    pub statistics: HeightStatistics,
}

impl StoredHeights {
    pub fn is_in(pack: &Pack) -> bool {
        pack.has(HEADER_ENTRY)
    }

    pub fn in_pack(pack: Arc<Pack>) -> Result<Self> {
        Self::open(BuiltPack::of_world(pack))
    }

    /// Cuts a heightmap into tiles in the cache folder, unless it was cut since it last changed.
    pub fn cached(source: &HeightSource, key: CacheKey, progress: &Progress) -> Result<Self> {
        let key = CacheKey { stamp: key.stamp ^ u64::from(VERSION), ..key };
        Self::open(BuiltPack::cached("heightmap", key, |writer| build(writer, source, progress))?)
    }

    fn open(home: BuiltPack) -> Result<Self> {
        let header = read_header(&mut Reader(&home.read(HEADER_ENTRY)?));
        let (recipe, info, statistics) =
            header.map_err(|cause| fault(&home, HEADER_ENTRY, cause))?;
        Ok(Self { home: home.into(), recipe, paths: Vec::new(), info, statistics })
    }

    /// `budget` is in bytes.
    pub fn heightfield(
        &self,
        size: DVec2,
        scale: HeightScale,
        budget: usize,
    ) -> Result<Heightfield> {
        let (home, count) = (self.home.clone(), self.info.count);
        let leaves = decompress(&home.read(LEAVES_ENTRY)?, 32 << 20)
            .and_then(|bytes| LeafSurvey::read(&mut Reader(&bytes), count))
            .map_err(|cause| fault(&home, LEAVES_ENTRY, cause))?;
        let read = move |id: TileId| {
            let (name, side) = (entry(id), id.size(count).to_array().map(|side| side as usize));
            codec::decode(&home.read(&name)?, side).map_err(|cause| fault(&home, &name, cause))
        };
        Ok(Heightfield::tiled(size, TiledHeights::new(count, scale, budget, read)?, &leaves, scale))
    }

    pub fn pack(&self, writer: &mut PackWriter<'_, '_>) -> Result<()> {
        writer.add(HEADER_ENTRY, &header(&self.recipe, &self.info, &self.statistics))?;
        let names = self.home.pack.names_in_order().into_iter();
        let mut tiles = names.filter(|name| name.starts_with(PREFIX) && *name != HEADER_ENTRY);
        tiles.try_for_each(|name| writer.add(name, &self.home.read(name)?))
    }
}

fn fault(home: &BuiltPack, entry: &str, cause: String) -> Error {
    Error::file(home.pack.path(), format!("`{entry}`: {cause}"))
}

fn build(
    writer: &mut PackWriter<'_, '_>,
    source: &HeightSource,
    progress: &Progress,
) -> Result<()> {
    profiling::function_scope!();
    let survey = HeightSurvey::of(source, &|done| progress.report("Measuring heights", done))?;
    let count = survey.info.count;
    let (mut pyramids, mut leaves, mut rows) =
        (PyramidBuilder::new(count), LeafSurvey::new(count), 0);
    survey.for_each_row(source, |row| {
        rows += 1;
        leaves.push(row);
        pyramids.push(row, writer)?;
        progress.report("Tiling heights", rows as f32 / count.y as f32);
        Ok(())
    })?;
    let mut bytes = Writer::default();
    leaves.write(&mut bytes);
    writer.add(LEAVES_ENTRY, &bytes.compressed())?;
    writer.add(HEADER_ENTRY, &header("", &survey.info, &survey.statistics))
}

fn header(recipe: &str, info: &HeightmapInfo, statistics: &HeightStatistics) -> Vec<u8> {
    let mut to = Writer::default();
    to.put(VERSION);
    to.text(recipe);
    to.put(info.count.to_array());
    to.put(info.full_scale);
    to.each(info.unit, Writer::put);
    to.each(info.size.map(<[f64; 2]>::from), Writer::put);
    to.each(info.location, Writer::put);
    to.each(&info.grid, |to, grid| {
        to.put(grid.corners.map(<[f64; 2]>::from));
        to.each(grid.crs.as_ref().filter(|crs| crs.is_known()), |to, crs| {
            to.text(&crs.definition())
        });
    });
    to.each(&info.warnings, |to, warning| to.text(warning));
    to.put(statistics.range);
    to.put(statistics.mean);
    to.put(statistics.voids);
    to.0
}

fn read_header(from: &mut Reader<'_>) -> Parsed<(String, HeightmapInfo, HeightStatistics)> {
    let version = from.get::<u32>()?;
    if version != VERSION {
        return Err(format!("its format is version {version}, but this release reads {VERSION}"));
    }
    let (recipe, count) = (from.text()?, UVec2::from_array(from.get()?));
    if count.min_element() < 2 || count.max_element() > MAX_HEIGHTMAP_SIDE {
        return Err(format!("{}×{} samples are out of range", count.x, count.y));
    }
    let grid = |from: &mut Reader<'_>| {
        let corners = from.get::<[[f64; 2]; 2]>()?.map(DVec2::from);
        Ok(TerrainGrid { corners, crs: from.option(|from| Crs::parse(&from.text()?))? })
    };
    let info = HeightmapInfo {
        count,
        full_scale: from.get()?,
        unit: from.option(Reader::get)?,
        size: from.option(Reader::get)?.map(DVec2::from_array),
        location: from.option(Reader::get)?,
        grid: from.option(grid)?,
        warnings: from.each(Reader::text)?,
    };
    Ok((
        recipe,
        info,
        HeightStatistics { range: from.get()?, mean: from.get()?, voids: from.get()? },
    ))
}
