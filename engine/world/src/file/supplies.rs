//! Content that the host hands over in memory, in place of files.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::OpenOptions;
use crate::import::{self, Heightmap};
use crate::objects::Model;
use crate::terrain::MAX_HEIGHTMAP_SIDE;
use crate::texture::Texture;

/// Each by the name that the world's text calls it.
#[derive(Clone, Default)]
pub(super) struct Supplies {
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub textures: BTreeMap<String, Texture>,
    pub models: BTreeMap<String, Model>,
    heightmaps: BTreeMap<String, ([u32; 2], Arc<[f32]>)>,
}

impl Supplies {
    pub fn is_empty(&self) -> bool {
        self.files.len() + self.textures.len() + self.models.len() + self.heightmaps.len() == 0
    }

    pub fn heightmap(&self, name: &str) -> Option<Result<Heightmap, String>> {
        let (count @ [width, depth], samples) = self.heightmaps.get(name)?;
        Some(import::check_size(*count, MAX_HEIGHTMAP_SIDE).and_then(|()| {
            if samples.len() != *width as usize * *depth as usize {
                return Err(format!("{} samples are not {width}×{depth}", samples.len()));
            }
            import::checked(Heightmap::new(*count, samples.to_vec(), 1.0))
        }))
    }
}

impl OpenOptions {
    /// Has `bytes` read wherever the world names the file `name`. It serves for any file but imagery.
    pub fn file(mut self, name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Arc::make_mut(&mut self.supplies).files.insert(name.into(), bytes.into());
        self
    }

    /// Has `texture` used wherever the world names the image, mask or splat map `name`.
    pub fn texture(mut self, name: impl Into<String>, texture: Texture) -> Self {
        Arc::make_mut(&mut self.supplies).textures.insert(name.into(), texture);
        self
    }

    /// Has `model` used wherever the world names the model `name`.
    pub fn model(mut self, name: impl Into<String>, model: Model) -> Self {
        Arc::make_mut(&mut self.supplies).models.insert(name.into(), model);
        self
    }

    /// Has `samples` used if the world names the heightmap `name`. They are in metres, `count` across
    /// and down, with the north row first. A NaN is a void.
    pub fn heightmap(
        mut self,
        name: impl Into<String>,
        count: [u32; 2],
        samples: impl Into<Arc<[f32]>>,
    ) -> Self {
        Arc::make_mut(&mut self.supplies).heightmaps.insert(name.into(), (count, samples.into()));
        self
    }
}
