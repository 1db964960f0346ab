//! One pack at an address, with a circuit breaker.
//!
//! A pack is known by its header, which holds the checksum of all that follows. `ETag`s and dates only say
//! when to look at that again, as mirrors of one file differ in them and some servers have neither.
//!
//! Once a read has been given up, later ones fail at once, so that no caller waits out the retries again.
//! A task then asks for the header, ever more seldom, until the same pack is back.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rainshadow_core::codec::Reader;
use rainshadow_world::views::packs::{HEADER_BYTES, PackExtent, RemotePack};

use super::cache::{WebCache, WebCacheKey};
use super::error::{WebErrorKind, WebFault};
use super::ranges::{RangeReply, WebValidator, check_start};
use super::retry::pause_after;
use super::transport::WebResource;
use crate::runtime::{runtime, wait_for};

const REPLACED: &str = "the pack has been replaced on its server; open it again to get the new one";
/// How many mirrors' validators are remembered.
const MAX_VALIDATORS: usize = 16;

#[derive(Default)]
struct PackHealth {
    /// Why no read is tried.
    outage: Option<String>,
    /// Those that have been seen with its header, the latest first.
    validators: Vec<WebValidator>,
}

pub(super) struct WebPack {
    own: Weak<Self>,
    address: String,
    resource: Arc<WebResource>,
    cache: Arc<WebCache>,
    header: Vec<u8>,
    length: u64,
    health: Mutex<PackHealth>,
}

fn read(resource: &Arc<WebResource>, range: Range<u64>) -> Result<RangeReply, WebFault> {
    let resource = resource.clone();
    wait_for(async move { resource.read_range(range, resource.transport.settings.retries).await })
}

impl WebPack {
    /// If its server is away, it is the pack that was last seen there.
    pub fn open(
        address: String,
        resource: WebResource,
        cache: Arc<WebCache>,
    ) -> Result<Arc<Self>, WebFault> {
        // With its query, which may be what chooses the pack.
        let key = WebCacheKey::of(&[b"header", resource.url.as_str().as_bytes()]);
        let (resource, mut validators, mut outage) = (Arc::new(resource), Vec::new(), None);
        let (header, length) = match read(&resource, 0..HEADER_BYTES) {
            Ok(RangeReply { bytes, validator }) => {
                check_start(&bytes)?;
                let length = validator.length;
                cache.put(key, &[&length.to_le_bytes(), &bytes[..]].concat());
                validators.push(validator);
                (bytes, length)
            }
            Err(fault) if fault.kind == WebErrorKind::Unavailable => {
                let Some(record) = cache.get(key, 8 + HEADER_BYTES) else { return Err(fault) };
                let mut from = Reader(&record);
                let length = from.get().map_err(|_| fault.clone())?;
                outage = Some(fault.cause);
                (from.0.to_vec(), length)
            }
            Err(fault) => return Err(fault),
        };
        let health = Mutex::new(PackHealth { outage: None, validators });
        let pack = Arc::new_cyclic(|own| Self {
            own: own.clone(),
            address,
            resource,
            cache,
            header,
            length,
            health,
        });
        outage.into_iter().for_each(|cause| pack.cut_off(cause));
        Ok(pack)
    }

    fn health(&self) -> MutexGuard<'_, PackHealth> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Without the query or the offset, so that a fresh signature, or a new version of the pack in which
    /// the entry has not changed, finds it too.
    fn key(&self, name: &str, PackExtent { checksum, length, .. }: PackExtent) -> WebCacheKey {
        let (checksum, length) = (checksum.to_le_bytes(), length.to_le_bytes());
        WebCacheKey::of(&[self.address.as_bytes(), name.as_bytes(), &checksum, &length])
    }

    fn is_own(&self, start: &RangeReply) -> bool {
        start.bytes == self.header && start.validator.length == self.length
    }

    fn confirm(&self) -> Result<(), String> {
        let start = read(&self.resource, 0..HEADER_BYTES).map_err(|fault| fault.cause)?;
        self.is_own(&start).then_some(()).ok_or_else(|| REPLACED.into())
    }

    fn download(&self, range: Range<u64>) -> Result<Vec<u8>, String> {
        let RangeReply { bytes, validator } =
            read(&self.resource, range.clone()).map_err(|fault| fault.cause)?;
        if !self.health().validators.contains(&validator) {
            self.confirm()?;
            let validators = &mut self.health().validators;
            validators.truncate(MAX_VALIDATORS - 1);
            validators.insert(0, validator);
        }
        let is_whole = bytes.len() as u64 == range.end - range.start;
        is_whole.then_some(bytes).ok_or_else(|| "the server has only a part of the pack".into())
    }

    fn guarded<T>(&self, work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        let outage = self.health().outage.clone();
        let outcome = outage.map_or_else(|| work().inspect_err(|it| self.cut_off(it.clone())), Err);
        let tally = &self.resource.transport.settings.tally;
        outcome.inspect_err(|_| tally.with(|stats| stats.failures += 1))
    }

    fn cut_off(&self, cause: String) {
        let outage = &mut self.health().outage;
        if outage.is_none() {
            log::warn!("{}: {cause}. Meanwhile only what is cached can be read", self.address);
            *outage = Some(cause);
            runtime().spawn(watch(self.own.clone()));
        }
    }
}

async fn watch(pack: Weak<WebPack>) {
    for failures in 1.. {
        tokio::time::sleep(pause_after(failures)).await;
        let Some(pack) = pack.upgrade() else { return };
        let Ok(start) = pack.resource.read_range(0..HEADER_BYTES, 0).await else { continue };
        if pack.is_own(&start) {
            log::info!("{}: it can be read again", pack.address);
            pack.health().outage = None;
            return;
        }
        if pack.health().outage.replace(REPLACED.into()).is_none_or(|was| was != REPLACED) {
            log::warn!("{}: {REPLACED}", pack.address);
        }
    }
}

impl RemotePack for WebPack {
    fn address(&self) -> &str {
        &self.address
    }

    fn length(&self) -> u64 {
        self.length
    }

    fn header(&self) -> &[u8] {
        &self.header
    }

    fn fetch(&self, range: Range<u64>) -> Result<Vec<u8>, String> {
        self.guarded(|| self.download(range))
    }

    fn cached(&self, name: &str, extent: PackExtent) -> Option<Vec<u8>> {
        self.cache.get(self.key(name, extent), extent.length)
    }

    fn keep(&self, name: &str, extent: PackExtent, bytes: &[u8]) {
        self.cache.put(self.key(name, extent), bytes);
    }

    fn check_unchanged(&self) -> Result<(), String> {
        self.guarded(|| self.confirm())
    }

    fn is_cut_off(&self) -> bool {
        self.health().outage.is_some()
    }
}
