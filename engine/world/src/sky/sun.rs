//! The sun's place in the sky.

use glam::DVec3;

/// Where the sun stands, without refraction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// Degrees above the horizon.
    pub elevation: f64,
    /// Degrees clockwise from north.
    pub azimuth: f64,
}

impl Sun {
    /// The Astronomical Almanac's low-precision formulas, good to about 0.01° from 1950 to 2050.
    /// `days` count from noon UTC on 1 January 2000.
    pub(crate) fn at(days: f64, latitude: f64, longitude: f64) -> Self {
        let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
        let mean_longitude = 280.460 + 0.985_647_4 * days;
        let ecliptic_longitude =
            (mean_longitude + 1.915 * anomaly.sin() + 0.020 * (2.0 * anomaly).sin()).to_radians();
        let obliquity = (23.439 - 4e-7 * days).to_radians();
        let right_ascension =
            (obliquity.cos() * ecliptic_longitude.sin()).atan2(ecliptic_longitude.cos());
        let declination = (obliquity.sin() * ecliptic_longitude.sin()).asin();

        let sidereal_time = (280.460_618_37 + 360.985_647_366_29 * days + longitude).to_radians();
        let hour_angle = sidereal_time - right_ascension;
        let (sin_latitude, cos_latitude) = latitude.to_radians().sin_cos();
        let meridian = declination.cos() * hour_angle.cos();
        let up = sin_latitude * declination.sin() + cos_latitude * meridian;
        let north = cos_latitude * declination.sin() - sin_latitude * meridian;
        let east = -declination.cos() * hour_angle.sin();
        Self {
            elevation: up.clamp(-1.0, 1.0).asin().to_degrees(),
            azimuth: east.atan2(north).to_degrees().rem_euclid(360.0),
        }
    }

    /// The unit vector towards the sun.
    pub fn direction(&self) -> DVec3 {
        let (up, level) = self.elevation.to_radians().sin_cos();
        let (east, north) = self.azimuth.to_radians().sin_cos();
        DVec3::new(level * east, up, -level * north)
    }

    /// Direct sunlight on a surface that faces the sun at `altitude` metres, in lux.
    pub fn illuminance(&self, altitude: f64) -> f64 {
        super::air::sunlight_lux(self, altitude).dot(DVec3::new(0.2126, 0.7152, 0.0722))
    }
}
