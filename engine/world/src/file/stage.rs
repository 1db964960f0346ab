//! The world that a bare model stands for: a plain stage with that model on it.

use std::path::Path;

use rainshadow_animation::Animator;
use rainshadow_asset::import::{self, extension};
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fields::document::quoted;
use rainshadow_core::fs::read_file;

use super::FORMAT;
use crate::assets::FileSource;

/// The stage's side, in metres.
const SIDE: f64 = 200.0;
/// A model whose size lies outside these metres is taken to be in other units, and is scaled to the third.
const SIZES: [f64; 3] = [0.3, 30.0, 2.0];

fn built_in_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(BUILT_IN)
}

pub(crate) fn is_model(path: &Path) -> bool {
    built_in_name(path).is_some()
        || ["glb", "gltf", "usd", "usda", "usdc", "usdz"].contains(&extension(path).as_str())
}

/// A file, or `builtin:NAME`. It may have to name only files that lie `within` a folder.
pub(crate) fn open_model(path: &Path, within: Option<&Path>) -> Result<Model> {
    match (built_in_name(path), within) {
        (Some(name), _) => Model::built_in(name),
        (None, None) => Model::open(path),
        (None, Some(root)) => {
            let folder = path.with_file_name("");
            let source = FileSource::folder(&folder, Default::default()).within(Some(root));
            let sibling = |name: &str| source.read(name);
            import::model(&read_file(path)?, &path.to_string_lossy(), &sibling).in_file(path)
        }
    }
}

/// Its one object is named `model`, and plays its first clip if it has any.
pub(crate) fn text(path: &Path, within: Option<&Path>) -> Result<String> {
    let model = open_model(path, within)?;
    let name = path.file_name().and_then(|name| name.to_str());
    let name = quoted(name.ok_or_else(|| Error::file(path, "its name is not UTF-8"))?);
    let animation = match Animator::new(&model) {
        Ok(animator) if animator.clips().len() > 0 => "animation = { clip = 0 }",
        Ok(_) => "animation = {}",
        Err(error) if model.has_rig() => {
            log::warn!("it is shown at rest: {error}");
            ""
        }
        Err(_) => "",
    };
    let [min, max] = model.bounds();
    let (longest, [least, most, usual]) = ((max - min).max_element(), SIZES);
    let scale =
        if (least..=most).contains(&longest) || longest < 1e-5 { 1.0 } else { usual / longest };
    let (middle, size) = (SIDE / 2.0, (longest * scale).max(least));
    let [x, y, z] = [
        middle - min.midpoint(max).x * scale,
        -min.y * scale,
        middle - min.midpoint(max).z * scale,
    ];
    let eye = (max.y - min.y) * scale / 2.0;
    let camera = [middle + 0.9 * size, eye + 0.35 * size, middle + 1.7 * size];
    Ok(format!(
        "format = {FORMAT}
terrain = {{ size = {SIDE:?}, layers = [{{ albedo = \"#77756f\" }}] }}
sky = {{ sun = {{ elevation = 38, azimuth = 205 }} }}
render = {{ clouds = false }}
shots = [{{ name = \"front\", camera = {camera:?}, look_at = [{middle:?}, {eye:?}, {middle:?}], fov = 40 }}]

[[objects]]
name = \"model\"
model = {name}
position = [{x:?}, {y:?}, {z:?}]
scale = {scale:?}
{animation}
"
    ))
}
