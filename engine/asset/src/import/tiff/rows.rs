//! An image's samples, a row at a time. One row of strips or tiles is in memory at once.

use std::io::{Read, Seek};

use super::{Image, SampleType, TiffFile, compression};
use crate::import::Result;
use crate::import::raster::PixelWindow;

/// The most memory that one strip, or one row of tiles, may take. One strip of 32,769² doubles fits.
const MAX_BAND_BYTES: u64 = 9 << 30;

pub(crate) struct Rows {
    image: Image,
    /// Those that are wanted, in the order in which they are given out.
    bands: Vec<usize>,
    window: PixelWindow,
    y: u32,
    /// For each plane that is wanted, the chunks across the window. One that is left out is empty.
    chunks: Vec<Vec<Vec<u8>>>,
}

impl Rows {
    /// Only the chunks that `window` touches are decoded.
    pub fn new(image: Image, bands: Vec<usize>, window: PixelWindow) -> Result<Self> {
        let planes = if image.is_planar { bands.len() } else { 1 };
        let chunk = image.row_bytes() * u64::from(image.chunk_size.y);
        let rows =
            Self { image, bands, window, y: window.first.y, chunks: vec![Vec::new(); planes] };
        if chunk.saturating_mul((rows.chunk_columns().len() * planes) as u64) > MAX_BAND_BYTES {
            return Err("its strips or tiles are too large; convert it with gdal_translate -co TILED=YES -co INTERLEAVE=BAND IN OUT.tif".into());
        }
        Ok(rows)
    }

    fn chunk_columns(&self) -> std::ops::Range<u32> {
        let (window, width) = (self.window, self.image.chunk_size.x);
        window.first.x / width..(window.first.x + window.size.x).div_ceil(width)
    }

    /// The next row, with the wanted bands of each pixel together. What a sparse file leaves out has
    /// its nodata value, or else zero.
    pub fn next(&mut self, file: &mut TiffFile<impl Read + Seek>) -> Result<Vec<f32>> {
        let within = self.y % self.image.chunk_size.y;
        if within == 0 || self.y == self.window.first.y {
            self.decode_chunks(file, self.y - within)?;
        }
        let (image, PixelWindow { first, size }) = (&self.image, self.window);
        let (wanted, stride, row_bytes) =
            (self.bands.len(), image.bands_in_chunk(), image.row_bytes() as usize);
        let mut row = vec![image.nodata.unwrap_or(0.0); size.x as usize * wanted];
        for (place, band) in self.bands.iter().enumerate() {
            let (plane, band) = if image.is_planar { (place, 0) } else { (0, *band) };
            let chunks = self.chunks[plane].iter().zip(self.chunk_columns());
            for (chunk, column) in chunks.filter(|(chunk, _)| !chunk.is_empty()) {
                let left = column * image.chunk_size.x;
                let (start, bytes) = (left.max(first.x), &chunk[within as usize * row_bytes..]);
                let out =
                    row[(start - first.x) as usize * wanted + place..].iter_mut().step_by(wanted);
                for (out, x) in out.zip(start - left..image.chunk_size.x) {
                    *out = sample(image, bytes, x as usize * stride + band);
                }
            }
        }
        self.y += 1;
        Ok(row)
    }

    /// `top` is the chunks' first row.
    fn decode_chunks(&mut self, file: &mut TiffFile<impl Read + Seek>, top: u32) -> Result<()> {
        let (image, grid, columns) =
            (&self.image, self.image.grid().as_u64vec2(), self.chunk_columns());
        // The last strip is short, and the last tile's lower rows are only padding.
        let rows = image.chunk_size.y.min(image.size.y - top);
        for (chunks, band) in self.chunks.iter_mut().zip(&self.bands) {
            let plane = if image.is_planar { *band as u64 } else { 0 };
            let first = (plane * grid.y + u64::from(top / image.chunk_size.y)) * grid.x;
            chunks.clear();
            for (offset, length) in
                &image.chunks[first as usize + columns.start as usize..][..columns.len()]
            {
                let stored = file.bytes(*offset, *length)?;
                chunks.push(match length {
                    0 => stored,
                    _ => compression::decode(image, stored, rows, file.is_big_endian)?,
                });
            }
        }
        Ok(())
    }
}

/// The sample at `index` in a row of a chunk.
fn sample(image: &Image, row: &[u8], index: usize) -> f32 {
    let bits = image.bits as usize;
    if !bits.is_multiple_of(8) {
        // Packed, with the highest bit first.
        let bit = |place: usize| u32::from(row[place / 8] >> (7 - place % 8) & 1);
        return (index * bits..(index + 1) * bits).fold(0, |value, place| value << 1 | bit(place))
            as f32;
    }
    let value = row[index * bits / 8..][..bits / 8]
        .iter()
        .rfold(0, |value, byte| value << 8 | u64::from(*byte));
    match (image.sample_type, bits) {
        (SampleType::Unsigned, _) => value as f32,
        (SampleType::Signed, _) => ((value << (64 - bits)) as i64 >> (64 - bits)) as f32,
        (SampleType::Float, 16) => half::f16::from_bits(value as u16).into(),
        (SampleType::Float, 32) => f32::from_bits(value as u32),
        (SampleType::Float, _) => f64::from_bits(value) as f32,
    }
}
