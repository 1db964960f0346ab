//! Keeping a user's version of a file, when it cannot stay where it is.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use rainshadow_core::error::{InFile, Result};

use super::link::EditRejection;
use crate::share::error::ShareError;
use crate::share::name::SharedName;

/// So that the longest name has room for its number and ending.
const STEM_BYTES: usize = 100;

pub(super) struct EditKeeper {
    /// The user's choice.
    pub chosen: Option<PathBuf>,
    /// In the cache, for when that fails.
    pub spare: PathBuf,
}

impl EditKeeper {
    /// Writes a new file, and returns the error that tells the user of it.
    pub fn keep(
        &self,
        name: &SharedName,
        bytes: impl Read,
        why: EditRejection,
    ) -> Result<ShareError> {
        let chosen = self.chosen.as_ref().and_then(|folder| create(folder, name).ok());
        let (kept, mut file) =
            chosen.map_or_else(|| create(&self.spare, name), Ok).in_file(&self.spare)?;
        if let Err(error) = std::io::copy(&mut { bytes }, &mut file).and_then(|_| file.sync_all()) {
            _ = std::fs::remove_file(&kept);
            return Err(error).in_file(kept);
        }
        let name = name.to_string();
        Ok(match why {
            EditRejection::Conflict => ShareError::Conflict { name, kept },
            EditRejection::Other(cause) => ShareError::Refused { name, cause, kept },
        })
    }
}

/// `world.toml` becomes `world.refused.toml`, or else `world.refused-2.toml` and so on.
fn create(folder: &Path, name: &SharedName) -> std::io::Result<(PathBuf, File)> {
    std::fs::create_dir_all(folder)?;
    let own = name.as_str().rsplit('/').next().unwrap_or_default();
    let (stem, ending) = own.split_at(own.rfind('.').unwrap_or(own.len()));
    let [stem, ending] = [stem, ending].map(|part| &part[..part.floor_char_boundary(STEM_BYTES)]);
    let mut suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
    let attempt = |suffix| {
        let path = folder.join(format!("{stem}.refused{suffix}{ending}"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => None,
            file => Some(file.map(|file| (path, file))),
        }
    };
    suffixes.find_map(attempt).expect("numbers never end")
}
