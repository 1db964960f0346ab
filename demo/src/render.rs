//! `rainshadow render`: one picture, to a file.

use std::io::Cursor;
use std::time::Instant;

use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage, RgbaImage};
use rainshadow::Output;
use rainshadow::wgpu::TextureFormat;

use crate::Result;
use crate::cli::{RenderArguments, ViewName};
use crate::offscreen::Offscreen;
use crate::output::{OutputFile, has_extension};

pub fn run(arguments: &RenderArguments, started: Instant) -> Result<()> {
    let picture_file = OutputFile::check(&arguments.output)?;
    let report_file = arguments.report.as_deref().map(OutputFile::check).transpose()?;
    let is_exr = has_extension(&arguments.output, "exr");
    let is_float = is_exr || matches!(arguments.view, ViewName::Height | ViewName::Depth);
    let format = if is_float { TextureFormat::Rgba32Float } else { TextureFormat::Rgba8Unorm };

    let mut offscreen = Offscreen::new(&arguments.scene, format, started)?;
    offscreen.view.set_output(if is_exr && arguments.view == ViewName::Lit {
        Output::Radiance
    } else {
        arguments.view.into()
    });
    let frames = match arguments.frames {
        Some(count) => (0..count).map(|_| offscreen.draw()).collect::<Result<_>>()?,
        None => offscreen.settle()?,
    };

    let ([width, height], bytes) =
        (offscreen.view.size(), offscreen.renderer.read_pixels(&offscreen.target)?);
    let floats = || {
        bytes
            .as_chunks::<4>()
            .0
            .chunks(4)
            .map(|texel| [0, 1, 2].map(|channel| f32::from_ne_bytes(texel[channel])))
    };
    let picture: Option<DynamicImage> = match (is_exr, is_float) {
        (true, _) => {
            Rgb32FImage::from_raw(width, height, floats().flatten().collect()).map(Into::into)
        }
        (false, true) => {
            RgbImage::from_raw(width, height, scaled_to_fit(floats().map(|[value, ..]| value)))
                .map(Into::into)
        }
        (false, false) => RgbaImage::from_raw(width, height, bytes)
            .map(|picture| DynamicImage::from(picture).into_rgb8().into()),
    };
    let mut file = Cursor::new(Vec::new());
    picture
        .ok_or("the picture came back short")?
        .write_to(&mut file, if is_exr { ImageFormat::OpenExr } else { ImageFormat::Png })?;
    picture_file.write(file.get_ref())?;
    report_file.map_or(Ok(()), |file| {
        crate::report::write(&file, &crate::report::build(&offscreen, &frames))
    })
}

/// Greys from the least value to the greatest. The sky, which is NaN, is black.
fn scaled_to_fit(values: impl Iterator<Item = f32> + Clone) -> Vec<u8> {
    let (low, high) =
        values.clone().fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
    values
        .flat_map(|value| [((value - low) / (high - low).max(0.01) * 255.0).round() as u8; 3])
        .collect()
}
