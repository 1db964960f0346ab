//! Packs in the cache folder, which hold what has been built from large files.

use std::sync::Arc;

use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::{OutputFile, cache_folder};
use tempfile::TempDir;

use super::{Pack, PackWriter};

/// A cache of up to this size is checked whole as it opens, which takes under a second.
const CHECKED_BYTES: u64 = 512 << 20;
const STAMP_ENTRY: &str = "stamp";

/// Which cache is wanted.
#[derive(Clone, Copy)]
pub(crate) struct CacheKey {
    /// Of the files' paths. It names the cache, so that an edit to them replaces it.
    pub name: u64,
    /// Of their versions, and of all else that it is built from.
    pub stamp: u64,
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

    /// Has `build` fill the cache of `what`, unless that was done since its files last changed.
    pub fn cached(
        what: &'static str,
        key: CacheKey,
        build: impl FnOnce(&mut PackWriter<'_, '_>) -> Result<()>,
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
        super::write(&path, |writer| {
            writer.add(STAMP_ENTRY, &stamp)?;
            build(writer)
        })?;
        let cause = "another program replaced it as it was made; try again";
        let pack = Some(Pack::open(&path)?).filter(is_current).ok_or(cause).in_file(&path)?;
        Ok(Self { pack: pack.into(), home })
    }

    pub fn read(&self, entry: &str) -> Result<Vec<u8>> {
        self.pack.read(entry).inspect_err(|_| {
            if let Home::Cache(what) = self.home
                && std::fs::remove_file(self.pack.path()).is_ok()
            {
                log::warn!("the {what}'s cache is damaged, and is made again at the next start");
            }
        })
    }
}
