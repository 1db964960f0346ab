//! The pack file: a header, named entries, and an index with a checksum for each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, Write};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rainshadow_core::codec::{Reader, Writer};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::replace_file;

use super::extent::PackExtent;
use super::medium::{MAX_REMOTE_BYTES, Medium, RemotePack};
use super::queue::ReadQueue;
use crate::tasks::{PendingRead, ReadOutcome};

pub(crate) const MAGIC: [u8; 8] = *b"RAINPACK";
const VERSION: u32 = 4;
/// A pack's header holds the checksum of its index, which holds that of each entry. So it tells packs apart.
pub const HEADER_BYTES: u64 = 32;
const MAX_INDEX_BYTES: u64 = 1 << 30;
const ABSENT: &str = "is not in the pack";
/// How many bytes of a pack from an address are asked for at once, when all are wanted.
const READ_AHEAD_BYTES: u64 = 16 << 20;

/// An open pack. It keeps reading the same file even if a newer pack takes its name.
pub(crate) struct Pack {
    /// Or its address.
    path: PathBuf,
    pub version: u32,
    /// Of its index, and so of all that is in it.
    pub checksum: u32,
    queue: Arc<ReadQueue>,
    entries: HashMap<String, PackExtent>,
}

impl Pack {
    /// Reads only the header and the index.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, mut header) = (File::open(path).in_file(path)?, Vec::new());
        let length = file.metadata().in_file(path)?.len();
        (&file).take(HEADER_BYTES).read_to_end(&mut header).in_file(path)?;
        Self::on(Medium::File(file.into()), path, &header, length)
    }

    pub fn from_remote(remote: Arc<dyn RemotePack>) -> Result<Self> {
        let medium = Medium::Remote(AssertUnwindSafe(remote.clone()));
        Self::on(medium, remote.address().as_ref(), remote.header(), remote.length())
    }

    fn on(medium: Medium, path: &Path, header: &[u8], file_length: u64) -> Result<Self> {
        let cut_short = || Error::file(path, "the pack is cut short, or its header is damaged");
        let header = header.get(..HEADER_BYTES as usize).ok_or_else(cut_short)?;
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
        let extent = PackExtent::parse(&mut header, file_length)
            .filter(|index| index.length <= MAX_INDEX_BYTES)
            .ok_or_else(cut_short)?;
        let index = (medium.entry("", extent))
            .map_err(|cause| Error::file(path, format!("the index {cause}")))?;
        let entries = parse_index(&index, file_length)
            .filter(|entries| medium.remote().is_none() || are_apart(entries.values()))
            .ok_or_else(|| Error::file(path, "the index is malformed"))?;
        let (checksum, queue) = (extent.checksum, ReadQueue::new(medium));
        Ok(Self { path: path.to_owned(), version, checksum, queue, entries })
    }

    /// What supplies its bytes, if it is from an address.
    pub fn remote(&self) -> Option<&dyn RemotePack> {
        self.queue.medium.remote()
    }

    /// Whether it is from an address that cannot be read for now.
    pub fn is_cut_off(&self) -> bool {
        self.remote().is_some_and(RemotePack::is_cut_off)
    }

    /// How large an entry may be once decompressed, if it claims `bytes`. A stranger's is believed less.
    pub fn limit(&self, bytes: u64) -> u64 {
        self.remote().map_or(bytes, |_| bytes.min(MAX_REMOTE_BYTES))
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
        let names = self.names_in_order();
        let stretch = |name: &str| self.entries[name].offset / READ_AHEAD_BYTES;
        names.chunk_by(|one, next| stretch(one) == stretch(next)).try_for_each(|names| {
            let _held = self.read_ahead(names);
            names.iter().try_for_each(|name| self.read(name).map(drop))
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let extent = self.entries.get(name).ok_or_else(|| self.fault(name, ABSENT))?;
        self.queue.read(name, *extent).map_err(|cause| self.fault(name, &cause))
    }

    /// Has other threads read some entries, sorted by offset and merged. The most urgent comes first.
    pub fn start(&self, names: &[impl AsRef<str>]) -> Vec<Arc<PendingRead>> {
        let names = names.iter().map(AsRef::as_ref);
        let present = names.clone().filter_map(|name| Some((name, *self.entries.get(name)?)));
        let mut started = self.queue.start(present).into_iter();
        let absent = || {
            let read = PendingRead::default();
            read.finish(Err(ABSENT.into()));
            read.into()
        };
        let next = |name| self.has(name).then(|| started.next()).flatten().unwrap_or_else(absent);
        names.map(next).collect()
    }

    /// What a read of [`Self::start`] gave.
    pub fn outcome<'a>(&self, name: &str, outcome: &'a ReadOutcome) -> Result<&'a [u8]> {
        outcome.as_deref().map_err(|cause| self.fault(name, cause))
    }

    /// Spares the next calls of [`Self::read`] a round trip each, for as long as the result is held.
    pub fn read_ahead(&self, names: &[impl AsRef<str>]) -> Vec<Arc<PendingRead>> {
        let mut bytes = 0u64;
        let fits = |name: &&str| {
            bytes = bytes.saturating_add(self.entries.get(*name).map_or(0, |it| it.length));
            self.remote().is_some() && bytes <= 2 * READ_AHEAD_BYTES
        };
        self.start(&Vec::from_iter(names.iter().map(AsRef::as_ref).take_while(fits)))
    }

    fn fault(&self, name: &str, cause: &str) -> Error {
        let is_confined = cause == ABSENT && name.starts_with("files/") && self.remote().is_some();
        let rule =
            if is_confined { ", and a world from an address reads no other file" } else { "" };
        Error::file(&self.path, format!("`{name}` {cause}{rule}"))
    }
}

/// Or a small download could be copied into memory once for each of a great many entries.
fn are_apart<'a>(extents: impl Iterator<Item = &'a PackExtent>) -> bool {
    let mut ranges = Vec::from_iter(extents.map(|it| it.range()).filter(|it| !it.is_empty()));
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.is_sorted_by(|one, next| one.end <= next.start)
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
