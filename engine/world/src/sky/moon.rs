//! The moon's place and phase, from the largest terms of Meeus's chapters 47 and 48.

use glam::{DMat3, DVec3, DVec4};

use super::{sphere, sun};

const EARTH_RADIUS_KM: f64 = 6371.0;
const MEAN_DISTANCE_KM: f64 = 385_000.56;
/// Of a full moon at its mean distance, above the air.
const FULL_LUX: f64 = 0.32;

/// Multiples of the elongation, the sun's and the moon's anomalies and the argument of latitude;
/// then degrees of longitude and kilometres of distance.
const ORBIT_TERMS: [([f64; 4], f64, f64); 13] = [
    ([0.0, 0.0, 1.0, 0.0], 6.288_774, -20_905.355),
    ([2.0, 0.0, -1.0, 0.0], 1.274_027, -3699.111),
    ([2.0, 0.0, 0.0, 0.0], 0.658_314, -2955.968),
    ([0.0, 0.0, 2.0, 0.0], 0.213_618, -569.925),
    ([0.0, 1.0, 0.0, 0.0], -0.185_116, 48.888),
    ([0.0, 0.0, 0.0, 2.0], -0.114_332, -3.149),
    ([2.0, 0.0, -2.0, 0.0], 0.058_793, 246.158),
    ([2.0, -1.0, -1.0, 0.0], 0.057_066, -152.138),
    ([2.0, 0.0, 1.0, 0.0], 0.053_322, -170.733),
    ([2.0, -1.0, 0.0, 0.0], 0.045_758, -204.586),
    ([0.0, 1.0, -1.0, 0.0], -0.040_923, -129.620),
    ([1.0, 0.0, 0.0, 0.0], -0.034_720, 108.743),
    ([0.0, 1.0, 1.0, 0.0], -0.030_383, 104.755),
];
/// The same multiples; then degrees of latitude.
const LATITUDE_TERMS: [([f64; 4], f64); 7] = [
    ([0.0, 0.0, 0.0, 1.0], 5.128_122),
    ([0.0, 0.0, 1.0, 1.0], 0.280_602),
    ([0.0, 0.0, 1.0, -1.0], 0.277_693),
    ([2.0, 0.0, 0.0, -1.0], 0.173_237),
    ([2.0, 0.0, -1.0, 1.0], 0.055_413),
    ([2.0, 0.0, -1.0, -1.0], 0.046_271),
    ([2.0, 0.0, 0.0, 1.0], 0.032_573),
];

/// Where the moon stands, seen from the ground and without refraction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moon {
    /// Degrees above the horizon.
    pub elevation: f64,
    /// Degrees clockwise from north.
    pub azimuth: f64,
    /// The share of its disc that is lit: 0 when new, 1 when full.
    pub lit: f64,
    /// In metres.
    pub distance: f64,
}

/// Ecliptic longitude and latitude in degrees, and kilometres from the Earth's centre.
fn orbit(days: f64) -> (f64, f64, f64) {
    let centuries = days / 36_525.0;
    let arguments = DVec4::new(297.850_192_1, 357.529_109_2, 134.963_396_4, 93.272_095)
        + DVec4::new(445_267.111_403_4, 35_999.050_290_9, 477_198.867_505_5, 483_202.017_523_3)
            * centuries;
    let angle = |multiples: [f64; 4]| arguments.dot(multiples.into()).to_radians();
    let longitude: f64 = ORBIT_TERMS.iter().map(|term| term.1 * angle(term.0).sin()).sum();
    let distance: f64 = ORBIT_TERMS.iter().map(|term| term.2 * angle(term.0).cos()).sum();
    (
        (218.316_447_7 + 481_267.881_234_21 * centuries + longitude).rem_euclid(360.0),
        LATITUDE_TERMS.iter().map(|term| term.1 * angle(term.0).sin()).sum(),
        MEAN_DISTANCE_KM + distance,
    )
}

impl Moon {
    pub(super) fn at(days: f64, world_from_equator: DMat3) -> Self {
        let (longitude, latitude, kilometres) = orbit(days);
        let towards = sphere::from_ecliptic(days, longitude, latitude);
        let from_ground = world_from_equator * towards * kilometres - DVec3::Y * EARTH_RADIUS_KM;
        let (elevation, azimuth) = sphere::angles(from_ground.normalize());
        let lit = 0.5 - 0.5 * towards.dot(sun::on_sphere(days));
        Self { elevation, azimuth, lit, distance: from_ground.length() * 1000.0 }
    }

    /// The unit vector towards the moon.
    pub fn direction(&self) -> DVec3 {
        sphere::direction(self.elevation, self.azimuth)
    }

    /// Above the air. A half moon is a tenth as bright as a full one (Allen's phase law).
    pub(super) fn lux(&self) -> f64 {
        let phase = (2.0 * self.lit - 1.0).clamp(-1.0, 1.0).acos().to_degrees();
        let magnitudes = 0.026 * phase + 4e-9 * phase.powi(4);
        FULL_LUX * 10f64.powf(-0.4 * magnitudes) * (MEAN_DISTANCE_KM * 1e3 / self.distance).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_moon_stands_where_meeus_puts_it() {
        let days = 2_448_724.5 - 2_451_545.0;
        let (longitude, latitude, kilometres) = orbit(days);
        assert!((longitude - 133.163).abs() < 0.05, "{longitude}");
        assert!((latitude + 3.229).abs() < 0.05, "{latitude}");
        assert!((kilometres - 368_410.0).abs() < 200.0, "{kilometres}");
        // From the pole, its elevation is the example's declination less the parallax.
        let moon = Moon::at(days, sphere::world_from_equator(days, 90.0, 0.0));
        assert!((moon.elevation - (13.768 - 0.967)).abs() < 0.05, "{moon:?}");
        assert!((moon.lit - 0.679).abs() < 0.005, "{moon:?}");
    }
}
