//! Saving, merging what others have saved, and recovering what was never saved.

use std::path::{Path, PathBuf};

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{read_file, text_of};
use rainshadow_world::World;
use rainshadow_world::views::editing::EditableWorld;

use super::{Editor, MAIN, Update};
use crate::kinds::Role;
use crate::text::Patch;
use crate::unsaved::{Drafts, latest};

/// Which version stays of a table that has been changed both here and on disk. All other changes of both stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolution {
    /// The one here. The next save overwrites the other.
    Mine,
    /// The one on disk. Undo brings the other back.
    Theirs,
}

/// Edits that an earlier run did not save.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recovery {
    /// The file that they were made to.
    pub file: PathBuf,
    /// The copy of it that holds them.
    pub copy: PathBuf,
    /// Whether the file has been written or edited since. Recovering then takes those later changes away.
    pub is_outdated: bool,
    role: Role,
}

impl Editor {
    /// Whether the text differs from the files.
    pub fn has_unsaved(&self) -> bool {
        self.texts.has_unsaved()
    }

    /// Writes the files that have unsaved edits, and returns their paths. Each is replaced whole or not at all,
    /// and one that fails does not stop the others.
    ///
    /// It first takes in what has changed on disk, and [waits](Self::settle) for the world. It writes nothing
    /// while there is a [conflict](Self::conflict), or if the world would not open afterwards.
    pub fn save(&mut self, world: &mut World) -> Result<Vec<PathBuf>> {
        self.end_gesture(world);
        self.take_in_disk(world, true)?;
        if let Some(path) = self.conflict() {
            return Err(Error::file(
                path,
                "a table that is edited here has changed on disk too, so nothing is saved until one of them is chosen",
            ));
        }
        let files = self.texts.unsaved_files();
        _ = self.settle(world);
        if let Some(fault) = self.fault().filter(|_| !files.is_empty()) {
            return Err(Error::argument("nothing is saved, as the world would not open", fault));
        }
        let outcomes = Vec::from_iter(files.into_iter().map(|file| self.save_file(world, file)));
        self.keep_unsaved();
        self.keeper.flush();
        outcomes.into_iter().collect()
    }

    fn save_file(&mut self, world: &mut World, file: usize) -> Result<PathBuf> {
        if file == MAIN {
            self.check_editable()?;
        }
        self.texts.write(file)?;
        let path = self.texts.files[file].path.clone();
        for (weather, _) in self.weathers.iter().filter(|(_, own)| **own == file) {
            EditableWorld(world).forget_curves(weather);
            world.load_weather(&path)?;
        }
        Ok(path)
    }

    /// A file in which a table with unsaved edits has also been changed on disk. Changes to other tables are
    /// merged with no need to ask.
    pub fn conflict(&self) -> Option<&Path> {
        self.texts.files.iter().find(|file| file.conflict.is_some()).map(|file| file.path.as_path())
    }

    /// Ends [that conflict](Self::conflict).
    pub fn resolve(&mut self, world: &mut World, resolution: Resolution) {
        self.end_gesture(world);
        let mut files = self.texts.files.iter_mut().enumerate();
        if let Some((file, text)) =
            files.find_map(|(number, file)| Some((number, file.conflict.take()?)))
        {
            self.merge(world, file, text, Some(resolution));
        }
    }

    pub(super) fn take_in_disk(&mut self, world: &mut World, is_thorough: bool) -> Result<()> {
        for file in usize::from(self.fixed.is_some())..self.texts.files.len() {
            if let Some(text) = self.texts.files[file].newer_text(is_thorough)? {
                self.merge(world, file, text, None);
                if let Some(damage) = &self.texts.files[file].damage {
                    return Err(Error::argument("it is not read until it is mended", damage));
                }
            }
        }
        Ok(())
    }

    /// A three-way merge, table by table.
    fn merge(
        &mut self,
        world: &mut World,
        file: usize,
        text: String,
        resolution: Option<Resolution>,
    ) {
        let patches = self.texts.becoming(file, &text, true);
        // An open bracket swallows the tables after it, which would then seem to have been deleted.
        let mut chunks = patches.iter().filter_map(|(_, chunk)| chunk.as_ref());
        let is_suspect = text.trim().is_empty() || chunks.any(|chunk| chunk.value().is_none());
        let own = &mut self.texts.files[file];
        own.damage = is_suspect.then(|| damage(&own.path, &text)).flatten();
        if own.damage.is_some() {
            own.conflict = None;
            return;
        }
        let clashes = |editor: &Self, (id, theirs): &Patch| {
            editor.texts.is_unsaved(*id)
                && theirs.as_ref().map(|own| &own.text)
                    != editor.texts.now.get(*id).map(|own| &own.text)
        };
        let is_blocked = resolution.is_none() && patches.iter().any(|patch| clashes(self, patch));
        self.texts.files[file].conflict = is_blocked.then_some(text);
        if is_blocked {
            return;
        }
        // What replaces work that was done here can be undone. What others do elsewhere is not ours to undo.
        _ = self.step(world, "the change on disk", |editor, world| {
            for patch in patches {
                let is_kept = resolution == Some(Resolution::Mine) && clashes(editor, &patch);
                editor.texts.mark_saved(patch.0, patch.1.clone());
                match (is_kept, editor.history.has_touched(patch.0)) {
                    (true, _) => {}
                    (false, true) => editor.apply(world, patch),
                    (false, false) => _ = editor.texts.swap(patch.0, patch.1),
                }
            }
            Ok(())
        });
        self.follower.ask_for(Update::Reloaded);
        self.follower.outrun();
    }

