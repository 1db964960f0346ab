//! Sharing built results between machines. Like the cache folder, the stores are the whole program's,
//! because results are built on any thread, far from whoever opened the world.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::BuildKey;
use super::record::{self, MAX_SHARED_BYTES};

/// Somewhere that several machines keep [records](super::record), such as an asset server or a bucket.
///
/// Each call may wait for the network, but has to give up by itself. A store that is away only costs
/// time, so it reports its own failures and returns none.
pub trait SharedStore: Send + Sync {
    /// The record of `key`, of up to [`MAX_SHARED_BYTES`]. The caller checks it.
    fn get(&self, key: BuildKey) -> Option<Vec<u8>>;

    /// Whether it is known to lack the record, and would take it.
    fn wants(&self, key: BuildKey) -> bool;

    /// Replaces any record that it has.
    fn put(&self, key: BuildKey, record: &[u8]);

    /// Follows every `get`, once the result has been fetched or put, or has failed to build. A store
    /// that has others wait for the first builder lets them go on.
    fn release(&self, _key: BuildKey) {}
}

static STORES: Mutex<Vec<Arc<dyn SharedStore>>> = Mutex::new(Vec::new());
static BUILT: AtomicU64 = AtomicU64::new(0);
static FETCHED: AtomicU64 = AtomicU64::new(0);

fn stores() -> MutexGuard<'static, Vec<Arc<dyn SharedStore>>> {
    STORES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a store in use.
#[must_use]
pub struct Attachment(Arc<dyn SharedStore>);

/// Has every build of this program go through `store`, after any earlier stores.
pub fn attach(store: Arc<dyn SharedStore>) -> Attachment {
    stores().push(store.clone());
    Attachment(store)
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let mut stores = stores();
        if let Some(place) = stores.iter().position(|store| Arc::ptr_eq(store, &self.0)) {
            stores.remove(place);
        }
    }
}

/// Whether any store is attached.
pub fn is_sharing() -> bool {
    !stores().is_empty()
}

/// How this program came by the results that its cache folder lacked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildCounts {
    /// It made them itself.
    pub built: u64,
    /// Another machine had made them.
    pub fetched: u64,
}

/// Since this program started.
pub fn build_counts() -> BuildCounts {
    BuildCounts { built: BUILT.load(Relaxed), fetched: FETCHED.load(Relaxed) }
}

/// The stores that have been asked for a key. They are released even if the build panics.
struct Asked(BuildKey, Vec<Arc<dyn SharedStore>>);

impl Drop for Asked {
    fn drop(&mut self) {
        self.1.iter().for_each(|store| store.release(self.0));
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl BuildKey {
    /// What a store has, or else what `build` makes, which the stores are then given. A checksum does
    /// not show who made a record, so one from a store has to pass `is_sound` too.
    pub fn shared<E>(
        self,
        is_sound: impl Fn(&[u8]) -> bool,
        build: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let (stores, mut asked) = (stores().clone(), Asked(self, Vec::new()));
        for store in stores {
            let found = store.get(self);
            asked.1.push(store);
            let cause = match found.map(|found| record::open(self, &found)) {
                None => continue,
                Some(Ok(result)) if is_sound(&result) => {
                    FETCHED.fetch_add(1, Relaxed);
                    self.put_in(&asked.1[..asked.1.len() - 1], &result);
                    return Ok(result);
                }
                Some(Ok(_)) => "it is malformed".into(),
                Some(Err(cause)) => cause,
            };
            log::warn!("the shared result {self} is not used: {cause}");
        }
        let result = build()?;
        BUILT.fetch_add(1, Relaxed);
        self.put_in(&asked.1, &result);
        Ok(result)
    }

    /// Gives a result that this machine has had for some time to the stores that lack it.
    pub fn offer<R: AsRef<[u8]>>(self, result: impl FnOnce() -> Option<R>) {
        let mut stores = stores().clone();
        stores.retain(|store| store.wants(self));
        if let Some(result) = (!stores.is_empty()).then(result).flatten() {
            self.put_in(&stores, result.as_ref());
        }
    }

    fn put_in(self, stores: &[Arc<dyn SharedStore>], result: &[u8]) {
        let sealed = (!stores.is_empty()).then(|| record::seal(self, result));
        if let Some(sealed) = sealed.filter(|sealed| sealed.len() as u64 <= MAX_SHARED_BYTES) {
            stores.iter().for_each(|store| store.put(self, &sealed));
        }
    }
}
