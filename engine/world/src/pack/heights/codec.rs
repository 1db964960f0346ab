//! A tile of heights as bytes, without loss: the Lorenzo predictor on the floats' bits, then planes of
//! bytes, then Zstandard.

use rainshadow_core::codec::{Parsed, Writer, decompress};

/// West and north, less north-west. What lies beyond the tile is zero.
fn predict(bits: &[u32], index: usize, column: usize, width: usize) -> u32 {
    let at = |back: usize| index.checked_sub(back).map_or(0, |index| bits[index]);
    if column == 0 { at(width) } else { at(1).wrapping_add(at(width)).wrapping_sub(at(width + 1)) }
}

pub(super) fn encode(samples: &[f32], width: usize) -> Vec<u8> {
    let (bits, mut planes) =
        (bytemuck::cast_slice::<f32, u32>(samples), vec![0; 4 * samples.len()]);
    for (index, column) in (0..bits.len()).zip((0..width).cycle()) {
        let error = bits[index].wrapping_sub(predict(bits, index, column, width));
        for (plane, byte) in error.to_le_bytes().into_iter().enumerate() {
            planes[plane * bits.len() + index] = byte;
        }
    }
    Writer(planes).compressed()
}

pub(super) fn decode(bytes: &[u8], [width, depth]: [usize; 2]) -> Parsed<Vec<f32>> {
    let count = width * depth;
    let (planes, mut bits) = (decompress(bytes, 4 * count as u64)?, Vec::with_capacity(count));
    if planes.len() != 4 * count {
        return Err("it has too few samples".into());
    }
    for (index, column) in (0..count).zip((0..width).cycle()) {
        let error = u32::from_le_bytes([0, 1, 2, 3].map(|plane| planes[plane * count + index]));
        bits.push(error.wrapping_add(predict(&bits, index, column, width)));
    }
    let samples = Vec::from_iter(bits.into_iter().map(f32::from_bits));
    samples
        .iter()
        .all(|sample| sample.is_finite())
        .then_some(samples)
        .ok_or("a sample is not finite".into())
}
