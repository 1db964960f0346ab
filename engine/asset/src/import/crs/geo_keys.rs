//! The coordinate system that a GeoTIFF's keys give (OGC GeoTIFF 1.1).

use super::definition::{of_code, term};
use super::projection::{Method, Projection};
use super::{Crs, FOOT, GRAD, US_SURVEY_FOOT, datum};
use crate::import::Result;

const MODEL_TYPE: u64 = 1024;
const GEOGRAPHIC_MODEL: u64 = 2;
const GEOGRAPHIC_SYSTEM: u64 = 2048;
const DATUM: u64 = 2050;
const ANGULAR_UNITS: u64 = 2054;
const SEMI_MAJOR_AXIS: u64 = 2057;
const SEMI_MINOR_AXIS: u64 = 2058;
const INVERSE_FLATTENING: u64 = 2059;
const PRIME_MERIDIAN: u64 = 2061;
const TO_WGS84: u64 = 2062;
const PROJECTED_SYSTEM: u64 = 3072;
const PROJECTION: u64 = 3074;
const METHOD: u64 = 3075;
const LINEAR_UNITS: u64 = 3076;
const VERTICAL_SYSTEM: u64 = 4096;
const VERTICAL_UNITS: u64 = 4099;
/// The tag that holds the keys' numbers.
const NUMBERS: u64 = 34_736;

/// The EPSG codes of the vertical systems that count in feet.
const HEIGHTS_IN_FEET: [u64; 14] =
    [5702, 5754, 6130, 6131, 6132, 6358, 6359, 6360, 8050, 8051, 8052, 8053, 8228, 10_919];

/// The codes of the methods that PROJ takes as they are.
const METHODS: [(u64, &str); 14] = [
    (1, "tmerc"),
    (7, "merc"),
    (8, "lcc"),
    (9, "lcc"),
    (10, "laea"),
    (11, "aea"),
    (13, "eqdc"),
    (14, "stere"),
    (16, "sterea"),
    (17, "eqc"),
    (18, "cass"),
    (22, "poly"),
    (24, "sinu"),
    (28, "cea"),
];

