//! The textures, masks, meshes and models that a world file names, each loaded once.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rainshadow_asset::builtin::{self, Mountains};
use rainshadow_asset::import::{self, Heightmap, HeightmapOptions};
use rainshadow_asset::mask::Mask;
use rainshadow_asset::material::Material;
use rainshadow_asset::mesh::Mesh;
use rainshadow_asset::model::{Model, PlantModel};
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::document::folder_of;
use rainshadow_core::fields::{BUILT_IN, Field};
use rainshadow_core::progress::Progress;

use super::source::{Access, FileSource};

/// What has been decoded, by its kind and name, with the files that it came from. It outlives one
/// reading of a world, so that the next decodes only what changed.
#[derive(Clone, Default)]
pub(crate) struct DecodedAssets(HashMap<(TypeId, String), CacheEntry>);

type CacheEntry = (Arc<dyn Any + Send + Sync>, Arc<[Access]>);

pub(crate) struct AssetCache {
    source: Rc<FileSource>,
    seed: u64,
    progress: Progress,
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
        earlier.0.retain(|_, (_, files)| files.iter().all(Access::is_current));
        let (decoded, opaque) = Default::default();
        Self { source, seed, progress, earlier, decoded, opaque, mountains: None }
    }

    fn once<T: Any + Clone + Send + Sync>(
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

    fn decode<T>(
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

    fn image(&self, field: &Field<'_>, name: &str) -> Result<Texture> {
        let supplied = self.source.memory.textures.get(name).cloned();
        supplied.map_or_else(|| self.decode(field, name, import::texture), Ok)
    }

    fn mountains(&mut self) -> &Mountains {
        self.mountains.get_or_insert_with(|| builtin::mountains(self.seed, &self.progress))
    }

    pub fn heightmap(
        &mut self,
        field: &Field<'_>,
        options: &HeightmapOptions,
    ) -> Result<Heightmap> {
        if field.text()?.starts_with(BUILT_IN) {
            field.choice(&[("builtin:mountains", ())])?;
            return Ok(self.mountains().heightmap());
        }
        let name = &field.file_name()?;
        if let Some(supplied) = self.source.memory.heightmap(name) {
            return supplied.map_err(|cause| field.error(format!("{name}: {cause}")));
        }
        if self.source.is_on_disk(name) {
            let path = self.source.path(name);
            import::check_heightmap_length(&path, options)
                .in_file(&path)
                .map_err(|error| field.error(error))?;
        }
        let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
        let beside = |extension: &str| {
            let name = format!("{stem}.{extension}");
            let is_there = || self.source.is_on_disk(&name) && self.source.path(&name).is_file();
            self.source.read(&name).ok().or_else(|| is_there().then(Vec::new))
        };
        self.decode(field, name, |bytes, path| import::heightmap(bytes, path, options, beside))
    }

    pub fn mask(&mut self, field: &Field<'_>) -> Result<Mask> {
        if field.text()?.starts_with(BUILT_IN) {
            let index = field.choice(&builtin::MOUNTAIN_MASKS)?;
            return Ok(self.mountains().mask(index));
        }
        let texture = self.image(field, &field.file_name()?)?;
        // A mask painted on a clear background is as much a mask as one painted on black.
        let over_black =
            |[value, .., alpha]: [u8; 4]| (u32::from(value) * u32::from(alpha) / 255) as u8;
        Ok(Mask {
            size: texture.size(),
            values: texture.texels().iter().copied().map(over_black).collect(),
        })
    }

    /// The channels of a splat map: one if it is grey, three without alpha, otherwise four.
    pub fn splat(&mut self, field: &Field<'_>) -> Result<Vec<Mask>> {
        let name = &field.file_name()?;
        let (texture, channels) = match self.source.memory.textures.get(name) {
            Some(texture) => (texture.clone(), 4),
            None => {
                let decoded = self.decode(field, name, import::decode_texture)?;
                (decoded.texture, decoded.channels)
            }
        };
        let channels = if channels < 3 { 1 } else { channels };
        Ok((0..channels).map(|channel| Mask::from_channel(&texture, channel)).collect())
    }

    pub fn model(&mut self, field: &Field<'_>) -> Result<Model> {
        let name = &field.file_name()?;
        if let Some(model) = self.source.memory.models.get(name) {
            return Ok(model.clone());
        }
        self.once(name.clone(), |assets| {
            let beside = |file: &str| format!("{}{file}", folder_of(name));
            let sibling = |file: &str| assets.source.read(&beside(file));
            let note = |file: &str| assets.source.note(&beside(file));
            match name.strip_prefix(BUILT_IN) {
                Some(name) => builtin::model(name, &assets.progress)
                    .map_err(|error| field.error(cause_of(error))),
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
        self.once(name.clone(), |assets| {
            let mesh = match name.strip_prefix(BUILT_IN) {
                Some(name) => builtin::mesh(name).map_err(cause_of),
                None => Mesh::from_model(&assets.model(field)?)
                    .map_err(|cause| format!("{name}: {cause}")),
            };
            mesh.map_err(|cause| field.error(cause))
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
            builtin::material(name, &assets.progress).map_err(|error| field.error(cause_of(error)))
        })
    }
}

fn cause_of(error: Error) -> String {
    match error {
        Error::Argument { cause, .. } => cause,
        other => other.to_string(),
    }
}
