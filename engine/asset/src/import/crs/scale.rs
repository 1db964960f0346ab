//! How long a system's unit is on the ground.

use glam::DVec2;
use proj4rs::Proj;

use super::Crs;

const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_38;
/// National and polar grids keep within this of their scale, and their metres are left as they are.
const TRUE_TO_SCALE: f64 = 0.05;

/// East and north, on the WGS 84 ellipsoid.
pub(super) fn metres_per_degree(latitude: f64) -> DVec2 {
    let (sin, cos) = latitude.to_radians().sin_cos();
    let flattening = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    DVec2::new(cos, (1.0 - ECCENTRICITY_SQUARED) / flattening) * EQUATOR_RADIUS.to_radians()
        / flattening.sqrt()
}

impl Crs {
    /// The world's metres for a unit east and a unit north at `point`. They are the grid's own, but
    /// for angles and for the projections of the whole globe, which stray far from the ground's.
    pub fn ground_scale(&self, point: DVec2) -> DVec2 {
        let unit = self.unit.unwrap_or(1.0);
        if self.is_geographic {
            return metres_per_degree(point.y * unit) * unit;
        }
        let stretch = self.projection.as_ref().and_then(|own| stretch(&own.proj, point * unit));
        stretch.unwrap_or(DVec2::ONE) * unit
    }
}

/// Metres on the ground for each of the projection's, unless it is true to scale.
fn stretch(projected: &Proj, point: DVec2) -> Option<DVec2> {
    /// In metres.
    const STEP: f64 = 1000.0;
    // With no datum of its own, this takes the projection's.
    let angles = Proj::from_proj_string("+proj=longlat +ellps=WGS84").ok()?;
    let (a, b) = projected.ellipse_parameters();
    // On the ellipsoid, from the Earth's centre.
    let place = |at: DVec2| {
        let at = Some(at).filter(|at| at.is_finite())?;
        let (longitude, latitude) =
            proj4rs::adaptors::transform_xy(projected, &angles, at.x, at.y).ok()?;
        let ((sin, cos), squash) = (latitude.sin_cos(), (b / a).powi(2));
        let normal = a / (1.0 - (1.0 - squash) * sin * sin).sqrt();
        Some((DVec2::from_angle(longitude) * cos).extend(squash * sin) * normal)
    };
    let scale = |axis: DVec2| {
        let [behind, ahead] = [-0.5, 0.5].map(|side| place(point + axis * side * STEP));
        Some(behind?.distance(ahead?) / STEP)
    };
    let measured = DVec2::new(scale(DVec2::X)?, scale(DVec2::Y)?);
    let is_stretched = matches!(projected.projname(), "merc" | "webmerc")
        || !measured.abs_diff_eq(DVec2::ONE, TRUE_TO_SCALE);
    Some(measured).filter(|measured| is_stretched && measured.is_finite())
}
