//! What a client stores about a mirror, and which of a server's mirrors a client takes.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::replace_file;
use serde::{Deserialize, Serialize};

use crate::share::folder::FileStamp;
use crate::share::listing::{format_of, from_json};
use crate::share::name::SharedName;
use crate::share::version::StoredVersion;

const STATE_FILE: &str = "state.json";
const FORMAT: u32 = 1;
/// For one server, in one cache.
const MAX_MIRRORS: usize = 256;
/// A mirror that has gone unused for this long is deleted, unless it has unsent edits.
const MIRROR_LIFE: Duration = Duration::from_secs(30 * 86_400);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct MirroredFile {
    /// The server's version that it is, or that its edit was made against.
    pub base: Option<StoredVersion>,
    /// While it has this stamp, it holds nothing that would be lost with it.
    pub stamp: Option<FileStamp>,
    /// It has an edit that the server has not acknowledged.
    pub edited: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct MirrorState {
    format: u32,
    pub files: BTreeMap<SharedName, MirroredFile>,
}

impl MirrorState {
    /// It is absent if a later release wrote it. A damaged one starts afresh, which loses no file.
    fn read(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).unwrap_or_default();
        let fresh = |_| Self { format: FORMAT, files: BTreeMap::new() };
        let is_later = format_of(&bytes).is_ok_and(|format| format > FORMAT);
        (!is_later).then(|| from_json(&bytes, FORMAT).unwrap_or_else(fresh))
    }

    pub fn has_edits(&self) -> bool {
        self.files.values().any(|file| file.edited)
    }
}

/// A mirror's folder, which no other client takes while this lives.
pub(super) struct MirrorSlot {
    pub folder: PathBuf,
    _lock: File,
}

impl MirrorSlot {
    /// One with unsent edits goes first to a client that `can_edit`, and to no other.
    pub fn take(server: &Path, can_edit: bool) -> Result<(Self, MirrorState)> {
        let mut first = None;
        for folder in (0..MAX_MIRRORS).map(|number| server.join(number.to_string())) {
            if first.is_some() && !(can_edit && folder.exists()) {
                break;
            }
            std::fs::create_dir_all(&folder).in_file(&folder)?;
            let lock = File::create(folder.join("lock")).in_file(&folder)?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                continue;
            }
            let slot = Self { folder, _lock: lock };
            match MirrorState::read(&slot.state_path()) {
                Some(state) if !state.has_edits() => _ = first.get_or_insert((slot, state)),
                Some(state) if can_edit => return Ok((slot, state)),
                _ => {}
            }
        }
        first.ok_or_else(|| Error::file(server, format!("all {MAX_MIRRORS} mirrors are in use")))
    }

    pub fn state_path(&self) -> PathBuf {
        self.folder.join(STATE_FILE)
    }

    pub fn save(&self, state: &MirrorState) -> Result<()> {
        write_whole(&self.state_path(), &serde_json::to_vec(state).expect("its keys are text"))
    }
}

/// Of every server in the `cache`.
pub(super) fn delete_unused_mirrors(cache: &Path) {
    let within =
        |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|at| at.path());
    for folder in within(cache).flat_map(|server| Vec::from_iter(within(&server))) {
        let Ok(lock) = File::open(folder.join("lock")) else { continue };
        let age = lock.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > MIRROR_LIFE)
            && lock.try_lock().is_ok()
            && MirrorState::read(&folder.join(STATE_FILE)).is_some_and(|state| !state.has_edits())
        {
            _ = std::fs::remove_dir_all(folder);
        }
    }
}

pub(super) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, |file| file.write_all(bytes).in_file(path))
}
