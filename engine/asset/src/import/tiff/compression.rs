//! From a chunk's bytes to its samples, in rows, with each sample in this machine's byte order.

use std::io::Read;

use image::ImageFormat;

use super::{CURE, Image, SampleType};
use crate::import::{Result, damaged, picture};

const NONE: u64 = 1;
const LZW: u64 = 5;
pub(super) const JPEG: u64 = 7;
const DEFLATE: u64 = 8;
const PACKBITS: u64 = 32_773;
const OLD_DEFLATE: u64 = 32_946;
const LERC: u64 = 34_887;
const ZSTD: u64 = 50_000;

/// A chunk with at least `rows` rows. Memory grows with what the bytes really hold, and not with
/// what the header claims.
pub(super) fn decode(
    image: &Image,
    stored: Vec<u8>,
    rows: u32,
    is_big_endian: bool,
) -> Result<Vec<u8>> {
    let length = image.row_bytes() * u64::from(rows);
    let mut bytes = match image.compression {
        NONE => stored,
        LZW => lzw(&stored, length as usize)?,
        DEFLATE | OLD_DEFLATE => deflate(&stored, length)?,
        ZSTD => zstd(&stored, length)?,
        PACKBITS => packbits(&stored, length as usize),
        JPEG => return jpeg(image, &stored, rows),
        LERC => return lerc(image, stored, rows, is_big_endian),
        other => return Err(format!("its compression (number {other}) is not supported; {CURE}")),
    };
    if (bytes.len() as u64) < length {
        return Err(damaged("a strip or tile is cut short"));
    }
    bytes.truncate(length as usize);

    let size = if image.bits.is_multiple_of(8) { image.bits as usize / 8 } else { 0 };
    // Only a compressed chunk has been through a predictor.
    let predictor = if matches!(image.compression, NONE | PACKBITS) { 1 } else { image.predictor };
    for row in bytes.chunks_mut(image.row_bytes() as usize).filter(|_| size > 0) {
        if is_big_endian && predictor != 3 {
            row.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        match predictor {
            1 => {}
            2 => add_differences(row, size, image.bands_in_chunk()),
            3 => unshuffle_floats(row, size, image.bands_in_chunk()),
            other => {
                return Err(format!("its predictor (number {other}) is not supported; {CURE}"));
            }
        }
    }
    Ok(bytes)
}

fn read_up_to(decoder: impl Read, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decoder.take(length).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn deflate(stored: &[u8], length: u64) -> Result<Vec<u8>> {
    // One byte more makes it reach the checksum.
    read_up_to(flate2::bufread::ZlibDecoder::new(stored), length + 1)
}

fn zstd(stored: &[u8], length: u64) -> Result<Vec<u8>> {
    read_up_to(zstd::Decoder::with_buffer(stored).map_err(damaged)?, length)
}

/// It stops once it has `length` bytes, as libtiff does, whether or not an end code follows.
fn lzw(mut stored: &[u8], length: usize) -> Result<Vec<u8>> {
    const STEP: usize = 1 << 16;
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut bytes = Vec::new();
    while bytes.len() < length {
        let start = bytes.len();
        bytes.resize(length.min(start + STEP), 0);
        let done = decoder.decode_bytes(stored, &mut bytes[start..]);
        bytes.truncate(start + done.consumed_out);
        stored = &stored[done.consumed_in..];
        match done.status {
            _ if bytes.len() == length => {}
            Err(error) => return Err(damaged(error)),
            Ok(_) if done.consumed_in + done.consumed_out == 0 => break,
            Ok(_) => {}
        }
    }
    Ok(bytes)
}

fn packbits(mut stored: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let (Some(code), true) = (stored.split_off_first(), bytes.len() < length) {
        match *code {
            count @ ..128 => {
                bytes.extend(stored.split_off(..=usize::from(count)).unwrap_or_default())
            }
            128 => {}
            count => bytes.extend(
                stored
                    .split_off_first()
                    .into_iter()
                    .flat_map(|byte| std::iter::repeat_n(byte, 257 - usize::from(count))),
            ),
        }
    }
    bytes
}

/// Predictor 2: each sample is stored as its difference from the one to its left.
fn add_differences(row: &mut [u8], size: usize, bands: usize) {
    for start in (size * bands..row.len()).step_by(size) {
        let mut carry = 0;
        for place in start..start + size {
            let sum = u16::from(row[place]) + u16::from(row[place - size * bands]) + carry;
            (row[place], carry) = (sum as u8, sum >> 8);
        }
    }
}

/// Predictor 3 (Adobe's technical note 3): a row holds the highest byte of every float, then the next,
/// each as its difference from the one to its left.
fn unshuffle_floats(row: &mut [u8], size: usize, bands: usize) {
    add_differences(row, 1, bands);
    let (planes, count) = (row.to_vec(), row.len() / size);
    for (place, byte) in row.iter_mut().enumerate() {
        *byte = planes[(size - 1 - place % size) * count + place / size];
    }
}

/// The chunks share their tables. Colours come out as RGB, however they were stored.
fn jpeg(image: &Image, stored: &[u8], rows: u32) -> Result<Vec<u8>> {
    let whole = match (image.jpeg_tables.split_last_chunk::<2>(), stored.get(2..)) {
        (Some((tables, _end)), Some(rest)) => [tables, rest].concat(),
        _ => stored.to_vec(),
    };
    let picture = picture::decode(&whole, ImageFormat::Jpeg, image.chunk_size.max_element())?;
    let bands = usize::from(picture.color().channel_count());
    if image.bits != 8 || bands != image.bands_in_chunk() {
        return Err(format!("its JPEG is not of one or three 8-bit bands; {CURE}"));
    }
    if picture.width() != image.chunk_size.x || picture.height() < rows {
        return Err(damaged("a strip or tile has the wrong size"));
    }
    Ok(picture.into_bytes())
}

/// Esri's Limited Error Raster Compression. Where its own mask has no data, a float is NaN, and
/// otherwise the alpha band is clear.
fn lerc(image: &Image, stored: Vec<u8>, rows: u32, is_big_endian: bool) -> Result<Vec<u8>> {
    let most = 2 * image.row_bytes() * u64::from(image.chunk_size.y) + 4096;
    let blob = match image.lerc_wrapping {
        0 => stored,
        1 => deflate(&stored, most)?,
        _ => zstd(&stored, most)?,
    };
    let (info, bands) = (lerc::decode_info(&blob).map_err(damaged)?, image.bands_in_chunk());
    let stored_bands = info.depth as usize * info.bands as usize;
    let lacks_alpha = stored_bands + 1 == bands && image.alpha.is_some();
    if info.width != image.chunk_size.x
        || !(rows..=image.chunk_size.y).contains(&info.height)
        || !(stored_bands == bands || lacks_alpha)
    {
        return Err(damaged("a strip or tile has the wrong size"));
    }
    let decoded = lerc::decode(&blob).map_err(damaged)?;
    use lerc::SampleData::{F32, F64, I8, I16, I32, U8, U16, U32};
    let samples: &[u8] = match &decoded.data {
        I8(samples) => bytemuck::cast_slice(samples),
        U8(samples) => samples,
        I16(samples) => bytemuck::cast_slice(samples),
        U16(samples) => bytemuck::cast_slice(samples),
        I32(samples) => bytemuck::cast_slice(samples),
        U32(samples) => bytemuck::cast_slice(samples),
        F32(samples) => bytemuck::cast_slice(samples),
        F64(samples) => bytemuck::cast_slice(samples),
    };
    let (size, pixels, depth) =
        (image.bits as usize / 8, info.width as usize * info.height as usize, info.depth as usize);
    if size == 0 || samples.len() != pixels * stored_bands * size {
        return Err(damaged("a strip or tile has the wrong type of sample"));
    }
    let mut bytes = Vec::with_capacity(pixels * bands * size);
    for (pixel, band) in (0..pixels).flat_map(|pixel| (0..bands).map(move |band| (pixel, band))) {
        let mask = decoded.valid_masks.get(band / depth).or(decoded.valid_masks.first());
        let is_valid = mask.is_none_or(|mask| mask.is_valid(pixel));
        if band == stored_bands || !is_valid {
            // All ones is both an opaque alpha and a NaN.
            let is_ones = if band == stored_bands {
                is_valid
            } else {
                image.sample_type == SampleType::Float
            };
            bytes.extend(std::iter::repeat_n(if is_ones { 0xFF } else { 0 }, size));
        } else {
            bytes.extend(
                &samples[((band / depth * pixels + pixel) * depth + band % depth) * size..][..size],
            );
            // libtiff swaps a sample's bytes before it hands them to the encoder.
            if is_big_endian {
                let start = bytes.len() - size;
                bytes[start..].reverse();
            }
        }
    }
    Ok(bytes)
}
