//! Where a pack's bytes come from: a file, or whatever another crate supplies for an address.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError};

use super::extent::PackExtent;
use crate::tasks::ReadOutcome;

/// The most that one entry of a pack from an address may take, as it is stored or decompressed.
pub(super) const MAX_REMOTE_BYTES: u64 = 1 << 30;

/// A pack that is read over a network. Many threads call it at once, and the world checks all that it gives.
pub trait RemotePack: Send + Sync {
    /// As messages show it, so without its secrets.
    fn address(&self) -> &str;
    /// Of the whole pack, in bytes.
    fn length(&self) -> u64;
    /// Its first 32 bytes, or all of a shorter file.
    fn header(&self) -> &[u8];
    /// Waits for a range that is not empty, or says why it cannot be had.
    fn fetch(&self, range: Range<u64>) -> Result<Vec<u8>, String>;
    /// An entry that has been kept, without the network.
    fn cached(&self, name: &str, extent: PackExtent) -> Option<Vec<u8>>;
    /// Is offered each entry that has passed its checksum.
    fn keep(&self, name: &str, extent: PackExtent, bytes: &[u8]);
    /// Fails if another pack has taken its place, which would explain a wrong checksum.
    fn check_unchanged(&self) -> Result<(), String>;
    /// Whether no fetch can succeed for now. It has then said why, once.
    fn is_cut_off(&self) -> bool;
}

pub(super) enum Medium {
    File(Mutex<File>),
    /// It only reads, so a panic leaves nothing half done. Worlds were released as safe to unwind past.
    Remote(AssertUnwindSafe<Arc<dyn RemotePack>>),
}

impl Medium {
    pub fn remote(&self) -> Option<&dyn RemotePack> {
        if let Self::Remote(remote) = self { Some(&*remote.0) } else { None }
    }

    pub fn cached(&self, name: &str, extent: PackExtent) -> Option<Vec<u8>> {
        let remote = self.remote().filter(|_| extent.length <= MAX_REMOTE_BYTES)?;
        remote.cached(name, extent).filter(|bytes| extent.matches(bytes))
    }

    /// An error goes on from the entry's name, as all those here do.
    pub fn read(&self, range: Range<u64>) -> ReadOutcome {
        let length = range.end - range.start;
        match self {
            _ if length == 0 => Ok(Vec::new()),
            Self::File(file) => {
                let mut bytes = vec![0; length as usize];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                (file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes)))
                    .map_err(|cause| format!("is damaged: {cause}"))?;
                Ok(bytes)
            }
            Self::Remote(_) if length > MAX_REMOTE_BYTES => Err(format!(
                "is over {} GiB, which is the most for a pack from an address",
                MAX_REMOTE_BYTES >> 30
            )),
            Self::Remote(remote) => remote.fetch(range).map_err(unreadable),
        }
    }

    /// Passes what has been read of an entry if its checksum is right.
    pub fn accept(&self, name: &str, extent: PackExtent, mut bytes: Vec<u8>) -> ReadOutcome {
        let mut is_sound = extent.matches(&bytes);
        if let Some(remote) = self.remote().filter(|_| !is_sound) {
            remote.check_unchanged().map_err(unreadable)?;
            // It may have been spoilt on the way.
            bytes = self.read(extent.range())?;
            is_sound = extent.matches(&bytes);
        }
        if !is_sound {
            return Err("is damaged: its checksum does not match".into());
        }
        self.remote().iter().for_each(|remote| remote.keep(name, extent, &bytes));
        Ok(bytes)
    }

    /// One entry by itself, on this thread.
    pub fn entry(&self, name: &str, extent: PackExtent) -> ReadOutcome {
        (self.cached(name, extent))
            .map_or_else(|| self.accept(name, extent, self.read(extent.range())?), Ok)
    }
}

fn unreadable(cause: String) -> String {
    format!("cannot be read: {cause}")
}
