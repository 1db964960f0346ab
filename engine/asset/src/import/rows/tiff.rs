//! The rows of a TIFF, in strips or tiles.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rainshadow_core::error::{Error, InFile, Result};
use tiff::ColorType;
use tiff::decoder::{ChunkType, Decoder, DecodingResult};
use tiff::tags::Tag;

use super::{MAX_BAND_BYTES, MAX_SIDE, RowSink, to_rgba};
use crate::import::{check_size, damaged, tiff_fault};

const TIFF_CURE: &str =
    "convert it with gdal_translate -ot Byte -co COMPRESS=DEFLATE -co INTERLEAVE=PIXEL";

pub(super) fn rows(file: BufReader<File>, path: &Path, sink: &mut impl RowSink) -> Result<()> {
    let fault = |error| Error::file(path, tiff_fault(error, TIFF_CURE));
    let mut limits = tiff::decoder::Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
        (MAX_BAND_BYTES as usize, MAX_BAND_BYTES as usize);
    let mut decoder = Decoder::new(file).map_err(fault)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(fault)?;
    check_size([width, height], MAX_SIDE).in_file(path)?;
    let mut number =
        |tag| Ok::<_, Error>(decoder.find_tag_unsigned::<u16>(tag).map_err(fault)?.unwrap_or(1));
    let (is_planar, is_raw) =
        (number(Tag::PlanarConfiguration)? != 1, number(Tag::Compression)? == 1);
    let colour = decoder.colortype().map_err(fault)?;
    let channels = match colour {
        ColorType::Gray(8 | 16) => 1,
        ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 } if !is_planar => 2,
        ColorType::RGB(8 | 16) if !is_planar => 3,
        ColorType::YCbCr(8) if !is_planar && !is_raw => 3,
        ColorType::RGBA(8 | 16) if !is_planar => 4,
        _ => {
            return Err(Error::file(
                path,
                format!("imagery is grey, RGB or RGBA with its bands interleaved; {TIFF_CURE}"),
            ));
        }
    };
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    sink.begin([width, height])?;

    // Some programs write an uncompressed image as one strip.
    if is_raw
        && colour.bit_depth() == 8
        && decoder.get_chunk_type() == ChunkType::Strip
        && chunk_height >= height
    {
        let offset = decoder.get_tag_u64(Tag::StripOffsets).map_err(fault)?;
        decoder.inner().seek(SeekFrom::Start(offset)).in_file(path)?;
        let mut row = vec![0; width as usize * channels];
        return (0..height).try_for_each(|_| {
            decoder.inner().read_exact(&mut row).map_err(damaged).in_file(path)?;
            sink.row(to_rgba(&row, channels).collect())
        });
    }
    if u64::from(width) * u64::from(chunk_height.min(height)) * 4 > MAX_BAND_BYTES {
        return Err(Error::file(
            path,
            "its strips are too large; tile it with gdal_translate -co TILED=YES",
        ));
    }
    let (across, mut brightest_word) = (width.div_ceil(chunk_width), 0);
    for band in 0..height.div_ceil(chunk_height) {
        let mut rows = vec![
            Vec::with_capacity(width as usize);
            chunk_height.min(height - band * chunk_height) as usize
        ];
        for chunk in band * across..(band + 1) * across {
            let mut bytes = match decoder.read_chunk(chunk).map_err(fault)? {
                DecodingResult::U8(bytes) => bytes,
                DecodingResult::U16(words) => {
                    brightest_word = words.iter().copied().fold(brightest_word, u16::max);
                    words.into_iter().map(|word| (word >> 8) as u8).collect()
                }
                _ => return Err(Error::file(path, "imagery has unsigned samples of 8 or 16 bits")),
            };
            if matches!(colour, ColorType::YCbCr(_)) {
                bytes.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = ycbcr_to_rgb(*pixel));
            }
            let stride = decoder.chunk_data_dimensions(chunk).0 as usize * channels;
            rows.iter_mut()
                .zip(bytes.chunks(stride))
                .for_each(|(row, part)| row.extend(to_rgba(part, channels)));
        }
        for row in rows {
            if row.len() != width as usize {
                return Err(Error::file(path, format!("strip or tile row {band} is cut short")));
            }
            sink.row(row)?;
        }
    }
    if (1..1 << 14).contains(&brightest_word) {
        log::warn!(
            "{}: its 16-bit samples reach only {brightest_word}, so it is dark; {TIFF_CURE} -scale",
            path.display()
        );
    }
    Ok(())
}

/// The JFIF conversion, which JPEG-compressed orthophotos use.
fn ycbcr_to_rgb(pixel: [u8; 3]) -> [u8; 3] {
    let [y, cb, cr] =
        [f32::from(pixel[0]), f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0];
    [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb]
        .map(|value| (value + 0.5) as u8)
}
