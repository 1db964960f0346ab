//! What there is to place: the built-in content, the world's species, and the files of its folder.

use std::path::{Path, PathBuf};

use rainshadow_asset::builtin::{material_names, model_names};
use rainshadow_asset::import::extension;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::{Material, Model, Texture, World};

use crate::thumbnail::Thumbnail;

const MOST_FILES: usize = 20_000;
const DEEPEST: usize = 6;

/// What a [`PaletteItem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shelf {
    /// The `model` of an object.
    Model,
    /// The `material` of a decal, a road or a layer.
    Material,
    /// An image, as for a decal's `albedo`.
    Image,
    /// One of the world's species, for the brush.
    Species,
}

/// One thing that can be placed or painted.
#[derive(Clone, Debug)]
pub struct PaletteItem {
    shelf: Shelf,
    name: String,
    subject: Subject,
}

#[derive(Clone, Debug)]
enum Subject {
    BuiltIn,
    File(PathBuf),
    Loaded(Model),
}

impl PaletteItem {
    /// What it is.
    pub fn shelf(&self) -> Shelf {
        self.shelf
    }

    /// As the world file names it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// It may read a large file or generate a model, so call it off the frame's thread.
    pub fn thumbnail(&self) -> Result<Thumbnail> {
        let built_in = self.name.trim_start_matches(BUILT_IN);
        Ok(match (&self.subject, self.shelf) {
            (Subject::Loaded(model), _) => Thumbnail::of_model(model),
            (Subject::BuiltIn, Shelf::Model) => Thumbnail::of_model(&Model::built_in(built_in)?),
            (Subject::File(path), Shelf::Model) => Thumbnail::of_model(&Model::open(path)?),
            (Subject::File(path), _) => Thumbnail::of_texture(&Texture::open(path)?),
            (Subject::BuiltIn, _) => {
                let albedo = Material::built_in(built_in)?.maps().albedo.clone();
                Thumbnail::of_texture(
                    &albedo.ok_or_else(|| Error::argument(&self.name, "it has no albedo"))?,
                )
            }
        })
    }
}

/// The models, folders of maps and images in `folder`, then the built-in models and materials, and the world's
/// species. It looks at up to 20,000 files, 6 folders deep.
pub fn palette(world: &World, folder: Option<&Path>) -> Vec<PaletteItem> {
    let mut items = Vec::new();
    folder
        .into_iter()
        .for_each(|folder| list(&folder.join("."), "", &mut { MOST_FILES }, &mut items));
    let built_in = |shelf| {
        move |name| PaletteItem {
            shelf,
            name: format!("{BUILT_IN}{name}"),
            subject: Subject::BuiltIn,
        }
    };
    items.extend(model_names().map(built_in(Shelf::Model)));
    items.extend(material_names().map(built_in(Shelf::Material)));
    items.extend(FoliageView::of(world).species().species.iter().map(|species| PaletteItem {
        shelf: Shelf::Species,
        name: species.name.to_string(),
        subject: Subject::Loaded(species.model.source.clone()),
    }));
    items
}

/// `prefix` is the folder's name from the world's, which is empty or ends in a slash.
fn list(folder: &Path, prefix: &str, left: &mut usize, items: &mut Vec<PaletteItem>) {
    let names = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let mut names = Vec::from_iter(names.filter(|name| !name.starts_with('.')).take(*left));
    *left -= names.len();
    names.sort();
    let item = |shelf, name: String, file: &str| PaletteItem {
        shelf,
        name,
        subject: Subject::File(folder.join(file)),
    };
    let is_image =
        |name: &str| ["png", "jpg", "jpeg", "tga"].contains(&extension(name.as_ref()).as_str());
    let albedo = names.iter().find(|name| {
        !prefix.is_empty() && is_image(name) && rainshadow_world::views::editing::is_albedo(name)
    });
    items.extend(
        albedo.map(|file| item(Shelf::Material, prefix.trim_end_matches('/').into(), file)),
    );
    for name in &names {
        let (path, whole) = (folder.join(name), format!("{prefix}{name}"));
        match extension(name.as_ref()).as_str() {
            "glb" | "gltf" | "usd" | "usda" | "usdc" | "usdz" => {
                items.push(item(Shelf::Model, whole, name))
            }
            _ if is_image(name) && albedo.is_none() => items.push(item(Shelf::Image, whole, name)),
            _ if path.is_dir() && prefix.matches('/').count() < DEEPEST => {
                list(&path, &(whole + "/"), left, items)
            }
            _ => {}
        }
    }
}
