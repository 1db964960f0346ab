//! The pack file: a header, named entries, and an index with a checksum for each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rainshadow_core::codec::{Reader, Writer};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::replace_file;

pub(crate) const MAGIC: [u8; 8] = *b"RAINPACK";
const VERSION: u32 = 4;
const HEADER_BYTES: u64 = 32;
const MAX_INDEX_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy)]
struct PackExtent {
    checksum: u32,
    offset: u64,
    length: u64,
}

impl PackExtent {
    fn write(self, to: &mut Writer) {
        to.put(self.checksum);
        to.put([self.offset, self.length]);
    }

    /// It has to lie within a file of `file_length`.
    fn parse(from: &mut Reader<'_>, file_length: u64) -> Option<Self> {
        let (checksum, [offset, length]): (_, [u64; 2]) = (from.get().ok()?, from.get().ok()?);
        (offset.checked_add(length)? <= file_length).then_some(Self { checksum, offset, length })
    }

    fn read(self, file: &mut File) -> std::io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut bytes)?;
        if crc32fast::hash(&bytes) != self.checksum {
            return Err(std::io::Error::other("its checksum does not match"));
        }
        Ok(bytes)
    }
}

/// An open pack. It keeps reading the same file even if a newer pack takes its name.
pub(crate) struct Pack {
    path: PathBuf,
    pub version: u32,
    file: Mutex<File>,
    entries: HashMap<String, PackExtent>,
}

impl Pack {
    /// Reads only the header and the index.
    pub fn open(path: &Path) -> Result<Self> {
        let cut_short = || Error::file(path, "the pack is cut short, or its header is damaged");
        let mut file = File::open(path).in_file(path)?;
        let file_length = file.metadata().in_file(path)?.len();
        let mut header = [0; HEADER_BYTES as usize];
        file.read_exact(&mut header).map_err(|_| cut_short())?;
        let mut header =
            Reader(header.strip_prefix(&MAGIC).ok_or_else(|| Error::file(path, "not a pack"))?);
        let version = header.get().map_err(|_| cut_short())?;
        if !(1..=VERSION).contains(&version) {
            return Err(Error::file(
                path,
                format!(
                    "the pack has format version {version}, but this release reads 1 to {VERSION}"
                ),
            ));
        }
        let index = PackExtent::parse(&mut header, file_length)
            .filter(|index| index.length <= MAX_INDEX_BYTES);
        let index = index.ok_or_else(cut_short)?.read(&mut file);
        let index =
            index.map_err(|cause| Error::file(path, format!("the index is damaged: {cause}")))?;
        let entries = parse_index(&index, file_length)
            .ok_or_else(|| Error::file(path, "the index is malformed"))?;
        Ok(Self { path: path.to_owned(), version, file: Mutex::new(file), entries })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// As the entries lie in the file.
    pub fn names_in_order(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.names());
        names.sort_by_cached_key(|name| self.entries[*name].offset);
        names
    }

    /// Reads every entry.
    pub fn verify(&self) -> Result<()> {
        self.names_in_order().into_iter().try_for_each(|name| self.read(name).map(drop))
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let extent = self
            .entries
            .get(name)
            .ok_or_else(|| Error::file(&self.path, format!("`{name}` is not in the pack")))?;
        let bytes = extent.read(&mut self.file.lock().unwrap_or_else(PoisonError::into_inner));
        bytes.map_err(|cause| Error::file(&self.path, format!("`{name}` is damaged: {cause}")))
    }
}

fn parse_index(bytes: &[u8], file_length: u64) -> Option<HashMap<String, PackExtent>> {
    let (mut from, mut entries) = (Reader(bytes), HashMap::new());
    while !from.0.is_empty() {
        entries.insert(from.text().ok()?, PackExtent::parse(&mut from, file_length)?);
    }
    Some(entries)
}

pub(crate) struct PackWriter<'a, 'file> {
    path: &'a Path,
    file: &'a mut BufWriter<&'file File>,
    offset: u64,
    index: Writer,
}

impl PackWriter<'_, '_> {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let extent = self.append(bytes)?;
        self.index.text(name);
        extent.write(&mut self.index);
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> Result<PackExtent> {
        let extent = PackExtent {
            checksum: crc32fast::hash(bytes),
            offset: self.offset,
            length: bytes.len() as u64,
        };
        self.file.write_all(bytes).in_file(self.path)?;
        self.offset += extent.length;
        Ok(extent)
    }
}

/// Writes the entries that `fill` adds. The pack takes its name only once it is whole.
pub(crate) fn write(
    path: &Path,
    fill: impl FnOnce(&mut PackWriter<'_, '_>) -> Result<()>,
) -> Result<()> {
    replace_file(path, |file| {
        let mut writer = PackWriter { path, file, offset: 0, index: Writer::default() };
        writer.append(&[0; HEADER_BYTES as usize])?;
        fill(&mut writer)?;
        let index = std::mem::take(&mut writer.index);
        let mut header = Writer(MAGIC.to_vec());
        header.put(VERSION);
        writer.append(&index.0)?.write(&mut header);
        file.rewind().and_then(|()| file.write_all(&header.0)).in_file(path)
    })
}
