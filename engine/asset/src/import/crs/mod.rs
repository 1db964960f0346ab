//! Coordinate reference systems (CRS): EPSG codes, PROJ strings, WKT and GeoTIFF keys, all turned into
//! one PROJ string for `proj4rs`. Datums are changed by Helmert shifts, and no grid of shifts is used.

mod datum;
mod definition;
mod geo_keys;
mod georeference;
mod projection;
mod scale;
mod wkt;
mod wkt_node;

use std::sync::{Arc, LazyLock};

use glam::DVec2;
use proj4rs::Proj;

pub(crate) use geo_keys::GeoKeys;
pub use georeference::Georeference;
pub(crate) use wkt::vertical_unit;

pub(crate) const FOOT: f64 = 0.3048;
pub(crate) const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;
/// In degrees.
const GRAD: f64 = 0.9;

static WGS84: LazyLock<Crs> = LazyLock::new(|| Crs::from_epsg(4326).expect("the table has WGS 84"));

/// A coordinate system. Its points are east and north, in its own unit.
#[derive(Clone)]
pub struct Crs {
    code: Option<u64>,
    is_geographic: bool,
    unit: Option<f64>,
    /// `None` for a local grid, or one whose projection we lack.
    projection: Option<Arc<Projector>>,
}

struct Projector {
    /// A PROJ string with no unit.
    terms: String,
    proj: Proj,
}

impl Crs {
    /// Longitude and latitude, as GPS gives them.
    pub fn wgs84() -> Self {
        WGS84.clone()
    }

    /// A grid that says nothing of where it is.
    pub fn local(unit: Option<f64>) -> Self {
        Self::new(None, unit)
    }

    fn new(terms: Option<String>, unit: Option<f64>) -> Self {
        let projection = terms.and_then(|terms| {
            let proj = Proj::from_proj_string(&terms).ok()?;
            let is_usable = proj.has_inverse() && !proj.is_geocent() && proj.scaling_factor() > 0.0;
            is_usable.then(|| Arc::new(Projector { terms, proj }))
        });
        let is_geographic = projection.as_ref().is_some_and(|own| own.proj.is_latlong());
        Self { code: None, is_geographic, unit, projection }
    }

    /// Whether its points can be turned into longitude and latitude.
    pub fn is_known(&self) -> bool {
        self.projection.is_some()
    }

    pub fn is_geographic(&self) -> bool {
        self.is_geographic
    }

    /// The metres in its unit, or the degrees if it is geographic. `None` if nothing says.
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    pub fn with_unit(self, unit: f64) -> Self {
        match self.unit {
            Some(own) if (own / unit - 1.0).abs() < 1e-9 => self,
            _ => Self { code: None, unit: Some(unit), ..self },
        }
    }

    /// What turns its points into those of `proj4rs`, which are in metres or radians.
    fn factor(&self) -> f64 {
        let unit = self.unit.unwrap_or(1.0);
        if self.is_geographic { unit.to_radians() } else { unit }
    }

    /// The same place in another system. `None` if either is not known, or has no such place.
    pub fn convert(&self, point: DVec2, to: &Self) -> Option<DVec2> {
        if self == to {
            return Some(point);
        }
        let (from, into) = (self.projection.as_ref()?, to.projection.as_ref()?);
        let point = Some(point * self.factor()).filter(|point| point.is_finite())?;
        if self.is_geographic && point.y.abs() > std::f64::consts::FRAC_PI_2 + 1e-9 {
            return None;
        }
        let moved = proj4rs::adaptors::transform_xy(&from.proj, &into.proj, point.x, point.y);
        Some(DVec2::from(moved.ok()?) / to.factor()).filter(|point| point.is_finite())
    }

    /// In degrees of WGS 84, with the longitude within ±180.
    pub fn to_lonlat(&self, point: DVec2) -> Option<DVec2> {
        let at = self.convert(point, &WGS84).filter(|at| at.y.abs() <= 90.0 + 1e-9)?;
        Some(if at.x.abs() <= 180.0 { at } else { at.with_x(wrapped(at.x, 0.0, 360.0)) })
    }

    pub fn lonlat_to_grid(&self, lonlat: DVec2) -> Option<DVec2> {
        WGS84.convert(lonlat, self)
    }
}

/// The angle that is the same as `angle` and lies nearest to `near`.
fn wrapped(angle: f64, near: f64, turn: f64) -> f64 {
    angle - ((angle - near) / turn).round() * turn
}

impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        let terms = [self, other].map(|crs| crs.projection.as_ref().map(|own| &own.terms));
        self.unit == other.unit && terms[0] == terms[1]
    }
}

impl std::fmt::Display for Crs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.definition())
    }
}

impl std::fmt::Debug for Crs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Crs({self}, unit {:?})", self.unit)
    }
}
