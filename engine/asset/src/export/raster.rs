//! A north-up raster on its way to a GeoTIFF, or to a PNG with the files that place it.

use std::io::{Seek, Write};
use std::ops::Range;

use glam::{DVec2, UVec2};
use rainshadow_core::with_feature;

use crate::import::crs::Crs;

#[derive(Clone, Copy, PartialEq)]
pub enum SampleKind {
    /// Little-endian 32-bit floats, for a GeoTIFF only.
    Metres,
    /// Big-endian 16-bit numbers, for a PNG only.
    Levels,
    Bytes,
    /// Three bytes of sRGB.
    Colour,
}

impl SampleKind {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Metres => 4,
            Self::Levels => 2,
            Self::Bytes | Self::Colour => 1,
        }
    }
}

/// Gives the bytes of some rows, with each pixel's bands together.
pub type RowSource<'a> = &'a dyn Fn(Range<u32>) -> Vec<u8>;

pub struct OutputRaster<'a> {
    pub size: UVec2,
    pub kind: SampleKind,
    /// Their names.
    pub bands: &'a [&'a str],
    /// The outer corner of the first pixel, and a pixel's size east and south, in the grid's unit.
    pub corner: DVec2,
    pub cell: DVec2,
    /// One that is known.
    pub crs: Option<&'a Crs>,
}

impl OutputRaster<'_> {
    pub fn epsg_code(&self) -> Option<u64> {
        let extent = self.cell * self.size.as_dvec2() * DVec2::new(1.0, -1.0);
        self.crs?
            .epsg_code(&[DVec2::ZERO, DVec2::X, DVec2::ONE].map(|at| self.corner + at * extent))
    }

    pub fn write_geotiff(
        &self,
        to: &mut (impl Write + Seek),
        rows: RowSource<'_>,
    ) -> Result<(), String> {
        with_feature!(
            "tiff",
            super::geotiff::write(to, self, rows).map_err(|error| error.to_string())
        )
    }

    /// It has one, three or four bands.
    pub fn write_png(&self, to: &mut impl Write, rows: RowSource<'_>) -> Result<(), String> {
        with_feature!("png", self.encode_png(to, rows).map_err(|error| error.to_string()))
    }

    #[cfg(feature = "png")]
    fn encode_png(
        &self,
        to: &mut impl Write,
        rows: RowSource<'_>,
    ) -> Result<(), png::EncodingError> {
        const BATCH: u32 = 64;
        let mut encoder = png::Encoder::new(to, self.size.x, self.size.y);
        encoder.set_color(match self.bands.len() {
            1 => png::ColorType::Grayscale,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });
        if self.kind == SampleKind::Levels {
            encoder.set_depth(png::BitDepth::Sixteen);
        }
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        for first in (0..self.size.y).step_by(BATCH as usize) {
            stream.write_all(&rows(first..self.size.y.min(first + BATCH)))?;
        }
        stream.finish()?;
        writer.finish()
    }

    /// The text of an Esri world file, such as a `.pgw`.
    pub fn world_file(&self) -> String {
        let centre = self.corner + self.cell * DVec2::new(0.5, -0.5);
        format!("{}\n0\n0\n{}\n{}\n{}\n", self.cell.x, -self.cell.y, centre.x, centre.y)
    }

    /// The text of the `.aux.xml` file from which GDAL takes a system that the raster's own lacks.
    pub fn auxiliary_file(&self) -> Option<String> {
        let system = self.epsg_code().map_or(self.crs?.definition(), |code| format!("EPSG:{code}"));
        Some(format!("<PAMDataset>\n  <SRS>{}</SRS>\n</PAMDataset>\n", super::xml_text(&system)))
    }
}
