//! Writing a world as a pack.

use std::path::{Path, PathBuf};

use rainshadow_core::error::{Error, Result, printable};
use rainshadow_core::fields::Field;
use rainshadow_core::fs::check_outputs;

use super::open::read_world;
use crate::assets::{LazyObjects, packed_name};
use crate::file::input::{Input, PACKED_WORLD, base_name};
use crate::file::{OpenOptions, cells};
use crate::pack;
use crate::streaming::Spill;

impl OpenOptions {
    /// Writes a world file or bare heightmap, with all that it names, as one pack. Until the pack
    /// is whole, any earlier file at `output` stays as it was. There can be no overrides.
    pub fn pack(&self, world: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<()> {
        if let Some(assignment) = self.overrides.first() {
            let cause = "a pack holds its world file as written";
            return Err(Error::argument(format!("`{assignment}`"), cause));
        }
        if !self.memory.is_empty() {
            return Err(Error::argument(
                "options",
                "a pack is made of files, not of content in memory",
            ));
        }
        let (mut input, output) = (Input::open(world.as_ref(), self)?, output.as_ref());
        if input.source.pack.is_some() {
            return Err(Error::file(world, "it is already a pack"));
        }
        input.source.lazy_objects.replace(Some(LazyObjects::new(&input.path)));
        input.source.builds.replace(Some(Default::default()));
        input.spill = Spill::new();
        let mut bases = Vec::new();
        let document = input.document(&[], |entry, file| {
            bases
                .push((base_name(entry), file.to_toml(|key| !cells::is_list(key, &self.registry))));
        })?;
        let parsed =
            read_world(&Field::root(&document, &input.path), &input, self, Default::default())?;
        let names = input.source.names_read();
        let mut inputs = Vec::from_iter(names.iter().map(|name| input.source.path(name)));
        inputs.extend(parsed.imagery.iter().flat_map(|imagery| imagery.paths.clone()));
        inputs.extend(parsed.stored_heights.iter().flat_map(|heights| heights.paths.clone()));
        let named = input.source.versions();
        let all = inputs.iter().chain(named.0.keys()).chain([&input.path]);
        check_outputs([output.into()], all.map(PathBuf::as_path))?;
        warn_of_outsiders(&input.path, &inputs);

        let cells = parsed.world.streamer().store.clone();
        for (key, _) in cells.keys.iter().filter(|(_, version)| version.is_none()) {
            log::warn!(
                "this program ignores `{key}`, so any file that only that key names is not packed"
            );
        }
        pack::write(output, |writer| {
            writer.add(PACKED_WORLD, input.text.as_bytes())?;
            for name in &names {
                writer.add(&packed_name(name), &input.source.read(name)?)?;
            }
            bases.iter().try_for_each(|(entry, text)| writer.add(entry, text.as_bytes()))?;
            cells.pack(writer)?;
            input.source.builds.take().unwrap_or_default().pack(writer)?;
            parsed.stored_heights.iter().try_for_each(|heights| heights.pack(writer))?;
            parsed.imagery.iter().try_for_each(|imagery| imagery.pack(writer, &self.progress))
        })
    }
}

/// A pack is made to be handed on, and a world from someone else could name any file on this machine.
fn warn_of_outsiders(world: &Path, files: &[PathBuf]) {
    let Ok(folder) = world.with_file_name(".").canonicalize() else { return };
    for file in files.iter().filter_map(|file| file.canonicalize().ok()) {
        if !file.starts_with(&folder) {
            log::warn!(
                "{}: it lies outside the world's folder, and goes into the pack",
                printable(file.display())
            );
        }
    }
}
