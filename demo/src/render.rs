//! `rainshadow render`: one picture, or the frames of a tour, to files.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage, RgbaImage};
use rainshadow::wgpu::{TextureFormat, TextureView};
use rainshadow::{Output, Renderer};

use crate::Result;
use crate::cli::{RenderArguments, ViewName, has_extension};
use crate::offscreen::Offscreen;
use crate::output::{OutputFile, create_folder_of, protect_inputs};
use crate::tour::Flight;

const SECONDS_PER_SHOT: u32 = 3;

pub fn run(arguments: &RenderArguments, started: Instant) -> Result<()> {
    let first =
        if arguments.tour { numbered(&arguments.output, 0) } else { arguments.output.clone() };
    if arguments.tour {
        create_folder_of(&first)?;
    }
    let picture_file = OutputFile::check(&first)?;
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
    let shots = offscreen.world.shots().len().max(1) as u32;
    let count = arguments.frames.unwrap_or(shots * SECONDS_PER_SHOT * arguments.fps);
    let later = (1..count)
        .take_while(|_| arguments.tour)
        .map(|number| numbered(&arguments.output, number as usize));
    let outputs = [first].into_iter().chain(later).chain(arguments.report.clone());
    protect_inputs(&offscreen.world, &arguments.scene, outputs)?;

    let frames = if arguments.tour {
        let after_frame = |offscreen: &Offscreen, number| {
            offscreen.world.wait_for_cells();
            let file = encode(&offscreen.renderer, &offscreen.target, is_exr)?;
            Ok(OutputFile::check(&numbered(&arguments.output, number))?.write(&file)?)
        };
        Flight { count, step: Duration::from_secs(1) / arguments.fps, after_frame }
            .tour(&mut offscreen, &arguments.scene)?
    } else {
        let frames = match arguments.frames {
            Some(count) => (0..count).map(|_| offscreen.draw()).collect::<Result<_>>()?,
            None => offscreen.settle()?,
        };
        picture_file.write(&encode(&offscreen.renderer, &offscreen.target, is_exr)?)?;
        frames
    };
    report_file.map_or(Ok(()), |file| {
        crate::report::write(&file, &crate::report::build(&offscreen, &frames))
    })
}

/// The number takes the place of the name's last run of `#`, or else ends the name.
fn numbered(pattern: &Path, number: usize) -> PathBuf {
    let stem = pattern.file_stem().unwrap_or_default().to_string_lossy();
    let stem = if stem.contains('#') { stem.into_owned() } else { format!("{stem}-####") };
    let (run, after) = stem.split_at(stem.rfind('#').map_or(0, |last| last + 1));
    let before = run.trim_end_matches('#');
    let (digits, extension) = (run.len() - before.len(), pattern.extension().unwrap_or_default());
    pattern.with_file_name(format!("{before}{number:0digits$}{after}.{}", extension.display()))
}

/// A target of 8-bit or 32-bit channels, as a PNG or EXR file.
pub fn encode(renderer: &Renderer, target: &TextureView, is_exr: bool) -> Result<Vec<u8>> {
    let (texture, mut bytes) = (target.texture(), renderer.read_pixels(target)?);
    let (width, height, format) = (texture.width(), texture.height(), texture.format());
    if format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm {
        bytes.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
    }
    let is_float = format == TextureFormat::Rgba32Float;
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
    Ok(file.into_inner())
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
