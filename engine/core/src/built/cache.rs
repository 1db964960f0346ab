//! Built results in the cache folder. A missing, damaged or unwritable cache only costs time.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Once;

use super::{BuildKey, record};
use crate::error::{InFile, Result};
use crate::fs::{cache_folder, replace_file, trim_folder};

/// A program's first write to the cache drops the oldest results beyond this.
const CACHE_BYTES: u64 = 1 << 30;

impl BuildKey {
    fn cache_path(self) -> PathBuf {
        cache_folder().join(format!("built/{self}"))
    }

    /// Whether it has been built on this machine.
    pub fn is_cached(self) -> bool {
        self.cache_path().is_file()
    }

    /// What the cache folder has, or another machine has shared, or else what `build` makes. It is then
    /// kept in that folder. A missing, damaged or unwritable cache only costs time.
    pub fn cached(self, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        self.cached_if(|_| true, build)
    }

    /// The same, but another machine's result has to pass `is_sound`.
    #[doc(hidden)]
    pub fn cached_if<E>(
        self,
        is_sound: impl Fn(&[u8]) -> bool,
        build: impl FnOnce() -> std::result::Result<Vec<u8>, E>,
    ) -> std::result::Result<Vec<u8>, E> {
        static TRIMMED: Once = Once::new();
        let path = self.cache_path();
        if let Some(result) = std::fs::read(&path).ok().and_then(|at| record::open(self, &at).ok())
        {
            self.offer(|| Some(&result));
            return Ok(result);
        }
        let (result, folder) = (self.shared(is_sound, build)?, cache_folder().join("built"));
        TRIMMED.call_once(|| trim_folder(&folder, CACHE_BYTES));
        let saved = (std::fs::create_dir_all(&folder).in_file(&folder)).and_then(|()| {
            replace_file(&path, |file| file.write_all(&record::seal(self, &result)).in_file(&path))
        });
        if let Err(error) = saved {
            log::warn!("cannot cache what has been built: {error}");
        }
        Ok(result)
    }
}
