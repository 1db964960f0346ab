//! `rainshadow render`: one picture, or the frames of a flight, to files.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage, RgbaImage};
use rainshadow::wgpu::{TextureFormat, TextureView};
use rainshadow::{Output, Renderer};

use crate::Result;
use crate::cli::{RenderArguments, ViewName};
use crate::film::Film;
use crate::offscreen::Offscreen;
use crate::output::{OutputFile, create_folder_of, protect_inputs};
use crate::tour::Flight;
use crate::video::Video;

const SECONDS_PER_SHOT: u32 = 3;
const JPEG_QUALITY: u8 = 92;

pub fn run(arguments: &RenderArguments, started: Instant) -> Result<()> {
    let (scene, video) = (&arguments.scene, Video::named(&arguments.output)?);
    let is_flight = arguments.tour || scene.path.is_some();
    let pattern = video.as_ref().map_or(arguments.output.clone(), Video::frames);
    let name_of = |number| if is_flight { numbered(&pattern, number) } else { pattern.clone() };
    if is_flight {
        create_folder_of(&name_of(0))?;
    }
    OutputFile::check(&name_of(0))?;
    let report_file = arguments.report.as_deref().map(OutputFile::check).transpose()?;
    let encoding = ImageFormat::from_path(&pattern).unwrap_or(ImageFormat::Png);
    let is_exr = encoding == ImageFormat::OpenExr;
    let is_float = is_exr || matches!(arguments.view, ViewName::Height | ViewName::Depth);
    let format = if is_float { TextureFormat::Rgba32Float } else { TextureFormat::Rgba8Unorm };

    let others = arguments.report.iter().chain(video.as_ref().map(|_| &arguments.output));
    let outputs = others.clone().cloned().chain([name_of(0)]).collect();
    let mut offscreen = Offscreen::new(scene, outputs, format, started)?;
    offscreen.view.set_output(if is_exr && arguments.view == ViewName::Lit {
        Output::Radiance
    } else {
        arguments.view.into()
    });
    if arguments.view == ViewName::Navigation {
        offscreen.show_navigation()?;
    }
    let step = Duration::from_secs(1) / arguments.fps;
    let film = crate::scene::path(&offscreen.world, scene)?
        .map(|path| Film::new(path, step, arguments.frames));
    let shots = offscreen.world.shots().len().max(1) as u32;
    let toured = arguments.frames.unwrap_or(shots * SECONDS_PER_SHOT * arguments.fps);
    let count = film.as_ref().map_or(if arguments.tour { toured } else { 1 }, |film| film.count);
    let names = || (0..count as usize).map(name_of);
    protect_inputs(&offscreen.world, scene, names().chain(others.cloned()))?;

    let write = |offscreen: &Offscreen, number| -> Result<()> {
        let file = encode(&offscreen.renderer, &offscreen.target, encoding)?;
        Ok(OutputFile::check(&name_of(number))?.write(&file)?)
    };
    let frames = if let Some(film) = film {
        let size = scene.size.unwrap_or(crate::scene::USUAL_SIZE).into();
        // A file is written whole or not at all, so one of the right size is a finished frame.
        let is_done = |number| {
            arguments.resume && image::image_dimensions(name_of(number)).ok() == Some(size)
        };
        film.draw(&mut offscreen, scene, is_done, |offscreen, frame, number| {
            offscreen.sharpen(frame)?;
            write(offscreen, number)
        })?
    } else if arguments.tour {
        let after_frame = |offscreen: &Offscreen, number| {
            offscreen.world.wait_for_cells();
            write(offscreen, number)
        };
        Flight { count, step, after_frame }.tour(&mut offscreen, scene)?
    } else {
        let frames = match arguments.frames {
            Some(count) => (0..count).map(|_| offscreen.draw()).collect::<Result<_>>()?,
            None => offscreen.settle()?,
        };
        write(&offscreen, 0).map(|()| frames)?
    };
    if let Some(video) = video {
        video.join(&Vec::from_iter(names()), arguments.fps)?;
    }
    match report_file {
        Some(_) if frames.is_empty() => log::warn!("no frame was drawn, so there is no report"),
        Some(file) => crate::report::write(&file, &crate::report::build(&offscreen, &frames))?,
        None => {}
    }
    offscreen.finish_recording()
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

/// A target of 8-bit or 32-bit channels, as a PNG, JPEG or EXR file.
pub fn encode(renderer: &Renderer, target: &TextureView, encoding: ImageFormat) -> Result<Vec<u8>> {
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
    let picture: Option<DynamicImage> = match (encoding == ImageFormat::OpenExr, is_float) {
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
    let picture = picture.ok_or("the picture came back short")?;
    match encoding {
        ImageFormat::Jpeg => {
            JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY).encode_image(&picture)?
        }
        _ => picture.write_to(&mut file, encoding)?,
    }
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
