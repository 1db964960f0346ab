//! A temporary file for the units of a world that is being packed, which may be more than memory holds.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::cache_folder;

#[derive(Clone)]
pub(crate) struct Spill {
    /// It has no name, so it goes with the process however that ends.
    file: Arc<Mutex<File>>,
    folder: Arc<PathBuf>,
}

pub(crate) struct SpilledBytes {
    spill: Spill,
    offset: u64,
    length: usize,
}

impl Spill {
    /// The cache comes first, as the system's temporary folder may itself lie in memory.
    pub fn new() -> Option<Self> {
        [cache_folder(), std::env::temp_dir()].into_iter().find_map(|folder| {
            std::fs::create_dir_all(&folder).ok()?;
            let file = Mutex::new(tempfile::tempfile_in(&folder).ok()?);
            Some(Self { file: file.into(), folder: folder.into() })
        })
    }

    /// `None` if the disk has no room, and the caller has to keep them.
    pub(super) fn put(&self, bytes: &[u8]) -> Option<SpilledBytes> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0)).ok()?;
        file.write_all(bytes).ok()?;
        Some(SpilledBytes { spill: self.clone(), offset, length: bytes.len() })
    }
}

impl SpilledBytes {
    pub(super) fn read(&self) -> Result<Vec<u8>> {
        let mut file = self.spill.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = vec![0; self.length];
        file.seek(SeekFrom::Start(self.offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .in_file(&*self.spill.folder)?;
        Ok(bytes)
    }
}
