//! The `[sky]` table and the `[[shots]]`.

use std::time::Duration;

use glam::DVec3;

use super::field::{Field, Table};
use crate::camera::{COORDINATES, Camera, FIELDS_OF_VIEW, Shot};
use crate::error::Result;
use crate::sky::{DAY_SPEEDS, Date, Sky, Sun, TimeOfDay};
use crate::weather::{Catalogue, Course, LONGEST_STEP, Plan};
use crate::world::World;

const KEYS: &[&str] =
    &["latitude", "longitude", "date", "utc_offset", "time", "time_scale", "weather", "sun"];

pub(super) fn read(root: &Table<'_>) -> Result<Sky> {
    let mut sky = Sky {
        latitude: 45.0,
        longitude: 0.0,
        date: Date::MIDSUMMER,
        utc_offset: 0.0,
        fixed_sun: None,
    };
    let Some(table) = root.table("sky", KEYS)? else { return Ok(sky) };
    sky.latitude = table.number("latitude", -90.0..=90.0)?.unwrap_or(sky.latitude);
    sky.longitude = table.number("longitude", -180.0..=180.0)?.unwrap_or(sky.longitude);
    sky.utc_offset = table.number("utc_offset", -14.0..=14.0)?.unwrap_or(time_zone(sky.longitude));
    sky.date = table.read("date", Field::parse)?.unwrap_or(sky.date);
    if let Some(sun) = table.table("sun", &["elevation", "azimuth"])? {
        sky.fixed_sun = Some(Sun {
            elevation: sun.number("elevation", -90.0..=90.0)?.unwrap_or(45.0),
            azimuth: sun.number("azimuth", -360.0..=360.0)?.unwrap_or(180.0).rem_euclid(360.0),
        });
    }
    Ok(sky)
}

/// The time and the weather that the world starts with.
pub(super) fn start(
    root: &Table<'_>,
    seed: u64,
    catalogue: Catalogue,
    plan: Plan,
) -> Result<Course> {
    let key = |key| root.get("sky").and_then(|table| table.peek(key));
    let weather =
        key("weather").map(|field| super::weather::find(&field, &catalogue)).transpose()?;
    let time = key("time").map(|field| field.parse()).transpose()?;
    let speed = key("time_scale").map(|field| field.number(DAY_SPEEDS)).transpose()?;
    // The first of the built-in weathers is `clear`.
    let mut course = Course::new(seed, catalogue, plan, weather.unwrap_or(0));
    course.set_day(time.map_or(8.0, TimeOfDay::hours), speed.unwrap_or(0.0));
    Ok(course)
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

pub(super) fn read_shots(root: &Table<'_>, world: &World) -> Result<Vec<Shot>> {
    let (terrain, catalogue) = (world.terrain(), &crate::world::scene(world).weather.catalogue);
    let keys = ["name", "camera", "look_at", "above_ground", "fov", "time", "weather", "seconds"];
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
        let weather = table.read("weather", |field| super::weather::find(field, catalogue))?;
        shots.push(Shot {
            name,
            camera,
            time: table.read("time", Field::parse)?,
            weather: weather.map(|index| catalogue.name(index).to_owned()),
            seconds: table.number("seconds", 0.0..=LONGEST_STEP)?.map(Duration::from_secs_f64),
        });
    }
    Ok(shots)
}
