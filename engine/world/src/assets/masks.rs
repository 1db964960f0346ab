//! Masks and splat maps: pictures that are stretched over the terrain, or rasters that are placed on it.

use rainshadow_asset::builtin;
use rainshadow_asset::import::raster::{MaskRule, RasterFormat, draped_masks};
use rainshadow_asset::import::{self};
use rainshadow_asset::mask::Mask;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{BUILT_IN, Field};

use super::AssetCache;
use super::rasters::{NamedRasters, read_band};

/// More than there can be layers for.
const MAX_SPLAT_BANDS: usize = 32;

impl AssetCache {
    /// Whether a field names one picture that says nothing of where it lies.
    fn is_plain_picture(&self, field: &Field<'_>) -> bool {
        let Ok(name) = field.file_name() else { return false };
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let has = |ending: &str| self.source.has(&format!("{stem}.{ending}"));
        let beside = ["pgw", "pngw", "jgw", "jpgw", "wld", &format!("{extension}.aux.xml")]
            .map(String::from);
        let is_placed = self.grid.is_some()
            && beside.iter().any(|ending| has(ending) || has(&ending.to_uppercase()));
        let is_raster = ["tif", "tiff", "vrt", "asc"].contains(&extension.to_lowercase().as_str());
        self.source.memory.textures.contains_key(&name)
            || !(is_placed || is_raster || name.contains('*') && !self.source.has(&name))
    }

    pub fn mask(&mut self, field: &Field<'_>) -> Result<Mask> {
        if field.text().is_ok_and(|text| text.starts_with(BUILT_IN)) {
            let index = field.choice(&builtin::MOUNTAIN_MASKS)?;
            return Ok(self.mountains().mask(index));
        }
        if !self.is_plain_picture(field) {
            let named = self.rasters(field, &["band", "classes", "range"])?;
            return Ok(named.masks(field, &[named.mask_rule()?])?.swap_remove(0));
        }
        let texture = self.image(field, &field.file_name()?)?;
        // A mask painted on a clear background is as much a mask as one painted on black.
        let over_black =
            |[value, .., alpha]: [u8; 4]| (u32::from(value) * u32::from(alpha) / 255) as u8;
        Ok(Mask {
            size: texture.size(),
            values: texture.texels().iter().copied().map(over_black).collect(),
        })
    }

    /// The channels of a splat map. A picture has one if it is grey, three without alpha, and
    /// otherwise four. A GeoTIFF has one for each band but its alpha.
    pub fn splat(&mut self, field: &Field<'_>) -> Result<Vec<Mask>> {
        if !self.is_plain_picture(field) {
            let named = self.rasters(field, &[])?;
            let first = named
                .rasters
                .first()
                .ok_or_else(|| field.error("it lies wholly outside the terrain"))?;
            let is_weight = |band: &usize| {
                first.header.alpha.is_none_or(|(alpha, _)| alpha != *band)
                    || first.format == RasterFormat::Png && *band == 3
            };
            let bands = (0..first.header.bands.min(MAX_SPLAT_BANDS)).filter(is_weight);
            return named.masks(field, &Vec::from_iter(bands.map(|band| (band, MaskRule::Weight))));
        }
        let name = &field.file_name()?;
        let (texture, channels) = match self.source.memory.textures.get(name) {
            Some(texture) => (texture.clone(), 4),
            None => {
                let decoded = self.decode(field, name, import::decode_texture)?;
                (decoded.texture, decoded.channels)
            }
        };
        let channels = if channels < 3 { 1 } else { channels };
        Ok((0..channels).map(|channel| Mask::from_channel(&texture, channel)).collect())
    }
}

impl NamedRasters<'_> {
    /// One for each band and rule. The files will go into a pack.
    pub fn masks(&self, field: &Field<'_>, rules: &[(usize, MaskRule)]) -> Result<Vec<Mask>> {
        self.files.keep();
        draped_masks(&self.rasters, self.grid.as_ref(), rules).map_err(|error| field.error(error))
    }

    /// Counted from 0.
    pub fn band(&self) -> Result<usize> {
        let band = self.table.as_ref().and_then(|table| table.get("band"));
        band.as_ref().map_or(Ok(0), read_band)
    }

    fn mask_rule(&self) -> Result<(usize, MaskRule)> {
        let get = |key| self.table.as_ref().and_then(|table| table.get(key));
        let rule = match (get("classes"), get("range")) {
            (Some(_), Some(range)) => {
                return Err(range.error("give `classes` or `range`, not both"));
            }
            (Some(classes), None) => MaskRule::Classes(self.classes(&classes)?),
            (None, Some(range)) => MaskRule::Between(read_ends(&range)?),
            (None, None) => MaskRule::Value,
        };
        Ok((self.band()?, rule))
    }

    /// The names that the first file gives its classes, by number.
    pub fn categories(&self) -> &[String] {
        self.rasters.first().map_or(&[], |raster| &raster.header.categories)
    }

    /// One class or a list of them, each by its number or by the name that the file gives it.
    pub fn classes(&self, field: &Field<'_>) -> Result<Vec<f32>> {
        let class = |item: &Field<'_>| {
            let Ok(name) = item.text() else { return Ok(item.integer(-16e6..=16e6)? as f32) };
            let names = Vec::from_iter(self.categories().iter().map(String::as_str));
            match names.iter().position(|known| known.eq_ignore_ascii_case(name)) {
                Some(number) => Ok(number as f32),
                None if self.rasters.is_empty() => Ok(f32::NAN),
                None if names.is_empty() => {
                    Err(item.error("the file does not name its classes, so give their numbers"))
                }
                None => Err(item.error(unknown("class", name, &names))),
            }
        };
        field.one_or_more().iter().map(class).collect()
    }
}

/// Two values that differ, in either order.
pub(crate) fn read_ends(field: &Field<'_>) -> Result<[f32; 2]> {
    let ends = field.numbers(-1e30..=1e30)?.map(|end| end as f32);
    (ends[0] != ends[1]).then_some(ends).ok_or_else(|| field.error("its two values have to differ"))
}
