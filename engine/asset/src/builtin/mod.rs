//! The content that `builtin:` names stand for, made by code and cached on disk.

mod cache;
mod canvas;
mod characters;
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

pub use meshes::mesh;
pub use models::{model, model_names};
pub use mountains::{MOUNTAIN_MASKS, Mountains, mountains};

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::progress::Progress;

use crate::material::{Channel, Material, MaterialMaps};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::texture::{Texture, WeakTexture};
use canvas::Canvas;

/// Paints a material. The comment on each says how many metres it is meant to span.
type MaterialGenerator = fn() -> Canvas;

const MATERIALS: &[(&str, MaterialGenerator)] = &[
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
    ("highway", roads::highway),
    ("track", roads::track),
    ("rut", roads::rut),
    ("cobbles", roads::cobbles),
    ("furrows", roads::furrows),
    ("line", roads::line),
    ("dashes", roads::dashes),
    ("sand", surfaces::sand),
    ("litter", surfaces::litter),
    ("bark", surfaces::bark),
    ("birch-bark", surfaces::birch_bark),
    ("shingles", surfaces::shingles),
    ("tiles", surfaces::tiles),
    ("thatch", surfaces::thatch),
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

pub fn material_names() -> impl Iterator<Item = &'static str> {
    MATERIALS.iter().map(|(name, _)| *name)
}

fn recipe(name: &str) -> Result<MaterialGenerator> {
    let Some((_, recipe)) = MATERIALS.iter().find(|(known, _)| *known == name) else {
        let names: Vec<_> = MATERIALS.iter().map(|(name, _)| *name).collect();
        return Err(Error::argument("material", unknown("built-in material", name, &names)));
    };
    Ok(*recipe)
}

pub fn material(name: &str, progress: &Progress) -> Result<Material> {
    let [colour, surface] = shared_textures(name, progress)?;
    let channel = |index| Some(Channel { texture: surface.clone(), index });
    let (roughness, height) = (channel(2), channel(3));
    Ok(Material(MaterialMaps {
        albedo: Some(colour),
        normal: Some(surface),
        roughness,
        height,
        opacity: None,
    }))
}

/// Models of one material share its textures, in memory and on the GPU, for as long as any holds them.
/// Leaves ask for only the first.
fn shared_textures<const COUNT: usize>(
    name: &str,
    progress: &Progress,
) -> Result<[Texture; COUNT]> {
    static IN_USE: Mutex<BTreeMap<(String, usize), WeakTexture>> = Mutex::new(BTreeMap::new());
    let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    let recipe = recipe(name)?;
    let painted = LazyCell::new(|| paint(name, recipe, progress));
    Ok(std::array::from_fn(|index| {
        let key = (name.to_owned(), index);
        let held = in_use().get(&key).and_then(WeakTexture::upgrade);
        let texture = held.unwrap_or_else(|| painted[index].clone());
        in_use().insert(key, texture.downgrade());
        texture
    }))
}

/// The colour, and the normal with the roughness and the height.
fn paint(name: &str, recipe: MaterialGenerator, progress: &Progress) -> [Texture; 2] {
    // Two square textures.
    let is_sound = |bytes: &[u8]| bytes.len() == 8 * (bytes.len() / 8).isqrt().max(1).pow(2);
    let bytes = cache::cached(name, *cache::PAINTERS, is_sound, || {
        let task = format!("Painting {name}");
        progress.report(&task, 0.0);
        let bytes = recipe().into_bytes();
        progress.report(&task, 1.0);
        bytes
    });
    let texels = bytes.as_chunks::<4>().0;
    let (colour, surface) = texels.split_at(texels.len() / 2);
    [colour, surface].map(|half| Texture::new([half.len().isqrt() as u32; 2], half.to_vec()))
}

impl Material {
    /// One of the generated materials, by the name that the world file's `material` key takes.
    pub fn built_in(name: &str) -> Result<Self> {
        material(name, &Progress::default())
    }
}

impl Model {
    /// One of the models that a world file calls `builtin:NAME`, such as `oak` or `cottage`.
    pub fn built_in(name: &str) -> Result<Self> {
        model(name, &Default::default())
    }
}

impl Mesh {
    /// One of the generated meshes, by the name that the world file's `mesh` key takes after
    /// `builtin:`.
    pub fn built_in(name: &str) -> Result<Self> {
        mesh(name)
    }
}
