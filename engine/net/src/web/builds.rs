//! The shared build cache in a bucket: one object for each built result, named by the hash of its inputs.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use rainshadow_core::built::record::MAX_SHARED_BYTES;
use rainshadow_core::built::{Attachment, BuildKey, SharedStore, attach};
use reqwest::Method;

use super::address::WebAddress;
use super::error::{WebErrorKind, WebFault};
use super::retry::Backoff;
use super::transport::WebTransport;
use crate::runtime::wait_for;

/// A result can always be built instead, so little time is spent on a store that does not answer.
const RETRIES: u32 = 1;
/// How long such a store is then left alone.
const REST: Duration = Duration::from_secs(60);

/// While this lives, what the program builds is first looked for at an address, and then stored there.
#[must_use = "the cache is used only until this is dropped"]
pub struct WebBuildCache {
    _attachment: Attachment,
}

impl std::fmt::Debug for WebBuildCache {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WebBuildCache").finish_non_exhaustive()
    }
}

struct WebBuildStore {
    folder: WebAddress,
    transport: Arc<WebTransport>,
    is_writable: AtomicBool,
    resting_until: Mutex<Option<Instant>>,
    denied: Once,
}

pub(super) fn attach_store(
    folder: WebAddress,
    transport: Arc<WebTransport>,
) -> Result<WebBuildCache, WebFault> {
    transport.resource(&folder)?;
    let is_writable =
        matches!(folder, WebAddress::S3 { .. }) && transport.settings.s3.has_credentials();
    let (is_writable, resting_until) = (is_writable.into(), Mutex::default());
    let store =
        WebBuildStore { folder, transport, is_writable, resting_until, denied: Once::new() };
    Ok(WebBuildCache { _attachment: attach(Arc::new(store)) })
}

impl WebBuildStore {
    /// The body of the reply. It is `None` if the store is away, which has then been said.
    fn ask(&self, method: Method, key: BuildKey, body: Bytes) -> Option<Result<Vec<u8>, WebFault>> {
        let resting_until = || self.resting_until.lock().unwrap_or_else(PoisonError::into_inner);
        let is_resting = |until: Option<Instant>| until.is_some_and(|until| Instant::now() < until);
        if is_resting(*resting_until()) {
            return None;
        }
        let resource = self.transport.resource(&self.folder.join(&key.to_string())).ok()?;
        let outcome = wait_for(async move {
            let (transport, mut backoff) = (&resource.transport, Backoff::new(RETRIES));
            let once = async || {
                let mut response =
                    resource.request(method.clone(), &Default::default(), &body).await?;
                let mut record = Vec::new();
                transport.receive(&mut response, &mut record, MAX_SHARED_BYTES as usize).await?;
                Ok(record)
            };
            loop {
                match once().await {
                    Err(fault) => backoff.after(fault).await?,
                    done => return done,
                }
            }
        });
        match outcome {
            Err(WebFault { kind, cause, .. })
                if !matches!(kind, WebErrorKind::NotFound | WebErrorKind::Denied) =>
            {
                if !is_resting(resting_until().replace(Instant::now() + REST)) {
                    self.warn(&cause, "results are built here meanwhile");
                }
                None
            }
            answer => Some(answer),
        }
    }

    fn warn(&self, cause: &str, effect: &str) {
        log::warn!("the build cache at {}: {cause}; {effect}", self.folder.shown());
    }
}

impl SharedStore for WebBuildStore {
    fn get(&self, key: BuildKey) -> Option<Vec<u8>> {
        let answer = self.ask(Method::GET, key, Bytes::new())?;
        // S3 also denies a missing key to whoever may not list the bucket, so other keys are still tried.
        if let Err(WebFault { kind: WebErrorKind::Denied, cause, .. }) = &answer {
            self.denied.call_once(|| self.warn(cause, "what it withholds is built here"));
        }
        answer.ok()
    }

    fn wants(&self, key: BuildKey) -> bool {
        self.is_writable.load(Relaxed)
            && self.ask(Method::HEAD, key, Bytes::new()).is_some_and(|answer| answer.is_err())
    }

    fn put(&self, key: BuildKey, record: &[u8]) {
        if self.is_writable.load(Relaxed)
            && let Some(Err(fault)) = self.ask(Method::PUT, key, Bytes::copy_from_slice(record))
            && self.is_writable.swap(false, Relaxed)
        {
            self.warn(&fault.cause, "what is built here is not shared");
        }
    }
}
