//! What has been downloaded, kept on disk under a budget. The least recently used (LRU) goes first.
//!
//! Each record is a file: `RAINWEB\0`, the version (u32), a CRC-32 of the rest (u32), its key and its bytes.
//! Several programs may share the folder. A damaged, missing or unwritable file only costs a download.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, Once, PoisonError};
use std::time::SystemTime;

use rainshadow_core::codec::Reader;
use ring::digest::{Context, SHA256};

use crate::token::to_hex;

const MAGIC: [u8; 8] = *b"RAINWEB\0";
const VERSION: u32 = 1;
const HEADER_BYTES: u64 = 32;
/// Only files with this in their names are ever deleted.
const EXTENSION: &str = ".rainweb";
/// A file takes whole blocks of the disk.
const BLOCK: u64 = 4096;

/// The start of a SHA-256, so that no server can make a record pass for another server's.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct WebCacheKey(pub [u8; 16]);

impl WebCacheKey {
    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hash = Context::new(&SHA256);
        for part in parts {
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        let digest = hash.finish();
        Self(std::array::from_fn(|at| digest.as_ref()[at]))
    }
}

pub(super) fn encode(key: WebCacheKey, bytes: &[u8]) -> Vec<u8> {
    let mut to = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4], &key.0, bytes].concat();
    let checksum = crc32fast::hash(&to[16..]);
    to[12..16].copy_from_slice(&checksum.to_le_bytes());
    to
}

/// `None` for a file that is damaged, or of another version.
pub(super) fn decode(file: &[u8]) -> Option<(WebCacheKey, &[u8])> {
    let mut from = Reader(file.strip_prefix(&MAGIC)?);
    let [version, checksum]: [u32; 2] = from.get().ok()?;
    (version == VERSION && checksum == crc32fast::hash(from.0)).then_some(())?;
    Some((WebCacheKey(from.get().ok()?), from.0))
}

pub(super) struct WebCache {
    folder: PathBuf,
    budget: u64,
    /// What the folder held when it was last listed, with what has been added since.
    used: Mutex<Option<u64>>,
    warned: Once,
}

impl WebCache {
    pub fn new(folder: PathBuf, budget: u64) -> Self {
        Self { folder, budget, used: Mutex::default(), warned: Once::new() }
    }

    fn path(&self, key: WebCacheKey) -> PathBuf {
        self.folder.join(to_hex(&key.0) + EXTENSION)
    }

    /// The record, which has to be of `length` bytes.
    pub fn get(&self, key: WebCacheKey, length: u64) -> Option<Vec<u8>> {
        let (path, mut all) = (self.path(key), Vec::new());
        let file = (self.budget > 0).then(|| File::open(&path).ok())??;
        file.take(length.saturating_add(HEADER_BYTES + 1)).read_to_end(&mut all).ok()?;
        decode(&all).filter(|(own, bytes)| *own == key && bytes.len() as u64 == length)?;
        // Its date says when it was last used.
        _ = File::options()
            .write(true)
            .open(path)
            .and_then(|it| it.set_modified(SystemTime::now()));
        all.drain(..HEADER_BYTES as usize);
        Some(all)
    }

    pub fn put(&self, key: WebCacheKey, bytes: &[u8]) {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let cost = (HEADER_BYTES + bytes.len() as u64).next_multiple_of(BLOCK);
        if cost > self.budget / 4 {
            return;
        }
        let (path, serial) = (self.path(key), SERIAL.fetch_add(1, Ordering::Relaxed));
        let partial = path.with_added_extension(format!("{}-{serial}", std::process::id()));
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = used.filter(|used| used + cost <= self.budget);
        *used = Some(fits.unwrap_or_else(|| self.make_room(cost)) + cost);
        drop(used);
        // It is not synced, as its checksum shows if the machine stopped too soon.
        let written = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(&partial, encode(key, bytes)))
            .and_then(|()| fs::rename(&partial, &path));
        if let Err(cause) = written {
            _ = fs::remove_file(partial);
            let folder = self.folder.display();
            self.warned.call_once(|| log::warn!("{folder}: downloads are not cached: {cause}"));
        }
    }

    /// Returns what is left. If any have to go, a quarter of the budget is freed, so that this is seldom.
    fn make_room(&self, cost: u64) -> u64 {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let own = entries.filter(|entry| entry.file_name().to_string_lossy().contains(EXTENSION));
        let mut files = Vec::from_iter(own.filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK), entry.path()))
        }));
        let mut used: u64 = files.iter().map(|(_, size, _)| size).sum();
        if used + cost > self.budget {
            files.sort_unstable_by(|a, b| b.cmp(a));
            while let Some((_, size, path)) = files.pop_if(|_| used > self.budget / 4 * 3) {
                _ = fs::remove_file(path);
                used -= size;
            }
        }
        used
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn it_gives_what_was_put_and_keeps_to_its_budget() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(5));
        fs::write(folder.path().join("notes.txt"), "not ours").unwrap();
        let (budget, mut hits) = (40 * BLOCK, 0);
        let mut cache = WebCache::new(folder.path().into(), budget);
        for turn in 0..1500 {
            let number = random.bits() as u8 % 64;
            let key = WebCacheKey::of(&[&[number]]);
            let bytes = vec![number; usize::from(number) * 500];
            match cache.get(key, bytes.len() as u64) {
                Some(_) => hits += 1,
                None => cache.put(key, &bytes),
            }
            assert_eq!(cache.get(key, bytes.len() as u64), Some(bytes));
            let sizes = folder.path().read_dir().unwrap().map(|it| it.unwrap().metadata().unwrap());
            assert!(sizes.map(|file| file.len()).sum::<u64>() <= budget);
            if turn % 100 == 0 {
                cache = WebCache::new(folder.path().into(), budget);
            }
        }
        assert!(hits > 100 && folder.path().join("notes.txt").exists());
    }

    #[test]
    fn what_was_read_lately_outlasts_what_was_written_later() {
        let folder = tempfile::tempdir().unwrap();
        let cache = WebCache::new(folder.path().into(), 8 * BLOCK);
        let key = |number: u64| WebCacheKey::of(&[&number.to_le_bytes()]);
        for number in 0..8 {
            cache.put(key(number), b"x");
            let file = File::options().write(true).open(cache.path(key(number))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number)).unwrap();
        }
        cache.get(key(0), 1).unwrap();
        cache.put(key(8), b"x");
        let kept = Vec::from_iter((0..9).filter(|number| cache.get(key(*number), 1).is_some()));
        assert_eq!(kept, [0, 3, 4, 5, 6, 7, 8]);
    }

    #[test]
    fn version_1_stays_as_it_is() {
        let file = b"RAINWEB\0\x01\0\0\0\x0C\x48\xFC\xEA0123456789abcdefbytes";
        assert_eq!(encode(WebCacheKey(*b"0123456789abcdef"), b"bytes"), file);
    }

    proptest! {
        #![proptest_config(crate::web::seeded())]
        #[test]
        fn no_damaged_record_passes(bytes: Vec<u8>, place: usize, flip in 1..=255u8) {
            let mut file = encode(WebCacheKey([7; 16]), &bytes);
            prop_assert_eq!(decode(&file).map(|(_, found)| found), Some(&bytes[..]));
            let place = place % file.len();
            prop_assert!(decode(&file[..place]).is_none());
            file[place] ^= flip;
            prop_assert!(decode(&file).is_none());
        }
    }
}
