//! How one image's samples are laid out.

use std::io::{Read, Seek};

use glam::UVec2;

use super::{CURE, Directory, GDAL_NODATA, TiffFile};
use crate::import::{Result, check_size, damaged};

const SUBFILE_TYPE: u16 = 254;
const WIDTH: u16 = 256;
const HEIGHT: u16 = 257;
const BITS_PER_SAMPLE: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const STRIP_OFFSETS: u16 = 273;
const SAMPLES_PER_PIXEL: u16 = 277;
const ROWS_PER_STRIP: u16 = 278;
const STRIP_LENGTHS: u16 = 279;
const PLANAR: u16 = 284;
const PREDICTOR: u16 = 317;
const COLOUR_MAP: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const TILE_OFFSETS: u16 = 324;
const TILE_LENGTHS: u16 = 325;
const EXTRA_SAMPLES: u16 = 338;
const SAMPLE_FORMAT: u16 = 339;
const JPEG_TABLES: u16 = 347;
const LERC_PARAMETERS: u16 = 50_674;

/// The subfile type of a transparency mask at full size.
const MASK: u64 = 4;
const MAX_BANDS: u64 = 1024;
/// An uncompressed image that is one strip is read this many rows at a time.
const ROWS_AT_ONCE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SampleType {
    Unsigned,
    Signed,
    Float,
}

/// What the samples mean as colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Photometric {
    MinIsWhite,
    MinIsBlack,
    Rgb,
    Palette,
    YCbCr,
    Other,
}

pub(crate) struct Image {
    pub size: UVec2,
    pub bands: usize,
    pub bits: u32,
    pub sample_type: SampleType,
    pub photometric: Photometric,
    /// The band that is its opacity, and whether the colours are multiplied by it.
    pub alpha: Option<(usize, bool)>,
    pub nodata: Option<f32>,
    /// All the reds, then the greens, then the blues, in 16 bits.
    pub palette: Vec<u64>,
    /// A chunk is a strip or a tile.
    pub(super) chunk_size: UVec2,
    /// Each chunk's offset and length. A length of zero leaves it out.
    pub(super) chunks: Vec<(u64, u64)>,

    /// Each band has chunks of its own.
    pub(super) is_planar: bool,
    pub(super) compression: u64,
    pub(super) predictor: u64,
    pub(super) jpeg_tables: Vec<u8>,
    /// What LERC's output is compressed with in turn: nothing, deflate or zstd.
    pub(super) lerc_wrapping: u64,
}

impl Image {
    /// The first image of a file, with its mask if it has one. Any others are overviews.
    pub fn first(
        file: &mut TiffFile<impl Read + Seek>,
        directories: &[Directory],
        max_side: u32,
    ) -> Result<(Self, Option<Self>)> {
        let (image, mut mask) = (Self::read(file, &directories[0], max_side)?, None);
        for directory in &directories[1..] {
            // A file can be cut short in its overviews and still have all of its first image.
            chunks(file, directory)?;
            if mask.is_none() && file.integer(directory, SUBFILE_TYPE)? == Some(MASK) {
                mask = Some(Self::read(file, directory, max_side)?)
                    .filter(|mask| mask.size == image.size);
            }
        }
        Ok((image, mask))
    }

