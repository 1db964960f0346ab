//! The models and textures of a save, as GLB and PNG files in a folder beside it. Each is named by its
//! content, so that no save changes a file that an earlier one names.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use rainshadow_animation::Garment;
use rainshadow_asset::export;
use rainshadow_asset::mesh::Mesh;
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::id::ThingId;

pub(crate) struct SavedAssets<'a> {
    path: &'a Path,
    /// By the address of each asset, which the world keeps alive meanwhile.
    names: HashMap<usize, String>,
    /// By their names from the world file's folder.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl<'a> SavedAssets<'a> {
    /// For the world file at `path`.
    pub fn beside(path: &'a Path) -> Self {
        Self { path, names: HashMap::new(), files: BTreeMap::new() }
    }

    pub fn model(&mut self, model: &Model) -> Result<String> {
        self.once(Arc::as_ptr(model.data()).addr(), "glb", || export::glb(model))
    }

    pub fn mesh(&mut self, mesh: &Mesh) -> Result<String> {
        self.once(Arc::as_ptr(mesh.data()).addr(), "glb", || export::glb(&mesh.to_model()))
    }

    /// Its recipe, which names its mesh.
    pub fn garment(&mut self, garment: &Garment) -> Result<String> {
        let mesh = self.model(garment.mesh())?;
        let beside = mesh.rsplit('/').next().unwrap_or_default();
        let recipe = garment
            .recipe()
            .text()
            .trim_start_matches('\u{feff}')
            .parse::<toml_edit::DocumentMut>();
        let recipe = recipe.map_err(|error| error.to_string()).map(|mut recipe| {
            recipe["mesh"] = toml_edit::value(beside);
            recipe.to_string().into_bytes()
        });
        self.add("toml", recipe)
    }

    pub fn texture(&mut self, texture: &Texture) -> Result<String> {
        self.once(texture.address(), "png", || export::png(texture))
    }

    /// For one that is made just to be saved, whose address another may take next.
    pub fn passing_texture(&mut self, texture: &Texture) -> Result<String> {
        self.add("png", export::png(texture))
    }

    fn once(
        &mut self,
        address: usize,
        extension: &str,
        encode: impl FnOnce() -> std::result::Result<Vec<u8>, String>,
    ) -> Result<String> {
        if !self.names.contains_key(&address) {
            let name = self.add(extension, encode())?;
            self.names.insert(address, name);
        }
        Ok(self.names[&address].clone())
    }

    fn add(
        &mut self,
        extension: &str,
        bytes: std::result::Result<Vec<u8>, String>,
    ) -> Result<String> {
        let bytes =
            bytes.map_err(|cause| Error::file(self.path, format!("cannot write it: {cause}")))?;
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{stem}.assets/{}.{extension}", ThingId::hashed(&[&bytes]));
        self.files.insert(name.clone(), bytes);
        Ok(name)
    }
}
