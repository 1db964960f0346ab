//! The place under the sky, and the sun, moon and stars that follow from it and the time.

mod air;
mod moon;
mod sphere;
mod sun;

use glam::{DMat3, DVec3};
use rainshadow_core::clock::Date;

pub use moon::Moon;
pub use sun::Sun;

pub(crate) struct Sky {
    pub latitude: f64,
    pub longitude: f64,
    pub date: Date,
    /// Hours by which local time is ahead of UTC.
    pub utc_offset: f64,
    pub fixed_sun: Option<Sun>,
    /// Degrees clockwise of −Z, which is the north of the terrain's grid.
    pub true_north: f64,
}

/// Everything beyond the air, at one moment.
#[derive(Clone, Copy, PartialEq)]
pub struct CelestialState {
    pub sun: Sun,
    pub moon: Moon,
    /// Above the air.
    pub moon_lux: f64,
    /// Towards the sun that lights the moon, which a fixed sun does not replace.
    pub true_sun: DVec3,
    /// From axes in which the stars stand still, with Z at the celestial pole.
    pub world_from_stars: DMat3,
}

impl Sky {
    /// `hours` count from the start of the date, in local time.
    pub fn at(&self, hours: f64) -> CelestialState {
        let days = self.date.days_since_2000() + (hours - self.utc_offset) / 24.0 - 0.5;
        let world_from_stars = DMat3::from_rotation_y(-self.true_north.to_radians())
            * sphere::world_from_equator(days, self.latitude, self.longitude);
        let true_sun = world_from_stars * sun::on_sphere(days);
        let (elevation, azimuth) = sphere::angles(true_sun);
        let moon = Moon::at(days, world_from_stars);
        let sun = self.fixed_sun.unwrap_or(Sun { elevation, azimuth });
        CelestialState { sun, moon, moon_lux: moon.lux(), true_sun, world_from_stars }
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_core::clock::TimeOfDay;

    use super::*;

    #[test]
    fn the_sun_stands_where_the_nrel_example_puts_it() {
        let sky = Sky {
            latitude: 39.742_476,
            longitude: -105.1786,
            date: "2003-10-17".parse().unwrap(),
            utc_offset: -7.0,
            fixed_sun: None,
            true_north: 0.0,
        };
        let sun = sky.at("12:30:30".parse::<TimeOfDay>().unwrap().hours()).sun;
        assert!((sun.azimuth - 194.340).abs() < 0.02, "{sun:?}");
        assert!((sun.elevation - 39.872).abs() < 0.02, "{sun:?}");
    }
}
