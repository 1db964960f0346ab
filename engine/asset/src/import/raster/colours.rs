//! Imagery: choosing bands, and a linear stretch of their values to colours.

use rainshadow_core::error::Result;

use super::drape::{self, Draped, DrapedRows, TerrainGrid};
use super::{PixelWindow, Raster, RasterHeader, RowReader, RowRequest, map_rows};

/// The share of the values that an automatic stretch leaves out at each end.
const OUTLIERS: f32 = 0.02;
/// The sRGB values that it gives to those ends. Little ground is black or white.
const STRETCHED_ENDS: [f32; 2] = [24.0, 208.0];
/// About how many values it is worked out from.
const SAMPLED_VALUES: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stretch {
    /// From zero to the most that the type of sample holds.
    None,
    /// By the percentiles of what lies on the terrain.
    Auto,
    /// The values of black and of white.
    Between([f32; 2]),
}

#[derive(Clone, Debug, Default)]
pub struct ColourOptions {
    /// Red, green and blue, counted from 0.
    pub bands: Option<[usize; 3]>,
    /// Left out, a picture is as it is, and measurements are stretched.
    pub stretch: Option<Stretch>,
}

/// The colours of `rasters` on a terrain, with later ones covering earlier ones. It is clear where
/// none has data.
pub fn draped_colours(
    rasters: &[Raster],
    terrain: Option<&TerrainGrid>,
    options: &ColourOptions,
) -> Result<DrapedRows> {
    let (draped, chosen) = (Draped::all(rasters, terrain)?, options.bands);
    let is_picture = |raster: &Raster| {
        let header = &raster.header;
        header.full_scale <= 255.0 && !header.is_float
            || !header.palette.is_empty()
            || !raster.format.is_survey()
    };
    let ends = match options.stretch {
        Some(Stretch::None) => None,
        Some(Stretch::Between(ends)) => Some(ends),
        None if rasters.iter().all(is_picture) => None,
        stretch => {
            let values = sample_values(&draped, |raster| Ok(colour_bands(raster, chosen)?.into()))?;
            let at = |share: f32| values.get((share * values.len() as f32) as usize).copied();
            let [low, high] = [OUTLIERS, 1.0 - OUTLIERS].map(|share| at(share).unwrap_or(0.0));
            // A picture of 16 bits fills much of their range, which few sensors do.
            let fills = |raster: &Raster| {
                !raster.header.is_float && f64::from(high) >= raster.header.full_scale / 4.0
            };
            let is_kept = stretch.is_none() && chosen.is_none() && rasters.iter().all(fills);
            let low = if low < high { low } else { high.min(0.0) - f32::from(high <= 0.0) };
            let per_byte = (high - low) / (STRETCHED_ENDS[1] - STRETCHED_ENDS[0]);
            let black = low - STRETCHED_ENDS[0] * per_byte;
            (!is_kept).then_some([black, black + 255.0 * per_byte])
        }
    };
    let frame =
        if draped.is_empty() { (drape::WHOLE, glam::UVec2::ONE) } else { drape::frame(&draped) };
    drape::rows_over(&draped, frame, move |raster, window| colours(raster, window, chosen, ends))
}

fn colour_bands(raster: &Raster, chosen: Option<[usize; 3]>) -> Result<[usize; 3]> {
    let cause = "its colours are not grey, RGB or a palette; choose three with `bands`";
    chosen.or(raster.header.colour_bands).ok_or_else(|| raster.error(cause))
}

/// Some of the values that lie on the terrain, in order, with the greatest of all last.
pub(super) fn sample_values(
    draped: &[Draped],
    bands: impl Fn(&Raster) -> Result<Vec<usize>>,
) -> Result<Vec<f32>> {
    let pixels: f64 =
        draped.iter().map(|draped| draped.window.size.as_dvec2().element_product()).sum();
    // Neither even nor a multiple of three, so that it follows no band and no tile.
    let stride = (3.0 * pixels / SAMPLED_VALUES / 6.0) as usize * 6 + 1;
    let (mut values, mut greatest) = (Vec::new(), f32::MIN);
    for Draped { raster, window, .. } in draped {
        let mut rows = raster.rows(RowRequest {
            bands: bands(raster)?,
            window: *window,
            are_classes: false,
        })?;
        let is_data = |value: &f32| value.is_finite() && !raster.header.nodata.contains(value);
        for y in 0..window.size.y as usize {
            let row = rows()?;
            greatest = row.iter().copied().filter(is_data).fold(greatest, f32::max);
            values.extend(row.into_iter().skip(y * 7 % stride).step_by(stride).filter(is_data));
        }
    }
    values.sort_unstable_by(f32::total_cmp);
    values.extend((!values.is_empty()).then_some(greatest));
    Ok(values)
}

/// `ends` are the values of black and of white.
fn colours(
    raster: &Raster,
    window: PixelWindow,
    chosen: Option<[usize; 3]>,
    ends: Option<[f32; 2]>,
) -> Result<RowReader<[u8; 4]>> {
    let RasterHeader { alpha, full_scale, is_inverted, palette, nodata, .. } =
        raster.header.clone();
    let colour_bands = colour_bands(raster, chosen)?;
    // Near infrared is often marked as alpha, and is none if it is asked for as a colour.
    let alpha = alpha.filter(|(band, _)| !colour_bands.contains(band));
    let bands = Vec::from_iter(colour_bands.into_iter().chain(alpha.map(|(band, _)| band)));
    let (count, [black, white]) = (bands.len(), ends.unwrap_or([0.0, full_scale as f32]));
    let convert = move |pixel: &[f32]| {
        // One band may reach the nodata value where the others do not, as in bright snow.
        if pixel[..3].iter().all(|value| value.is_nan() || nodata.contains(value)) {
            return [0; 4];
        }
        let opacity = pixel.get(3).map_or(1.0, |alpha| alpha / full_scale as f32);
        let multiplied = if matches!(alpha, Some((_, true))) { opacity.max(1e-3) } else { 1.0 };
        let byte = |value: f32| {
            let value = if value.is_nan() { nodata.first().copied().unwrap_or(0.0) } else { value };
            let share = (value / multiplied - black) / (white - black);
            (255.0 * if is_inverted { 1.0 - share } else { share } + 0.5) as u8
        };
        let [red, green, blue] = match palette.get(pixel[0] as usize) {
            Some(entry) => *entry,
            None => [pixel[0], pixel[1], pixel[2]].map(byte),
        };
        [red, green, blue, (255.0 * opacity + 0.5) as u8]
    };
    let rows = raster.rows(RowRequest {
        bands,
        window,
        are_classes: !raster.header.palette.is_empty(),
    })?;
    Ok(map_rows(rows, move |row| row.chunks(count).map(&convert).collect()))
}
