//! The textures, masks, meshes and models that a world file names, each loaded once.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rainshadow_asset::builtin::{self, Mountains};
use rainshadow_asset::import::raster::TerrainGrid;
use rainshadow_asset::import::{self, Heightmap};
use rainshadow_asset::material::Material;
use rainshadow_asset::mesh::Mesh;
use rainshadow_asset::model::{Model, PlantModel};
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fields::document::folder_of;
use rainshadow_core::fields::{BUILT_IN, Field, Table};
use rainshadow_core::progress::Progress;

use super::WholeObject;
use super::source::{Access, FileSource};
use crate::pack::Pack;

/// What has been decoded, by its kind and name, with the files that it came from. It outlives one
/// reading of a world, so that the next decodes only what changed.
#[derive(Clone, Default)]
pub(crate) struct DecodedAssets(HashMap<(TypeId, String), CacheEntry>);

impl DecodedAssets {
    /// Those of one type, each with its name.
    pub fn all<T: Any>(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0
            .iter()
            .filter_map(|((_, name), (value, _))| Some((name.as_str(), value.downcast_ref()?)))
    }
}

type CacheEntry = (Arc<dyn Any + Send + Sync>, Arc<[Access]>);

pub(crate) struct AssetCache {
    pub source: Rc<FileSource>,
    pub seed: u64,
    pub progress: Progress,
    /// Where the terrain lies, once its heightmap has been read and if that says.
    pub grid: Option<TerrainGrid>,
    earlier: DecodedAssets,
    pub decoded: DecodedAssets,
    /// By the address of a texture that was decoded.
    opaque: HashMap<usize, Texture>,
    mountains: Option<Mountains>,
}

impl AssetCache {
    pub fn new(
        source: Rc<FileSource>,
        seed: u64,
        progress: Progress,
        mut earlier: DecodedAssets,
    ) -> Self {
        earlier.0.retain(|_, (_, files)| files.iter().all(|file| source.is_current(file)));
        let (decoded, opaque) = Default::default();
        Self { source, seed, progress, grid: None, earlier, decoded, opaque, mountains: None }
    }

    pub fn once<T: Any + Clone + Send + Sync>(
        &mut self,
        name: String,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let key = (TypeId::of::<T>(), name);
        self.decoded.0.extend(self.earlier.0.remove_entry(&key));
        if let Some((value, files)) = self.decoded.0.get(&key) {
            self.source.note_again(files.clone());
            return Ok(value.downcast_ref::<T>().expect("its type is in its key").clone());
        }
        let (value, files) = self.source.clone().recording(|| make(self))?;
        self.decoded.0.insert(key, (Arc::new(value.clone()), files));
        Ok(value)
    }

    pub(super) fn decode<T>(
        &self,
        field: &Field<'_>,
        name: &str,
        decode: impl FnOnce(&[u8], &Path) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let path = self.source.path(name);
        self.source
            .read(name)
            .and_then(|bytes| decode(&bytes, &path).in_file(&path))
            .map_err(|error| field.error(error))
    }

    /// The bytes of the file that a field names.
    pub fn bytes(&self, field: &Field<'_>) -> Result<Vec<u8>> {
        self.source.read(&field.file_name()?).map_err(|error| field.error(error))
    }

    pub(super) fn image(&self, field: &Field<'_>, name: &str) -> Result<Texture> {
        let supplied = self.source.memory.textures.get(name).cloned();
        supplied.map_or_else(|| self.decode(field, name, import::texture), Ok)
    }

    pub(super) fn mountains(&mut self) -> &Mountains {
        self.mountains.get_or_insert_with(|| builtin::mountains(self.seed, &self.progress))
    }

    /// The heightmap of a field that names a built-in one, or one that the host has supplied.
    pub fn heightmap_in_memory(&mut self, field: &Field<'_>) -> Result<Option<Heightmap>> {
        let Ok(name) = field.file_name() else { return Ok(None) };
        if name.starts_with(BUILT_IN) {
            field.choice(&[("builtin:mountains", ())])?;
            return Ok(Some(self.mountains().heightmap()));
        }
        let supplied = self.source.memory.heightmap(&name).transpose();
        supplied.map_err(|cause| field.error(format!("{name}: {cause}")))
    }

    /// The whole of the `index`th object, if its table is only a part of it.
    pub fn whole_object(&self, table: &Table<'_>, index: usize) -> Option<WholeObject> {
        self.source.lazy_objects.borrow().as_ref()?.whole(table, index)
    }

    /// The pack that the world is read from, if it is.
    pub fn pack(&self) -> Option<&Arc<Pack>> {
        self.source.pack.as_ref()
    }

    pub fn model(&mut self, field: &Field<'_>) -> Result<Model> {
        self.named_model(field, &field.file_name()?)
    }

    /// The model `name`, which `field` leads to.
    pub(super) fn named_model(&mut self, field: &Field<'_>, name: &str) -> Result<Model> {
        if let Some(model) = self.source.memory.models.get(name) {
            return Ok(model.clone());
        }
        self.once(name.into(), |assets| {
            let beside = |file: &str| format!("{}{file}", folder_of(name));
            let sibling = |file: &str| assets.source.read(&beside(file));
            let note = |file: &str| assets.source.note(&beside(file));
            match name.strip_prefix(BUILT_IN) {
                Some(name) => {
                    builtin::model(name, &assets.progress).map_err(|error| field.cause(error))
                }
                None => assets.decode(field, name, |bytes, _| {
                    import::model_noting(bytes, name, &sibling, &note)
                }),
            }
        })
    }

    pub fn plant(&mut self, field: &Field<'_>) -> Result<PlantModel> {
        let is_built_in = field.text()?.starts_with(BUILT_IN);
        self.once(field.file_name()?, |assets| {
            Ok(PlantModel::new(&assets.model(field)?, is_built_in))
        })
    }

    pub fn mesh(&mut self, field: &Field<'_>) -> Result<Mesh> {
        let name = &field.file_name()?;
        self.once(name.clone(), |assets| match name.strip_prefix(BUILT_IN) {
            Some(name) => builtin::mesh(name).map_err(|error| field.cause(error)),
            None => Mesh::from_model(&assets.model(field)?)
                .map_err(|cause| field.error(format!("{name}: {cause}"))),
        })
    }

    /// The texture `name`, which `field` asks for, perhaps with one channel inverted.
    pub fn texture(
        &mut self,
        field: &Field<'_>,
        name: &str,
        inverted: Option<usize>,
    ) -> Result<Texture> {
        self.once(format!("{inverted:?} {name}"), |assets| {
            let texture = assets.image(field, name)?;
            Ok(inverted.map_or_else(|| texture.clone(), |channel| texture.inverted(channel)))
        })
    }

    /// One of the cache's textures, with its alpha full.
    pub fn opaque(&mut self, texture: &Texture) -> Texture {
        let opaque = || texture.map_pixels(|[red, green, blue, _]| [red, green, blue, 255]);
        self.opaque.entry(texture.address()).or_insert_with(opaque).clone()
    }

    pub fn files_in(&self, field: &Field<'_>) -> Result<Vec<String>> {
        self.source.files_in(&field.file_name()?).map_err(|error| {
            field.error(format!("{error}; expected a folder, or `{BUILT_IN}NAME`"))
        })
    }

    pub fn built_in_material(&mut self, field: &Field<'_>) -> Result<Material> {
        let name = field.text()?.trim_start_matches(BUILT_IN);
        self.once(name.into(), |assets| {
            builtin::material(name, &assets.progress).map_err(|error| field.cause(error))
        })
    }
}
