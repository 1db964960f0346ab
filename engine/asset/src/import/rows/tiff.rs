//! The rows of a TIFF, as colours.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use rainshadow_core::error::{InFile, Result};

use super::{MAX_BAND_BYTES, MAX_SIDE, RowSink};
use crate::import::tiff::{Image, Photometric, Rows, SampleType, TiffFile};

const SCALE_CURE: &str = "convert it with gdal_translate -ot Byte -scale IN OUT.tif";

pub(super) fn rows(file: BufReader<File>, path: &Path, sink: &mut impl RowSink) -> Result<()> {
    let (mut file, directories) = TiffFile::open(file).in_file(path)?;
    let (image, mask) = Image::first(&mut file, &directories, MAX_SIDE).in_file(path)?;
    let colours = colour_bands(&image).in_file(path)?;
    let bands = Vec::from_iter((0..colours).chain(image.alpha.map(|(band, _)| band)));
    let count = bands.len();
    let mut rows = Rows::new(&image, bands, MAX_BAND_BYTES).in_file(path)?;
    let mask = mask.as_ref().map(|mask| Rows::new(mask, vec![0], MAX_BAND_BYTES));
    let (mut mask, mut brightest) = (mask.transpose().in_file(path)?, 0f32);

    sink.begin(image.size.into())?;
    for _ in 0..image.size.y {
        let pixels = rows.next(&mut file).in_file(path)?.chunks(count).map(|samples| {
            let (colour, alpha) = samples.split_at(colours);
            if colour.iter().all(|sample| Some(*sample) == image.nodata) {
                return [0; 4];
            }
            brightest = colour.iter().copied().fold(brightest, f32::max);
            to_rgba(&image, colour, alpha.first().copied())
        });
        let mut pixels = Vec::from_iter(pixels);
        if let Some(mask) = &mut mask {
            let shown = mask.next(&mut file).in_file(path)?;
            pixels
                .iter_mut()
                .zip(shown)
                .filter(|(_, shown)| **shown == 0.0)
                .for_each(|(pixel, _)| *pixel = [0; 4]);
        }
        sink.row(pixels)?;
    }
    if image.bits == 16
        && image.photometric != Photometric::Palette
        && (1.0..16_384.0).contains(&brightest)
    {
        log::warn!(
            "{}: its 16-bit samples reach only {brightest}, so it is dark; convert it with gdal_translate -ot Byte -scale 0 {brightest} 0 255 IN OUT.tif",
            path.display()
        );
    }
    Ok(())
}

/// How many of the first bands make its colour. Any others, such as infrared, are left out.
fn colour_bands(image: &Image) -> std::result::Result<usize, String> {
    if image.sample_type != SampleType::Unsigned || image.bits > 16 {
        return Err(format!("imagery has unsigned samples of up to 16 bits; {SCALE_CURE}"));
    }
    let opaque_bands = image.bands - usize::from(image.alpha.is_some());
    match image.photometric {
        Photometric::Palette if image.palette.len() == 3 << image.bits => Ok(1),
        Photometric::Palette => Err("its palette is damaged".into()),
        Photometric::Rgb if opaque_bands >= 3 => Ok(3),
        Photometric::YCbCr if opaque_bands >= 3 && image.is_jpeg() => Ok(3),
        // GDAL calls any bands grey that it has no colours for.
        Photometric::MinIsBlack if opaque_bands >= 3 => Ok(3),
        Photometric::MinIsBlack | Photometric::MinIsWhite => Ok(1),
        _ => Err("its colours are not grey, RGB or a palette; convert it with gdal_translate -b 1 -b 2 -b 3 -co PHOTOMETRIC=RGB IN OUT.tif".into()),
    }
}

fn to_rgba(image: &Image, colour: &[f32], alpha: Option<f32>) -> [u8; 4] {
    let byte = |sample: f32| match image.bits {
        ..8 => (sample as u32 * 255 / ((1 << image.bits) - 1)) as u8,
        bits => (sample as u32 >> (bits - 8)) as u8,
    };
    let [red, green, blue] = [0, 1, 2].map(|channel| match image.photometric {
        Photometric::Palette => {
            (image.palette[(channel << image.bits) + colour[0] as usize] >> 8) as u8
        }
        Photometric::MinIsWhite => 255 - byte(colour[0]),
        _ => byte(colour[channel.min(colour.len() - 1)]),
    });
    let alpha = alpha.map_or(255, byte);
    let straight = |value: u8| match image.alpha {
        Some((_, true)) => (u32::from(value) * 255 / u32::from(alpha.max(1))).min(255) as u8,
        _ => value,
    };
    [straight(red), straight(green), straight(blue), alpha]
}
