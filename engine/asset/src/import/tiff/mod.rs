//! TIFF 6.0 and BigTIFF, as GIS programs write them, read a row at a time.
//!
//! The `tiff` crate treats a file as a picture. It inverts "min is white" samples, and refuses LERC,
//! more than four bands, palettes, and much that GDAL writes loosely. Here every band is just numbers.

mod compression;
mod directory;
mod image;
mod rows;

pub(super) use directory::{Directory, TiffFile};
pub(super) use image::{Image, Photometric, SampleType};
pub(super) use rows::Rows;

/// What GDAL calls nodata, as text.
const GDAL_NODATA: u16 = 42_113;

/// GDAL reads almost anything, and this makes it write what we read.
const CURE: &str = "convert it with gdal_translate -co COMPRESS=DEFLATE IN OUT.tif";
