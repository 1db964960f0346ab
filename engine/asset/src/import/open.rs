//! The constructors that read a file.

use std::path::Path;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::read_file;

use crate::mesh::Mesh;
use crate::model::Model;
use crate::texture::Texture;

impl Texture {
    /// Reads a PNG, JPEG, WebP, TGA, EXR, `.basis` or KTX2 file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = read_file(path.as_ref())?;
        super::texture(&bytes, path.as_ref()).in_file(path)
    }

    #[doc(hidden)]
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        super::texture(bytes, "png".as_ref()).map_err(|cause| Error::argument("texture", cause))
    }
}

fn beside(path: &Path) -> impl Fn(&str) -> Result<Vec<u8>> {
    |name| read_file(&path.with_file_name(name.replace('\\', "/")))
}

impl Model {
    /// Reads a glTF or GLB file, whatever its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        super::model(&read_file(path)?, &path.to_string_lossy(), &beside(path)).in_file(path)
    }

    #[doc(hidden)]
    pub fn open_rig(path: &Path) -> Result<Self> {
        super::bare_rig(&read_file(path)?, &beside(path)).in_file(path)
    }

    /// Reads a GLB, or a glTF that names no other file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let sibling =
            |name: &str| Err(Error::file(name, "a model in memory has no files beside it"));
        super::model(bytes, "model", &sibling).map_err(|cause| Error::argument("model", cause))
    }
}

impl Mesh {
    /// Reads the triangles of a glTF or GLB file's default scene.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_model(&Model::open(&path)?).in_file(path)
    }
}
