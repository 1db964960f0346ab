//! From degrees to metres, on the WGS 84 ellipsoid.

use glam::DVec2;

use crate::import::Result;

const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_38;

/// East and north.
fn metres_per_degree(latitude: f64) -> DVec2 {
    let (sin, cos) = latitude.to_radians().sin_cos();
    let flattening = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    DVec2::new(cos, (1.0 - ECCENTRICITY_SQUARED) / flattening) * EQUATOR_RADIUS.to_radians()
        / flattening.sqrt()
}

/// The size and the location of a grid, given its extent and its middle in degrees east and north.
pub(super) fn from_degrees(
    extent: DVec2,
    middle: DVec2,
) -> Result<(Option<DVec2>, Option<[f64; 2]>)> {
    if !(-90.0..=90.0).contains(&middle.y) || !middle.x.is_finite() {
        return Err(format!(
            "it is in degrees, but lies at latitude {}, longitude {}",
            middle.y, middle.x
        ));
    }
    Ok((
        Some(extent * metres_per_degree(middle.y)),
        Some([middle.y, (middle.x + 180.0).rem_euclid(360.0) - 180.0]),
    ))
}

/// Whether a grid that does not say its unit must be in degrees: no survey has cells of a
/// centimetre or so, within 360 m of the origin of its projection.
pub(super) fn looks_like_degrees(cell: DVec2, middle: DVec2) -> bool {
    cell.max_element() < 0.05 && middle.x.abs() <= 360.0 && middle.y.abs() <= 90.0
}
