//! The `[[blasts]]`.

use std::time::Duration;

use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_world::registry::{Field, ReadContext, Section};

use crate::blast::{Blast, RADII, STRENGTHS};
use crate::keys::BLAST;

/// In the order of their times.
pub struct FiledBlasts(pub Vec<(Duration, Blast)>);

impl Section for FiledBlasts {
    const KEY: &'static str = "blasts";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[BLAST]));
    const HELP: &'static str = "Explosions at set times";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let read = |item: &Field<'_>| {
            let table = item.table(BLAST)?;
            table.get("lonlat").map_or_else(|| table.require("position"), Ok)?;
            let blast =
                Blast::new(context.position(&table)?, table.require("radius")?.number(RADII)?);
            let at = Duration::from_secs_f64(table.number("at", 0.0..=1e9)?.unwrap_or(0.0));
            Ok((at, blast.strength(table.number("strength", STRENGTHS)?.unwrap_or(1.0))))
        };
        let mut all: Vec<_> = field.list()?.iter().map(read).collect::<Result<_>>()?;
        all.sort_by_key(|(at, _)| *at);
        Ok(Self(all))
    }
}
