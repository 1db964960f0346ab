//! GeoTIFF. Tags and keys are those of the OGC GeoTIFF standard, 1.1, and of GDAL.

use std::io::{Cursor, Read, Seek};
use std::panic::AssertUnwindSafe;

use glam::{DAffine2, DVec2};
use rainshadow_core::error::InFile;

use super::sidecars::north_up;
use super::{MAX_RASTER_SIDE, Raster, RasterHeader, RowReader, RowRequest, Stream};
use crate::import::crs::{Crs, GeoKeys};
use crate::import::tiff::{Directory, Image, Photometric, Rows, SampleType, TiffFile};
use crate::import::{Result, guarded};

const PIXEL_SCALE: u16 = 33_550;
const TIE_POINTS: u16 = 33_922;
const TRANSFORMATION: u16 = 34_264;
const KEY_DIRECTORY: u16 = 34_735;
const KEY_NUMBERS: u16 = 34_736;
const KEY_TEXT: u16 = 34_737;
const GDAL_METADATA: u16 = 42_112;
/// The key by which a tie point is the centre of its pixel, and not its corner.
const PIXEL_IS_POINT: [u64; 4] = [1025, 0, 1, 2];

/// Of the first image.
pub(super) fn header(raster: &Raster, stream: Box<dyn Stream>) -> Result<RasterHeader> {
    let (mut file, directories) = TiffFile::open(stream)?;
    let (image, _) = Image::first(&mut file, &directories, MAX_RASTER_SIDE)?;
    let (mut header, first) = (layout(&image)?, &directories[0]);
    let keys = GeoKeys {
        directory: file.integers(first, KEY_DIRECTORY)?,
        numbers: file.floats(first, KEY_NUMBERS)?,
        text: file.text(first, KEY_TEXT)?,
    };
    let metadata = file.text(first, GDAL_METADATA)?;
    for band in 0..header.bands {
        header.read_band_items(band, |name| band_item(&metadata, band, &name.to_lowercase()));
    }
    header.unit = header.unit.map_or_else(|| keys.vertical_unit(), |unit| Ok(Some(unit)))?;
    let is_point = keys.directory.as_chunks().0.contains(&PIXEL_IS_POINT);
    let shift = DAffine2::from_translation(DVec2::splat(if is_point { -0.5 } else { 0.0 }));
    header.grid = grid(&mut file, first)?.map(|grid| grid * shift);
    header.crs = Crs::from_keys(&keys)?;
    raster.read_sidecars(&mut header, &["tfw", "tifw", "wld"]);
    // It is asked for now so that it counts among the raster's files.
    raster.companion("msk");
    Ok(header)
}

fn layout(image: &Image) -> Result<RasterHeader> {
    let opaque_bands = image.bands - usize::from(image.alpha.is_some());
    let colour_bands = match image.photometric {
        // GDAL calls any bands grey that it has no colours for.
        Photometric::Rgb | Photometric::MinIsBlack if opaque_bands >= 3 => Some([0, 1, 2]),
        Photometric::YCbCr if opaque_bands >= 3 && image.is_jpeg() => Some([0, 1, 2]),
        Photometric::MinIsBlack | Photometric::MinIsWhite | Photometric::Palette => Some([0; 3]),
        _ => None,
    };
    let entries =
        if image.photometric == Photometric::Palette { image.palette.len() / 3 } else { 0 };
    if image.photometric == Photometric::Palette && entries as f64 != image.full_scale() + 1.0 {
        return Err("its palette is damaged".into());
    }
    let entry =
        |index| [0, 1, 2].map(|channel| (image.palette[channel * entries + index] >> 8) as u8);
    Ok(RasterHeader {
        is_float: image.sample_type == SampleType::Float,
        full_scale: image.full_scale(),
        alpha: image.alpha,
        colour_bands,
        is_inverted: image.photometric == Photometric::MinIsWhite,
        palette: (0..entries).map(entry).collect(),
        nodata: Vec::from_iter(image.nodata),
        ..RasterHeader::new(image.size, image.bands, image.bits)
    })
}

pub(super) fn rows(
    raster: &Raster,
    stream: Box<dyn Stream>,
    RowRequest { bands, window, .. }: RowRequest,
) -> Result<RowReader<f32>> {
    let (mut file, directories) = TiffFile::open(stream)?;
    let (image, mask) = Image::first(&mut file, &directories, MAX_RASTER_SIDE)?;
    if (image.size, image.bands) != (raster.header.size, raster.header.bands) {
        return Err("it changed while it was being read".into());
    }
    let (count, mut rows) = (bands.len(), Rows::new(image, bands, window)?);
    let mut mask = mask.map(|mask| Rows::new(mask, vec![0], window)).transpose()?;
    let open_mask_file = |bytes| {
        let (mut file, directories) = TiffFile::open(Cursor::new(bytes))?;
        let (image, _) = Image::first(&mut file, &directories, MAX_RASTER_SIDE)?;
        if image.size != raster.header.size {
            return Err("it has another size; delete it".to_owned());
        }
        Ok((Rows::new(image, vec![0], window)?, file))
    };
    let of_mask_file = |cause| format!("the .msk file beside it: {cause}");
    let mut mask_file =
        raster.companion("msk").map(open_mask_file).transpose().map_err(of_mask_file)?;
    let mut next = move || {
        let mut row = rows.next(&mut file)?;
        let mut hide = |shown: Vec<f32>| {
            let hidden = row.chunks_mut(count).zip(shown).filter(|(_, shown)| *shown == 0.0);
            hidden.for_each(|(pixel, _)| pixel.fill(f32::NAN));
        };
        if let Some(mask) = &mut mask {
            hide(mask.next(&mut file)?);
        }
        if let Some((mask, file)) = &mut mask_file {
            hide(mask.next(file).map_err(of_mask_file)?);
        }
        Ok(row)
    };
    let path = raster.path();
    Ok(Box::new(move || guarded(AssertUnwindSafe(&mut next)).in_file(&path)))
}

/// From GDAL's `<Item name="…" sample="BAND" role="ROLE">VALUE</Item>`.
fn band_item<'a>(metadata: &'a str, band: usize, role: &str) -> Option<&'a str> {
    let (role, sample) = (format!("role=\"{role}\""), format!("sample=\"{band}\""));
    metadata.split("<Item").find_map(|item| {
        let (attributes, rest) = item.split_once('>')?;
        let is_its = attributes.contains(&sample) || !attributes.contains("sample=");
        (attributes.contains(&role) && is_its).then(|| rest.split('<').next().map(str::trim))?
    })
}

fn grid(file: &mut TiffFile<impl Read + Seek>, directory: &Directory) -> Result<Option<DAffine2>> {
    let [scale, tie, matrix] =
        [PIXEL_SCALE, TIE_POINTS, TRANSFORMATION].map(|tag| file.floats(directory, tag));
    Ok(match (&scale?[..], &tie?[..], &matrix?[..]) {
        (&[x, y, ..], &[i, j, _, east, north, ..], _) => {
            Some(north_up(DVec2::new(east - i * x, north + j * y), DVec2::new(x, y)))
        }
        (&[x, y, ..], ..) => Some(north_up(DVec2::NAN, DVec2::new(x, y))),
        (.., &[xx, xy, _, east, yx, yy, _, north, ..]) => {
            Some(DAffine2::from_cols_array(&[xx, yx, xy, yy, east, north]))
        }
        _ => None,
    })
}
