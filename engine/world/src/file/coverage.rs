//! The polygons of a `source` as a mask: scanline coverage, softened by a box blur.

use glam::DVec2;
use rainshadow_asset::mask::Mask;
use rainshadow_asset::texture::to_byte;
use rayon::prelude::*;

use crate::outline::Outline;

/// In texels.
const SIDES: [f64; 2] = [512.0, 2048.0];
/// Scanlines for each row of texels.
const SUBROWS: u32 = 4;

/// `blend` is the width of its edge, and `extent` the terrain's, in metres.
pub(super) fn mask(outline: &Outline, blend: f64, extent: DVec2) -> Mask {
    let size = (2.0 * extent / blend).clamp(DVec2::splat(SIDES[0]), DVec2::splat(SIDES[1])).ceil();
    let (texel, [width, height]) =
        (extent / size, size.as_uvec2().to_array().map(|side| side as usize));
    let reach = (blend / texel / 2.0).as_uvec2();
    let row = |z: usize| {
        let mut row = vec![0f32; width];
        let line = |subrow| (z as f64 + (f64::from(subrow) + 0.5) / f64::from(SUBROWS)) * texel.y;
        for span in (0..SUBROWS).flat_map(|subrow| outline.spans(line(subrow))) {
            let [from, to] = span.map(|x| (x / texel.x).clamp(0.0, size.x));
            for (x, share) in
                row.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize)
            {
                *share += (to.min(x as f64 + 1.0) - from.max(x as f64)) as f32 / SUBROWS as f32;
            }
        }
        blurred(&row, reach.x as usize)
    };
    let rows = Vec::from_par_iter((0..height).into_par_iter().map(row));
    let column =
        |x: usize| blurred(&Vec::from_iter(rows.iter().map(|row| row[x])), reach.y as usize);
    let columns = Vec::from_par_iter((0..width).into_par_iter().map(column));
    let values = (0..width * height).map(|index| to_byte(columns[index % width][index / width]));
    Mask { size: size.as_uvec2().into(), values: values.collect() }
}

/// The mean of the values within `reach` of each.
fn blurred(values: &[f32], reach: usize) -> Vec<f32> {
    let mut sums = vec![0.0];
    values.iter().for_each(|value| sums.push(sums[sums.len() - 1] + f64::from(*value)));
    let mean = |index: usize| {
        let (start, end) = (index.saturating_sub(reach), (index + reach + 1).min(values.len()));
        ((sums[end] - sums[start]) / (end - start) as f64) as f32
    };
    (0..values.len()).map(mean).collect()
}
