//! The `[[shots]]`, which are read through the [registry](crate::registry).

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Field;
use rainshadow_core::fields::Shape;

use super::misplaced::check_view;
use crate::camera::{Camera, FIELDS_OF_VIEW, Shot};
use crate::keys::scene::SHOT;
use crate::registry::{ReadContext, Section};
use crate::weather::LONGEST_STEP;

/// Of a camera whose `lonlat` has no height, in metres.
pub(super) const EYE_HEIGHT: f64 = 1.7;

pub(crate) struct Shots(pub Vec<Shot>);

impl Section for Shots {
    const KEY: &'static str = "shots";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[SHOT]));
    const HELP: &'static str = "Views, each with its time and weather";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let (terrain, catalogue) = (context.terrain(), context.weathers);
        let mut shots = Vec::<Shot>::new();
        for shot in field.list()? {
            let table = shot.table(SHOT)?;
            let name = table.require("name")?.text()?.to_owned();
            if shots.iter().any(|shot| shot.name == name) {
                return Err(table
                    .require("name")?
                    .error(format!("an earlier shot is also named `{name}`")));
            }
            let point = |keys: [&str; 2], usual| -> Result<DVec3> {
                let point = crate::lonlat::point(&table, keys, usual, &terrain.data)?;
                point.ok_or_else(|| table.error(format!("the key `{}` is missing", keys[0])))
            };
            let position = point(["camera", "lonlat"], EYE_HEIGHT)?;
            let target = point(["look_at", "look_at_lonlat"], 0.0)?;
            if position == target {
                let field = table.get("look_at").unwrap_or(shot);
                return Err(field.error("the camera cannot look at its own position"));
            }
            check_view(&table, [position, target], terrain.data.heights.area());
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
