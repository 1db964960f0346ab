//! Rasters: grids of numbers in one or more bands, which may say where on Earth they lie. They are
//! read a row at a time, so that none has to fit in memory.

#[cfg(feature = "asc")]
mod ascii_grid;
mod colours;
mod drape;
mod files;
#[cfg(feature = "tiff")]
mod geotiff;
mod masks;
mod mosaic;
mod picture;
#[cfg(feature = "png")]
mod png;
mod raw;
mod roughness;
mod sidecars;
#[cfg(feature = "tiff")]
mod vrt;

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DAffine2, UVec2};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::with_feature;

use super::crs::Crs;
use super::{EXR_MAGIC, extension, foreign_format};

pub use colours::{ColourOptions, Stretch, draped_colours};
pub use drape::{DrapedRows, TerrainGrid, on_terrain};
pub(super) use drape::{convert, outline};
pub use files::{Folder, RasterFiles, Stream, open_stream};
pub use masks::{MaskRule, draped_masks};
pub(super) use mosaic::{Piece, mosaic};
pub use raw::{RawLayout, RawSample};
pub(super) use sidecars::north_up;

/// In pixels, for a format that is read row by row.
pub const MAX_RASTER_SIDE: u32 = 262_144;
/// For a format that has to be decoded whole.
pub const MAX_WHOLE_SIDE: u32 = 32_769;

/// Each call gives the next row, from the top.
pub type RowReader<T> = Box<dyn FnMut() -> Result<Vec<T>>>;

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelWindow {
    pub first: UVec2,
    pub size: UVec2,
}

impl PixelWindow {
    pub fn whole(size: UVec2) -> Self {
        Self { first: UVec2::ZERO, size }
    }

    fn end(self) -> UVec2 {
        self.first + self.size
    }

    fn columns(self) -> std::ops::Range<usize> {
        self.first.x as usize..self.end().x as usize
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let (first, end) = (self.first.max(other.first), self.end().min(other.end()));
        first.cmplt(end).all().then(|| Self { first, size: end - first })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RasterFormat {
    Png,
    Jpeg,
    Tiff,
    Exr,
    Srtm,
    AsciiGrid,
    Raw(RawSample),
    Vrt,
}

impl RasterFormat {
    /// Headerless formats are told by name, and the rest by their first bytes.
    pub fn of(start: &[u8], path: &Path) -> Option<Self> {
        Some(match (extension(path).as_str(), start) {
            ("hgt", _) => Self::Srtm,
            ("r16" | "raw", _) => Self::Raw(RawSample::U16),
            ("r32", _) => Self::Raw(RawSample::F32),
            (_, [0x89, b'P', b'N', b'G', ..]) => Self::Png,
            (_, [0xFF, 0xD8, ..]) => Self::Jpeg,
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => Self::Tiff,
            _ if start.starts_with(&EXR_MAGIC) => Self::Exr,
            ("asc", _) => Self::AsciiGrid,
            ("vrt", _) => Self::Vrt,
            _ if start.starts_with(b"<VRTDataset") => Self::Vrt,
            _ if start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"ncols")) => {
                Self::AsciiGrid
            }
            _ => return None,
        })
    }

    /// Whether its samples are measurements, and not shares of their type's range.
    pub(super) fn is_survey(self) -> bool {
        matches!(self, Self::Tiff | Self::Srtm | Self::AsciiGrid | Self::Vrt)
    }
}

/// What the world file says of a raster that does not say it itself.
#[derive(Clone, Debug, Default)]
pub struct RasterOptions {
    pub raw: RawLayout,
    pub crs: Option<Crs>,
    pub nodata: Option<f32>,
}

/// How a band's stored numbers become values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BandScale {
    pub scale: f32,
    pub offset: f32,
}

impl BandScale {
    const NONE: Self = Self { scale: 1.0, offset: 0.0 };
}

