//! An object's `body` key.

use glam::DVec3;
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_world::registry::{CellData, Component, Field, ReadContext, Table};

use crate::body::{
    Body, DENSITIES, FRICTIONS, Matter, RESTITUTIONS, SHAPES, VELOCITIES, check_size,
};
use crate::keys::BODY;

#[derive(Clone, Copy)]
pub struct FiledBody(pub Body);

impl Component for FiledBody {
    const IS_RESIDENT: bool = true;
    const SHAPE: Shape = Shape::Table(&[BODY]);
    const HELP: &'static str = "It falls, collides and floats";

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self> {
        let (table, usual) = (field.table(BODY)?, Body::dynamic());
        let vector = |key, range| {
            Ok(table.read(key, |field| field.numbers(range))?.map_or(DVec3::ZERO, DVec3::from))
        };
        let degrees: Result<DVec3> = vector("spin", -20_000.0..=20_000.0);
        Ok(Self(Body {
            matter: Matter {
                density: table.number("density", DENSITIES)?.unwrap_or(usual.matter.density),
                friction: table.number("friction", FRICTIONS)?.unwrap_or(usual.matter.friction),
                restitution: table
                    .number("restitution", RESTITUTIONS)?
                    .unwrap_or(usual.matter.restitution),
            },
            shape: table.read("shape", |field| field.choice(&SHAPES))?.unwrap_or_default(),
            velocity: vector("velocity", VELOCITIES)?,
            spin: degrees?.map(f64::to_radians),
            is_kinematic: table.read("kinematic", Field::boolean)?.unwrap_or(false),
        }))
    }

    fn read_on(
        thing: &Table<'_>,
        field: &Field<'_>,
        context: &mut ReadContext<'_>,
    ) -> Result<Self> {
        let Self(mut body) = Self::read(field, context)?;
        // A route or a parent moves it, so no force can.
        if let Some(key) = ["route", "parent"].into_iter().find(|key| thing.get(key).is_some()) {
            if let Some(said) = field.peek("kinematic").filter(|_| !body.is_kinematic) {
                return Err(said.error(format!("an object with a `{key}` can only be kinematic")));
            }
            body.is_kinematic = true;
        }
        let model = thing.get("model").ok_or_else(|| field.error("it needs a `model`"))?;
        let fits = check_size(&context.model(&model)?, context.transform(thing)?.scale);
        fits.map(|()| Self(body)).map_err(|error| field.error(error))
    }
}

impl CellData for FiledBody {
    const KEY: &'static str = "body";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        let mut to = Writer::default();
        self.0.write(&mut to);
        to.0
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        Body::read(&mut Reader(bytes)).map(Self)
    }
}
