//! Opening and packing worlds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{self, Node};
use super::field::Field;
use super::source::{Source, decode_text, packed_name, read_file, read_start};
use super::{FORMAT, read_world};
use crate::error::{Error, InFile, Result};
use crate::import::HeightmapFormat;
use crate::pack::{self, Imagery, Pack};
use crate::progress::Progress;
use crate::settings::Quality;
use crate::world::World;

/// The name of the world file inside a pack.
const PACKED_WORLD: &str = "world.toml";
const MAX_WORLD_FILE_BYTES: u64 = 256 << 20;

/// How to open a world.
#[derive(Clone, Default)]
#[must_use]
pub struct OpenOptions {
    pub(super) quality: Option<Quality>,
    pub(super) progress: Progress,
    overrides: Vec<String>,
}

/// A world file's text, wherever it came from, and the source of the files that it names.
struct Input {
    path: PathBuf,
    text: String,
    source: Source,
    is_bare: bool,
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

    /// Opens a world file, a pack or a bare heightmap.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<World> {
        let (path, input) = (path.as_ref(), Input::open(path.as_ref())?);
        self.build(&input).map_err(|error| match error {
            // A bare heightmap has no line or key of the user's to point to.
            Error::File { cause, .. } if input.is_bare => {
                let cause = cause.trim_start_matches("terrain.heightmap: ");
                Error::file(path, cause.trim_start_matches(&format!("{}: ", path.display())))
            }
            other => other,
        })
    }

    /// Opens the built-in world.
    pub fn built_in(&self) -> Result<World> {
        self.build(&Input::from_text("built-in world", rainshadow_assets::WORLD, Path::new("")))
    }

    /// Reads the text of a world file whose paths are relative to `folder`.
    pub fn parse(&self, text: &str, folder: impl AsRef<Path>) -> Result<World> {
        self.build(&Input::from_text("world text", text, folder.as_ref()))
    }

    /// Writes a world file or bare heightmap, with all that it names, as one pack. Until the pack
    /// is whole, any earlier file at `output` stays as it was. There can be no overrides.
    pub fn pack(&self, world: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<()> {
        if let Some(assignment) = self.overrides.first() {
            return Err(Error::argument(
                format!("`{assignment}`"),
                "a pack holds its world file as written",
            ));
        }
        let (input, output) = (Input::open(world.as_ref())?, output.as_ref());
        if let Source::Pack(_) = input.source {
            return Err(Error::file(world, "it is already a pack"));
        }
        let document = self.document(&input)?;
        let imagery =
            read_world(&Field::root(&document, &input.path), &input.source, self)?.imagery;
        let imagery =
            imagery.map(|field| Ok::<_, Error>(input.source.path(field.text()?))).transpose()?;
        let names = input.source.names_read();
        let mut inputs = names
            .iter()
            .map(|name| input.source.path(name))
            .chain([input.path.clone()])
            .chain(imagery.clone());
        if output.canonicalize().is_ok_and(|output| {
            inputs.any(|path| path.canonicalize().is_ok_and(|path| path == output))
        }) {
            return Err(Error::file(output, "the pack would replace one of the world's own files"));
        }
        pack::write(output, |writer| {
            writer.add(PACKED_WORLD, input.text.as_bytes())?;
            for name in &names {
                writer.add(&packed_name(name), &input.source.read(name)?)?;
            }
            imagery.map_or(Ok(()), |image| pack::add_imagery(writer, &image, &self.progress))
        })
    }

    fn document(&self, input: &Input) -> Result<Node> {
        let mut document = document::parse(&input.text, &input.path)?;
        self.overrides.iter().try_for_each(|assignment| document.set(assignment))?;
        Ok(document)
    }

    fn build(&self, input: &Input) -> Result<World> {
        let document = self.document(input)?;
        let parts = read_world(&Field::root(&document, &input.path), &input.source, self)?;
        let imagery = parts.imagery.map(|field| {
            let imagery = match &input.source {
                Source::Pack(pack) => Imagery::in_pack(pack.clone()),
                folder => Imagery::cached(&folder.path(field.text()?), &self.progress),
            };
            imagery.map_err(|error| field.error(error))
        });
        Ok(parts.world.finish(parts.shots, imagery.transpose()?))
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

impl Input {
    fn from_text(path: impl Into<PathBuf>, text: impl Into<String>, folder: &Path) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
            source: Source::folder(folder),
            is_bare: false,
        }
    }

    fn open(path: &Path) -> Result<Self> {
        let (start, folder) = (read_start(path, 8)?, path.parent().unwrap_or(Path::new("")));
        if start == pack::MAGIC {
            let pack = Arc::new(Pack::open(path)?);
            let text = world_text(&pack.read(PACKED_WORLD)?, path)?;
            return Ok(Self {
                path: path.join(PACKED_WORLD),
                text,
                source: Source::Pack(pack),
                is_bare: false,
            });
        }
        if HeightmapFormat::of(&start, path).is_some() {
            return Ok(Self {
                is_bare: true,
                ..Self::from_text(path, bare_heightmap(path)?, folder)
            });
        }
        if path.metadata().in_file(path)?.len() > MAX_WORLD_FILE_BYTES {
            return Err(Error::file(
                path,
                format!("a world file is at most {} MiB", MAX_WORLD_FILE_BYTES >> 20),
            ));
        }
        Ok(Self::from_text(path, world_text(&read_file(path)?, path)?, folder))
    }
}

fn world_text(bytes: &[u8], path: &Path) -> Result<String> {
    let cause = "it is not UTF-8 or UTF-16 text, a pack or a heightmap".into();
    decode_text(bytes).map_err(|line| Error::File {
        path: path.to_owned(),
        line: Some(line),
        cause,
    })
}

/// The world file that a bare heightmap stands for.
fn bare_heightmap(path: &Path) -> Result<String> {
    let name = path
        .file_name()
        .and_then(|name| name.to_str())
        .ok_or_else(|| Error::file(path, "its name is not UTF-8"))?;
    let escaped: String = name.chars().map(|c| format!("\\U{:08x}", u32::from(c))).collect();
    Ok(format!(
        "terrain = {{ heightmap = \"{escaped}\", height_range = \"guess\" }}\nformat = {FORMAT}\n"
    ))
}