/// What a raster says of itself.
#[derive(Clone, Debug)]
pub struct RasterHeader {
    pub size: UVec2,
    pub bands: usize,
    pub bits: u32,
    pub is_float: bool,
    /// The most that a sample can be. For floats it is 1.
    pub full_scale: f64,
    /// The band that is its opacity, and whether the colours are multiplied by it.
    pub alpha: Option<(usize, bool)>,
    /// The bands that are red, green and blue. It has none if it is CMYK, for example.
    pub colour_bands: Option<[usize; 3]>,
    /// Zero is white.
    pub is_inverted: bool,
    pub palette: Vec<[u8; 3]>,
    /// The names of its classes, by number.
    pub categories: Vec<String>,
    pub nodata: Vec<f32>,
    /// For as many bands as say.
    pub scales: Vec<BandScale>,
    /// From pixels, counted from the outer corner of the first, to east and north in the units of
    /// its system. The translation is NaN if only the size of a pixel is known.
    pub grid: Option<DAffine2>,
    pub crs: Option<Crs>,
    /// Metres for each unit of height, if it says.
    pub unit: Option<f64>,
    /// What looks wrong with it as a heightmap, each with its cure.
    pub warnings: Vec<String>,
}

impl RasterHeader {
    /// For unsigned samples, with the first bands as its colours.
    fn new(size: impl Into<UVec2>, bands: usize, bits: u32) -> Self {
        Self {
            size: size.into(),
            bands,
            bits,
            is_float: false,
            full_scale: f64::from(bits).exp2() - 1.0,
            alpha: None,
            colour_bands: Some(if bands >= 3 { [0, 1, 2] } else { [0; 3] }),
            is_inverted: false,
            palette: Vec::new(),
            categories: Vec::new(),
            nodata: Vec::new(),
            scales: Vec::new(),
            grid: None,
            crs: None,
            unit: None,
            warnings: Vec::new(),
        }
    }

    fn of_floats(size: impl Into<UVec2>) -> Self {
        Self { is_float: true, full_scale: 1.0, ..Self::new(size, 1, 32) }
    }

    /// Its grid, if that says where it lies.
    pub fn place(&self) -> Option<DAffine2> {
        self.grid.filter(|grid| grid.is_finite() && grid.inverse().is_finite())
    }
}

/// Which samples to read.
#[derive(Clone, Debug)]
pub(super) struct RowRequest {
    pub bands: Vec<usize>,
    pub window: PixelWindow,
    /// They are the numbers of classes, which are never blended or looked up in a palette.
    pub are_classes: bool,
}

/// One file, which may stand for many. It holds nothing open.
#[derive(Clone)]
pub struct Raster {
    files: Rc<dyn RasterFiles>,
    name: String,
    pub format: RasterFormat,
    pub header: RasterHeader,
    raw: RawLayout,
    #[cfg(feature = "tiff")]
    sources: Rc<[Vec<vrt::VrtSource>]>,
}

impl Raster {
    pub fn open_path(path: &Path) -> Result<Self> {
        let (files, name) = Folder::of(path)?;
        Self::open(files, name, &RasterOptions::default())
    }

    /// Reads its header, and the files beside it.
    pub fn open(files: Rc<dyn RasterFiles>, name: &str, options: &RasterOptions) -> Result<Self> {
        let mut raster = Self::open_nested(files, name, options, 0)?;
        let header = &mut raster.header;
        if let (Some(own), Some(given)) = (&header.crs, &options.crs)
            && own.is_known()
            && own != given
        {
            let cause = format!("it says that it is in {own}, but is taken to be in {given}");
            log::warn!("{name}: {cause}, as `crs` says");
        }
        header.crs = options.crs.clone().or(header.crs.take());
        Ok(raster)
    }

    /// `depth` counts the VRT files that lead to it.
    fn open_nested(
        files: Rc<dyn RasterFiles>,
        name: &str,
        options: &RasterOptions,
        depth: usize,
    ) -> Result<Self> {
        let (path, mut stream, mut start) = (files.path(name), files.open(name)?, Vec::new());
        stream.by_ref().take(16).read_to_end(&mut start).in_file(&path)?;
        stream.rewind().in_file(&path)?;
        let Some(format) = RasterFormat::of(&start, &path) else {
            let unknown = "not a GeoTIFF, PNG, JPEG, EXR, VRT, .hgt, .asc, .r16, .r32 or .raw file";
            return Err(Error::file(
                &path,
                foreign_format(&start, &path).unwrap_or(unknown.into()),
            ));
        };
        let mut raster = Self {
            files,
            name: name.into(),
            format,
            header: RasterHeader::of_floats(UVec2::ZERO),
            raw: options.raw,
            #[cfg(feature = "tiff")]
            sources: Rc::new([]),
        };
        raster.header = match format {
            RasterFormat::Png => with_feature!("png", png::header(&raster, stream)),
            RasterFormat::Jpeg => picture::header(&raster, stream),
            RasterFormat::Tiff => with_feature!("tiff", geotiff::header(&raster, stream)),
            RasterFormat::Exr => with_feature!("exr", picture::exr_header(stream)),
            RasterFormat::Srtm | RasterFormat::Raw(_) => {
                with_feature!("raw", raw::header(&raster, stream))
            }
            RasterFormat::AsciiGrid => with_feature!("asc", ascii_grid::header(&raster, stream)),
            RasterFormat::Vrt => {
                with_feature!("tiff", vrt::open(&mut raster, stream, options, depth))
            }
        }
        .in_file(&path)?;
        raster.header.nodata.extend(options.nodata);
        Ok(raster)
    }

