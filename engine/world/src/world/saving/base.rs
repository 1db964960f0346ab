//! What a save starts from: the text of the world's main file, and the files that it names.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::document::{self, steps};
use rainshadow_core::fs::{OutputFile, is_same, read_file, text_of};
use toml_edit::DocumentMut;

use crate::assets::packed_name;
use crate::brush::Brush;
use crate::file::WorldSource;
use crate::file::input::{PACKED_WORLD, bare_heightmap};
use crate::pack::Pack;
use crate::world::World;

pub(super) struct SaveBase {
    pub text: String,
    /// Each by its name from the world's folder, and where it is now.
    on_disk: Vec<(PathBuf, PathBuf)>,
    pack: Option<Pack>,
}

impl World {
    pub(super) fn base(&self, path: &Path) -> Result<SaveBase> {
        let (source, mut pack) = (self.source(), None);
        let text = match (&self.provenance.text, source) {
            (Some(text), _) => text.clone(),
            (None, WorldSource::File(own)) => text_of(&read_file(own)?, own)?,
            (None, WorldSource::Pack(_)) if self.imagery.is_some() => {
                let cause =
                    "a pack does not keep its imagery as a file, so save from its world file";
                return Err(Error::file(path, cause));
            }
            (None, WorldSource::Pack(own))
                if crate::pack::StoredHeights::is_in(&Pack::open(own)?) =>
            {
                let cause = "a pack keeps large heights as tiles, so save from its world file";
                return Err(Error::file(path, cause));
            }
            (None, WorldSource::Pack(own)) => {
                text_of(&pack.insert(Pack::open(own)?).read(PACKED_WORLD)?, own)?
            }
            // Its text would become a local world's, which may name any file.
            (None, WorldSource::Address(_)) => {
                let cause = "a world from an address cannot be saved; save from its own files";
                return Err(Error::file(path, cause));
            }
            (None, WorldSource::Heightmap(own)) => {
                bare_heightmap(own.file_name().unwrap_or_default().as_ref())?
            }
            (None, WorldSource::Model(own)) => crate::file::stage::text(own, None)?,
            (None, _) => rainshadow_assets::WORLD.into(),
        };
        let is_main = |file: &Path| matches!(source, WorldSource::File(own) | WorldSource::Pack(own) if own == file);
        // A file that is named by its whole path is found from anywhere.
        let stamps = self.history.dabs.iter().filter_map(|dab| match &dab.brush {
            Brush::Decal(name) => Some(source.folder().join(name)),
            _ => None,
        });
        let all =
            BTreeSet::from_iter(self.provenance.named_files().map(PathBuf::from).chain(stamps));
        let named = all.iter().filter(|file| file.is_file() && !is_main(file));
        let on_disk = named.filter_map(|file| {
            let name = file.strip_prefix(source.folder()).ok().filter(|name| name.is_relative())?;
            Some((name.into(), file.into()))
        });
        Ok(SaveBase { text, on_disk: on_disk.collect(), pack })
    }

    /// With the overrides that the world was opened with, but for those of its `[render]` table.
    pub(super) fn overridden(&self, text: &str, path: &Path) -> Result<DocumentMut> {
        let overrides = self.provenance.overrides().iter();
        let mut shaping =
            overrides.filter(|assignment| steps(assignment)[0] != "render").peekable();
        let Some(first) = shaping.peek() else { return text.parse().in_file(path) };
        let mut world = document::parse(text, path)?;
        if world.get("include").is_some() {
            let cause = "a world of several files cannot be saved with an override";
            return Err(Error::argument(format!("`{first}`"), cause));
        }
        shaping.try_for_each(|assignment| world.set(assignment))?;
        world.to_toml(|_| true).parse().in_file(path)
    }
}

impl SaveBase {
    /// Gives the world file at `path` whatever it names and does not find.
    pub fn copy_files(&self, path: &Path) -> Result<()> {
        for (name, file) in &self.on_disk {
            if !is_same(&path.with_file_name(name), file) {
                add_file(path, name, &read_file(file)?)?;
            }
        }
        let Some(pack) = &self.pack else { return Ok(()) };
        let (mut entries, prefix) = (Vec::from_iter(pack.names()), packed_name(""));
        entries.sort_unstable();
        for (entry, name) in entries.iter().filter_map(|at| Some((at, at.strip_prefix(&prefix)?))) {
            add_file(path, name.replace('\\', "/"), &pack.read(entry)?)?;
        }
        Ok(())
    }
}

/// Writes the file that the world file at `world` will know as `name`. It replaces nothing, and writes
/// nowhere but in that file's folder.
pub(super) fn add_file(world: &Path, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let (name, path) = (name.as_ref(), world.with_file_name(name.as_ref()));
    let depth = name.components().try_fold(0u32, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    if depth.is_some() {
        // Until its folders are there, a name with `..` in it does not lead to its file.
        std::fs::create_dir_all(path.parent().unwrap_or(&path)).in_file(&path)?;
    }
    if path.exists() {
        let is_equal = path.metadata().is_ok_and(|file| file.len() == bytes.len() as u64)
            && std::fs::read(&path).is_ok_and(|there| there == bytes);
        let cause = "the saved world needs another file of this name; choose another folder";
        return is_equal.then_some(()).ok_or_else(|| Error::file(path, cause));
    }
    if depth.is_none() {
        let cause = format!(
            "the world names {}, which would lie outside this folder; save it in the world's own",
            name.display()
        );
        return Err(Error::file(world, cause));
    }
    OutputFile::check(&path)?.write(bytes)
}
