//! Where the files that a world names come from.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, InFile, Result};
use crate::pack::Pack;

/// The most that is read whole, in bytes. Imagery is read in strips and has no such limit.
const MAX_FILE_BYTES: u64 = 4 << 30;

pub(super) enum Source {
    /// Remembers what was read, for packing.
    Folder {
        folder: PathBuf,
        names_read: RefCell<BTreeSet<String>>,
    },
    Pack(Arc<Pack>),
}

impl Source {
    pub fn folder(folder: &Path) -> Self {
        Self::Folder { folder: folder.to_owned(), names_read: RefCell::default() }
    }

    /// The file's path, as an error should show it.
    pub fn path(&self, name: &str) -> PathBuf {
        let folder = match self {
            Self::Folder { folder, .. } => folder,
            Self::Pack(pack) => pack.path(),
        };
        folder.join(name.replace('\\', "/"))
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        match self {
            Self::Folder { names_read, .. } => {
                names_read.borrow_mut().insert(name.to_owned());
                read_file(&self.path(name))
            }
            Self::Pack(pack) => pack.read(&packed_name(name)),
        }
    }

    pub fn names_read(&self) -> BTreeSet<String> {
        match self {
            Self::Folder { names_read, .. } => names_read.borrow().clone(),
            Self::Pack(_) => BTreeSet::new(),
        }
    }
}

pub(super) fn packed_name(name: &str) -> String {
    format!("files/{name}")
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut file = std::fs::File::open(path).in_file(path)?;
    let metadata = file.metadata().in_file(path)?;
    if !metadata.is_file() {
        return Err(Error::file(path, "not a file"));
    }
    match metadata.len() {
        0 => return Err(Error::file(path, "the file is empty")),
        1..=MAX_FILE_BYTES => {}
        _ => {
            return Err(Error::file(
                path,
                format!("larger than the limit of {} GiB", MAX_FILE_BYTES >> 30),
            ));
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).in_file(path)?;
    Ok(bytes)
}
