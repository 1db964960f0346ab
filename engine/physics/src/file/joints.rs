//! The `[[joints]]`.

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::Shape;
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::ThingId;
use rainshadow_world::registry::{Field, ReadContext, Section};

use crate::joints::Joint;
use crate::keys::{JOINT, JOINT_KINDS, MOTOR};

#[derive(Clone)]
pub struct FiledJoint {
    pub joint: Joint,
    pub body: ThingId,
    pub to: Option<ThingId>,
    /// Its file, line and key. The objects are only known once the world is open.
    place: Option<(std::path::PathBuf, Option<usize>, String)>,
}

impl FiledJoint {
    pub fn error(&self, cause: &str) -> Error {
        match &self.place {
            Some((path, line, key)) => Error::at_line(path, *line, format!("{key}{cause}")),
            None => Error::argument("joint", cause),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.joint, self.body, self.to) == (other.joint, other.body, other.to)
    }
}

pub struct FiledJoints(pub Vec<FiledJoint>);

impl Section for FiledJoints {
    const KEY: &'static str = "joints";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[JOINT]));
    const HELP: &'static str = "Hinges, ropes and other joints between objects";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        field.list()?.iter().map(|item| read(item, context)).collect::<Result<_>>().map(Self)
    }
}

fn read(item: &Field<'_>, context: &ReadContext<'_>) -> Result<FiledJoint> {
    let table = item.table(JOINT)?;
    table.get("lonlat").map_or_else(|| table.require("position"), Ok)?;
    let (position, kind) = (
        context.position(&table)?,
        table.require("kind")?.choice(&JOINT_KINDS.map(|kind| (kind, kind)))?,
    );
    for (key, kinds) in [("axis", &["hinge", "slider"][..]), ("end", &["rope"])] {
        if let Some(stray) = table.get(key).filter(|_| !kinds.contains(&kind)) {
            return Err(stray.error(format!("a {kind} joint has none")));
        }
    }
    let vector = |key| table.require(key)?.numbers(COORDINATES).map(DVec3::from);
    let mut joint = match kind {
        "fixed" => Joint::fixed(position),
        "ball" => Joint::ball(position),
        "hinge" => Joint::hinge(position, vector("axis")?),
        "slider" => Joint::slider(position, vector("axis")?),
        _ => Joint::rope(position, position + vector("end")?),
    };
    let (unit, travel) = if kind == "hinge" { (1f64.to_radians(), 180.0) } else { (1.0, 1e4) };
    if let Some([least, most]) = table.read("limits", |field| field.interval(-travel..=travel))? {
        joint = joint.limits(least * unit, most * unit);
    }
    if let Some(motor) = table.table("motor", MOTOR)? {
        joint = joint.motor(
            motor.require("speed")?.number(-1e5..=1e5)? * unit,
            motor.number("force", 0.0..=1e12)?.unwrap_or(1e12),
        );
    }
    joint.check().map_err(|error| item.error(error))?;
    let named = |field: &Field<'_>| Ok(ThingId::named("objects", field.text()?));
    let place = match item.error("") {
        Error::File { path, line, cause, .. } => Some((path, line, cause)),
        _ => None,
    };
    Ok(FiledJoint {
        joint,
        body: named(&table.require("body")?)?,
        to: table.read("to", named)?,
        place,
    })
}
