//! Content that the host hands over in memory, in place of files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rainshadow_asset::import::{Heightmap, HeightmapInfo, MAX_HEIGHTMAP_SIDE};
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;

/// Each by the name that the world's text calls it.
#[derive(Clone, Default)]
pub(crate) struct MemoryAssets {
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub textures: BTreeMap<String, Texture>,
    pub models: BTreeMap<String, Model>,

    pub heightmaps: BTreeMap<String, ([u32; 2], Arc<[f32]>)>,
    /// What an editor has made of files on disk, by their paths.
    pub edited: BTreeMap<PathBuf, EditedText>,
}

#[derive(Clone)]
pub(crate) struct EditedText {
    pub text: Arc<str>,
    /// Stands in for its file's version.
    pub hash: u64,
}

impl MemoryAssets {
    pub fn is_empty(&self) -> bool {
        self.files.len() + self.textures.len() + self.models.len() + self.heightmaps.len() == 0
    }

    pub fn heightmap(&self, name: &str) -> Option<Result<Heightmap, String>> {
        let (count @ [width, depth], samples) = self.heightmaps.get(name)?;
        Some(rainshadow_asset::texture::check_size(*count, MAX_HEIGHTMAP_SIDE).and_then(|()| {
            if samples.len() != *width as usize * *depth as usize {
                return Err(format!("{} samples are not {width}×{depth}", samples.len()));
            }
            Heightmap::new(HeightmapInfo::new(*count, 1.0), samples.to_vec())
        }))
    }
}
