//! Where the files that a world names come from.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, InFile, Result};
use crate::pack::Pack;

/// The most that is read whole, in bytes. Imagery is read in strips and has no such limit.
const MAX_FILE_BYTES: u64 = 8 << 30;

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
            Self::Folder { names_read, .. } => read_file(&self.path(name))
                .inspect(|_| _ = names_read.borrow_mut().insert(name.to_owned())),
            Self::Pack(pack) => pack.read(&packed_name(name)),
        }
    }

    /// The names of the files in a folder, sorted, each with the folder before it.
    pub fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        let prefix = format!("{}/", folder.trim_end_matches(['/', '\\']));
        let mut names: Vec<String> = match self {
            Self::Folder { .. } => {
                let entries = self.path(folder).read_dir().in_file(self.path(folder))?.flatten();
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
            Self::Pack(pack) => pack
                .names()
                .filter_map(|name| name.strip_prefix(&packed_name(&prefix)))
                .map(str::to_owned)
                .collect(),
        };
        names.retain(|name| !name.contains('/'));
        names.sort();
        Ok(names.iter().map(|name| format!("{prefix}{name}")).collect())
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

/// Up to `length` bytes, by which to tell a file's format.
pub(crate) fn read_start(path: &Path, length: u64) -> Result<Vec<u8>> {
    if path.is_dir() {
        return Err(Error::file(path, "this is a folder; name a file in it"));
    }
    let mut start = Vec::new();
    std::fs::File::open(path).in_file(path)?.take(length).read_to_end(&mut start).in_file(path)?;
    Ok(start)
}

/// Text as editors save it: UTF-8, or UTF-16 with its mark, and any ending of lines. The error is
/// the first line that is neither.
pub(crate) fn decode_text(bytes: &[u8]) -> std::result::Result<String, usize> {
    let wide = |decode: fn([u8; 2]) -> u16| {
        String::from_utf16(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(decode)))
            .map_err(|_| 1usize)
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] => wide(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] => wide(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            bytes[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count()
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
