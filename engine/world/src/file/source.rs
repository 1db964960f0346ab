//! Where the files that a world names come from.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stamps::{Stamps, stamp};
use super::supplies::Supplies;
use crate::error::{Error, InFile, Result};
use crate::pack::Pack;

/// The most that is read whole, in bytes. Imagery is read in strips and has no such limit.
const MAX_FILE_BYTES: u64 = 8 << 30;

/// A file or folder that was asked for, as it then was.
#[derive(Clone, Hash)]
pub(super) struct Access {
    /// Absent unless it is a file that was read whole.
    name: Option<String>,
    /// For a file in a pack, the pack's.
    path: PathBuf,
    stamp: Option<u64>,
}

impl Access {
    pub fn is_current(&self) -> bool {
        stamp(&self.path) == self.stamp
    }
}

pub(super) struct Source {
    folder: PathBuf,
    pub pack: Option<Arc<Pack>>,
    pub supplies: Arc<Supplies>,
    /// Every access, in order, for packing and for reloading.
    journal: RefCell<Vec<Arc<[Access]>>>,
}

impl Source {
    pub fn folder(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            pack: None,
            supplies: Arc::default(),
            journal: RefCell::default(),
        }
    }

    pub fn pack(pack: Arc<Pack>) -> Self {
        Self { pack: Some(pack.clone()), ..Self::folder(pack.path()) }
    }

    /// The file's path, as an error should show it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name.replace('\\', "/"))
    }

    fn access(&self, name: &str) -> Access {
        let path = if self.pack.is_some() { self.folder.clone() } else { self.path(name) };
        Access { name: None, stamp: stamp(&path), path }
    }

    /// Says that the world depends on a file or folder that is read some other way.
    pub fn note(&self, name: &str) {
        self.note_again([self.access(name)].into());
    }

    pub fn note_again(&self, accesses: Arc<[Access]>) {
        self.journal.borrow_mut().push(accesses);
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        if let Some(bytes) = self.supplies.files.get(name) {
            return Ok(bytes.to_vec());
        }
        let access = self.access(name);
        let bytes = match &self.pack {
            Some(pack) => pack.read(&packed_name(name)),
            None => read_file(&self.path(name)),
        };
        self.note_again([Access { name: bytes.is_ok().then(|| name.into()), ..access }].into());
        bytes
    }

    pub fn read_text(&self, name: &str) -> Result<String> {
        text_of(&self.read(name)?, &self.path(name))
    }

    /// The names of the files in a folder, sorted, each with the folder before it.
    pub fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        self.note(folder);
        let prefix = format!("{}/", folder.trim_end_matches(['/', '\\']));
        let supplied = self.supplies.files.keys().chain(self.supplies.textures.keys());
        let supplied = Vec::from_iter(supplied.filter_map(|name| name.strip_prefix(&prefix)));
        let mut names: Vec<String> = match &self.pack {
            _ if !supplied.is_empty() => supplied.into_iter().map(str::to_owned).collect(),
            None => {
                let entries = self.path(folder).read_dir().in_file(self.path(folder))?.flatten();
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
            Some(pack) => {
                let prefix = packed_name(&prefix);
                pack.names()
                    .filter_map(|name| name.strip_prefix(&prefix))
                    .map(str::to_owned)
                    .collect()
            }
        };
        names.retain(|name| !name.contains('/'));
        names.sort();
        Ok(names.iter().map(|name| format!("{prefix}{name}")).collect())
    }

    /// Returns what `work` does, and what it accessed.
    pub fn recording<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Arc<[Access]>)> {
        let start = self.journal.borrow().len();
        Ok((work()?, self.journal.borrow()[start..].concat().into()))
    }

    fn for_each_access(&self, mut visit: impl FnMut(&Access)) {
        let (journal, mut seen) = (self.journal.borrow(), HashSet::new());
        let distinct = journal.iter().filter(|accesses| seen.insert(Arc::as_ptr(accesses).addr()));
        distinct.for_each(|accesses| accesses.iter().for_each(&mut visit));
    }

    pub fn names_read(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        self.for_each_access(|access| names.extend(access.name.clone()));
        names
    }

    /// If a file changed between two accesses, the older stamp counts, so it will be read again.
    pub fn stamps(&self) -> Stamps {
        let mut stamps = Stamps::default();
        self.for_each_access(|access| {
            _ = stamps.0.entry(access.path.clone()).or_insert(access.stamp)
        });
        stamps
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

/// [`decode_text`], with an error that names the file.
pub(super) fn text_of(bytes: &[u8], path: &Path) -> Result<String> {
    decode_text(bytes).map_err(|line| Error::File {
        path: path.to_owned(),
        line: Some(line),
        cause: "it is not UTF-8 or UTF-16 text".into(),
    })
}

/// Text as editors save it: UTF-8, or UTF-16 with its mark, and any ending of lines. The error is
/// the first line that is neither.
pub fn decode_text(bytes: &[u8]) -> std::result::Result<String, usize> {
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
