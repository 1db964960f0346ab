//! The cache by content: every version that has been downloaded, under its SHA-256. All mirrors share it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::trim_folder;
use tempfile::TempPath;

use crate::share::folder::temporary_in;
use crate::share::version::FileVersion;

const BUDGET_BYTES: u64 = 4 << 30;

pub(super) struct ContentCache(PathBuf);

impl ContentCache {
    pub fn open(folder: PathBuf) -> Result<Self> {
        std::fs::create_dir_all(&folder).in_file(&folder)?;
        Ok(Self(folder))
    }

    fn path(&self, version: FileVersion) -> PathBuf {
        self.0.join(version.to_string())
    }

    pub fn has(&self, version: FileVersion) -> bool {
        self.path(version).is_file()
    }

    /// A temporary copy in `folder`. It is absent if the cache lacks that version, or holds it damaged.
    pub fn copy(&self, version: FileVersion, folder: &Path) -> Result<Option<TempPath>> {
        let Ok(source) = File::open(self.path(version)) else { return Ok(None) };
        // What is in use is the last to be trimmed.
        _ = source.set_modified(SystemTime::now());
        let copy = temporary_in(folder).in_file(folder)?;
        let is_sound = FileVersion::copy(source, copy.as_file()).in_file(folder)? == version;
        Ok(is_sound.then(|| copy.into_temp_path()))
    }

    /// Takes a copy of `bytes`, if they are of that version, and returns whether they were. A cache that
    /// cannot be written only costs a download.
    pub fn add(&self, version: FileVersion, bytes: impl std::io::Read) -> std::io::Result<bool> {
        let mut copy = temporary_in(&self.0).ok();
        let to = copy.as_mut().map(|copy| copy as &mut dyn Write);
        let is_sound = FileVersion::copy(bytes, to.unwrap_or(&mut std::io::sink()))? == version;
        _ = copy.filter(|_| is_sound).map(|copy| copy.persist(self.path(version)));
        Ok(is_sound)
    }

    /// Drops what has gone unused for longest. No mirror depends on it.
    pub fn trim(&self) {
        trim_folder(&self.0, BUDGET_BYTES);
    }
}
