//! A server's files: its save, which is replaced whole or not at all, and its key.
//!
//! The key lies in the cache folder and not beside the save, where an asset server or a repository would hand it out.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{OutputFile, cache_folder, read_file, replace_file};
use rainshadow_physics::internals::{framed, unframed};

use super::save::{SavedGame, TakenSave};
use crate::game::transport::identity::{ServerIdentity, sha256};
use crate::game::wire::{RATE, decode, encode};
use crate::token::to_hex;

const KEY_TAG: [u8; 4] = *b"RSSK";
const KEY_VERSION: u32 = 1;

pub struct Saver {
    pub path: PathBuf,
    key_path: PathBuf,
    /// In ticks.
    interval: u32,
    saved_at: u32,
    writing: Option<JoinHandle<Result<()>>>,
    /// Held so that no second server takes the same save.
    _lock: File,
}

impl Saver {
    pub fn open(path: &Path, interval: Duration) -> Result<Self> {
        OutputFile::check(path)?;
        let (whole, folder) =
            (std::path::absolute(path).in_file(path)?, cache_folder().join("servers"));
        let home = whole.parent().and_then(|home| home.canonicalize().ok());
        let whole =
            home.map_or(whole.clone(), |home| home.join(whole.file_name().unwrap_or_default()));
        let key_path = folder
            .join(format!("{}.key", to_hex(&sha256(whole.as_os_str().as_encoded_bytes())[..16])));
        std::fs::create_dir_all(&folder).in_file(&folder)?;
        let lock = File::create(key_path.with_extension("lock")).in_file(&folder)?;
        lock.try_lock().map_err(|_| {
            Error::file(path, "another server is saving to it; give this one a file of its own")
        })?;
        let interval = (interval.as_secs_f64() * f64::from(RATE)).max(1.0) as u32;
        Ok(Self { path: path.into(), key_path, interval, saved_at: 0, writing: None, _lock: lock })
    }

    pub fn read(&self) -> Result<Option<SavedGame>> {
        let fault = |cause| {
            Error::file(
                &self.path,
                format!("it is no save that can be read: {cause}; move it away to start afresh"),
            )
        };
        let read = || SavedGame::from_bytes(&read_file(&self.path)?).map_err(fault);
        self.path.try_exists().in_file(&self.path)?.then(read).transpose()
    }

    /// Losing it costs only a new invite.
    pub fn identity(&self) -> Option<ServerIdentity> {
        identity_from(&std::fs::read(&self.key_path).ok()?)
    }

    pub fn keep_identity(&self, identity: &ServerIdentity) -> Result<()> {
        replace_file(&self.key_path, |file| {
            #[cfg(unix)]
            file.get_ref()
                .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))
                .in_file(&self.key_path)?;
            file.write_all(&framed(KEY_TAG, KEY_VERSION, |to| to.list(&encode(identity))))
                .in_file(&self.key_path)
        })
    }

    /// A slow disk makes saves rarer, and never holds up a tick.
    pub fn is_due(&self, tick: u32) -> bool {
        tick - self.saved_at >= self.interval && self.writing.is_none()
    }

    pub fn start(&mut self, save: Result<TakenSave>, tick: u32) {
        let path = self.path.clone();
        let write = move || {
            let bytes = save?
                .into_bytes()
                .map_err(|cause| Error::file(&path, format!("cannot save: {cause}")))?;
            replace_file(&path, |file| file.write_all(&bytes).in_file(&path))
        };
        (self.writing, self.saved_at) = (Some(std::thread::spawn(write)), tick);
    }

    /// The outcome of the save that was being written, if it has ended or is waited for.
    pub fn take_outcome(&mut self, waits: bool) -> Option<Result<()>> {
        let thread = self.writing.take_if(|thread| waits || thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

fn identity_from(bytes: &[u8]) -> Option<ServerIdentity> {
    unframed(bytes, KEY_TAG, KEY_VERSION, |from| decode(from.bytes()?)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_file_of_format_1_opens_whole() {
        // Its certificate and key are plain words, so that the repository holds no secret.
        let sample = include_bytes!("../../../tests/samples/identity-1.bin");
        let identity = identity_from(sample).unwrap();
        assert_eq!(identity.certificate, b"certificate");
        assert_eq!(identity.token.0, std::array::from_fn(|index| index as u8));
        assert_eq!(identity.port, 4433);
        assert!(encode(&identity).windows(11).any(|bytes| bytes == b"no real key"));
    }
}
