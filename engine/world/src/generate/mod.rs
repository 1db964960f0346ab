//! The content that `builtin:` names stand for, made by code and cached on disk.

mod cache;
mod canvas;
mod erosion;
mod grid;
mod leaves;
mod meshes;
mod models;
mod mountains;
mod noise;
mod plants;
mod rivers;
mod roads;
mod stones;
mod surfaces;

pub(crate) use meshes::mesh;
pub(crate) use models::model;
pub(crate) use mountains::{MOUNTAIN_MASKS, Mountains, mountains};

use crate::error::{Error, Result, unknown};
use crate::material::{Channel, Maps, Material};
use crate::progress::Progress;
use crate::texture::Texture;
use canvas::Canvas;

/// Paints a material. The comment on each says how many metres it is meant to span.
type Recipe = fn() -> Canvas;

const MATERIALS: &[(&str, Recipe)] = &[
    ("grass", plants::grass),
    ("dry-grass", plants::dry_grass),
    ("flowers", plants::flowers),
    ("dirt", stones::dirt),
    ("gravel", stones::gravel),
    ("scree", stones::scree),
    ("rock", stones::rock),
    ("snow", stones::snow),
    ("stone", stones::stone),
    ("scorch", roads::scorch),
    ("asphalt", roads::asphalt),
    ("track", roads::track),
    ("rut", roads::rut),
    ("line", roads::line),
    ("dashes", roads::dashes),
    ("sand", surfaces::sand),
    ("litter", surfaces::litter),
    ("bark", surfaces::bark),
    ("birch-bark", surfaces::birch_bark),
    ("shingles", surfaces::shingles),
    ("masonry", surfaces::masonry),
    ("plaster", surfaces::plaster),
    ("planks", surfaces::planks),
    ("broad-leaves", leaves::broad),
    ("glossy-leaves", leaves::glossy),
    ("narrow-leaves", leaves::narrow),
    ("needles", leaves::needles),
    ("snowy-needles", leaves::snowy_needles),
    ("frond", leaves::frond),
];

pub(crate) fn material(name: &str, progress: &Progress) -> Result<Material> {
    let Some((_, recipe)) = MATERIALS.iter().find(|(known, _)| *known == name) else {
        let names: Vec<_> = MATERIALS.iter().map(|(name, _)| *name).collect();
        return Err(Error::argument("material", unknown("built-in material", name, &names)));
    };
    let bytes = cache::cached(name, || {
        let task = format!("Painting {name}");
        progress.report(&task, 0.0);
        let bytes = recipe().into_bytes();
        progress.report(&task, 1.0);
        bytes
    });
    let texels = bytes.as_chunks::<4>().0;
    let (colour, surface) = texels.split_at(texels.len() / 2);
    let [colour, surface] =
        [colour, surface].map(|half| Texture::new([half.len().isqrt() as u32; 2], half.to_vec()));
    let channel = |index| Some(Channel { texture: surface.clone(), index });
    let (roughness, height) = (channel(2), channel(3));
    Ok(Material(Maps {
        albedo: Some(colour),
        normal: Some(surface),
        roughness,
        height,
        opacity: None,
    }))
}
