//! The coordinate system that a GeoTIFF's keys give (OGC GeoTIFF 1.1).

use super::{Crs, FOOT, Projection, US_SURVEY_FOOT};
use crate::import::Result;

const MODEL_TYPE: u64 = 1024;
const GEOGRAPHIC_MODEL: u64 = 2;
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

/// Each of PROJ's parameters, with the keys that may give it.
const PARAMETERS: [(&str, &[u64]); 7] = [
    ("lat_1", &[3078]),
    ("lat_2", &[3079]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lat_0", &[3081, 3085, 3089]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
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

    fn spelt_out(&self, unit: f64) -> Option<String> {
        match self.code(PROJECTION) {
            Some(code @ 16_001..=16_060) => {
                return Some(format!("+proj=utm +ellps=WGS84 +zone={}", code % 100));
            }
            Some(code @ 16_101..=16_160) => {
                return Some(format!("+proj=utm +ellps=WGS84 +south +zone={}", code % 100));
            }
            _ => {}
        }
        let method = match self.code(METHOD)? {
            1 => "tmerc",
            7 => "merc",
            8 | 9 => "lcc",
            10 => "laea",
            11 => "aea",
            _ => return None,
        };
        let parameter = |(name, keys): &(&'static str, &[u64])| {
            let value = keys.iter().find_map(|key| self.number(*key))?;
            Some((*name, if matches!(*name, "x_0" | "y_0") { value * unit } else { value }))
        };
        let parameters = PARAMETERS.iter().filter_map(parameter).collect();
        Some(Projection { method, parameters, is_spherical: false }.to_proj_string())
    }
}

impl Crs {
    /// `None` if the keys say nothing of it.
    pub(crate) fn from_keys(keys: &GeoKeys) -> Result<Option<Self>> {
        if keys.code(MODEL_TYPE) == Some(GEOGRAPHIC_MODEL) {
            return Ok(Some(Self::Geographic));
        }
        let given_unit = keys.unit(LINEAR_UNITS)?;
        // Esri's programs put a system that has no code into a citation.
        let cited = || Self::from_prj(&keys.text[keys.text.find("PROJCS[")?..]);
        Ok(match keys.code(PROJECTED_SYSTEM).and_then(Self::from_epsg).or_else(cited) {
            Some(Self::Projected { unit, projection }) => {
                Some(Self::Projected { unit: given_unit.or(unit), projection })
            }
            Some(other) => Some(other),
            None if [MODEL_TYPE, PROJECTED_SYSTEM, LINEAR_UNITS]
                .iter()
                .all(|key| keys.code(*key).is_none()) =>
            {
                None
            }
            None => {
                // Only a code that we lack can hide another unit than metres.
                let unit = given_unit.or(keys.code(PROJECTED_SYSTEM).is_none().then_some(1.0));
                Some(Self::Projected { unit, projection: keys.spelt_out(unit.unwrap_or(1.0)) })
            }
        })
    }
}
