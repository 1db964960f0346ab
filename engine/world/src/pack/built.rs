//! Built results, such as fractures: bytes that are slow to make, and are addressed by a hash of their
//! inputs. A pack holds each once, and the cache folder keeps them for worlds that are not packed.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use rainshadow_core::codec::{Writer, decompress};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::cache_folder;
use xxhash_rust::xxh3::Xxh3;

use super::{Pack, PackWriter};

/// Of one result, before it is compressed.
const MAX_BYTES: u64 = 2 << 30;
/// A program's first write to the cache drops the oldest results beyond this.
const CACHE_BYTES: u64 = 1 << 30;

/// Names a built result on every machine: the 128-bit XXH3 of all that it is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BuildKey([u8; 16]);

impl BuildKey {
    /// The first input should say what is built. Packs store keys, so this can never change.
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = Xxh3::new();
        for input in inputs {
            hasher.update(&(input.len() as u64).to_le_bytes());
            hasher.update(input);
        }
        Self(hasher.digest128().to_be_bytes())
    }

    /// The key that has these [`Self::bytes`].
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// To store, or to be an input of another key.
    pub fn bytes(&self) -> &[u8; 16] {
        &self.0
    }

    fn entry(self) -> String {
        format!("built/{self}")
    }

    fn cache_path(self) -> PathBuf {
        cache_folder().join(self.entry())
    }

    /// Whether it has been built on this machine.
    pub fn is_cached(self) -> bool {
        self.cache_path().is_file()
    }

    /// What the cache folder has, or else what `build` makes, which is then kept there. A missing,
    /// damaged or unwritable cache only costs time.
    pub fn cached(self, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        static TRIMMED: Once = Once::new();
        let path = self.cache_path();
        // Each file is a pack of one entry, for its checksums and its whole-or-nothing writing.
        if let Ok(Some(bytes)) = Pack::open(&path).and_then(|pack| self.read_from(&pack)) {
            return Ok(bytes);
        }
        let (bytes, folder) = (build()?, cache_folder().join("built"));
        TRIMMED.call_once(|| trim(&folder, CACHE_BYTES));
        let saved = (std::fs::create_dir_all(&folder).in_file(&folder))
            .and_then(|()| super::write(&path, |writer| self.write_to(writer, bytes.clone())));
        if let Err(error) = saved {
            log::warn!("cannot cache what has been built: {error}");
        }
        Ok(bytes)
    }

    fn read_from(self, pack: &Pack) -> Result<Option<Vec<u8>>> {
        let entry = self.entry();
        let malformed =
            |cause| Error::file(pack.path(), format!("`{entry}` is malformed: {cause}"));
        let read = || decompress(&pack.read(&entry)?, MAX_BYTES).map_err(malformed);
        pack.has(&entry).then(read).transpose()
    }

    fn write_to(self, writer: &mut PackWriter<'_, '_>, bytes: Vec<u8>) -> Result<()> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::argument(
                "built result",
                format!("it is over {} GiB", MAX_BYTES >> 30),
            ));
        }
        writer.add(&self.entry(), &Writer(bytes).compressed())
    }
}

impl Display for BuildKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Keeps the newest files that fit in `budget`.
fn trim(folder: &Path, budget: u64) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files = Vec::from_iter(entries.filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    }));
    files.sort_unstable();
    let mut kept = 0;
    for (_, length, path) in files.into_iter().rev() {
        kept += length;
        if kept > budget {
            _ = std::fs::remove_file(path);
        }
    }
}

type Build = Box<dyn FnOnce() -> Result<Vec<u8>>>;

/// What a pack is to hold. Each is built as it is written, so only one is in memory at a time.
#[derive(Default)]
pub(crate) struct PendingBuilds(pub BTreeMap<BuildKey, Build>);

impl PendingBuilds {
    pub fn pack(self, writer: &mut PackWriter<'_, '_>) -> Result<()> {
        self.0.into_iter().try_for_each(|(key, build)| key.write_to(writer, build()?))
    }
}

/// The built results that come with a world. Any thread may read them.
#[derive(Clone, Default)]
pub struct BuiltResults {
    pub(crate) pack: Option<Arc<Pack>>,
    /// The small ones that were made as its files were read.
    pub(crate) shared: Arc<BTreeMap<BuildKey, Vec<u8>>>,
}

impl BuiltResults {
    /// It may wait for the disk.
    pub fn read(&self, key: BuildKey) -> Result<Option<Vec<u8>>> {
        match (self.shared.get(&key), &self.pack) {
            (None, Some(pack)) => key.read_from(pack),
            (shared, _) => Ok(shared.cloned()),
        }
    }

    /// Whether [`Self::read`] would find it.
    pub fn has(&self, key: BuildKey) -> bool {
        self.shared.contains_key(&key)
            || self.pack.as_ref().is_some_and(|pack| pack.has(&key.entry()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn keys_tell_where_one_input_ends() {
        let key = |inputs: &[&str]| BuildKey::of(inputs.iter().map(|input| input.as_bytes()));
        assert_ne!(key(&["ab", "c"]), key(&["a", "bc"]));
        // XXH3's published value for no input.
        assert_eq!(key(&[]).to_string(), "99aa06d3014798d86001c324468d497f");
    }

    #[test]
    fn trimming_keeps_the_newest() {
        let folder = tempfile::tempdir().unwrap();
        for age in 0..5 {
            let file = std::fs::File::create(folder.path().join(age.to_string())).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age)).unwrap();
        }
        trim(folder.path(), 250);
        let is_kept = [0, 1, 2, 3, 4].map(|age| folder.path().join(age.to_string()).exists());
        assert_eq!(is_kept, [true, true, false, false, false]);
    }
}
