//! The `[[objects]]` tables.

use glam::{DQuat, DVec3, EulerRot};
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::id::ThingId;

use crate::objects::{Flags, Object, ObjectInstance, Transform};
use crate::registry::ReadContext;

pub(crate) const KEYS: &[&str] = &[
    "model",
    "position",
    "above_ground",
    "rotation",
    "scale",
    "flags",
    "casts_shadow",
    "blocks_rain",
    "clears_plants",
    "ground_blend",
];
const FLAGS: [(&str, Flags); 5] = [
    ("moving", Flags::MOVING),
    ("dry", Flags::DRY),
    ("foliage", Flags::FOLIAGE),
    ("host-a", Flags::HOST_A),
    ("host-b", Flags::HOST_B),
];

pub(crate) fn read(
    id: ThingId,
    table: &Table<'_>,
    context: &mut ReadContext<'_>,
) -> Result<ObjectInstance> {
    let [x, y, z] = context.position(table)?.into();
    let one_or_three = |key, spread: fn(f64) -> [f64; 3]| {
        table.read(key, |field| {
            if field.is_number() {
                field.number(-1e9..=1e9).map(spread)
            } else {
                field.numbers(-1e9..=1e9)
            }
        })
    };
    let scale = one_or_three("scale", |all| [all; 3])?.map_or(DVec3::ONE, DVec3::from);
    let [heading, pitch, roll] = one_or_three("rotation", |heading| [heading, 0.0, 0.0])?
        .unwrap_or_default()
        .map(f64::to_radians);
    let transform = Transform::at(x, y, z).with_scale(scale).with_rotation(DQuat::from_euler(
        EulerRot::YXZ,
        -heading,
        pitch,
        -roll,
    ));
    let flags = table
        .get("flags")
        .iter()
        .flat_map(Field::one_or_more)
        .try_fold(Flags::NONE, |all, flag| flag.choice(&FLAGS).map(|flag| all | flag))?;
    let object = Object::new(context.model(&table.require("model")?)?, transform)
        .flags(flags)
        .casts_shadow(table.read("casts_shadow", Field::boolean)?.unwrap_or(true))
        .blocks_rain(table.read("blocks_rain", Field::boolean)?.unwrap_or(true))
        .clears_plants(table.read("clears_plants", Field::boolean)?.unwrap_or(true))
        .ground_blend(table.number("ground_blend", 0.0..=1000.0)?.unwrap_or(0.0));
    object.place(id).map_err(|error| table.error(error))
}
