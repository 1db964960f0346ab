//! The `[sky]` table and the `[[shots]]`.

use glam::DVec3;

use super::field::{Field, Table};
use crate::camera::{COORDINATES, Camera, FIELDS_OF_VIEW, Shot};
use crate::error::Result;
use crate::sky::{Date, Sky, Sun, TimeOfDay, check_weather};
use crate::terrain::Terrain;

pub(super) fn read(root: &Table<'_>) -> Result<Sky> {
    let mut sky = Sky {
        latitude: 45.0,
        longitude: 0.0,
        date: Date::MIDSUMMER,
        utc_offset: 0.0,
        time: TimeOfDay::from_hours(8.0),
        fixed_sun: None,
    };
    let keys = ["latitude", "longitude", "date", "utc_offset", "time", "weather", "sun"];
    let Some(table) = root.table("sky", &keys)? else { return Ok(sky) };
    sky.latitude = table.number("latitude", -90.0..=90.0)?.unwrap_or(sky.latitude);
    sky.longitude = table.number("longitude", -180.0..=180.0)?.unwrap_or(sky.longitude);
    sky.utc_offset = table.number("utc_offset", -14.0..=14.0)?.unwrap_or(time_zone(sky.longitude));
    sky.date = table.read("date", Field::parse)?.unwrap_or(sky.date);
    sky.time = table.read("time", Field::parse)?.unwrap_or(sky.time);
    table.read("weather", weather)?;
    if let Some(sun) = table.table("sun", &["elevation", "azimuth"])? {
        sky.fixed_sun = Some(Sun {
            elevation: sun.number("elevation", -90.0..=90.0)?.unwrap_or(45.0),
            azimuth: sun.number("azimuth", -360.0..=360.0)?.unwrap_or(180.0).rem_euclid(360.0),
        });
    }
    Ok(sky)
}

/// Moves the sky to a heightmap's place, in whatever the world file leaves unsaid.
pub(super) fn locate(root: &Table<'_>, sky: &mut Sky, latitude: f64, longitude: f64) {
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

fn weather(field: &Field<'_>) -> Result<String> {
    let name = field.text()?;
    check_weather(name).map_err(|cause| field.error(cause))?;
    Ok(name.to_owned())
}

pub(super) fn read_shots(root: &Table<'_>, terrain: &Terrain) -> Result<Vec<Shot>> {
    let keys = ["name", "camera", "look_at", "above_ground", "fov", "time", "weather"];
    let mut shots = Vec::<Shot>::new();
    for table in root.tables("shots", &keys)? {
        let name = table.require("name")?.text()?.to_owned();
        if shots.iter().any(|shot| shot.name == name) {
            return Err(table
                .require("name")?
                .error(format!("an earlier shot is also named `{name}`")));
        }
        let above_ground = table.read("above_ground", Field::boolean)?.unwrap_or(false);
        let point = |key| -> Result<DVec3> {
            let [x, y, z] = table.require(key)?.numbers(COORDINATES)?;
            Ok(DVec3::new(x, y + if above_ground { terrain.height_at(x, z) } else { 0.0 }, z))
        };
        let (position, target) = (point("camera")?, point("look_at")?);
        if position == target {
            return Err(table
                .require("look_at")?
                .error("the camera cannot look at its own position"));
        }
        let camera = Camera::look_at(position, target);
        let camera =
            table.number("fov", FIELDS_OF_VIEW)?.map_or(camera, |fov| camera.with_fov(fov));
        let (time, weather) = (table.read("time", Field::parse)?, table.read("weather", weather)?);
        shots.push(Shot { name, camera, time, weather });
    }
    Ok(shots)
}
