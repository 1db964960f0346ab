//! The `[streaming]` table and the `[[layers]]`.

use std::time::Duration;

use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};

use crate::keys::scene::{DATA_LAYER, STREAMING};
use crate::streaming::{CellShape, DataLayer, Grid, MAX_DATA_LAYERS, StreamingRules};

pub(crate) fn read_rules(root: &Table<'_>) -> Result<StreamingRules> {
    let usual = StreamingRules::default();
    let Some(table) = root.table("streaming", STREAMING)? else { return Ok(usual) };
    let shapes = [("square", CellShape::Square), ("hexagon", CellShape::Hexagon)];
    Ok(StreamingRules {
        grid: Grid {
            shape: table
                .read("cell_shape", |field| field.choice(&shapes))?
                .unwrap_or(usual.grid.shape),
            size: table.number("cell_size", 8.0..=1e5)?.unwrap_or(usual.grid.size),
        },
        budget: table
            .number("budget_mib", 0.01..=1e6)?
            .map_or(usual.budget, |mib| (mib * 1_048_576.0) as u64),
        max_objects: table
            .read("max_objects", |field| field.integer(0.0..=1e12))?
            .map_or(usual.max_objects, |count| count as u64),
        radius: table.number("radius", 0.0..=1e7)?.unwrap_or(usual.radius),
        look_ahead: table.number("look_ahead", 0.0..=60.0)?.unwrap_or(usual.look_ahead),
        margin: table.number("margin", 0.0..=1e5)?.unwrap_or(usual.margin),
        delay: table.number("delay", 0.0..=86_400.0)?.map_or(usual.delay, Duration::from_secs_f64),
        proxy_pixels: table.number("proxy_pixels", 0.0..=1e4)?.unwrap_or(usual.proxy_pixels),
        frame_time: table
            .number("frame_ms", 0.01..=1000.0)?
            .map_or(usual.frame_time, |ms| Duration::from_secs_f64(ms / 1000.0)),
    })
}

pub(crate) fn read_layers(root: &Table<'_>) -> Result<Vec<DataLayer>> {
    let mut layers = Vec::<DataLayer>::new();
    for table in root.tables("layers", DATA_LAYER)? {
        let name = table.require("name")?;
        if layers.len() == MAX_DATA_LAYERS {
            return Err(name.error(format!("a world has at most {MAX_DATA_LAYERS} data layers")));
        }
        if layers.iter().any(|layer| name.text().is_ok_and(|name| name == layer.name)) {
            return Err(name.error(format!("two layers are named `{}`", name.text()?)));
        }
        let hides = table.get("hides").map_or_else(Vec::new, |field| field.one_or_more());
        layers.push(DataLayer {
            name: name.text()?.into(),
            is_on: table.read("on", Field::boolean)?.unwrap_or(true),
            distance: table
                .read("distance", |field| field.interval(0.0..=1e12))?
                .unwrap_or([0.0, f64::INFINITY]),
            hides: hides.iter().map(|field| field.text().map(Into::into)).collect::<Result<_>>()?,
        });
    }
    Ok(layers)
}
