//! From a grid's coordinates to metres, latitude and longitude, on the WGS 84 ellipsoid.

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

/// The latitude and longitude of a point in one of the common projections, near enough for the sun.
pub(super) fn unproject(epsg: u16, point: DVec2) -> Option<[f64; 2]> {
    const UTM_SCALE: f64 = 0.9996;
    let (zone, northing) = match epsg {
        WEB_MERCATOR => {
            let angles = point / EQUATOR_RADIUS;
            return Some([angles.y.sinh().atan().to_degrees(), angles.x.to_degrees()]);
        }
        // UTM on WGS 84, NAD83 and ETRS89; then south of the equator, on WGS 84 and GDA94.
        32601..=32660 | 26901..=26923 | 25828..=25838 => (epsg % 100, point.y),
        32701..=32760 | 28348..=28358 => (epsg % 100, point.y - 1e7),
        _ => return None,
    };
    let grid = DVec2::new(point.x - 500_000.0, northing) / UTM_SCALE;
    let foot = (0..3).fold(0.0, |latitude: f64, _| grid.y / metres_per_degree(latitude / 2.0).y);
    let east = grid.x / EQUATOR_RADIUS;
    let latitude = (foot.to_radians().sin() / east.cosh()).asin().to_degrees();
    let longitude =
        f64::from(zone) * 6.0 - 183.0 + east.sinh().atan2(foot.to_radians().cos()).to_degrees();
    (foot.abs() < 90.0 && longitude.is_finite()).then_some([latitude, longitude])
}

/// The metres in a unit of the projection that a `.prj` file describes, if it describes one.
pub(super) fn projected_unit(wkt: &str) -> Option<f64> {
    let projection = wkt.split_once("PROJECTION[")?.1;
    projection
        .split_once("UNIT[")?
        .1
        .split([',', ']'])
        .nth(1)?
        .trim()
        .parse()
        .ok()
        .filter(|unit| *unit > 0.0)
}

pub(super) const FEET_DOUBT: &str = "its grid is in feet, but its heights are taken for metres; if they are feet too, set terrain.height_unit = \"feet\"";

pub(super) const WEB_MERCATOR: u16 = 3857;

/// Whether a grid that does not say its unit must be in degrees: no survey has cells of a
/// centimetre or so, within 360 m of the origin of its projection.
pub(super) fn looks_like_degrees(cell: DVec2, middle: DVec2) -> bool {
    cell.max_element() < 0.05 && middle.x.abs() <= 360.0 && middle.y.abs() <= 90.0
}

pub(super) fn degrees_doubt(cell: DVec2) -> String {
    format!(
        "its cell size of {} looks like degrees, and is taken so; if it is not, set terrain.size",
        cell.x
    )
}
