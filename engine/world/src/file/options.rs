//! How a world is to be opened. `world/open.rs` has the calls that open it.

use std::path::PathBuf;
use std::sync::Arc;

use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;
use rainshadow_core::progress::Progress;

use super::shots::Shots;
use crate::assets::MemoryAssets;
use crate::items::{Item, ItemKind, kind_decoder};
use crate::registry::Registry;
use crate::settings::Quality;

/// Those of `rainshadow-sim` and the crates under it, which a program that only draws must get past.
const SIMULATION_KEYS: [&str; 13] = [
    "objects.route",
    "objects.body",
    "objects.fracture",
    "triggers",
    "blasts",
    "joints",
    "physics",
    "navigation",
    "links",
    "agents",
    "crowd",
    "markers",
    "encounters",
];

/// How to open a world.
#[derive(Clone)]
#[must_use]
pub struct OpenOptions {
    pub(crate) quality: Option<Quality>,
    pub(crate) progress: Progress,
    pub(crate) overrides: Vec<String>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) memory: Arc<MemoryAssets>,
    pub(crate) within: Option<PathBuf>,
}

impl Default for OpenOptions {
    fn default() -> Self {
        let registry = super::emitters::register(Registry::new().section::<Shots>().list::<Item>());
        let registry = SIMULATION_KEYS.into_iter().fold(registry, Registry::ignore).into();
        let (quality, progress, overrides, memory) = Default::default();
        Self { quality, progress, overrides, registry, memory, within: None }
    }
}

impl OpenOptions {
    /// Medium quality, with no overrides and no reports of progress.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the preset for whatever the world's `[render]` table leaves unsaid.
    pub fn quality(self, quality: Quality) -> Self {
        Self { quality: Some(quality), ..self }
    }

    /// Overrides one key of the world file, as in `render.vt.cache_mib=8`.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(assignment.into());
        self
    }

    /// Lets the world name only files within `folder`: none by its whole path, and none that `..` or a
    /// link leads out to. It is for a world that someone else wrote.
    pub fn within(self, folder: impl Into<PathBuf>) -> Self {
        Self { within: Some(folder.into()), ..self }
    }

    /// Reports long work by its name and the share done. Each task ends with a report of 1.
    pub fn progress(self, listener: impl Fn(&str, f32) + Send + Sync + 'static) -> Self {
        Self { progress: Progress(Some(Arc::new(listener))), ..self }
    }

    /// Has the world's items of one kind decoded into `T`.
    pub fn items<T: ItemKind>(self) -> Self {
        self.register(Registry::new().decoding(kind_decoder::<T>()))
    }

    /// Adds keys to the world file, beside those of any earlier call.
    pub fn register(self, registry: Registry) -> Self {
        Self { registry: Arc::unwrap_or_clone(self.registry).join(registry).into(), ..self }
    }

    /// Has `bytes` read wherever the world names the file `name`.
    pub fn file(mut self, name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Arc::make_mut(&mut self.memory).files.insert(name.into(), bytes.into());
        self
    }

    /// Has `texture` used wherever the world names the image, mask or splat map `name`.
    pub fn texture(mut self, name: impl Into<String>, texture: Texture) -> Self {
        Arc::make_mut(&mut self.memory).textures.insert(name.into(), texture);
        self
    }

    /// Has `model` used wherever the world names the model `name`.
    pub fn model(mut self, name: impl Into<String>, model: Model) -> Self {
        Arc::make_mut(&mut self.memory).models.insert(name.into(), model);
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
        Arc::make_mut(&mut self.memory).heightmaps.insert(name.into(), (count, samples.into()));
        self
    }
}

impl std::fmt::Debug for OpenOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("OpenOptions")
            .field("overrides", &self.overrides)
            .finish_non_exhaustive()
    }
}
