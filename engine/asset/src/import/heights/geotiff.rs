//! GeoTIFF heightmaps. Tags and keys are those of the OGC GeoTIFF standard, 1.1, and of GDAL.

use std::io::Cursor;

use glam::DVec2;

use super::georeference::{self, GridPlace};
use super::{Heightmap, MAX_HEIGHTMAP_SIDE, Sidecars, voids};
use crate::import::Result;
use crate::import::crs::{Crs, GeoKeys};
use crate::import::tiff::{Directory, Image, Rows, TiffFile};

const PIXEL_SCALE: u16 = 33_550;
const TIE_POINTS: u16 = 33_922;
const TRANSFORMATION: u16 = 34_264;
const KEY_DIRECTORY: u16 = 34_735;
const KEY_NUMBERS: u16 = 34_736;
const KEY_TEXT: u16 = 34_737;
const GDAL_METADATA: u16 = 42_112;

/// One strip of the largest heightmap takes this, in doubles.
const MAX_CHUNK_BYTES: u64 = 9 << 30;

type File<'a> = TiffFile<Cursor<&'a [u8]>>;

/// Reads the first band of the first image.
pub(super) fn read(bytes: &[u8], sidecars: Sidecars<'_>) -> Result<Heightmap> {
    let (mut file, directories) = TiffFile::open(Cursor::new(bytes))?;
    let (image, mask) = Image::first(&mut file, &directories, MAX_HEIGHTMAP_SIDE)?;
    let mut samples = first_band(&mut file, &image, mask.as_ref())?;

    // GDAL puts beside a file what it is not allowed to write into it.
    let beside =
        |ending| ["tif", "tiff"].iter().find_map(|own| sidecars(&format!("{own}.{ending}")));
    if let Some(bytes) = beside("msk") {
        apply_mask_file(&bytes, &mut samples)
            .map_err(|cause| format!("the .msk file beside it: {cause}"))?;
    }
    let auxiliary = String::from_utf8_lossy(&beside("aux.xml").unwrap_or_default()).into_owned();
    let metadata = file.text(&directories[0], GDAL_METADATA)?;
    let item = |name: &str| {
        auxiliary_item(&auxiliary, name).or_else(|| band_item(&metadata, &name.to_lowercase()))
    };
    let number = |name| item(name).and_then(|text| text.parse::<f32>().ok());
    if let Some(nodata) = number("NoDataValue") {
        samples
            .iter_mut()
            .filter(|sample| **sample == nodata)
            .for_each(|sample| *sample = f32::NAN);
    }
    let (scale, offset) = (number("Scale").unwrap_or(1.0), number("Offset").unwrap_or(0.0));
    if (scale, offset) != (1.0, 0.0) {
        voids::mark_undeclared(&mut samples, false);
        samples.iter_mut().for_each(|sample| *sample = *sample * scale + offset);
    }
    let mut map = Heightmap::new(image.size, samples, image.full_scale());
    if image.bits == 8 && image.bands >= 3 {
        map.warnings.push("only its first band is read; if its colours are coded heights, convert it with gdal_translate -of PNG IN OUT.png".into());
    }

    let keys = GeoKeys {
        directory: file.integers(&directories[0], KEY_DIRECTORY)?,
        numbers: file.floats(&directories[0], KEY_NUMBERS)?,
        text: file.text(&directories[0], KEY_TEXT)?,
    };
    let band_unit = item("UnitType").filter(|name| !name.is_empty());
    map.unit = band_unit.and_then(georeference::unit_of_length);
    if let (Some(name), None) = (band_unit, map.unit) {
        map.warnings.push(format!("its heights are in `{name}`, which is taken for metres; if it is not, set terrain.height_unit"));
    }
    map.unit = map.unit.map_or_else(|| keys.vertical_unit(), |unit| Ok(Some(unit)))?;
    let grid = match grid_place(&mut file, &directories[0])? {
        Some(grid) => Some(grid),
        None => {
            georeference::world_file(sidecars, &["tfw", "tifw", "wld"]).unwrap_or_else(|cause| {
                map.warnings.push(format!("{cause}, so it is left out; set terrain.size"));
                None
            })
        }
    };
    if let Some(grid) = grid {
        let crs = match Crs::from_keys(&keys)? {
            Some(crs) => Some(crs),
            None => georeference::prj_file(sidecars, &mut map),
        };
        georeference::apply(&mut map, grid, crs)?;
        map.unit = map.unit.or(Some(1.0));
    }
    Ok(map)
}

