//! Saving what a host has built, as the world's own file with more tables in it.

mod base;
mod objects;

use std::io::Write;
use std::path::Path;

use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::{OutputFile, check_outputs, is_same, replace_file};
use toml_edit::{Array, DocumentMut, value};

use super::World;
use crate::file::write::{self, SavedAssets};
use crate::file::{WorldSource, strokes};

impl World {
    /// Writes a world file that opens as this world is now: its own file, with what the host has added,
    /// changed, removed, felled and dabbed. The file is replaced whole or not at all.
    ///
    /// Added models and textures go into a folder `NAME.assets` beside it. In another folder than the
    /// world's own, it is given copies of the files that the world names. After saving over its own file
    /// a world no longer [reloads](Self::reload), as it would get each added thing twice.
    ///
    /// It leaves out the clock and the weather, switches of data layers, changes to the files' own
    /// emitters, [`Self::edit_heights`] and [`Self::paint_layer`].
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        OutputFile::check(path)?;
        let is_own = matches!(self.source(), WorldSource::File(own) if is_same(own, path));
        if !is_own {
            check_outputs([path.into()], self.files())?;
        }
        let base = self.base(path)?;
        let document = self.overridden(&base.text, path)?;
        let text = strokes::with_strokes(document, path, &self.history.dabs, None)?;
        let (mut document, mut assets) = (text.parse().in_file(path)?, SavedAssets::beside(path));
        self.write_objects(&mut document, &mut assets)?;
        self.write_ground(&mut document, &mut assets)?;

        // The world file comes last, so whatever it names is there by then.
        base.copy_files(path)?;
        assets.files.iter().try_for_each(|(name, bytes)| base::add_file(path, name, bytes))?;
        replace_file(path, |file| file.write_all(document.to_string().as_bytes()).in_file(path))?;
        if is_own {
            let provenance = &mut self.provenance;
            (provenance.text, provenance.request, provenance.reading) =
                (Some(base.text), None, None);
        }
        Ok(())
    }

    fn write_ground(&self, document: &mut DocumentMut, assets: &mut SavedAssets<'_>) -> Result<()> {
        for (key, spline) in self.added_decals.values() {
            let Some(entry) = self.decals.get(*key) else { continue };
            let (list, table) = write::decal(entry, spline.as_ref(), assets)?;
            write::append(document, list, [table]);
        }
        if self.felled != self.filed_felled {
            let mut ids = Array::from_iter(self.felled.iter().map(|id| format!("#{id}")));
            ids.iter_mut().for_each(|id| id.decor_mut().set_prefix("\n  "));
            document["felled"] = value(ids);
        }
        Ok(())
    }
}
