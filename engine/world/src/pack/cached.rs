//! Packs in the cache folder, which hold what has been built from large files.

use std::rc::Rc;
use std::sync::Arc;

use rainshadow_core::built::record::MAX_SHARED_BYTES;
use rainshadow_core::built::{BuildKey, is_sharing};
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::{OutputFile, cache_folder};
use tempfile::TempDir;

use super::{Pack, PackWriter};

/// A cache of up to this size is checked whole as it opens, which takes under a second.
const CHECKED_BYTES: u64 = 512 << 20;
const STAMP_ENTRY: &str = "stamp";

/// Which cache is wanted.
#[derive(Clone)]
pub(crate) struct CacheKey {
    /// Of the files' paths. It names the cache, so that an edit to them replaces it.
    pub name: u64,
    /// Of their versions, and of all else that it is built from.
    pub stamp: u64,
    /// Hashes their contents and all else, so that it is the same on every machine.
    pub contents: Rc<dyn Fn() -> Option<BuildKey>>,
}

impl CacheKey {
    /// It reads all of the files, so it is worked out only for a shared store. `what` names the format too.
    fn shared(&self, what: &str) -> Option<BuildKey> {
        let contents = is_sharing().then(&*self.contents)??;
        let release = env!("CARGO_PKG_VERSION");
        Some(BuildKey::of([what.as_bytes(), release.as_bytes(), contents.bytes()]))
    }
}

/// A cache as one built result. It is absent if that would be too large to share.
fn flatten(pack: &Pack) -> Option<Vec<u8>> {
    fits_a_store(pack).then_some(())?;
    let names = pack.names_in_order().into_iter().filter(|name| *name != STAMP_ENTRY);
    let mut to = Writer::default();
    for name in names {
        to.text(name);
        to.list(&pack.read(name).ok()?);
    }
    Some(to.0)
}

fn fits_a_store(pack: &Pack) -> bool {
    pack.path().metadata().is_ok_and(|file| file.len() <= MAX_SHARED_BYTES)
}

fn flat_entries(bytes: &[u8]) -> Parsed<Vec<(String, &[u8])>> {
    let (mut from, mut entries) = (Reader(bytes), Vec::new());
    while !from.0.is_empty() {
        entries.push((from.text()?, from.bytes()?));
    }
    Ok(entries)
}

/// A pack with pages or tiles in it, and where that is kept.
pub(super) struct BuiltPack {
    pub pack: Arc<Pack>,
    home: Home,
}

enum Home {
    WorldPack,
    /// With what it holds, as a message names it.
    Cache(&'static str),
    /// The cache cannot be written. The folder goes when this does.
    Temporary {
        _folder: TempDir,
    },
}

impl BuiltPack {
    pub fn of_world(pack: Arc<Pack>) -> Self {
        Self { pack, home: Home::WorldPack }
    }

    /// Has `build` fill the cache of `what`, unless that was done since its files last changed, here
    /// or on a machine that shares what it builds.
    pub fn cached(
        what: &'static str,
        key: CacheKey,
        mut build: impl FnMut(&mut PackWriter<'_, '_>) -> Result<()>,
    ) -> Result<Self> {
        let (path, stamp) = (
            cache_folder().join(format!("{what}-{:016x}.pack", key.name)),
            key.stamp.to_le_bytes(),
        );
        let is_current = |pack: &Pack| pack.read(STAMP_ENTRY).is_ok_and(|old| old == stamp);
        let is_sound = |pack: &Pack| {
            path.metadata().is_ok_and(|file| file.len() > CHECKED_BYTES) || pack.verify().is_ok()
        };
        if let Some(pack) = Pack::open(&path).ok().filter(is_current).filter(is_sound) {
            if let Some(shared) = fits_a_store(&pack).then(|| key.shared(what)).flatten() {
                shared.offer(|| flatten(&pack));
            }
            return Ok(Self { pack: pack.into(), home: Home::Cache(what) });
        }
        let writable = std::fs::create_dir_all(cache_folder())
            .in_file(cache_folder())
            .and_then(|()| OutputFile::check(&path));
        let (path, home) = match writable {
            Ok(_) => (path, Home::Cache(what)),
            Err(error) => {
                log::warn!("cannot cache the {what}, so it is cut up at every start: {error}");
                let folder = tempfile::tempdir().in_file(std::env::temp_dir())?;
                (folder.path().join(what), Home::Temporary { _folder: folder })
            }
        };
        let write = |fill: &mut dyn FnMut(&mut PackWriter<'_, '_>) -> Result<()>| {
            super::write(&path, |writer| {
                writer.add(STAMP_ENTRY, &stamp)?;
                fill(writer)
            })
        };
        let mut is_built = false;
        // It fails with no error if the cache is sound but cannot be shared.
        let build_flat = || {
            write(&mut build).map_err(Some)?;
            is_built = true;
            Pack::open(&path).ok().filter(is_current).as_ref().and_then(flatten).ok_or(None)
        };
        match key.shared(what).map(|key| key.shared(|flat| flat_entries(flat).is_ok(), build_flat))
        {
            None => write(&mut build)?,
            Some(Err(Some(error))) => return Err(error),
            Some(Ok(flat)) if !is_built => {
                let entries = flat_entries(&flat).in_file(&path)?;
                write(&mut |to| entries.iter().try_for_each(|(name, bytes)| to.add(name, bytes)))?;
            }
            Some(_) => {}
        }
        let cause = "another program replaced it as it was made; try again";
        let pack = Some(Pack::open(&path)?).filter(is_current).ok_or(cause).in_file(&path)?;
        Ok(Self { pack: pack.into(), home })
    }

    pub fn read(&self, entry: &str) -> Result<Vec<u8>> {
        self.noting_damage(self.pack.read(entry))
    }

    /// Passes on what a read gave.
    pub fn noting_damage<T>(&self, read: Result<T>) -> Result<T> {
        read.inspect_err(|_| {
            if let Home::Cache(what) = self.home
                && std::fs::remove_file(self.pack.path()).is_ok()
            {
                log::warn!("the {what}'s cache is damaged, and is made again at the next start");
            }
        })
    }
}
