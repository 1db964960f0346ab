//! Reading a colour image row by row, so that it need not fit in memory.

#[cfg(feature = "tiff")]
mod tiff;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::ImageFormat;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::with_feature;

use super::{HeightmapFormat, check_size, damaged};

const MAX_SIDE: u32 = 262_144;
/// The most memory that one strip, or one row of tiles, may take.
const MAX_BAND_BYTES: u64 = 512 << 20;

pub trait RowSink {
    fn begin(&mut self, size: [u32; 2]) -> Result<()>;
    fn row(&mut self, pixels: Vec<[u8; 4]>) -> Result<()>;
}

/// Hands over each row, top first. A JPEG or an interlaced PNG has to be decoded whole.
pub fn read_rows(path: &Path, sink: &mut impl RowSink) -> Result<()> {
    let start = rainshadow_core::fs::read_start(path, 16)?;
    let file = BufReader::new(File::open(path).in_file(path)?);
    match HeightmapFormat::of(&start, path) {
        Some(HeightmapFormat::Png) => {
            with_feature!("png", Ok::<_, String>(png_rows(file, path, sink))).in_file(path)?
        }
        Some(HeightmapFormat::Tiff) => {
            with_feature!("tiff", Ok::<_, String>(tiff::rows(file, path, sink))).in_file(path)?
        }
        _ if start.starts_with(&[0xFF, 0xD8]) => whole_image_rows(path, ImageFormat::Jpeg, sink),
        _ => Err(Error::file(
            path,
            super::foreign_format(&start, path).unwrap_or("not a PNG, TIFF or JPEG image".into()),
        )),
    }
}

fn whole_image_rows(path: &Path, format: ImageFormat, sink: &mut impl RowSink) -> Result<()> {
    let picture = super::picture::decode(
        &rainshadow_core::fs::read_file(path)?,
        format,
        crate::texture::MAX_TEXTURE_SIDE,
    )
    .in_file(path)?;
    let picture = if picture.color() == image::ColorType::Rgb8 {
        picture
    } else {
        picture.into_rgba8().into()
    };
    let channels = usize::from(picture.color().channel_count());
    sink.begin([picture.width(), picture.height()])?;
    picture
        .as_bytes()
        .chunks(picture.width() as usize * channels)
        .try_for_each(|row| sink.row(to_rgba(row, channels).collect()))
}

fn to_rgba(bytes: &[u8], channels: usize) -> impl Iterator<Item = [u8; 4]> {
    bytes.chunks_exact(channels).map(|pixel| match *pixel {
        [r, g, b, a] => [r, g, b, a],
        [r, g, b, ..] => [r, g, b, 255],
        [grey, a] => [grey, grey, grey, a],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    })
}

#[cfg(feature = "png")]
fn png_rows(file: BufReader<File>, path: &Path, sink: &mut impl RowSink) -> Result<()> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let size = decoder.read_header_info().map_err(damaged).in_file(path)?.size().into();
    check_size(size, MAX_SIDE).in_file(path)?;
    let mut reader = decoder.read_info().map_err(damaged).in_file(path)?;
    if reader.info().interlaced {
        return whole_image_rows(path, ImageFormat::Png, sink);
    }
    let channels = reader.output_color_type().0.samples();
    sink.begin(size)?;
    while let Some(row) = reader.next_row().map_err(damaged).in_file(path)? {
        sink.row(to_rgba(row.data(), channels).collect())?;
    }
    reader.finish().map_err(damaged).in_file(path)
}
