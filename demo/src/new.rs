//! `rainshadow new`: a small world to start from, or one that is made of a folder of downloads.

use std::io::Cursor;
use std::path::Path;

use image::{ImageBuffer, ImageFormat, Luma};

use crate::Result;
use crate::output::OutputFile;

const SAMPLES: u32 = 513;

pub fn run(folder: &Path, downloads: Option<&Path>) -> Result<()> {
    let (world, heightmap) = (folder.join("world.toml"), folder.join("heights.png"));
    let wanted = [Some(&world), downloads.is_none().then_some(&heightmap)];
    if let Some(taken) = wanted.into_iter().flatten().find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{}: it exists already, so nothing is written", taken.display()).into());
    }
    let draft =
        downloads.map(|from| crate::console::open_options().draft(from, folder)).transpose()?;
    std::fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    if draft.is_none() {
        OutputFile::check(&heightmap)?.write(&valley_picture()?)?;
    }
    OutputFile::check(&world)?
        .write(draft.as_deref().unwrap_or(include_str!("starter.toml")).as_bytes())?;
    log::info!("wrote {0}; fly over it with `rainshadow {0}`", world.display());
    Ok(())
}

fn valley_picture() -> Result<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    let place = |sample: u32| sample as f32 / (SAMPLES - 1) as f32;
    ImageBuffer::from_fn(SAMPLES, SAMPLES, |x, z| {
        Luma([(valley(place(x), place(z)) * 65_535.0) as u16])
    })
    .write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// A valley that runs north between ridges, from 0 to 1.
fn valley(x: f32, z: f32) -> f32 {
    let ridge = |octave: i32| {
        let (scale, (sin, cos)) =
            (7.0 * 1.9f32.powi(octave), (2.4 * octave as f32 + 0.6).sin_cos());
        let (along, across) = ((x * cos - z * sin) * scale, (x * sin + z * cos) * scale);
        (1.0 - (along + 1.3 * across.sin()).sin().abs()) * 0.5f32.powi(octave + 1)
    };
    let rise = (2.2 * (x - 0.5).abs()).hypot((0.4 - z).max(0.0) * 2.2).min(1.0);
    rise * rise * (3.0 - 2.0 * rise) * (0.4 + 0.6 * (0..6).map(ridge).sum::<f32>())
}
