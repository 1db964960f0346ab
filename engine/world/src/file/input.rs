//! A world's text, wherever it comes from, and the document that it makes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{self, Node, steps};
use super::source::{Source, decode_text, packed_name, read_file, read_start};
use super::{FORMAT, cells, include};
use crate::error::{Error, InFile, Result};
use crate::import::HeightmapFormat;
use crate::pack::{self, Pack};
use crate::streaming::Catalogue;

/// The name of the world file inside a pack.
pub(super) const PACKED_WORLD: &str = "world.toml";
const MAX_WORLD_FILE_BYTES: u64 = 256 << 20;

/// The entry that holds another without the lists that went into cells.
pub(super) fn base_name(entry: &str) -> String {
    format!("base/{entry}")
}

pub(super) struct Input {
    pub path: PathBuf,
    pub text: String,
    pub source: Source,
    pub is_bare: bool,
    /// The text is a pack's base, whose cells are read from the pack.
    is_base: bool,
}

impl Input {
    pub fn from_text(path: impl Into<PathBuf>, text: impl Into<String>, folder: &Path) -> Self {
        let source = Source::folder(folder);
        Self { path: path.into(), text: text.into(), source, is_bare: false, is_base: false }
    }

    pub fn open(path: &Path, overrides: &[String]) -> Result<Self> {
        let (start, folder) = (read_start(path, 8)?, path.parent().unwrap_or(Path::new("")));
        if start == pack::MAGIC {
            let pack = Arc::new(Pack::open(path)?);
            let is_base = Catalogue::is_in(&pack) && !overrides.iter().any(|set| moves_cells(set));
            let entry = if is_base { base_name(PACKED_WORLD) } else { PACKED_WORLD.into() };
            let text = world_text(&pack.read(&entry)?, path)?;
            let (path, source) = (path.join(PACKED_WORLD), Source::pack(pack));
            return Ok(Self { path, text, source, is_bare: false, is_base });
        }
        if HeightmapFormat::of(&start, path).is_some() {
            return Ok(Self {
                is_bare: true,
                ..Self::from_text(
                    path,
                    bare_heightmap(path.file_name().unwrap_or_default().as_ref())?,
                    folder,
                )
            });
        }
        check_size(path)?;
        Ok(Self::from_text(path, world_text(&read_file(path)?, path)?, folder))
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
        let mut document = document::parse(&self.text, &self.path)?;
        visit(PACKED_WORLD, &document);
        let (early, late): (Vec<_>, _) =
            overrides.iter().partition(|set| steps(set)[0] == "include");
        early.into_iter().try_for_each(|assignment| document.set(assignment))?;
        let read = |name: &str| match (self.packed_cells(), &self.source.pack) {
            (Some(pack), _) => world_text(&pack.read(&base_name(&packed_name(name)))?, pack.path()),
            (None, Some(_)) => self.source.read_text(name),
            (None, None) => {
                self.source.note(name);
                if !self.source.supplies.files.contains_key(name) {
                    check_size(&self.source.path(name))?;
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
fn moves_cells(assignment: &str) -> bool {
    match steps(assignment)[..] {
        ["terrain", "layers", ..] | ["layers", _, "on" | "distance", ..] => false,
        ["streaming", key, ..] => key.starts_with("cell_"),
        [
            "seed" | "terrain" | "strokes" | "splines" | "rivers" | "layers" | "streaming"
            | "include",
            ..,
        ] => true,
        [first, ..] => cells::LISTS.contains(&first),
        [] => false,
    }
}

fn check_size(path: &Path) -> Result<()> {
    let cause = format!("a world file is at most {} MiB", MAX_WORLD_FILE_BYTES >> 20);
    let fits = path.metadata().in_file(path)?.len() <= MAX_WORLD_FILE_BYTES;
    fits.then_some(()).ok_or_else(|| Error::file(path, cause))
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
pub(super) fn bare_heightmap(name: &Path) -> Result<String> {
    let name = name.to_str().ok_or_else(|| Error::file(name, "its name is not UTF-8"))?;
    let name = document::quoted(name);
    Ok(format!("terrain = {{ heightmap = {name}, height_range = \"guess\" }}\nformat = {FORMAT}\n"))
}
