//! PNG, JPEG and TGA.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Result, check_size, damaged};

/// Decodes a picture the right way up, checking its size before allocating.
pub(super) fn decode(bytes: &[u8], format: ImageFormat, max_side: u32) -> Result<DynamicImage> {
    if !format.reading_enabled() {
        return Err(rainshadow_core::error::lacks_feature(&format!("{format:?}").to_lowercase()));
    }
    // The JPEG decoder fills what is missing with grey, and the PNG one stops at the last pixel.
    let is_whole = match format {
        ImageFormat::Jpeg => {
            let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
            last(0xD9) > last(0xDA)
        }
        ImageFormat::Png => bytes.windows(8).rev().any(|end| end == b"IEND\xAE\x42\x60\x82"),
        _ => true,
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions().into(), max_side)?;
    // A JPEG spends at least one bit on each block of 8 × 8.
    let (width, height) = decoder.dimensions();
    let is_too_small = format == ImageFormat::Jpeg
        && (bytes.len() as u64) < u64::from(width) * u64::from(height) / 512;
    if !is_whole || is_too_small {
        return Err("the file is cut short".into());
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
