//! PNG, JPEG and TGA.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Result, check_size, damaged};

pub(super) fn check_enabled(format: ImageFormat) -> Result<()> {
    let lacks = || rainshadow_core::error::lacks_feature(&format!("{format:?}").to_lowercase());
    format.reading_enabled().then_some(()).ok_or_else(lacks)
}

/// Decodes a picture the right way up, checking its size before allocating.
pub(super) fn decode(bytes: &[u8], format: ImageFormat, max_side: u32) -> Result<DynamicImage> {
    check_enabled(format)?;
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
    // Each format packs only so tightly, so a short file cannot hold a large picture.
    let ((width, height), decoded) = (decoder.dimensions(), decoder.total_bytes());
    let pixels = u64::from(width) * u64::from(height);
    let least = match (format, bytes.get(24..26)) {
        // One bit for each block of 8 × 8.
        (ImageFormat::Jpeg, _) => pixels / 512,
        // Deflate's limit is 1,032 to 1. The header gives the bits of a sample and the kind of pixel.
        (ImageFormat::Png, Some(&[bits, kind])) => {
            pixels * u64::from(bits) * [1, 1, 3, 1, 2, 1, 4][usize::from(kind.min(6))] / 8 / 1032
        }
        // A run of 128.
        (ImageFormat::Tga, _) => pixels / 128,
        _ => 0,
    };
    if !is_whole || (bytes.len() as u64) < least {
        return Err("the file is cut short".into());
    }
    if Vec::<u8>::new().try_reserve_exact(decoded as usize).is_err() {
        return Err(format!("its {width}×{height} pixels do not fit in memory"));
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
