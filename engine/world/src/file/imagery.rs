//! The `terrain.imagery` key.

use std::path::PathBuf;

use rainshadow_asset::import::raster::{ColourOptions, Stretch};
use rainshadow_core::error::Result;
use rainshadow_core::fields::Field;
use rainshadow_core::progress::Progress;

use crate::assets::{AssetCache, FileSource, read_band, read_ends};
use crate::pack::{Imagery, ImagerySource, PackWriter, add_imagery};

/// Imagery that is named, but not yet cut into pages.
pub(crate) struct NamedImagery<'a> {
    field: Field<'a>,
    /// Absent in a pack, which has the pages and not the files.
    source: Option<ImagerySource>,
    pub paths: Vec<PathBuf>,
}

pub(super) fn read<'a>(field: &Field<'a>, assets: &AssetCache) -> Result<NamedImagery<'a>> {
    if assets.pack().is_some() {
        return Ok(NamedImagery { field: field.clone(), source: None, paths: Vec::new() });
    }
    let named = assets.rasters(field, &["bands", "stretch"])?;
    let mut options = ColourOptions::default();
    if let Some(table) = &named.table {
        (options.bands, options.stretch) =
            (table.read("bands", read_bands)?, table.read("stretch", read_stretch)?);
    }
    let order = Vec::from_iter(
        named.rasters.iter().map(|raster| raster.path().file_name().map(ToOwned::to_owned)),
    );
    let headers = Vec::from_iter(
        named.rasters.iter().map(|raster| (&raster.header.crs, &raster.header.nodata)),
    );
    let key = named
        .files
        .cache_key(format!("{:?}", named.grid), (order, format!("{options:?} {headers:?}")));
    let source = ImagerySource { rasters: named.rasters, grid: named.grid, options, key };
    Ok(NamedImagery { field: field.clone(), source: Some(source), paths: named.files.paths() })
}

fn read_bands(field: &Field<'_>) -> Result<[usize; 3]> {
    match field.one_or_more().iter().map(read_band).collect::<Result<Vec<_>>>()?[..] {
        [grey] => Ok([grey; 3]),
        [red, green, blue] => Ok([red, green, blue]),
        _ => Err(field.error("expected the bands of red, green and blue, or one band for grey")),
    }
}

fn read_stretch(field: &Field<'_>) -> Result<Stretch> {
    match field.text() {
        Ok(_) => field.choice(&[("auto", Stretch::Auto), ("none", Stretch::None)]),
        Err(_) => read_ends(field).map(Stretch::Between),
    }
}

impl NamedImagery<'_> {
    /// Its pages: the pack's, or those in the cache.
    pub fn open(&self, files: &FileSource, progress: &Progress) -> Result<Imagery> {
        let imagery = match (&self.source, &files.pack) {
            (Some(source), _) => Imagery::cached(source, progress),
            (None, Some(pack)) => Imagery::in_pack(pack.clone()),
            (None, None) => unreachable!("only a pack's imagery has no source"),
        };
        imagery.map_err(|error| self.field.error(error))
    }

    pub fn pack(&self, writer: &mut PackWriter<'_, '_>, progress: &Progress) -> Result<()> {
        self.source.iter().try_for_each(|source| add_imagery(writer, source, progress))
    }
}
