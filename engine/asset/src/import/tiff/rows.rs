//! An image's samples, a row at a time. One row of strips or tiles is in memory at once.

use std::io::{Read, Seek};

use super::{Image, SampleType, TiffFile, compression};
use crate::import::Result;

pub(crate) struct Rows<'a> {
    image: &'a Image,
    /// Those that are wanted, in the order in which they are given out.
    bands: Vec<usize>,
    y: u32,
    /// For each plane that is wanted, the chunks across it. One that is left out is empty.
    chunks: Vec<Vec<Vec<u8>>>,
    row: Vec<f32>,
}

impl<'a> Rows<'a> {
    /// Fails if a row of chunks would take more than `max_bytes`.
    pub fn new(image: &'a Image, bands: Vec<usize>, max_bytes: u64) -> Result<Self> {
        let planes = if image.is_planar { bands.len() } else { 1 };
        let chunk = image.row_bytes() * u64::from(image.chunk_size.y);
        if chunk.saturating_mul(u64::from(image.grid().x) * planes as u64) > max_bytes {
            return Err("its strips or tiles are too large; convert it with gdal_translate -co TILED=YES -co INTERLEAVE=BAND IN OUT.tif".into());
        }
        let row = vec![0.0; image.size.x as usize * bands.len()];
        Ok(Self { image, bands, y: 0, chunks: vec![Vec::new(); planes], row })
    }

    /// The next row, with the wanted bands of each pixel together. What a sparse file leaves out has
    /// its nodata value, or else zero.
    pub fn next(&mut self, file: &mut TiffFile<impl Read + Seek>) -> Result<&mut [f32]> {
        let (image, within) = (self.image, self.y % self.image.chunk_size.y);
        if within == 0 {
            self.decode_chunks(file)?;
        }
        let (wanted, stride, row_bytes) =
            (self.bands.len(), image.bands_in_chunk(), image.row_bytes() as usize);
        for (place, band) in self.bands.iter().enumerate() {
            let (plane, first) = if image.is_planar { (place, 0) } else { (0, *band) };
            for (chunk, out) in self.chunks[plane]
                .iter()
                .zip(self.row.chunks_mut(image.chunk_size.x as usize * wanted))
            {
                let out = out.iter_mut().skip(place).step_by(wanted);
                match chunk.get(within as usize * row_bytes..).filter(|_| !chunk.is_empty()) {
                    Some(bytes) => out
                        .zip((first..).step_by(stride))
                        .for_each(|(out, index)| *out = sample(image, bytes, index)),
                    None => out.for_each(|out| *out = image.nodata.unwrap_or(0.0)),
                }
            }
        }
        self.y += 1;
        Ok(&mut self.row)
    }

    fn decode_chunks(&mut self, file: &mut TiffFile<impl Read + Seek>) -> Result<()> {
        let (image, grid) = (self.image, self.image.grid().as_u64vec2());
        // The last strip is short, and the last tile's lower rows are only padding.
        let rows = image.chunk_size.y.min(image.size.y - self.y);
        for (chunks, band) in self.chunks.iter_mut().zip(&self.bands) {
            let plane = if image.is_planar { *band as u64 } else { 0 };
            let first = (plane * grid.y + u64::from(self.y / image.chunk_size.y)) * grid.x;
            chunks.clear();
            for (offset, length) in &image.chunks[first as usize..][..grid.x as usize] {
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
