//! The textures, masks, meshes and models that a world file names, each loaded once.

use std::collections::HashMap;
use std::path::Path;

use super::field::Field;
use super::source::Source;
use crate::decals::Mesh;
use crate::error::{Error, InFile, Result};
use crate::foliage::PlantModel;
use crate::generate::{self, Mountains};
use crate::import::{self, Heightmap, RawLayout};
use crate::material::Material;
use crate::objects::Model;
use crate::progress::Progress;
use crate::terrain::Mask;
use crate::texture::{Texture, texture_address};

pub(super) const BUILT_IN: &str = "builtin:";

pub(super) struct Library<'a> {
    source: &'a Source,
    seed: u64,
    progress: &'a Progress,
    /// By name, and the channel that was inverted.
    textures: HashMap<(String, Option<usize>), Texture>,
    /// By the address of a texture above.
    opaque: HashMap<usize, Texture>,
    materials: HashMap<String, Material>,
    meshes: HashMap<String, Mesh>,
    models: HashMap<String, Model>,
    plants: HashMap<String, PlantModel>,
    mountains: Option<Mountains>,
}

impl<'a> Library<'a> {
    pub fn new(source: &'a Source, seed: u64, progress: &'a Progress) -> Self {
        let (textures, opaque, materials, meshes, models) = Default::default();
        Self {
            source,
            seed,
            progress,
            textures,
            opaque,
            materials,
            meshes,
            models,
            plants: HashMap::new(),
            mountains: None,
        }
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

    fn mountains(&mut self) -> &Mountains {
        self.mountains.get_or_insert_with(|| generate::mountains(self.seed, self.progress))
    }

    pub fn heightmap(&mut self, field: &Field<'_>, layout: &RawLayout) -> Result<Heightmap> {
        if field.text()?.starts_with(BUILT_IN) {
            field.choice(&[("builtin:mountains", ())])?;
            return Ok(self.mountains().heightmap());
        }
        let name = field.text()?;
        let projection = || self.source.read(&format!("{}.prj", name.rsplit_once('.')?.0)).ok();
        self.decode(field, name, |bytes, path| import::heightmap(bytes, path, layout, projection))
    }

    pub fn mask(&mut self, field: &Field<'_>) -> Result<Mask> {
        if field.text()?.starts_with(BUILT_IN) {
            let index = field.choice(&generate::MOUNTAIN_MASKS)?;
            return Ok(self.mountains().mask(index));
        }
        let texture = self.decode(field, field.text()?, import::texture)?;
        // A mask painted on a clear background is as much a mask as one painted on black.
        let over_black =
            |[value, .., alpha]: [u8; 4]| (u32::from(value) * u32::from(alpha) / 255) as u8;
        Ok(Mask {
            size: texture.size(),
            values: texture.0.rgba.iter().copied().map(over_black).collect(),
        })
    }

    /// The channels of a splat map: one if it is grey, three without alpha, otherwise four.
    pub fn splat(&mut self, field: &Field<'_>) -> Result<Vec<Mask>> {
        let import::DecodedTexture { texture, channels, .. } =
            self.decode(field, field.text()?, import::decode_texture)?;
        let channels = if channels < 3 { 1 } else { channels };
        Ok((0..channels).map(|channel| Mask::from_channel(&texture, channel)).collect())
    }

    pub fn model(&mut self, field: &Field<'_>) -> Result<Model> {
        let name = field.text()?;
        if !self.models.contains_key(name) {
            let folder = &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
            let sibling = |file: &str| self.source.read(&format!("{folder}{file}"));
            let model = match name.strip_prefix(BUILT_IN) {
                Some(name) => generate::model(name, self.progress)
                    .map_err(|error| field.error(cause_of(error)))?,
                None => {
                    self.decode(field, name, |bytes, _| import::model(bytes, name, &sibling))?
                }
            };
            self.models.insert(name.to_owned(), model);
        }
        Ok(self.models[name].clone())
    }

    pub fn plant(&mut self, field: &Field<'_>) -> Result<PlantModel> {
        let name = field.text()?;
        if !self.plants.contains_key(name) {
            let plant = PlantModel::new(&self.model(field)?, name.starts_with(BUILT_IN));
            self.plants.insert(name.to_owned(), plant);
        }
        Ok(self.plants[name].clone())
    }

    pub fn mesh(&mut self, field: &Field<'_>) -> Result<Mesh> {
        let name = field.text()?;
        if !self.meshes.contains_key(name) {
            let mesh = match name.strip_prefix(BUILT_IN) {
                Some(name) => generate::mesh(name).map_err(cause_of),
                None => Mesh::from_model(&self.model(field)?)
                    .map_err(|cause| format!("{name}: {cause}")),
            };
            self.meshes.insert(name.to_owned(), mesh.map_err(|cause| field.error(cause))?);
        }
        Ok(self.meshes[name].clone())
    }

    /// The texture `name`, which `field` asks for, perhaps with one channel inverted.
    pub fn texture(
        &mut self,
        field: &Field<'_>,
        name: &str,
        inverted: Option<usize>,
    ) -> Result<Texture> {
        let key = (name.to_owned(), inverted);
        if !self.textures.contains_key(&key) {
            let texture = self.decode(field, name, import::texture)?;
            self.textures.insert(
                key.clone(),
                inverted.map_or_else(|| texture.clone(), |channel| texture.inverted(channel)),
            );
        }
        Ok(self.textures[&key].clone())
    }

    /// One of the library's textures, with its alpha full.
    pub fn opaque(&mut self, texture: &Texture) -> Texture {
        let opaque = || texture.map_pixels(|[red, green, blue, _]| [red, green, blue, 255]);
        self.opaque.entry(texture_address(texture)).or_insert_with(opaque).clone()
    }

    pub fn files_in(&self, field: &Field<'_>) -> Result<Vec<String>> {
        self.source.files_in(field.text()?).map_err(|error| {
            field.error(format!("{error}; expected a folder, or `{BUILT_IN}NAME`"))
        })
    }

    pub fn built_in_material(&mut self, field: &Field<'_>) -> Result<Material> {
        let name = field.text()?.trim_start_matches(BUILT_IN);
        if !self.materials.contains_key(name) {
            let material = generate::material(name, self.progress)
                .map_err(|error| field.error(cause_of(error)))?;
            self.materials.insert(name.to_owned(), material);
        }
        Ok(self.materials[name].clone())
    }
}

fn cause_of(error: Error) -> String {
    match error {
        Error::Argument { cause, .. } => cause,
        other => other.to_string(),
    }
}
