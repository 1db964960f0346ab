//! Opening worlds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::field::Field;
use super::input::Input;
use super::library::Decoded;
use super::supplies::Supplies;
use super::{Stamps, read_world};
use crate::error::{Error, Result};
use crate::pack::Imagery;
use crate::progress::Progress;
use crate::settings::Quality;
use crate::streaming::{Decoders, ItemKind};
use crate::world::{Origin, World, WorldSource};

/// How to open a world.
#[derive(Clone, Default)]
#[must_use]
pub struct OpenOptions {
    pub(super) quality: Option<Quality>,
    pub(super) progress: Progress,
    pub(super) overrides: Vec<String>,
    pub(super) kinds: Decoders,
    pub(super) supplies: Arc<Supplies>,
}

/// How to open a world again.
#[derive(Clone)]
pub(crate) struct Recipe {
    options: OpenOptions,
    path: PathBuf,
    decoded: Decoded,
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

    /// Reports long work by its name and the share done. Each task ends with a report of 1.
    pub fn progress(self, listener: impl Fn(&str, f32) + Send + Sync + 'static) -> Self {
        Self { progress: Progress(Some(Arc::new(listener))), ..self }
    }

    /// Has the world's items of one kind decoded into `T`.
    pub fn items<T: ItemKind>(mut self) -> Self {
        self.kinds.add::<T>();
        self
    }

    /// Opens a world file, a pack or a bare heightmap.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<World> {
        Recipe { options: self.clone(), path: path.as_ref().into(), decoded: Decoded::default() }
            .open()
            .0
    }

    /// Opens the built-in world.
    pub fn built_in(&self) -> Result<World> {
        let mut input = Input::from_text("built-in world", rainshadow_assets::WORLD, Path::new(""));
        self.build(&mut input, WorldSource::BuiltIn, None)
    }

    /// Reads the text of a world file whose paths are relative to `folder`.
    pub fn parse(&self, text: &str, folder: impl AsRef<Path>) -> Result<World> {
        let mut input = Input::from_text("world text", text, folder.as_ref());
        self.build(&mut input, WorldSource::Text(folder.as_ref().into()), None)
    }

    /// The stamp is of the main file, from before it was read.
    fn build(
        &self,
        input: &mut Input,
        source: WorldSource,
        file: Option<(&Recipe, Stamps)>,
    ) -> Result<World> {
        input.source.supplies = self.supplies.clone();
        let (recipe, stamp) = file.unzip();
        let document = input.document(&self.overrides, |_, _| ())?;
        let decoded = recipe.map(|recipe| recipe.decoded.clone()).unwrap_or_default();
        let parts = read_world(&Field::root(&document, &input.path), input, self, decoded)?;
        let imagery = parts.imagery.map(|field| {
            let imagery = match &input.source.pack {
                Some(pack) => Imagery::in_pack(pack.clone()),
                None => Imagery::cached(&input.source.path(&field.file_name()?), &self.progress),
            };
            imagery.map_err(|error| field.error(error))
        });
        let mut stamps = input.source.stamps();
        stamps.extend(stamp.unwrap_or_default());
        let recipe = recipe.map(|recipe| Recipe { decoded: parts.decoded, ..recipe.clone() });
        Ok(parts.world.finish(
            parts.shots,
            imagery.transpose()?,
            Origin::new(source, recipe, stamps, parts.sections),
        ))
    }
}

impl Recipe {
    pub fn overrides(&self) -> &[String] {
        &self.options.overrides
    }

    /// Also returns the stamps of the files that it got as far as.
    pub fn open(&self) -> (Result<World>, Stamps) {
        let (path, stamp) = (&self.path, Stamps::of([self.path.clone()]));
        let mut input = match Input::open(path, &self.options.overrides) {
            Ok(input) => input,
            Err(error) => return (Err(error), stamp),
        };
        let source = match (&input.source.pack, input.is_bare) {
            (Some(_), _) => WorldSource::Pack,
            (None, true) => WorldSource::Heightmap,
            (None, false) => WorldSource::File,
        }(path.clone());
        let world =
            self.options.build(&mut input, source, Some((self, stamp))).map_err(
                |error| match error {
                    // A bare heightmap has no line or key of the user's to point to.
                    Error::File { cause, .. } if input.is_bare => {
                        let cause = cause.trim_start_matches("terrain.heightmap: ");
                        Error::file(
                            path,
                            cause.trim_start_matches(&format!("{}: ", path.display())),
                        )
                    }
                    other => other,
                },
            );
        (world, input.source.stamps())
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