    fn copy_of(&self, file: &Path, role: Role) -> PathBuf {
        // As a `.toml`, a weather's would be read as one more of its folder's weathers.
        let copy =
            file.with_extension(if role == Role::Weather { "unsaved" } else { "unsaved.toml" });
        let within = copy.strip_prefix(self.texts.files[MAIN].path.with_file_name(""));
        match (&self.unsaved_folder, within) {
            (Some(folder), Ok(within)) => {
                folder.join(within.to_string_lossy().replace(['/', '\\'], "-"))
            }
            _ => copy,
        }
    }

    pub(super) fn keep_unsaved(&mut self) {
        let unsaved = self.texts.unsaved_files();
        let files = unsaved.iter().map(|file| &self.texts.files[*file]);
        for recovery in &mut self.recoveries {
            recovery.is_outdated |= files.clone().any(|file| file.path == recovery.file);
        }
        let files =
            files.map(|file| (self.copy_of(&file.path, file.role), file.order.clone())).collect();
        self.keeper.keep(Drafts(self.texts.now.clone(), files));
    }

    /// Waits until the copies that hold unsaved edits are written, and returns their paths. They are written
    /// anyway about a second after an edit, and when the editor is dropped.
    pub fn unsaved_copies(&mut self) -> Vec<PathBuf> {
        self.keeper.flush()
    }

    pub(super) fn find_recoveries(&mut self, world: &World) {
        let own = self
            .texts
            .files
            .iter()
            .skip(usize::from(self.fixed.is_some()))
            .map(|file| (file.path.clone(), file.role));
        let weathers =
            world.weathers().map(|weather| (self.weather_file(world, weather), Role::Weather));
        let mut all = Vec::from_iter(own.chain(weathers));
        let recipes =
            world.files().filter(|path| path.extension().is_some_and(|ending| ending == "toml"));
        let recipes = Vec::from_iter(recipes.filter(|path| all.iter().all(|(own, _)| own != path)));
        all.extend(recipes.into_iter().map(|path| (path.into(), Role::Garment)));
        let written = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let recovery = |(file, role): (PathBuf, Role)| {
            let copy = latest(self.copy_of(&file, role));
            let is_outdated = written(&file) > Some(written(&copy)?);
            Some(Recovery { file, copy, is_outdated, role })
        };
        self.recoveries = all.into_iter().filter_map(recovery).collect();
    }

    /// What earlier runs left unsaved, and has been neither recovered nor discarded. If neither is done, new
    /// edits move such a copy to a name with a number, and it is offered once no newer one is left.
    pub fn recoveries(&self) -> &[Recovery] {
        &self.recoveries
    }

    /// Takes them all in, as one step. They are then unsaved edits again.
    pub fn recover(&mut self, world: &mut World) -> Result<()> {
        self.end_gesture(world);
        let all = self.recoveries.clone();
        self.step(world, "recovery", |editor, world| {
            for Recovery { file, copy, role, .. } in &all {
                let text =
                    editor.keeper.with_earlier(copy, |path| text_of(&read_file(path)?, path))?;
                let file = match role {
                    Role::Weather => editor.recover_weather(world, file, copy)?,
                    _ => editor.texts.open(file.clone(), *role, || Ok(String::new()))?,
                };
                editor
                    .texts
                    .becoming(file, &text, false)
                    .into_iter()
                    .for_each(|patch| editor.apply(world, patch));
            }
            all.iter().for_each(|recovery| editor.keeper.take_over(&recovery.copy));
            Ok(())
        })?;
        self.recoveries.clear();
        Ok(())
    }

    /// Deletes their copies.
    pub fn discard_recoveries(&mut self) -> Result<()> {
        let remove = |path: &Path| std::fs::remove_file(path).in_file(path);
        std::mem::take(&mut self.recoveries)
            .iter()
            .try_for_each(|own| self.keeper.with_earlier(&own.copy, remove))
    }
}

/// Why a file's text cannot be merged. One that is empty has most likely been caught while it is written.
fn damage(path: &Path, text: &str) -> Option<String> {
    if text.trim().is_empty() {
        return Some(Error::file(path, "it is empty").to_string());
    }
    let error = toml_edit::Document::parse(text).err()?;
    let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
    Some(format!("{}:{line}: {}", path.display(), error.message()))
}