    pub fn path(&self) -> PathBuf {
        self.files.path(&self.name)
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(self.path(), cause)
    }

    /// The samples as they are stored, with each pixel's bands together. What a mask hides is NaN.
    pub(super) fn rows(&self, request: RowRequest) -> Result<RowReader<f32>> {
        if let Some(band) = request.bands.iter().find(|band| **band >= self.header.bands) {
            let (band, count) = (band + 1, self.header.bands);
            return Err(self.error(format!("it has no band {band}, only {count}")));
        }
        let stream = self.files.open(&self.name)?;
        match self.format {
            RasterFormat::Png => with_feature!("png", png::rows(self, stream, request)),
            RasterFormat::Jpeg => picture::rows(self, stream, request),
            RasterFormat::Tiff => with_feature!("tiff", geotiff::rows(self, stream, request)),
            RasterFormat::Exr => with_feature!("exr", picture::exr_rows(stream, request)),
            RasterFormat::Srtm | RasterFormat::Raw(_) => raw::rows(self, stream, request),
            RasterFormat::AsciiGrid => with_feature!("asc", ascii_grid::rows(stream, request)),
            RasterFormat::Vrt => with_feature!("tiff", vrt::rows(self, request)),
        }
        .in_file(self.path())
    }

    /// One band. A sample that is nodata, masked or clear is NaN.
    pub(super) fn band(
        &self,
        band: usize,
        window: PixelWindow,
        are_classes: bool,
    ) -> Result<RowReader<f32>> {
        let alpha = self.header.alpha.map(|(alpha, _)| alpha).filter(|alpha| *alpha != band);
        let bands = Vec::from_iter([band].into_iter().chain(alpha));
        let mut rows = self.rows(RowRequest { bands, window, are_classes })?;
        let nodata = self.header.nodata.clone();
        Ok(Box::new(move || {
            let mut row = rows()?;
            if alpha.is_some() {
                let shown = |pixel: &[f32]| if pixel[1] > 0.0 { pixel[0] } else { f32::NAN };
                row = row.chunks(2).map(shown).collect();
            }
            for void in &nodata {
                row.iter_mut().filter(|sample| *sample == void).for_each(|at| *at = f32::NAN);
            }
            Ok(row)
        }))
    }
}

/// A file may be replaced between the reading of its header and that of its rows.
fn check_window(window: PixelWindow, size: UVec2) -> super::Result<()> {
    window.end().cmple(size).all().then_some(()).ok_or("it changed while it was being read".into())
}

/// Passes each row through `change`.
pub(super) fn map_rows<T: 'static, U>(
    mut rows: RowReader<T>,
    change: impl Fn(Vec<T>) -> Vec<U> + 'static,
) -> RowReader<U> {
    Box::new(move || rows().map(&change))
}

/// The rows of an image that is in memory. `sample` is given the index of a pixel, and a band.
fn rows_in_memory(
    width: u32,
    RowRequest { bands, window, .. }: RowRequest,
    sample: impl Fn(usize, usize) -> f32 + 'static,
) -> RowReader<f32> {
    let mut starts = (window.first.y as usize..).map(move |y| y * width as usize);
    Box::new(move || {
        let (start, sample) = (starts.next().unwrap_or_default(), &sample);
        let pixel = |x| bands.iter().map(move |band| sample(start + x, *band));
        Ok(window.columns().flat_map(pixel).collect())
    })
}
