//! From the ecliptic and the equator to a place's horizon. `days` count from noon UTC on 1 January 2000.

use glam::{DMat3, DVec3};

/// Takes X at the equinox and Z at the celestial pole to east, up and south.
pub(super) fn world_from_equator(days: f64, latitude: f64, longitude: f64) -> DMat3 {
    let sidereal_time = (280.460_618_37 + 360.985_647_366_29 * days + longitude).to_radians();
    let (sin, cos) = latitude.to_radians().sin_cos();
    let (meridian, pole) = (DVec3::new(0.0, cos, sin), DVec3::new(0.0, sin, -cos));
    DMat3::from_cols(meridian, DVec3::X, pole) * DMat3::from_rotation_z(-sidereal_time)
}

/// The direction, in the equator's axes, of an ecliptic longitude and latitude in degrees.
pub(super) fn from_ecliptic(days: f64, longitude: f64, latitude: f64) -> DVec3 {
    let ((sin, cos), (north, level)) =
        (longitude.to_radians().sin_cos(), latitude.to_radians().sin_cos());
    let obliquity = (23.439 - 4e-7 * days).to_radians();
    DMat3::from_rotation_x(obliquity) * DVec3::new(level * cos, level * sin, north)
}

/// The elevation and azimuth of a unit vector, in degrees.
pub(super) fn angles(direction: DVec3) -> (f64, f64) {
    let azimuth = direction.x.atan2(-direction.z).to_degrees().rem_euclid(360.0);
    (direction.y.clamp(-1.0, 1.0).asin().to_degrees(), azimuth)
}

pub(super) fn direction(elevation: f64, azimuth: f64) -> DVec3 {
    let (up, level) = elevation.to_radians().sin_cos();
    let (east, north) = azimuth.to_radians().sin_cos();
    DVec3::new(level * east, up, -level * north)
}
