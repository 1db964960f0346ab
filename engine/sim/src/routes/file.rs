//! An object's `route` key.

use crate::keys::ROUTE;
use std::ops::RangeInclusive;

use glam::{DQuat, DVec2, DVec3};
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::Transform;
use rainshadow_world::registry::{CellData, Component, Field, ReadContext, Table};

use super::Route;
use super::path::MAX_POINTS;

/// In m/s.
pub(super) const SPEEDS: RangeInclusive<f64> = 0.0..=10_000.0;
/// A walk.
const USUAL_SPEED: f64 = 1.4;

#[derive(Clone, PartialEq)]
pub(crate) struct FiledRoute {
    pub(super) route: Route,
    /// Of its object's table. The world only has the object as the route has since left it.
    pub(super) pose: Transform,
}

impl Component for FiledRoute {
    const IS_RESIDENT: bool = true;
    const SHAPE: Shape = Shape::Table(&[ROUTE]);
    const HELP: &'static str = "A line that it follows";
    const SAMPLE: &'static str = "{ points = [[0, 0], [10, 0]] }";

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self> {
        let table = field.table(ROUTE)?;
        let list = table.require("points")?;
        let points = list.list()?;
        if points.len() > MAX_POINTS {
            return Err(list.error(format!("a route has at most {MAX_POINTS} points")));
        }
        let points = points.iter().map(|point| point.numbers(COORDINATES).map(DVec2::from));
        let speed = table.number("speed", SPEEDS)?.unwrap_or(USUAL_SPEED);
        let route = Route::new(points.collect::<Result<Vec<_>>>()?, speed)
            .looping(table.read("loop", Field::boolean)?.unwrap_or(false));
        route.path().map_err(|_| list.error("there must be two different points or more"))?;
        Ok(Self { route, pose: Transform::at(0.0, 0.0, 0.0) })
    }

    fn read_on(
        thing: &Table<'_>,
        field: &Field<'_>,
        context: &mut ReadContext<'_>,
    ) -> Result<Self> {
        let mut filed = Self { pose: context.transform(thing)?, ..Self::read(field, context)? };
        if thing.read("above_ground", Field::boolean)? == Some(true) {
            let position = thing.read("position", |field| field.numbers::<3>(COORDINATES))?;
            filed.route.clearance = Some(position.map_or(0.0, |[_, y, _]| y));
        }
        if thing.get("lonlat").is_some() && thing.get("position").is_none() {
            let (at, flag) =
                (context.position(thing)?, thing.read("above_ground", Field::boolean)?);
            let clearance = at.y - context.terrain().height_at(at.x, at.z);
            filed.route.clearance = Some(clearance).filter(|_| flag != Some(false));
        }
        Ok(filed)
    }
}

impl CellData for FiledRoute {
    const KEY: &'static str = "route";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        let (mut to, Self { route, pose }) = (Writer::default(), self);
        to.list(&route.points);
        to.put(route.speed);
        to.put(u8::from(route.is_loop));
        to.list(route.clearance.as_slice());
        to.put([pose.position, pose.scale]);
        to.put(pose.rotation);
        to.0
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        let mut from = Reader(bytes);
        let route = Route {
            points: from.list()?,
            speed: from.get()?,
            is_loop: from.get::<u8>()? != 0,
            clearance: from.option(Reader::get)?,
        };
        route.path().map_err(|error| error.to_string())?;
        let ([at, scale], rotation): ([DVec3; 2], DQuat) = (from.get()?, from.get()?);
        Ok(Self {
            route,
            pose: Transform::at(at.x, at.y, at.z).with_scale(scale).with_rotation(rotation),
        })
    }

    fn heap_bytes(&self) -> usize {
        size_of_val(&self.route.points[..])
    }
}
