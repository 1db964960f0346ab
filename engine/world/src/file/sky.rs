//! The `[sky]` table.

use rainshadow_core::clock::{Clock, Date, TIME_SCALES, TimeOfDay};
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};

use crate::keys::scene::{SKY, SUN};
use crate::sky::{Sky, Sun};
use crate::weather::WeatherCatalogue;

pub(crate) fn read(root: &Table<'_>) -> Result<Sky> {
    let mut sky = Sky {
        latitude: 45.0,
        longitude: 0.0,
        date: Date::MIDSUMMER,
        utc_offset: 0.0,
        fixed_sun: None,
        true_north: 0.0,
    };
    let Some(table) = root.table("sky", SKY)? else { return Ok(sky) };
    sky.latitude = table.number("latitude", -90.0..=90.0)?.unwrap_or(sky.latitude);
    sky.longitude = table.number("longitude", -180.0..=180.0)?.unwrap_or(sky.longitude);
    sky.utc_offset = table.number("utc_offset", -14.0..=14.0)?.unwrap_or(time_zone(sky.longitude));
    sky.date = table.read("date", Field::parse)?.unwrap_or(sky.date);
    if let Some(sun) = table.table("sun", SUN)? {
        sky.fixed_sun = Some(Sun {
            elevation: sun.number("elevation", -90.0..=90.0)?.unwrap_or(45.0),
            azimuth: sun.number("azimuth", -360.0..=360.0)?.unwrap_or(180.0).rem_euclid(360.0),
        });
    }
    Ok(sky)
}

/// The time and the weather that the world starts with.
pub(crate) fn start(root: &Table<'_>, catalogue: &WeatherCatalogue) -> Result<(Clock, usize)> {
    let key = |key| root.get("sky").and_then(|table| table.peek(key));
    let weather =
        key("weather").map(|field| super::weather::find(&field, catalogue)).transpose()?;
    let time = key("time").map(|field| field.parse()).transpose()?;
    let scale = key("time_scale").map(|field| field.number(TIME_SCALES)).transpose()?;
    // The first of the built-in weathers is `clear`.
    Ok((Clock::new(time.map_or(8.0, TimeOfDay::hours), scale.unwrap_or(0.0)), weather.unwrap_or(0)))
}

/// Moves the sky to a heightmap's place, in whatever the world file leaves unsaid.
pub(crate) fn locate(root: &Table<'_>, sky: &mut Sky, latitude: f64, longitude: f64) {
    let is_unsaid = |key| root.get("sky").and_then(|table| table.peek(key)).is_none();
    if is_unsaid("latitude") {
        sky.latitude = latitude;
    }
    if is_unsaid("longitude") {
        sky.longitude = longitude;
    }
    if is_unsaid("utc_offset") {
        sky.utc_offset = time_zone(sky.longitude);
    }
}

fn time_zone(longitude: f64) -> f64 {
    (longitude / 15.0).round()
}
