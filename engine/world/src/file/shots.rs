//! The `[[shots]]`, which are read through the [registry](crate::registry).

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Field;
use rainshadow_core::geometry::COORDINATES;

use crate::camera::{Camera, FIELDS_OF_VIEW, Shot};
use crate::registry::{ReadContext, Section};
use crate::weather::LONGEST_STEP;

pub(crate) struct Shots(pub Vec<Shot>);

impl Section for Shots {
    const KEY: &'static str = "shots";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let (terrain, catalogue) = (context.terrain(), context.weathers);
        let keys =
            ["name", "camera", "look_at", "above_ground", "fov", "time", "weather", "seconds"];
        let mut shots = Vec::<Shot>::new();
        for shot in field.list()? {
            let table = shot.table(&keys)?;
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
        Ok(Self(shots))
    }
}
