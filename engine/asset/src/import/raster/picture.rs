//! Pictures that have to be decoded whole: JPEG, interlaced PNG and EXR.

use glam::UVec2;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::files::read_whole;
use super::{
    MAX_WHOLE_SIDE, Raster, RasterFormat, RasterHeader, RowReader, RowRequest, Stream,
    rows_in_memory,
};
use crate::import::{Result, check_size, damaged, picture};

pub(super) fn reopen(raster: &Raster) -> Result<Box<dyn Stream>> {
    raster.files.open(&raster.name).map_err(|error| error.to_string())
}

fn format_of(raster: &Raster) -> ImageFormat {
    if raster.format == RasterFormat::Png { ImageFormat::Png } else { ImageFormat::Jpeg }
}

/// Of a PNG or a JPEG.
pub(super) fn header_of(raster: &Raster, size: UVec2, bands: usize, bits: u32) -> RasterHeader {
    let alpha = bands.is_multiple_of(2).then_some((bands - 1, false));
    let mut header = RasterHeader { alpha, ..RasterHeader::new(size, bands, bits) };
    let extensions = match raster.format {
        RasterFormat::Png => ["pgw", "pngw", "wld"],
        _ => ["jgw", "jpgw", "wld"],
    };
    raster.read_sidecars(&mut header, &extensions);
    header
}

pub(super) fn header(raster: &Raster, stream: Box<dyn Stream>) -> Result<RasterHeader> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    picture::check_enabled(format_of(raster))?;
    let mut reader = ImageReader::with_format(stream, format_of(raster));
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    check_size([width, height], MAX_WHOLE_SIDE)?;
    let size = match decoder.orientation().map_err(damaged)? {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [height, width],
        _ => [width, height],
    };
    let bands = colour.channel_count();
    Ok(header_of(
        raster,
        size.into(),
        bands.into(),
        (colour.bits_per_pixel() / u16::from(bands)).into(),
    ))
}

pub(super) fn rows(
    raster: &Raster,
    stream: Box<dyn Stream>,
    request: RowRequest,
) -> Result<RowReader<f32>> {
    let picture = picture::decode(&read_whole(stream)?, format_of(raster), MAX_WHOLE_SIDE)?;
    let (size, channels) = ([picture.width(), picture.height()], picture.color().channel_count());
    if (size.into(), channels.into()) != (raster.header.size, raster.header.bands) {
        return Err("it changed while it was being read".into());
    }
    Ok(rows_in_memory(size[0], request, move |pixel, band| {
        let index = pixel * usize::from(channels) + band;
        match picture.as_flat_samples_u16() {
            Some(wide) => wide.samples[index].into(),
            None => picture.as_bytes()[index].into(),
        }
    }))
}

/// Its one band is its luminance, or its red.
#[cfg(feature = "exr")]
pub(super) fn exr_header(stream: Box<dyn Stream>) -> Result<RasterHeader> {
    let measure = || crate::import::exr::measure(stream, MAX_WHOLE_SIDE);
    crate::import::guarded(std::panic::AssertUnwindSafe(measure)).map(RasterHeader::of_floats)
}

#[cfg(feature = "exr")]
pub(super) fn exr_rows(stream: Box<dyn Stream>, request: RowRequest) -> Result<RowReader<f32>> {
    let bytes = read_whole(stream)?;
    let mut floats = crate::import::guarded(|| crate::import::exr::decode(&bytes, MAX_WHOLE_SIDE))?;
    super::check_window(request.window, floats.size.into())?;
    let samples = floats.channels.swap_remove(0);
    Ok(rows_in_memory(floats.size[0], request, move |pixel, _| samples[pixel]))
}
