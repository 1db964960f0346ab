//! Masks from rasters: one band's values, or where it has certain classes.

use glam::DVec2;
use rainshadow_core::error::Result;

use super::colours::sample_values;
use super::drape::{self, Draped, TerrainGrid, WHOLE};
use super::{PixelWindow, Raster, RowReader, RowRequest, map_rows};
use crate::mask::Mask;
use crate::texture::{MAX_TEXTURE_SIDE, check_size};

/// A placed mask has two texels for each pixel while it is within the first of these sides, so that
/// resampling does not blur it, and is never over the second.
const FINE_SIDE: f64 = 2048.0;
const MAX_PLACED_SIDE: f64 = 4096.0;

/// What a band's value means for a mask.
#[derive(Clone, Debug)]
pub enum MaskRule {
    /// Its share of the most that its type holds, or itself if none is over 1.
    Value,
    /// The same, in a splat map. A picture's alpha is then a weight like the others.
    Weight,
    /// The values at which the mask is 0 and 1.
    Between([f32; 2]),
    /// It is 1 in these classes.
    Classes(Vec<f32>),
}

/// A mask over the whole terrain for each of `rules`, from the band that goes with it. They are 0
/// where the rasters have no data.
pub fn draped_masks(
    rasters: &[Raster],
    terrain: Option<&TerrainGrid>,
    rules: &[(usize, MaskRule)],
) -> Result<Vec<Mask>> {
    let draped = Draped::all(rasters, terrain)?;
    let size = match &draped[..] {
        [only] if only.is_stretched => {
            let size = only.raster.header.size;
            check_size(size.into(), MAX_TEXTURE_SIDE).map_err(|cause| only.raster.error(cause))?;
            size
        }
        _ => {
            let own = drape::finest(&draped).round();
            (2.0 * own)
                .min(own.max(DVec2::splat(FINE_SIDE)))
                .min(DVec2::splat(MAX_PLACED_SIDE))
                .as_uvec2()
        }
    };
    // GIS programs write masks of 0 and 1 in bytes.
    let is_scaled = |(_, rule): &&(_, _)| matches!(rule, MaskRule::Value | MaskRule::Weight);
    let scaled = Vec::from_iter(rules.iter().filter(is_scaled).map(|(band, _)| *band));
    let is_binary = !scaled.is_empty()
        && rasters.iter().all(|raster| raster.format.is_survey())
        && sample_values(&draped, |_| Ok(scaled.clone()))?.last().is_some_and(|most| *most <= 1.0);
    let mask = |(band, rule): &(usize, MaskRule)| {
        let (band, rule) = (*band, rule.clone());
        let open =
            move |raster: &Raster, window| shares(raster, window, (band, rule.clone()), is_binary);
        let (mut rows, mut values) =
            (drape::rows_over(&draped, (WHOLE, size), open)?.rows, Vec::new());
        let over_black =
            |[value, .., alpha]: [u8; 4]| (u32::from(value) * u32::from(alpha) / 255) as u8;
        for _ in 0..size.y {
            values.extend(rows()?.into_iter().map(over_black));
        }
        Ok(Mask { size: size.into(), values })
    };
    rules.iter().map(mask).collect()
}

/// The mask in red, and in alpha whether there is data.
fn shares(
    raster: &Raster,
    window: PixelWindow,
    (band, rule): (usize, MaskRule),
    is_binary: bool,
) -> Result<RowReader<[u8; 4]>> {
    let rows = match rule {
        MaskRule::Weight if !raster.format.is_survey() => {
            raster.rows(RowRequest { bands: vec![band], window, are_classes: false })?
        }
        _ => raster.band(band, window, matches!(rule, MaskRule::Classes(_)))?,
    };
    let most = if is_binary { 1.0 } else { raster.header.full_scale as f32 };
    let texel = move |value: f32| {
        let share = match &rule {
            MaskRule::Value | MaskRule::Weight => value / most,
            MaskRule::Between([none, full]) => (value - none) / (full - none),
            MaskRule::Classes(classes) => classes.contains(&value).into(),
        };
        [(255.0 * share + 0.5) as u8, 0, 0, if value.is_nan() { 0 } else { 255 }]
    };
    Ok(map_rows(rows, move |row| row.into_iter().map(&texel).collect()))
}