    fn read(
        file: &mut TiffFile<impl Read + Seek>,
        directory: &Directory,
        max_side: u32,
    ) -> Result<Self> {
        let mut get =
            |tag, usual: u64| Ok::<_, String>(file.integer(directory, tag)?.unwrap_or(usual));
        let mut pair = |across, down| {
            Ok::<_, String>(UVec2::from(
                [get(across, 0)?, get(down, 0)?].map(|side| side.min(u32::MAX.into()) as u32),
            ))
        };
        let (size, tile) = (pair(WIDTH, HEIGHT)?, pair(TILE_WIDTH, TILE_HEIGHT)?);
        check_size(size.into(), max_side)?;
        let is_tiled = tile != UVec2::ZERO;
        let rows = get(ROWS_PER_STRIP, u64::MAX)?.min(size.y.into()) as u32;
        let chunk_size = if is_tiled { tile } else { UVec2::new(size.x, rows) };
        check_size(chunk_size.into(), 2 * max_side)
            .map_err(|cause| format!("its strips or tiles: {cause}"))?;
        let (bands, bits) = (get(SAMPLES_PER_PIXEL, 1)?, get(BITS_PER_SAMPLE, 1)?);
        if !(1..=MAX_BANDS).contains(&bands) {
            return Err(format!("it has {bands} bands, and the limit is {MAX_BANDS}"));
        }
        let sample_type = match (get(SAMPLE_FORMAT, 1)?, bits) {
            (1 | 4, 1..=32 | 64) => SampleType::Unsigned,
            (2, 8 | 16 | 32 | 64) => SampleType::Signed,
            (3, 16 | 32 | 64) => SampleType::Float,
            (format, _) => {
                return Err(format!(
                    "its samples have {bits} bits in format {format}; {CURE} -ot Float32"
                ));
            }
        };
        let photometric = match get(PHOTOMETRIC, 1)? {
            0 => Photometric::MinIsWhite,
            1 => Photometric::MinIsBlack,
            2 => Photometric::Rgb,
            3 => Photometric::Palette,
            6 => Photometric::YCbCr,
            _ => Photometric::Other,
        };
        let (is_planar, compression, predictor) =
            (get(PLANAR, 1)? == 2, get(COMPRESSION, 1)?, get(PREDICTOR, 1)?);
        if file.integers(directory, BITS_PER_SAMPLE)?.iter().any(|other| *other != bits) {
            return Err("its bands differ in depth".into());
        }
        let extras = file.integers(directory, EXTRA_SAMPLES)?;
        let alpha = extras.iter().position(|meaning| matches!(meaning, 1 | 2)).and_then(|extra| {
            let band =
                (bands as usize + extra).checked_sub(extras.len()).filter(|band| *band > 0)?;
            Some((band, extras[extra] == 1))
        });
        let mut image = Self {
            size,
            bands: bands as usize,
            bits: bits as u32,
            sample_type,
            photometric,
            alpha,
            nodata: file
                .text(directory, GDAL_NODATA)?
                .trim()
                .parse::<f64>()
                .ok()
                .map(|value| value as f32),
            palette: file.integers(directory, COLOUR_MAP)?,
            chunk_size,
            chunks: chunks(file, directory)?,
            is_planar,
            compression,
            predictor,
            jpeg_tables: file.raw(directory, JPEG_TABLES)?,
            lerc_wrapping: file.integers(directory, LERC_PARAMETERS)?.get(1).copied().unwrap_or(0),
        };
        let grid = image.grid().as_u64vec2().element_product();
        if (image.chunks.len() as u64) < grid * if is_planar { bands } else { 1 } {
            return Err(damaged("it lists too few strips or tiles"));
        }
        if compression == 1 && !is_tiled && grid == 1 {
            image.split_strips()?;
        }
        Ok(image)
    }

    /// Some programs write an uncompressed image as one strip, which need not fit in memory.
    fn split_strips(&mut self) -> Result<()> {
        let (row, height) = (self.row_bytes(), self.size.y);
        let planes = &self.chunks[..if self.is_planar { self.bands } else { 1 }];
        if planes.iter().any(|(_, length)| (1..row * u64::from(height)).contains(length)) {
            return Err("the file is cut short".into());
        }
        let strips = |(offset, length): &(u64, u64)| {
            let (offset, row) = (*offset, if *length == 0 { 0 } else { row });
            let strip = move |top: u32| {
                (offset + row * u64::from(top), row * u64::from(ROWS_AT_ONCE.min(height - top)))
            };
            (0..height).step_by(ROWS_AT_ONCE as usize).map(strip)
        };
        self.chunks = planes.iter().flat_map(strips).collect();
        self.chunk_size.y = ROWS_AT_ONCE;
        Ok(())
    }

    /// The value that stands for the most that a sample can be. For floats it is 1.
    pub fn full_scale(&self) -> f64 {
        match self.sample_type {
            SampleType::Unsigned => f64::from(self.bits).exp2() - 1.0,
            SampleType::Signed => f64::from(self.bits - 1).exp2() - 1.0,
            SampleType::Float => 1.0,
        }
    }

    pub fn is_jpeg(&self) -> bool {
        self.compression == super::compression::JPEG
    }

    /// Chunks across and down.
    pub(super) fn grid(&self) -> UVec2 {
        (self.size + self.chunk_size - 1) / self.chunk_size
    }

    pub(super) fn bands_in_chunk(&self) -> usize {
        if self.is_planar { 1 } else { self.bands }
    }

    /// Of one row of a chunk, which starts on a whole byte.
    pub(super) fn row_bytes(&self) -> u64 {
        (u64::from(self.chunk_size.x) * self.bands_in_chunk() as u64 * u64::from(self.bits))
            .div_ceil(8)
    }
}

fn chunks(file: &mut TiffFile<impl Read + Seek>, directory: &Directory) -> Result<Vec<(u64, u64)>> {
    let mut chunks = Vec::new();
    for [offsets, lengths] in [[TILE_OFFSETS, TILE_LENGTHS], [STRIP_OFFSETS, STRIP_LENGTHS]] {
        chunks.extend(
            file.integers(directory, offsets)?.into_iter().zip(file.integers(directory, lengths)?),
        );
    }
    let is_whole =
        chunks.iter().all(|(offset, length)| offset.saturating_add(*length) <= file.length);
    is_whole.then_some(chunks).ok_or("the file is cut short".into())
}
