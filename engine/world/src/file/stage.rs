//! The world that a bare model stands for: a plain stage with that model on it.

use std::path::Path;

use rainshadow_animation::Animator;
use rainshadow_asset::import::extension;
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fields::document::quoted;

use super::FORMAT;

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

/// A file, or `builtin:NAME`.
pub(crate) fn open_model(path: &Path) -> Result<Model> {
    built_in_name(path).map_or_else(|| Model::open(path), Model::built_in)
}

/// Its one object is named `model`, and plays its first clip if it has any.
pub(crate) fn text(path: &Path) -> Result<String> {
    let model = open_model(path)?;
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
