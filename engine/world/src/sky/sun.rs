//! The sun's place in the sky.

use glam::DVec3;

use super::sphere;

/// Where the sun stands, without refraction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// Degrees above the horizon.
    pub elevation: f64,
    /// Degrees clockwise from the north of the terrain's grid, which is −Z.
    pub azimuth: f64,
}

/// Towards the sun in the equator's axes, by the Astronomical Almanac's low-precision formulas. They
/// are good to about 0.01° from 1950 to 2050.
pub(super) fn on_sphere(days: f64) -> DVec3 {
    let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
    let mean_longitude = 280.460 + 0.985_647_4 * days;
    let longitude = mean_longitude + 1.915 * anomaly.sin() + 0.020 * (2.0 * anomaly).sin();
    sphere::from_ecliptic(days, longitude, 0.0)
}

impl Sun {
    /// The unit vector towards the sun.
    pub fn direction(&self) -> DVec3 {
        sphere::direction(self.elevation, self.azimuth)
    }

    /// Direct sunlight on a surface that faces the sun at `altitude` metres, in lux.
    pub fn illuminance(&self, altitude: f64) -> f64 {
        super::air::sunlight_lux(self, altitude).dot(DVec3::new(0.2126, 0.7152, 0.0722))
    }
}
