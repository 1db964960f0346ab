//! `rainshadow inspect`: what a file holds.

use std::path::Path;
use std::time::Duration;

use rainshadow::glam::DVec3;
use rainshadow::{Animator, FileInfo, FileKind, Model, Motion};
use rainshadow_core::error::printable;
use serde_json::json;

use crate::Result;
use crate::cli::Kind;

/// The exact box around a model at a moment of a clip.
fn posed_bounds(file: &Path, (clip, at): (String, Duration)) -> Result<[DVec3; 2]> {
    let built_in = file.to_str().and_then(|name| name.strip_prefix("builtin:"));
    let mut animator =
        Animator::new(&built_in.map_or_else(|| Model::open(file), Model::built_in)?)?;
    let motion = Motion::clip(clip.as_str()).once().start(at.as_secs_f64());
    animator.play(motion).map_err(|error| format!("{}: {error}", printable(file.display())))?;
    Ok(animator.pose().bounds()?.map(|corner| corner.as_dvec3()))
}

pub fn run(
    file: &Path,
    kind: Option<Kind>,
    as_json: bool,
    pose: Option<(String, Duration)>,
) -> Result<()> {
    let kind = kind.map(|kind| match kind {
        Kind::Heightmap => FileKind::Heightmap,
        Kind::Texture => FileKind::Texture,
        Kind::Model => FileKind::Model,
        Kind::World => FileKind::World,
    });
    let info = crate::address::inspect(file, kind, &crate::console::open_options())?;
    if pose.is_some() && !matches!(info, FileInfo::Model { .. }) {
        return Err(
            format!("{}: --clip is for a model", printable(crate::address::shown(file))).into()
        );
    }
    let facts = match info {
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
        FileInfo::Model { triangles, bounds, clips, joints, morphs, .. } => {
            let bounds = pose.map_or(Ok(bounds), |pose| posed_bounds(file, pose))?;
            let clips = clips
                .into_iter()
                .map(|(name, seconds)| json!({ "name": name, "seconds": seconds }));
            json!({
                "kind": "model", "triangles": triangles, "bounds": bounds.map(|corner| corner.to_array()),
                "clips": Vec::from_iter(clips), "joints": joints, "morphs": morphs,
            })
        }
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
    rainshadow_server::print_result(&text)
}
