//! `rainshadow inspect`: what a file holds.

use std::io::Write;
use std::path::Path;

use rainshadow::{FileInfo, FileKind};
use serde_json::json;

use crate::Result;
use crate::cli::Kind;

pub fn run(file: &Path, kind: Option<Kind>, as_json: bool) -> Result<()> {
    let kind = kind.map(|kind| match kind {
        Kind::Heightmap => FileKind::Heightmap,
        Kind::Texture => FileKind::Texture,
        Kind::Model => FileKind::Model,
        Kind::World => FileKind::World,
    });
    let facts = match crate::console::open_options().inspect(file, kind)? {
        FileInfo::Heightmap {
            size: [width, height],
            range: [min, max],
            mean,
            voids,
            metres,
            location,
            ..
        } => json!({
            "kind": "heightmap", "width": width, "height": height, "min": min, "max": max, "mean": mean,
            "nodata": voids, "size_metres": metres.map(|metres| metres.to_array()),
            "latitude": location.map(|place| place[0]), "longitude": location.map(|place| place[1]),
        }),
        FileInfo::Texture { size: [width, height], levels, encoding, .. } => json!({
            "kind": "texture", "width": width, "height": height, "levels": levels, "encoding": encoding,
        }),
        FileInfo::Model { triangles, bounds, .. } => json!({
            "kind": "model", "triangles": triangles, "bounds": bounds.map(|corner| corner.to_array()),
        }),
        FileInfo::World {
            metres,
            height_range,
            layers,
            decals,
            objects,
            cells,
            data_layers,
            shots,
            ..
        } => json!({
            "kind": "world", "size_metres": metres.to_array(), "height_range": height_range,
            "layers": layers, "decals": decals, "objects": objects, "shots": shots,
            "cells": cells, "data_layers": data_layers,
        }),
        other => return Err(format!("cannot describe {other:?}").into()),
    };
    let text = if as_json { format!("{facts}\n") } else { crate::report::summary(&facts) };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
