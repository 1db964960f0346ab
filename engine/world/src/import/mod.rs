//! Readers of other people's formats. Their errors are causes, to which the caller adds the file.

mod geotiff;
mod heightmap;
mod mesh;
mod rows;
mod voids;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageReader};

pub(crate) use heightmap::{Heightmap, HeightmapFormat, heightmap};
pub(crate) use mesh::mesh;
pub(crate) use rows::{RowSink, read_rows};

use crate::texture::{MAX_TEXTURE_SIDE, Texture};

type Result<T> = std::result::Result<T, String>;

pub(crate) fn check_size([width, height]: [u32; 2], max_side: u32) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > max_side {
        return Err(format!("{width}×{height} is out of range (1 to {max_side} a side)"));
    }
    Ok(())
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("cannot be decoded: {error}")
}

/// Decodes a PNG or JPEG, checking its size before allocating.
fn picture(bytes: &[u8], max_side: u32) -> Result<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(damaged)?;
    // The JPEG decoder fills what is missing with grey, and the PNG one stops at the last pixel.
    let is_whole = match reader.format() {
        Some(image::ImageFormat::Jpeg) => {
            let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
            last(0xD9) > last(0xDA)
        }
        Some(image::ImageFormat::Png) => {
            bytes.windows(8).rev().any(|end| end == b"IEND\xAE\x42\x60\x82")
        }
        _ => return Err("not a PNG or JPEG image".into()),
    };
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions().into(), max_side)?;
    if !is_whole {
        return Err("the file is cut short".into());
    }
    DynamicImage::from_decoder(decoder).map_err(damaged)
}

pub(crate) fn texture(bytes: &[u8]) -> Result<Texture> {
    texture_and_channels(bytes).map(|(texture, _)| texture)
}

/// Also says how many channels the file had.
pub(crate) fn texture_and_channels(bytes: &[u8]) -> Result<(Texture, usize)> {
    let picture = picture(bytes, MAX_TEXTURE_SIDE)?;
    let (size, channels) = ([picture.width(), picture.height()], picture.color().channel_count());
    Ok((Texture::new(size, bytemuck::cast_slice(&picture.into_rgba8()).to_vec()), channels.into()))
}