/// Each of PROJ's parameters, with the keys that may give it.
const PARAMETERS: [(&str, &[u64]); 9] = [
    ("lat_1", &[3078]),
    ("lat_2", &[3079]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lat_0", &[3081, 3085, 3089]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
    ("alpha", &[3094]),
    ("gamma", &[3096]),
];

pub(crate) struct GeoKeys {
    /// A header of four, and then for each key: its number, where its value is, a count and the value.
    pub directory: Vec<u64>,
    pub numbers: Vec<f64>,
    pub text: String,
}

impl GeoKeys {
    fn value_in(&self, key: u64, place: u64) -> Option<u64> {
        let mut keys = self.directory.as_chunks::<4>().0.iter().skip(1);
        keys.find(|entry| entry[..2] == [key, place]).map(|entry| entry[3])
    }

    fn code(&self, key: u64) -> Option<u64> {
        self.value_in(key, 0)
    }

    fn number(&self, key: u64) -> Option<f64> {
        self.numbers.get(self.value_in(key, NUMBERS)? as usize).copied()
    }

    fn list(&self, key: u64) -> Option<&[f64]> {
        let mut keys = self.directory.as_chunks::<4>().0.iter().skip(1);
        let [.., count, start] = keys.find(|entry| entry[..2] == [key, NUMBERS])?;
        self.numbers.get(*start as usize..)?.get(..*count as usize)
    }

    /// In metres. The key after it gives the size of a unit that has no code.
    fn unit(&self, key: u64) -> Result<Option<f64>> {
        let own = self.number(key + 1).filter(|size| *size > 0.0);
        let size = |code| {
            match code {
            9001 => Ok(1.0),
            9002 => Ok(FOOT),
            9003 => Ok(US_SURVEY_FOOT),
            // Clarke's foot.
            9005 => Ok(0.304_797_265_4),
            9036 => Ok(1000.0),
            _ => own.ok_or(format!("its unit of length (EPSG {code}) is not known; reproject it with gdalwarp -t_srs EPSG:4326 IN OUT.tif")),
        }
        };
        self.code(key).map(size).transpose()
    }

    /// The metres in a unit of height, if the keys say.
    pub fn vertical_unit(&self) -> Result<Option<f64>> {
        match self.code(VERTICAL_SYSTEM) {
            Some(code) if HEIGHTS_IN_FEET.contains(&code) => Ok(Some(FOOT)),
            system => Ok(self.unit(VERTICAL_UNITS)?.or(system.map(|_| 1.0))),
        }
    }

    /// The degrees in a unit of angle, if the keys say.
    fn angular_unit(&self) -> Option<f64> {
        match self.code(ANGULAR_UNITS)? {
            9101 => Some(1f64.to_degrees()),
            9102 | 9122 => Some(1.0),
            9103 => Some(1.0 / 60.0),
            9104 => Some(1.0 / 3600.0),
            9105 | 9106 => Some(GRAD),
            _ => self.number(ANGULAR_UNITS + 1).filter(|size| *size > 0.0).map(f64::to_degrees),
        }
    }

    /// The PROJ terms of the ellipsoid, the shift and the prime meridian.
    fn datum(&self) -> String {
        let system = self.code(GEOGRAPHIC_SYSTEM);
        // A datum's code is 2000 more than that of its geographic system.
        let of_datum = || datum::terms_of_code(self.code(DATUM)?.checked_sub(2000)?);
        let spelt_out = || {
            let radius = self.number(SEMI_MAJOR_AXIS).filter(|radius| *radius > 0.0)?;
            let of_axes = || Some(radius / (radius - self.number(SEMI_MINOR_AXIS)?));
            let flattening = self.number(INVERSE_FLATTENING).or_else(of_axes)?;
            let flattening = if flattening.is_finite() { flattening } else { 0.0 };
            Some(datum::terms_of_shape(radius, flattening, self.list(TO_WGS84).unwrap_or_default()))
        };
        let known = system.and_then(datum::terms_of_code).or_else(of_datum);
        let shape = known.or_else(spelt_out).unwrap_or("+datum=WGS84".into());
        let named = system.and_then(of_code).and_then(|its| term(its, "+pm=")).map(String::from);
        let east = self.number(PRIME_MERIDIAN).filter(|east| *east != 0.0);
        // Programs disagree on whether Paris's is in degrees or in grads.
        let given = |east: f64| match (2.337..2.6).contains(&east) {
            true => "paris".into(),
            false => east.to_string(),
        };
        match named.or(east.map(given)) {
            Some(meridian) => format!("{shape} +pm={meridian}"),
            None => shape,
        }
    }

    fn spelt_out(&self, unit: f64) -> Option<String> {
        let datum = self.datum();
        if let Some(code @ (16_001..=16_060 | 16_101..=16_160)) = self.code(PROJECTION) {
            let south = if code > 16_100 { " +south" } else { "" };
            return Some(format!("+proj=utm +zone={}{south} {datum}", code % 100));
        }
        let method = match self.code(METHOD)? {
            3 => Method::Hotine { is_variant_b: false },
            9815 => Method::Hotine { is_variant_b: true },
            15 => Method::PolarStereographic,
            27 => Method::SouthOrientatedMercator,
            code => Method::Plain(METHODS.iter().find(|(own, _)| *own == code)?.1),
        };
        let parameter = |(name, keys): &(&'static str, &[u64])| {
            let value = keys.iter().find_map(|key| self.number(*key))?;
            Some((*name, if matches!(*name, "x_0" | "y_0") { value * unit } else { value }))
        };
        let parameters = PARAMETERS.iter().filter_map(parameter).collect();
        Some(Projection { method, parameters }.to_proj_string(&datum))
    }
}

impl Crs {
    /// `None` if the keys say nothing of it.
    pub(crate) fn from_keys(keys: &GeoKeys) -> Result<Option<Self>> {
        // Our own exports cite a system that has no code by its PROJ string.
        let own = keys.text.split('|').find(|citation| citation.starts_with("+proj="));
        if let Some(crs) = own.and_then(Self::from_proj_string) {
            return Ok(Some(crs));
        }
        if keys.code(MODEL_TYPE) == Some(GEOGRAPHIC_MODEL) {
            let crs = keys.code(GEOGRAPHIC_SYSTEM).and_then(Self::from_epsg);
            let crs = crs
                .filter(Self::is_geographic)
                .or_else(|| Self::from_proj_string(&format!("+proj=longlat {}", keys.datum())));
            let crs = crs.filter(Self::is_geographic).unwrap_or_else(Self::wgs84);
            return Ok(Some(keys.angular_unit().into_iter().fold(crs, Self::with_unit)));
        }
        let given_unit = keys.unit(LINEAR_UNITS)?;
        // Esri's programs put a system that has no code into a citation.
        let cited = || Self::from_prj(&keys.text[keys.text.find("PROJCS[")?..]);
        Ok(match keys.code(PROJECTED_SYSTEM).and_then(Self::from_epsg).or_else(cited) {
            Some(crs) if crs.is_geographic => Some(crs),
            Some(crs) => Some(given_unit.into_iter().fold(crs, Self::with_unit)),
            None if [MODEL_TYPE, PROJECTED_SYSTEM, LINEAR_UNITS]
                .iter()
                .all(|key| keys.code(*key).is_none()) =>
            {
                None
            }
            None => {
                // Only a code that we lack can hide another unit than metres.
                let unit = given_unit.or(keys.code(PROJECTED_SYSTEM).is_none().then_some(1.0));
                let terms = keys.spelt_out(unit.unwrap_or(1.0));
                Some(Self::new(terms.map(|terms| datum::with_shifts(&terms)), unit))
            }
        })
    }
}