/// A sample that is nodata, clear or masked is NaN.
fn first_band(file: &mut File<'_>, image: &Image, mask: Option<&Image>) -> Result<Vec<f32>> {
    let bands = Vec::from_iter([0].into_iter().chain(image.alpha.map(|(band, _)| band)));
    let (count, mut rows) = (bands.len(), Rows::new(image, bands, MAX_CHUNK_BYTES)?);
    let mut mask = mask.map(|mask| Rows::new(mask, vec![0], MAX_CHUNK_BYTES)).transpose()?;
    let mut samples = super::room_for(image.size)?;
    for _ in 0..image.size.y {
        let start = samples.len();
        samples.extend(rows.next(file)?.chunks(count).map(|bands| match *bands {
            [_, 0.0] => f32::NAN,
            _ if Some(bands[0]) == image.nodata => f32::NAN,
            _ => bands[0],
        }));
        if let Some(mask) = &mut mask {
            let hidden = samples[start..]
                .iter_mut()
                .zip(mask.next(file)?)
                .filter(|(_, shown)| **shown == 0.0);
            hidden.for_each(|(sample, _)| *sample = f32::NAN);
        }
    }
    Ok(samples)
}

fn apply_mask_file(bytes: &[u8], samples: &mut [f32]) -> Result<()> {
    let (mut file, directories) = TiffFile::open(Cursor::new(bytes))?;
    let (image, _) = Image::first(&mut file, &directories, MAX_HEIGHTMAP_SIDE)?;
    if image.size.as_u64vec2().element_product() != samples.len() as u64 {
        return Err("it has another size; delete it".into());
    }
    let shown = first_band(&mut file, &image, None)?;
    let hidden = samples.iter_mut().zip(shown).filter(|(_, shown)| *shown == 0.0);
    hidden.for_each(|(sample, _)| *sample = f32::NAN);
    Ok(())
}

/// From `<PAMRasterBand band="1">…<NAME>VALUE</NAME>` in an `.aux.xml` file.
fn auxiliary_item<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let band = xml.split_once("<PAMRasterBand band=\"1\"")?.1.split("</PAMRasterBand").next()?;
    let value = band.split_once(&format!("<{name}"))?.1.split_once('>')?.1;
    value.split('<').next().map(str::trim)
}

/// From GDAL's `<Item name="…" sample="0" role="ROLE">VALUE</Item>`.
fn band_item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let role = format!("role=\"{role}\"");
    metadata.split("<Item").find_map(|item| {
        let (attributes, rest) = item.split_once('>')?;
        let is_first_band = attributes.contains("sample=\"0\"") || !attributes.contains("sample=");
        (attributes.contains(&role) && is_first_band)
            .then(|| rest.split('<').next().map(str::trim))?
    })
}

fn grid_place(file: &mut File<'_>, directory: &Directory) -> Result<Option<GridPlace>> {
    let [scale, tie, matrix] =
        [PIXEL_SCALE, TIE_POINTS, TRANSFORMATION].map(|tag| file.floats(directory, tag));
    let (cell, corner) = match (&scale?[..], &tie?[..], &matrix?[..]) {
        (&[x, y, ..], &[i, j, _, east, north, ..], _) => {
            (DVec2::new(x, y), DVec2::new(east - i * x, north + j * y))
        }
        (&[x, y, ..], ..) => (DVec2::new(x, y), DVec2::NAN),
        (.., &[x, 0.0, _, east, 0.0, y, _, north, ..]) => {
            (DVec2::new(x, -y), DVec2::new(east, north))
        }
        (.., &[_, ..]) => return Err(georeference::ROTATED.into()),
        _ => return Ok(None),
    };
    Ok(Some(GridPlace { cell, corner }))
}
