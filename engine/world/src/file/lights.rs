//! The `[[lights]]` tables.

use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};

use crate::lights::{Light, PunctualLight};
use crate::registry::ReadContext;

pub(crate) fn read(table: &Table<'_>, context: &ReadContext<'_>) -> Result<PunctualLight> {
    let candelas = table.number("intensity", 0.0..=1e9)?.unwrap_or(100.0);
    let mut light = Light::new(context.position(table)?, candelas);
    if let Some(colour) = table.read("colour", Field::colour)? {
        light = light.colour(colour);
    }
    if let Some(range) = table.number("range", 0.01..=10_000.0)? {
        light = light.range(range);
    }
    let angles = table.read("angle", |field| {
        if field.is_number() {
            field.number(0.1..=180.0).map(|outer| [0.7 * outer, outer])
        } else {
            field.interval(0.0..=180.0)
        }
    })?;
    if angles.is_some() || table.get("direction").is_some() {
        let [inner, outer] = angles.unwrap_or([60.0, 90.0]);
        let direction = table.read("direction", |field| field.numbers(-1e9..=1e9))?;
        light = light.spot(direction.unwrap_or([0.0, -1.0, 0.0]).into(), inner, outer);
    }
    let light = light.shadows(table.read("shadows", Field::boolean)?.unwrap_or(true));
    light.checked().map_err(|error| table.error(error))
}
