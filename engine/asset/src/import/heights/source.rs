//! A heightmap's files, open for reading.

use std::path::PathBuf;
use std::rc::Rc;

use glam::UVec2;
use rainshadow_core::error::{Error, Result};

use super::voids::UndeclaredVoids;
use super::{HeightEncoding, Heightmap, HeightmapInfo, HeightmapOptions, georeference, tiles};
use crate::import::raster::{
    BandScale, Piece, PixelWindow, Raster, RasterFiles, RasterFormat, RasterHeader, RowReader,
    RowRequest, map_rows, mosaic,
};

/// An encoding is told from up to this many pixels.
const JUDGED_PIXELS: u32 = 1 << 24;

/// One file of a heightmap.
pub(super) struct HeightFile {
    pub raster: Raster,
    band: usize,
    encoding: HeightEncoding,
}

enum HeightLayout {
    Whole(Rc<HeightFile>),
    Tiles(Vec<Piece<f32>>),
}

/// Only its headers have been read.
pub struct HeightSource {
    pub info: HeightmapInfo,
    path: PathBuf,
    layout: HeightLayout,
}

impl HeightSource {
    /// Where several files overlap, later ones cover earlier ones.
    pub fn open(
        files: Rc<dyn RasterFiles>,
        names: &[String],
        options: &HeightmapOptions,
    ) -> Result<Self> {
        let open = |name: &String| {
            HeightFile::new(Raster::open(files.clone(), name, &options.raster)?, options)
                .map(Rc::new)
        };
        let all = names.iter().map(open).collect::<Result<Vec<_>>>()?;
        let (header, layout) = match &all[..] {
            [] => return Err(Error::argument("heightmap", "it names no file")),
            [only] if !tiles::is_upside_down(&only.raster.header) => {
                (only.raster.header.clone(), HeightLayout::Whole(only.clone()))
            }
            _ => tiles::join(&all).map(|(header, pieces)| (header, HeightLayout::Tiles(pieces)))?,
        };
        let first = &all[0].raster;
        let mut info = HeightmapInfo::new(header.size, header.full_scale);
        info.check_count().map_err(|cause| first.error(cause))?;
        (info.unit, info.warnings) = (header.unit, header.warnings.clone());
        georeference::apply(&mut info, &header).map_err(|cause| first.error(cause))?;
        if info.size.is_some() && first.format.is_survey() {
            info.unit = info.unit.or(Some(1.0));
        }
        Ok(Self { info, path: first.path(), layout })
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(&self.path, cause)
    }

    /// From the north. A void that is declared is NaN.
    pub(super) fn rows(&self) -> Result<RowReader<f32>> {
        let window = PixelWindow::whole(self.info.count);
        match &self.layout {
            HeightLayout::Whole(file) => file.rows(window),
            HeightLayout::Tiles(pieces) => Ok(mosaic(pieces.clone(), window, false)),
        }
    }

    /// Reads it into memory.
    pub fn read(&self) -> Result<Heightmap> {
        profiling::function_scope!();
        let (UVec2 { x, y }, mut rows, mut samples) = (self.info.count, self.rows()?, Vec::new());
        let too_large = |_| self.error(format!("its {x}×{y} samples do not fit in memory"));
        samples.try_reserve_exact(x as usize * y as usize).map_err(too_large)?;
        for _ in 0..y {
            samples.extend(rows()?);
        }
        Heightmap::new(self.info.clone(), samples).map_err(|cause| self.error(cause))
    }
}

