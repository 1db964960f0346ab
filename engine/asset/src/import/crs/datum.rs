//! Geodetic datums: an ellipsoid, and a Helmert shift to WGS 84.

use super::Crs;
use super::definition::{of_code, term};

/// Parts of the names that Esri and EPSG give to datums, in lower case with nothing but letters and
/// digits, and the codes of their geographic systems. Those that lie within a metre or two of
/// WGS 84 need no entry.
const NAMES: &[(&[&str], u64)] = &[
    (&["osgb", "greatbritain1936"], 4277),
    (&["northamerican1927", "northamericandatum1927", "nad27"], 4267),
    (&["hauptdreiecksnetz", "dhdn"], 4314),
    (&["european1950", "europeandatum1950"], 4230),
    (&["amersfoort"], 4289),
    (&["ch1903"], 4149),
    (&["jtsk", "jednotne", "trigonometricalcadastral"], 4156),
    (&["dntf", "nouvelletriangulation"], 4275),
    (&["mgi1901"], 3906),
    (&["dmgi", "militargeographische"], 4312),
    (&["belge1972"], 4313),
    (&["tm65"], 4299),
    (&["tm75", "geodeticdatumof1965"], 4300),
    (&["montemario"], 4265),
    (&["ggrs", "greekgeodetic"], 4121),
    (&["hungarian1972", "hungariandatum1972"], 4237),
    (&["rt1990", "rt90", "koordinatsystem1990"], 4124),
    (&["kkj", "kartasto"], 4123),
    (&["pulkovo1942adj1958", "pulkovo194258"], 4179),
    (&["pulkovo1942"], 4284),
    (&["tokyo"], 4301),
    (&["hongkong1980"], 4611),
    (&["israel"], 4141),
    (&["kertau"], 4245),
    (&["timbalai"], 4298),
    (&["australian1966", "australiangeodeticdatum1966"], 4202),
    (&["australian1984", "australiangeodeticdatum1984"], 4203),
    (&["newzealand1949", "newzealandgeodeticdatum1949"], 4272),
    (&["provisionals"], 4248),
    (&["southamerican1969", "southamericandatum1969"], 4618),
    (&["arc1950"], 4209),
    (&["arc1960"], 4210),
    (&["dcape"], 4222),
    (&["wgs1972", "worldgeodeticsystem1972"], 4322),
];

/// The terms of a geographic system that give its ellipsoid and its shift, without its meridian.
pub(super) fn terms_of_code(code: u64) -> Option<String> {
    let definition = of_code(code).filter(|its| term(its, "+proj=") == Some("longlat"))?;
    let keys = ["+datum=", "+ellps=", "+a=", "+b=", "+rf=", "+R=", "+towgs84="];
    let terms = definition.split(' ').filter(|term| keys.iter().any(|key| term.starts_with(key)));
    Some(Vec::from_iter(terms).join(" "))
}

pub(super) fn terms_of_name(name: &str) -> Option<String> {
    let (_, code) = NAMES.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part)))?;
    terms_of_code(*code)
}

/// `inverse_flattening` is 0 for a sphere. A shift has 3 or 7 numbers.
pub(super) fn terms_of_shape(radius: f64, inverse_flattening: f64, shift: &[f64]) -> String {
    let shape = match inverse_flattening {
        0.0 => format!("+a={radius} +b={radius}"),
        _ => format!("+a={radius} +rf={inverse_flattening}"),
    };
    match shift.len() {
        3 | 7 => {
            let numbers = Vec::from_iter(shift.iter().map(f64::to_string));
            format!("{shape} +towgs84={}", numbers.join(","))
        }
        _ => shape,
    }
}

/// Puts a mean shift in place of NAD27's grids: Alaska's, or that of the other 48 states. S-JTSK gets
/// EPSG's shift 1622, which is good to a metre where the table's is good to six.
pub(super) fn with_shifts(terms: &str) -> String {
    let number = |key| term(terms, key).and_then(|text| text.parse::<f64>().ok());
    let meridian = number("+lon_0=").or(number("+lonc="));
    let meridian = meridian.or(number("+zone=").map(|zone| 6.0 * zone - 183.0));
    let is_alaskan = meridian.is_some_and(|meridian| !(-130.0..=160.0).contains(&meridian));
    let shift = if is_alaskan { "-5,135,172" } else { "-8,160,176" };
    terms
        .replace("+datum=NAD27", &format!("+ellps=clrk66 +towgs84={shift}"))
        .replace("=589,76,480,0,0,0,0", "=570.8,85.7,462.8,4.998,1.587,5.261,3.56")
}

impl Crs {
    /// What to tell the user if it has an ellipsoid of its own, and nothing says where that lies.
    pub fn datum_warning(&self) -> Option<&'static str> {
        let own = self.projection.as_ref()?;
        let (a, b) = own.proj.ellipse_parameters();
        let has_shift = ["+datum=", "+towgs84="].iter().any(|key| term(&own.terms, key).is_some());
        (!has_shift && a != b && (a - 6_378_137.0).abs() > 1.0).then_some(
            "the shift from its datum to WGS 84 is not known, so places may be some hundred metres off; set `crs` to an EPSG code, or to a PROJ string with +towgs84",
        )
    }
}
