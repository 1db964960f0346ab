//! PNG, row by row.

use png::{ColorType, DecodingError, Transformations};
use rainshadow_core::error::InFile;

use super::{MAX_RASTER_SIDE, Raster, RasterHeader, RowReader, RowRequest, Stream, files, picture};
use crate::import::{Result, check_size, damaged};

const CUT_SHORT: &str = "the file is cut short";
/// The most that deflate can shrink anything.
const DEFLATE_RATIO: u64 = 1032;

type PngReader = png::Reader<Box<dyn Stream>>;

fn fault(error: DecodingError) -> String {
    match error {
        DecodingError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            CUT_SHORT.into()
        }
        other => damaged(other),
    }
}

fn open(mut stream: Box<dyn Stream>, transformations: Transformations) -> Result<PngReader> {
    let length = files::length(&mut stream)?;
    let mut decoder = png::Decoder::new(stream);
    decoder.set_transformations(transformations);
    let info = decoder.read_header_info().map_err(fault)?;
    check_size(info.size().into(), MAX_RASTER_SIDE)?;
    let bits = u64::from(info.width) * u64::from(info.height) * info.bits_per_pixel() as u64;
    if length < bits / 8 / DEFLATE_RATIO {
        return Err(CUT_SHORT.into());
    }
    decoder.read_info().map_err(fault)
}

/// Its rows do not come in order if it is interlaced, or if EXIF may turn it.
fn is_in_order(reader: &PngReader) -> bool {
    !reader.info().interlaced && reader.info().exif_metadata.is_none()
}

pub(super) fn header(raster: &Raster, stream: Box<dyn Stream>) -> Result<RasterHeader> {
    let reader = open(stream, Transformations::EXPAND)?;
    if !is_in_order(&reader) {
        return picture::header(raster, picture::reopen(raster)?);
    }
    let (colour, depth) = reader.output_color_type();
    Ok(picture::header_of(raster, reader.info().size().into(), colour.samples(), depth as u32))
}

pub(super) fn rows(
    raster: &Raster,
    stream: Box<dyn Stream>,
    request: RowRequest,
) -> Result<RowReader<f32>> {
    let mut reader = open(stream, Transformations::EXPAND)?;
    let info = reader.info();
    // Expanding would make colours or greys of the numbers of classes.
    let is_packed = info.color_type == ColorType::Indexed || (info.bit_depth as u8) < 8;
    let keeps_numbers = request.are_classes && is_packed;
    match (is_in_order(&reader), keeps_numbers) {
        (false, false) => return picture::rows(raster, picture::reopen(raster)?, request),
        (false, true) => return Err("to read its classes, save it without interlacing".into()),
        (true, true) => reader = open(picture::reopen(raster)?, Transformations::IDENTITY)?,
        (true, false) => {}
    }
    let (colour, depth) = reader.output_color_type();
    let (channels, bits) = (colour.samples(), depth as usize);
    let RasterHeader { size, alpha, bands, .. } = raster.header;
    if reader.info().size() != size.into() || !(keeps_numbers || channels == bands) {
        return Err("it changed while it was being read".into());
    }
    let RowRequest { bands, window, .. } = request;
    let sample = move |bytes: &[u8], x: usize, band: usize| match bits {
        _ if keeps_numbers && alpha.is_some_and(|(alpha, _)| alpha == band) => 255.0,
        _ if keeps_numbers => {
            f32::from(bytes[x * bits / 8] >> (8 - bits - x * bits % 8) & (0xFF >> (8 - bits)))
        }
        8 => bytes[x * channels + band].into(),
        _ => u16::from_be_bytes(bytes.as_chunks().0[x * channels + band]).into(),
    };
    let (path, mut rows_read) = (raster.path(), 0);
    let mut next = move || {
        while rows_read < window.first.y {
            reader.next_row().map_err(fault)?;
            rows_read += 1;
        }
        let bytes = reader.next_row().map_err(fault)?.ok_or(CUT_SHORT)?.data();
        let mut row = Vec::with_capacity(window.size.x as usize * bands.len());
        for x in window.columns() {
            row.extend(bands.iter().map(|band| sample(bytes, x, *band)));
        }
        rows_read += 1;
        if rows_read == size.y {
            reader.finish().map_err(fault)?;
        }
        Ok::<_, String>(row)
    };
    Ok(Box::new(move || next().in_file(&path)))
}
