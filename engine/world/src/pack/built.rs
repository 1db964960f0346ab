//! The built results of a pack, such as fractures. It holds each once, by the hash of its inputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use rainshadow_core::built::BuildKey;
use rainshadow_core::built::record::MAX_RESULT_BYTES;
use rainshadow_core::codec::{Writer, decompress};
use rainshadow_core::error::{Error, Result};

use super::{Pack, PackWriter};

fn entry(key: BuildKey) -> String {
    format!("built/{key}")
}

fn read_from(pack: &Pack, key: BuildKey) -> Result<Option<Vec<u8>>> {
    let entry = entry(key);
    let malformed = |cause| Error::file(pack.path(), format!("`{entry}` is malformed: {cause}"));
    let read = || decompress(&pack.read(&entry)?, MAX_RESULT_BYTES).map_err(malformed);
    pack.has(&entry).then(read).transpose()
}

fn write_to(writer: &mut PackWriter<'_, '_>, key: BuildKey, bytes: Vec<u8>) -> Result<()> {
    if bytes.len() as u64 > MAX_RESULT_BYTES {
        let cause = format!("it is over {} GiB", MAX_RESULT_BYTES >> 30);
        return Err(Error::argument("built result", cause));
    }
    writer.add(&entry(key), &Writer(bytes).compressed())
}

type Build = Box<dyn FnOnce() -> Result<Vec<u8>>>;

/// What a pack is to hold. Each is built as it is written, so only one is in memory at a time.
#[derive(Default)]
pub(crate) struct PendingBuilds(pub BTreeMap<BuildKey, Build>);

impl PendingBuilds {
    pub fn pack(self, writer: &mut PackWriter<'_, '_>) -> Result<()> {
        self.0.into_iter().try_for_each(|(key, build)| write_to(writer, key, build()?))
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
            (None, Some(pack)) => read_from(pack, key),
            (shared, _) => Ok(shared.cloned()),
        }
    }

    /// Whether [`Self::read`] would find it.
    pub fn has(&self, key: BuildKey) -> bool {
        self.shared.contains_key(&key)
            || self.pack.as_ref().is_some_and(|pack| pack.has(&entry(key)))
    }
}
