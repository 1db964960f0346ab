//! The server as a store of built results. Whoever claims a result first builds it, and the others wait.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use rainshadow_core::built::record::MAX_SHARED_BYTES;
use rainshadow_core::built::{BuildKey, SharedStore};
use reqwest::{Method, StatusCode};
use tokio::task::JoinHandle;

use super::follower::FollowerSignals;
use super::link::ShareLink;
use crate::runtime::{runtime, wait_for};
use crate::share::error::ShareResult;
use crate::share::limits::transfer_time;
use crate::share::lock;
use crate::share::protocol::{BUILDER_HEADER, ShareResource};
use crate::token::Token;

/// Well within a claim's lease.
const RENEWAL_INTERVAL: Duration = Duration::from_millis(1500);
/// After this, it is built here too.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const LEAST_CLAIM_TIME: Duration = Duration::from_millis(20);

/// This program, which never waits for itself, however many clients it has.
static BUILDER: LazyLock<Token> = LazyLock::new(Token::random);
static CLAIMS_HELD: AtomicUsize = AtomicUsize::new(0);

/// It is renewed until it is dropped.
struct HeldClaim(JoinHandle<()>);

impl HeldClaim {
    fn new(link: ShareLink, key: BuildKey) -> Self {
        CLAIMS_HELD.fetch_add(1, SeqCst);
        Self(runtime().spawn(async move {
            loop {
                tokio::time::sleep(RENEWAL_INTERVAL).await;
                _ = claim(&link, Method::POST, key).await;
            }
        }))
    }
}

impl Drop for HeldClaim {
    fn drop(&mut self) {
        self.0.abort();
        CLAIMS_HELD.fetch_sub(1, SeqCst);
    }
}

async fn claim(link: &ShareLink, method: Method, key: BuildKey) -> ShareResult<StatusCode> {
    let request = link.request(method, &ShareResource::Claim(key));
    let answer = link.send(request.header(BUILDER_HEADER, BUILDER.to_hex()), Duration::ZERO).await;
    answer.map(|answer| answer.status())
}

pub(super) struct ServerStore {
    link: ShareLink,
    signals: Arc<FollowerSignals>,
    claims: Mutex<HashMap<BuildKey, HeldClaim>>,
}

impl ServerStore {
    pub fn new(link: ShareLink, signals: Arc<FollowerSignals>) -> Self {
        Self { link, signals, claims: Mutex::default() }
    }

    /// While the server is away it is not asked, so that no build waits for a timeout.
    fn ask<T: Send + 'static, F>(&self, work: impl FnOnce(ShareLink) -> F) -> Option<T>
    where
        F: Future<Output = ShareResult<T>> + Send + 'static,
    {
        self.signals.is_connected.load(SeqCst).then_some(())?;
        let outcome = wait_for(work(self.link.clone()));
        outcome.inspect_err(|error| log::warn!("a built result is not shared: {error}")).ok()
    }
}

impl SharedStore for ServerStore {
    fn get(&self, key: BuildKey) -> Option<Vec<u8>> {
        let (start, mut is_told) = (Instant::now(), false);
        loop {
            match self.ask(|link| async move { claim(&link, Method::POST, key).await })? {
                StatusCode::OK => break,
                StatusCode::CREATED => {
                    lock(&self.claims).insert(key, HeldClaim::new(self.link.clone(), key));
                    return None;
                }
                // Two machines that each held what the other waits for might never end.
                StatusCode::CONFLICT
                    if CLAIMS_HELD.load(SeqCst) == 0 && start.elapsed() < LONGEST_WAIT => {}
                _ => return None,
            }
            if !std::mem::replace(&mut is_told, true) {
                log::info!("waiting for what another machine is building");
            }
            std::thread::sleep(LEAST_CLAIM_TIME);
        }
        self.ask(|link| async move {
            let request = link.request(Method::GET, &ShareResource::Built(key));
            let answer = link.send(request, Duration::ZERO).await?;
            match answer.status() {
                StatusCode::OK => link.body(answer, MAX_SHARED_BYTES).await.map(Some),
                _ => Ok(None),
            }
        })?
    }

    fn wants(&self, key: BuildKey) -> bool {
        let status = self.ask(|link| async move {
            let request = link.request(Method::HEAD, &ShareResource::Built(key));
            Ok(link.send(request, Duration::ZERO).await?.status())
        });
        status == Some(StatusCode::NOT_FOUND)
    }

    fn put(&self, key: BuildKey, record: &[u8]) {
        let (time, record) = (transfer_time(record.len() as u64), Bytes::copy_from_slice(record));
        self.ask(|link| async move {
            let answer = link.send(link.put(&ShareResource::Built(key), record), time).await?;
            if answer.status().is_success() {
                Ok(())
            } else {
                Err(link.malformed(link.message(answer).await))
            }
        });
    }

    fn release(&self, key: BuildKey) {
        let was_held = lock(&self.claims).remove(&key).is_some();
        if was_held {
            self.ask(|link| async move { claim(&link, Method::DELETE, key).await });
        }
    }
}
