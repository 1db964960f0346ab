//! The version of each file of the folder. A file is hashed again only when its stamp has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io::{Error, ErrorKind, Result};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use rainshadow_core::error::printable;
use tokio::sync::watch;

use crate::share::folder::{FileStamp, SealedFolder};
use crate::share::limits::MAX_FILE_BYTES;
use crate::share::listing::{FileListing, ListedFile, check_folder};
use crate::share::lock;
use crate::share::name::SharedName;
use crate::share::version::{FileVersion, StoredVersion};

/// The coarsest clock of a file system. A second save within it may leave the stamp as it was, so a
/// file that is newer, and is small enough to be saved that fast, is hashed at every scan.
const CLOCK_STEP: Duration = Duration::from_secs(2);
const QUICKLY_SAVED_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct IndexedFile {
    pub listed: ListedFile,
    pub stamp: FileStamp,
    is_settled: bool,
}

/// The folder as one scan found it.
pub(super) struct FolderScan {
    pub files: BTreeMap<SharedName, IndexedFile>,
    pub listing: Bytes,
    /// Of the listing.
    pub version: FileVersion,
}

impl FolderScan {
    fn of(files: BTreeMap<SharedName, IndexedFile>) -> Arc<Self> {
        let listed = files.iter().map(|(name, file)| (name.clone(), file.listed));
        let listing = FileListing::new(listed.collect()).encode();
        Self { files, version: FileVersion::of(&listing), listing: listing.into() }.into()
    }
}

pub(super) struct FileIndex {
    pub folder: SealedFolder,
    pub latest: watch::Sender<Arc<FolderScan>>,
    most_files: usize,
    /// When the last scan began, and what it warned of. Whoever scans or changes the folder holds it,
    /// so that no scan can publish what an upload has since replaced.
    turn: Mutex<(Instant, BTreeSet<String>)>,
}

impl FileIndex {
    pub fn new(folder: SealedFolder, most_files: usize) -> Result<Self> {
        let latest = watch::Sender::new(FolderScan::of(BTreeMap::new()));
        let index = Self { folder, latest, most_files, turn: (Instant::now(), [].into()).into() };
        warn_of_new(&mut lock(&index.turn).1, index.scan()?);
        Ok(index)
    }

    pub fn current(&self) -> Arc<FolderScan> {
        self.latest.borrow().clone()
    }

    /// Takes in all that was saved before this call. If the folder cannot be listed, the last scan stays.
    pub fn refresh(&self) {
        let (asked, mut turn) = (Instant::now(), lock(&self.turn));
        if turn.0 <= asked {
            turn.0 = Instant::now();
            let stays = |error| vec![format!("edits are not being shared: {error}")];
            warn_of_new(&mut turn.1, self.scan().unwrap_or_else(stays));
        }
    }

    /// Has `work` write the file `name`, and publishes the result.
    pub fn change<T>(&self, name: &SharedName, work: impl FnOnce() -> T) -> T {
        let _turn = lock(&self.turn);
        let (outcome, before) = (work(), self.current());
        if let Ok(Some(file)) = self.hash(name) {
            let mut files = before.files.clone();
            files.insert(name.clone(), file);
            self.latest.send_replace(FolderScan::of(files));
        }
        outcome
    }

    /// Returns its warnings.
    fn scan(&self) -> Result<Vec<String>> {
        let (before, mut walk) = (self.current(), self.folder.walk(self.most_files)?);
        let sizes = walk.files.values().map(Metadata::len);
        let sizes = sizes.map(|size| if size > MAX_FILE_BYTES { 0 } else { size });
        check_folder(sizes, self.most_files).map_err(Error::other)?;
        let mut files = BTreeMap::new();
        for (name, found) in walk.files {
            let known = before.files.get(&name).copied();
            let is_current =
                known.is_some_and(|known| known.is_settled && known.stamp == FileStamp::of(&found));
            let file = match if is_current { Ok(known) } else { self.hash(&name) } {
                Ok(file) => file,
                Err(error) if error.kind() == ErrorKind::ResourceBusy => known,
                Err(error) => {
                    walk.skipped.push(format!("`{name}` cannot be shared: {error}"));
                    None
                }
            };
            files.extend(file.map(|file| (name, file)));
        }
        if files != before.files {
            self.latest.send_replace(FolderScan::of(files));
        }
        Ok(walk.skipped)
    }

    fn hash(&self, name: &SharedName) -> Result<Option<IndexedFile>> {
        let Some((file, found)) = self.folder.open(name)? else { return Ok(None) };
        let (size, stamp) = (found.len(), FileStamp::of(&found));
        if size > MAX_FILE_BYTES {
            return Err(Error::other(format!("it is over {} GiB", MAX_FILE_BYTES >> 30)));
        }
        let age = found.modified().ok().and_then(|time| time.elapsed().ok());
        let is_settled = size > QUICKLY_SAVED_BYTES || age.is_none_or(|age| age > CLOCK_STEP);
        let listed = ListedFile { size, sha256: StoredVersion(FileVersion::read(&file)?) };
        if FileStamp::of(&file.metadata()?) != stamp {
            return Err(ErrorKind::ResourceBusy.into());
        }
        Ok(Some(IndexedFile { listed, stamp, is_settled }))
    }
}

fn warn_of_new(known: &mut BTreeSet<String>, warnings: Vec<String>) {
    let new = warnings.iter().filter(|warning| !known.contains(*warning));
    new.for_each(|warning| log::warn!("{}", printable(warning)));
    *known = warnings.into_iter().collect();
}
