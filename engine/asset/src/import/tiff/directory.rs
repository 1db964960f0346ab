//! The header, and the image file directories (IFDs) that list each image's tags.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use crate::import::{Result, damaged};

/// The first image, its mask, and the overviews of both.
const MAX_DIRECTORIES: usize = 64;
const MAX_TAGS: u64 = 4096;
/// Of one tag's values. The offsets of the largest image in the smallest tiles take this much.
const MAX_TAG_BYTES: u64 = 256 << 20;

pub(crate) struct TiffFile<R> {
    source: R,
    pub length: u64,
    pub is_big_endian: bool,
    /// The bytes of an offset: 4, or 8 in a BigTIFF.
    word: usize,
}

#[derive(Clone)]
struct Entry {
    kind: u64,
    count: u64,
    /// The values if they fit, and otherwise their offset.
    field: Vec<u8>,
}

/// One image's tags. Their values are read when they are asked for.
#[derive(Clone)]
pub(crate) struct Directory(BTreeMap<u16, Entry>);

impl<R: Read + Seek> TiffFile<R> {
    /// Also returns the directories, of which there is at least one.
    pub fn open(mut source: R) -> Result<(Self, Vec<Directory>)> {
        let length = source.seek(SeekFrom::End(0)).map_err(damaged)?;
        let mut file = Self { source, length, is_big_endian: false, word: 4 };
        let header = file.bytes(0, 4)?;
        file.is_big_endian = header[0] == b'M';
        file.word = if file.unsigned(&header[2..]) == 43 { 8 } else { 4 };
        let first = file.bytes(file.word as u64, file.word as u64)?;
        let (mut next, mut directories) = (file.unsigned(&first), Vec::new());
        while next != 0 && directories.len() < MAX_DIRECTORIES {
            let directory;
            (directory, next) = file.directory(next)?;
            directories.push(directory);
        }
        if directories.is_empty() {
            return Err("it holds no image".into());
        }
        Ok((file, directories))
    }

    /// Also returns the offset of the next.
    fn directory(&mut self, offset: u64) -> Result<(Directory, u64)> {
        let (word, head) = (self.word, if self.word == 8 { 8 } else { 2 });
        let count = self.bytes(offset, head)?;
        let count = self.unsigned(&count);
        if count > MAX_TAGS {
            return Err(damaged(format!("an image has {count} tags")));
        }
        let size = 4 + 2 * word;
        let bytes = self.bytes(offset + head, count * size as u64 + word as u64)?;
        let (entries, next) = bytes.split_at(bytes.len() - word);
        let entry = |bytes: &[u8]| {
            let (kind, count) = (self.unsigned(&bytes[2..4]), self.unsigned(&bytes[4..4 + word]));
            (
                self.unsigned(&bytes[..2]) as u16,
                Entry { kind, count, field: bytes[4 + word..].into() },
            )
        };
        Ok((Directory(entries.chunks(size).map(entry).collect()), self.unsigned(next)))
    }

    /// It allocates no more than the file holds.
    pub fn bytes(&mut self, offset: u64, length: u64) -> Result<Vec<u8>> {
        if offset.saturating_add(length) > self.length {
            return Err("the file is cut short".into());
        }
        let mut bytes = vec![0; length as usize];
        self.source.seek(SeekFrom::Start(offset)).map_err(damaged)?;
        self.source.read_exact(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    fn unsigned(&self, bytes: &[u8]) -> u64 {
        let gather = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        if self.is_big_endian {
            bytes.iter().fold(0, gather)
        } else {
            bytes.iter().rfold(0, gather)
        }
    }

    /// A tag's values as they are stored, with their type and the size of each. Empty if it is absent.
    fn values(&mut self, directory: &Directory, tag: u16) -> Result<(Vec<u8>, u64, usize)> {
        let Some(Entry { kind, count, field }) = directory.0.get(&tag) else {
            return Ok((Vec::new(), 1, 1));
        };
        let size = match kind {
            1 | 2 | 6 | 7 => 1,
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            12 | 16..=18 => 8,
            _ => return Err(damaged(format!("tag {tag} has values of type {kind}"))),
        };
        let bytes = match count.saturating_mul(size as u64) {
            length if length <= field.len() as u64 => field[..length as usize].to_vec(),
            length @ ..=MAX_TAG_BYTES => self.bytes(self.unsigned(field), length)?,
            _ => return Err(damaged(format!("tag {tag} has {count} values"))),
        };
        Ok((bytes, *kind, size))
    }

    pub fn raw(&mut self, directory: &Directory, tag: u16) -> Result<Vec<u8>> {
        Ok(self.values(directory, tag)?.0)
    }

    /// It need not end in a zero byte.
    pub fn text(&mut self, directory: &Directory, tag: u16) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.raw(directory, tag)?).trim_end_matches('\0').into())
    }

    pub fn integers(&mut self, directory: &Directory, tag: u16) -> Result<Vec<u64>> {
        let (bytes, _, size) = self.values(directory, tag)?;
        Ok(bytes.chunks(size).map(|value| self.unsigned(value)).collect())
    }

    pub fn integer(&mut self, directory: &Directory, tag: u16) -> Result<Option<u64>> {
        Ok(self.integers(directory, tag)?.first().copied())
    }

    pub fn floats(&mut self, directory: &Directory, tag: u16) -> Result<Vec<f64>> {
        let (bytes, kind, size) = self.values(directory, tag)?;
        let float = |bits: u64| match kind {
            11 => f32::from_bits(bits as u32).into(),
            12 => f64::from_bits(bits),
            _ => bits as f64,
        };
        Ok(bytes.chunks(size).map(|value| float(self.unsigned(value))).collect())
    }
}
