//! The files beside a raster that say what it cannot: a world file, a `.prj`, and GDAL's `.aux.xml`.

use glam::DAffine2;
use rainshadow_core::fs::decode_text;

use super::{BandScale, Raster, RasterHeader};
use crate::import::Result;
use crate::import::crs::{self, Crs, FOOT, US_SURVEY_FOOT};

impl Raster {
    /// The file with its name and another extension, in either case.
    fn beside(&self, extension: &str) -> Option<Vec<u8>> {
        let stem = self.name.rsplit_once('.').map_or(self.name.as_str(), |(stem, _)| stem);
        let read = |extension: &str| self.files.sidecar(&format!("{stem}.{extension}"));
        read(extension).or_else(|| read(&extension.to_uppercase()))
    }

    /// The file with `ending` after its whole name.
    pub(super) fn companion(&self, ending: &str) -> Option<Vec<u8>> {
        let read = |ending: &str| self.files.sidecar(&format!("{}.{ending}", self.name));
        read(ending).or_else(|| read(&ending.to_uppercase()))
    }

    /// Fills in what the header lacks from the files beside it. A world file has one of `extensions`.
    pub(super) fn read_sidecars(&self, header: &mut RasterHeader, extensions: &[&str]) {
        let xml = self.companion("aux.xml").and_then(|bytes| decode_text(&bytes).ok());
        let xml = xml.unwrap_or_default();
        read_auxiliary(&xml, header);
        if header.grid.is_none() {
            header.grid = self.world_file(extensions).unwrap_or_else(|cause| {
                header.warnings.push(format!("{cause}, so it is left out; set terrain.size"));
                None
            });
        }
        header.grid = header.grid.or_else(|| geo_transform(element(&xml, "GeoTransform")?));
        if header.grid.is_some() && header.crs.is_none() {
            self.read_prj(header);
            let written = || Crs::parse(&element(&xml, "SRS")?.replace("&quot;", "\"")).ok();
            header.crs = header.crs.take().or_else(written);
        }
    }

    /// An Esri world file: six numbers, which end with the centre of the first pixel.
    fn world_file(&self, extensions: &[&str]) -> Result<Option<DAffine2>> {
        let found = extensions.iter().find_map(|at| Some((at, self.beside(at)?)));
        let Some((extension, bytes)) = found else { return Ok(None) };
        let text = decode_text(&bytes).unwrap_or_default();
        // Programs in much of Europe write a decimal comma.
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| <[f64; 6]>::try_from(numbers).ok());
        let numbers =
            numbers.ok_or(format!("the .{extension} file beside it is not six numbers"))?;
        let from_centre = DAffine2::from_translation([-0.5; 2].into());
        Ok(Some(DAffine2::from_cols_array(&numbers) * from_centre))
    }

    /// It also sets the unit of height, if the file has one and the header has none.
    pub(super) fn read_prj(&self, header: &mut RasterHeader) {
        let Some(bytes) = self.beside("prj") else { return };
        let text = decode_text(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        header.unit = header.unit.or(crs::vertical_unit(&text));
        header.crs = Crs::from_prj(&text);
        if header.crs.is_none() {
            header.warnings.push("the .prj file beside it is not understood, so its unit is guessed; if that is wrong, set terrain.size or terrain.crs".into());
        }
    }
}

/// GDAL's six numbers: the corner's east, a pixel's east along a row and down a column, and the
/// same for north.
pub(super) fn geo_transform(text: &str) -> Option<DAffine2> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
    let [east, xx, xy, north, yx, yy] = numbers?.try_into().ok()?;
    Some(DAffine2::from_cols_array(&[xx, yx, xy, yy, east, north]))
}

/// The text of the first `<NAME …>TEXT<`.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let value = xml.split_once(&format!("<{name}"))?.1.split_once('>')?.1;
    value.split('<').next().map(str::trim)
}

/// What GDAL puts beside a file that it may not write into counts for more than the file.
fn read_auxiliary(xml: &str, header: &mut RasterHeader) {
    for band in 0..header.bands {
        let start = format!("<PAMRasterBand band=\"{}\"", band + 1);
        let Some((_, rest)) = xml.split_once(&start) else { continue };
        let text = rest.split("</PAMRasterBand").next().unwrap_or_default();
        header.read_band_items(band, |name| element(text, name));
        if band == 0 {
            header.nodata.extend(element(text, "NoDataValue").and_then(number));
            let name = |rest: &str| rest.strip_prefix('>')?.split('<').next().map(String::from);
            let all = text.split("<Category").skip(1).filter(|rest| !rest.starts_with("Names"));
            header.categories = all.map(|rest| name(rest).unwrap_or_default()).collect();
        }
    }
}

pub(super) fn number(text: &str) -> Option<f32> {
    text.trim().parse::<f64>().ok().map(|value| value as f32)
}

impl RasterHeader {
    /// Takes a band's `Scale`, `Offset` and `UnitType`, by GDAL's names.
    pub(super) fn read_band_items<'a>(
        &mut self,
        band: usize,
        item: impl Fn(&str) -> Option<&'a str>,
    ) {
        self.scales.resize(self.bands, BandScale::NONE);
        let BandScale { scale, offset } = &mut self.scales[band];
        *scale = item("Scale").and_then(number).unwrap_or(*scale);
        *offset = item("Offset").and_then(number).unwrap_or(*offset);
        let Some(name) = item("UnitType").filter(|name| band == 0 && !name.is_empty()) else {
            return;
        };
        match unit_of_length(name) {
            Some(unit) => self.unit = Some(unit),
            None => self.warnings.push(format!("its heights are in `{name}`, which is taken for metres; if it is not, set terrain.height_unit")),
        }
    }
}

/// The metres in a unit, by the names that GDAL and Esri give it.
fn unit_of_length(name: &str) -> Option<f64> {
    Some(match name.to_lowercase().replace([' ', '_', '-'], "").trim_end_matches('s') {
        "m" | "metre" | "meter" => 1.0,
        "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" => FOOT,
        "ftu" | "usft" | "footu" | "ussurveyfoot" | "ussurveyfeet" => US_SURVEY_FOOT,
        "dm" | "decimetre" | "decimeter" => 0.1,
        "cm" | "centimetre" | "centimeter" => 0.01,
        "mm" | "millimetre" | "millimeter" => 0.001,
        "km" | "kilometre" | "kilometer" => 1000.0,
        _ => return None,
    })
}

/// A grid whose rows run east, from the outer corner of its first pixel. `cell` is east and south.
pub(in crate::import) fn north_up(corner: glam::DVec2, cell: glam::DVec2) -> DAffine2 {
    DAffine2::from_cols_array(&[cell.x, 0.0, 0.0, -cell.y, corner.x, corner.y])
}