impl HeightFile {
    fn new(raster: Raster, options: &HeightmapOptions) -> Result<Self> {
        if raster.format == RasterFormat::Jpeg {
            return Err(
                raster.error("a JPEG is too coarse for heights; use a GeoTIFF or a 16-bit PNG")
            );
        }
        let can_be_coded = raster.header.bands >= 3 && raster.header.bits == 8;
        let is_png = raster.format == RasterFormat::Png;
        let mut file = Self { raster, band: options.band, encoding: HeightEncoding::Red };
        let mut warning = None;
        match options.encoding {
            Some(HeightEncoding::Red) => {}
            Some(encoding) if can_be_coded => file.encoding = encoding,
            Some(_) => return Err(file.raster.error("terrain.encoding is for 8-bit colour, which this is not")),
            None if !can_be_coded || options.band > 0 => {}
            None if is_png => match (file.guess_encoding()?, options.has_range) {
                (Some(_), true) => warning = Some("only its red is read; if its colours are coded heights, set terrain.encoding in place of terrain.height_range".into()),
                (Some((name, encoding)), false) => {
                    file.encoding = encoding;
                    warning = Some(format!("its colours are read as heights in the `{name}` encoding; to say so, set terrain.encoding = \"{name}\", or \"red\" if they are not"));
                }
                (None, _) => {}
            },
            None => warning = Some("only its first band is read; if its colours are coded heights, set terrain.encoding".into()),
        }
        let header = &mut file.raster.header;
        header.warnings.extend(warning);
        if file.encoding != HeightEncoding::Red {
            (header.unit, header.full_scale) = (Some(1.0), 1.0);
        }
        Ok(file)
    }

    /// Red, green and blue, or none where a pixel is clear or has no data.
    fn colours(&self, window: PixelWindow) -> Result<RowReader<Option<[u8; 3]>>> {
        let RasterHeader { alpha, nodata, .. } = self.raster.header.clone();
        let bands = Vec::from_iter((0..3).chain(alpha.map(|(band, _)| band)));
        let count = bands.len();
        let colour = move |pixel: &[f32]| {
            let is_void = pixel[..3].iter().all(|value| value.is_nan() || nodata.contains(value));
            (!is_void && pixel.get(3) != Some(&0.0)).then(|| [0, 1, 2].map(|at| pixel[at] as u8))
        };
        let rows = self.raster.rows(RowRequest { bands, window, are_classes: false })?;
        Ok(map_rows(rows, move |row| row.chunks(count).map(&colour).collect()))
    }

    fn guess_encoding(&self) -> Result<Option<(&'static str, HeightEncoding)>> {
        let size = self.raster.header.size;
        let (mut rows, mut pixels) = (self.colours(PixelWindow::whole(size))?, Vec::new());
        for _ in 0..size.y.min(JUDGED_PIXELS / size.x) {
            pixels.extend(rows()?.into_iter().flatten());
        }
        let guess = HeightEncoding::guess(&pixels);
        Ok(HeightEncoding::NAMES.into_iter().find(|(_, known)| Some(*known) == guess))
    }

    pub fn rows(&self, window: PixelWindow) -> Result<RowReader<f32>> {
        let (encoding, header) = (self.encoding, &self.raster.header);
        if encoding != HeightEncoding::Red {
            let nodata = header.nodata.clone();
            let decode = move |pixel: Option<[u8; 3]>| {
                let height = pixel.map(|pixel| encoding.decode(&pixel));
                // A small number is a byte's nodata, and would also be a real height.
                let is_void =
                    |height: &f32| !(0.0..256.0).contains(height) && nodata.contains(height);
                height.filter(|height| !is_void(height)).unwrap_or(f32::NAN)
            };
            return Ok(map_rows(self.colours(window)?, move |row| {
                row.into_iter().map(&decode).collect()
            }));
        }
        let rows = self.raster.band(self.band, window, false)?;
        Ok(match header.scales.get(self.band).copied() {
            None | Some(BandScale { scale: 1.0, offset: 0.0 }) => rows,
            Some(BandScale { scale, offset }) => map_rows(rows, move |mut row| {
                UndeclaredVoids::mark_in(&mut row, false);
                row.iter_mut().for_each(|sample| *sample = *sample * scale + offset);
                row
            }),
        })
    }
}
