//! A world's text, wherever it comes from, and the document that it makes.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rainshadow_asset::import::foreign_format;
use rainshadow_asset::import::raster::RasterFormat;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::document::{self, Node, steps};
use rainshadow_core::fs::{decode_text, read_file, read_start};

use super::{FORMAT, OpenOptions, cells, include, stage};
use crate::assets::{FileSource, packed_name};
use crate::pack::{self, Pack};
use crate::registry::Registry;
use crate::streaming::{CellStore, INDEX_ENTRY, KEYS_ENTRY, Spill};
use crate::tasks::PendingRead;

/// The name of the world file inside a pack.
pub(crate) const PACKED_WORLD: &str = "world.toml";
const MAX_WORLD_FILE_BYTES: u64 = 256 << 20;

/// The entry that holds another without the lists that went into cells.
pub(crate) fn base_name(entry: &str) -> String {
    format!("base/{entry}")
}

pub(crate) struct Input {
    pub path: PathBuf,
    pub text: String,
    pub source: Rc<FileSource>,
    pub is_bare: bool,
    /// Where its cells go as they are built, if not into memory.
    pub spill: Option<Spill>,
    /// The text is a pack's base, whose cells are read from the pack.
    is_base: bool,
    /// What opening a pack is sure to read.
    _read_ahead: Vec<Arc<PendingRead>>,
}

impl Input {
    pub fn from_text(
        path: impl Into<PathBuf>,
        text: impl Into<String>,
        folder: &Path,
        options: &OpenOptions,
    ) -> Self {
        let source =
            FileSource::folder(folder, options.memory.clone()).within(options.within.as_deref());
        Self {
            path: path.into(),
            text: text.into(),
            source: source.into(),
            is_bare: false,
            spill: None,
            is_base: false,
            _read_ahead: Vec::new(),
        }
    }

    pub fn open(path: &Path, options: &OpenOptions) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        if let Some(text) = options.memory.edited.get(path) {
            return Ok(Self::from_text(path, &*text.text, folder, options));
        }
        if stage::is_model(path) {
            return Ok(Self {
                is_bare: true,
                ..Self::from_text(
                    path,
                    stage::text(path, options.within.as_deref())?,
                    folder,
                    options,
                )
            });
        }
        let start = read_start(path, 16)?;
        if start.starts_with(&pack::MAGIC) {
            return Self::of_pack(Pack::open(path)?.into(), options);
        }
        if RasterFormat::of(&start, path).is_some() {
            return Ok(Self {
                is_bare: true,
                ..Self::from_text(
                    path,
                    bare_heightmap(path.file_name().unwrap_or_default().as_ref())?,
                    folder,
                    options,
                )
            });
        }
        if let Some(cause) = foreign_format(&start, path) {
            return Err(Error::file(path, cause));
        }
        check_size(path)?;
        Ok(Self::from_text(path, world_text(&read_file(path)?, path)?, folder, options))
    }

    pub fn of_pack(pack: Arc<Pack>, options: &OpenOptions) -> Result<Self> {
        let OpenOptions { overrides, registry, memory, .. } = options;
        let is_first = |name: &&str| {
            name.starts_with(&base_name("")) || [INDEX_ENTRY, KEYS_ENTRY].contains(name)
        };
        let first = pack.remote().map(|_| Vec::from_iter(pack.names().filter(is_first)));
        let _read_ahead = pack.read_ahead(&first.unwrap_or_default());
        let is_base = !overrides.iter().any(|set| moves_cells(set, registry))
            && CellStore::is_usable_in(&pack, registry)?;
        let entry = if is_base { base_name(PACKED_WORLD) } else { PACKED_WORLD.into() };
        let text = world_text(&pack.read(&entry)?, pack.path())?;
        let source =
            Rc::new(FileSource::pack(pack, memory.clone()).within(options.within.as_deref()));
        let path = source.path(PACKED_WORLD);
        Ok(Self { path, text, source, is_bare: false, spill: None, is_base, _read_ahead })
    }

    pub fn packed_cells(&self) -> Option<&Arc<Pack>> {
        self.source.pack.as_ref().filter(|_| self.is_base)
    }

    /// `visit` is shown each file by itself, with the name of its entry in a pack.
    pub fn document(
        &self,
        overrides: &[String],
        mut visit: impl FnMut(&str, &Node),
    ) -> Result<Node> {
        let mut document =
            self.source.parse_world(&self.text, |text| document::parse(text, &self.path))?;
        visit(PACKED_WORLD, &document);
        let (early, late): (Vec<_>, _) =
            overrides.iter().partition(|set| steps(set)[0] == "include");
        early.into_iter().try_for_each(|assignment| document.set(assignment))?;
        let read = |name: &str| match (self.packed_cells(), &self.source.pack) {
            (Some(pack), _) => world_text(&pack.read(&base_name(&packed_name(name)))?, pack.path()),
            (None, Some(_)) => self.source.read_text(name),
            (None, None) => {
                self.source.note(name);
                if !self.source.is_in_memory(name) {
                    check_size(&self.source.on_disk(name)?)?;
                }
                self.source.read_text(name)
            }
        };
        let visit = &mut |name: &str, part: &Node| visit(&packed_name(name), part);
        include::merge_all(&mut document, (&self.source, &self.path), &read, visit)?;
        late.into_iter().try_for_each(|assignment| document.set(assignment))?;
        Ok(document)
    }
}

/// Whether an override may change what a pack's cells were built from.
fn moves_cells(assignment: &str, registry: &Registry) -> bool {
    match steps(assignment)[..] {
        ["terrain", "layers" | "horizon" | "budget_mib", ..]
        | ["layers", _, "on" | "distance", ..] => false,
        ["streaming", key, ..] => key.starts_with("cell_"),
        [
            "seed" | "terrain" | "strokes" | "splines" | "rivers" | "layers" | "streaming"
            | "include" | "changes" | "buildings" | "water",
            ..,
        ] => true,
        [first, ..] => {
            cells::is_list(first, registry) || registry.ignored_in(None).any(|key| key == first)
        }
        [] => false,
    }
}

fn check_size(path: &Path) -> Result<()> {
    check_length(path.metadata().in_file(path)?.len(), path)
}

fn check_length(bytes: u64, path: &Path) -> Result<()> {
    let cause = format!("a world file is at most {} MiB", MAX_WORLD_FILE_BYTES >> 20);
    (bytes <= MAX_WORLD_FILE_BYTES).then_some(()).ok_or_else(|| Error::file(path, cause))
}

fn world_text(bytes: &[u8], path: &Path) -> Result<String> {
    check_length(bytes.len() as u64, path)?;
    let cause = "it is not UTF-8 or UTF-16 text, a pack or a heightmap";
    decode_text(bytes).map_err(|line| Error::at_line(path, Some(line), cause))
}

/// The world file that a bare heightmap stands for.
pub(crate) fn bare_heightmap(name: &Path) -> Result<String> {
    let name = name.to_str().ok_or_else(|| Error::file(name, "its name is not UTF-8"))?;
    let name = document::quoted(name);
    let looks = "landscape = \"auto\", relief = 1, horizon = true";
    Ok(format!(
        "terrain = {{ heightmap = {name}, height_range = \"guess\", {looks} }}\nformat = {FORMAT}\n"
    ))
}
