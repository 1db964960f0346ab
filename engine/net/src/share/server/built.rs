//! The server's built results, and the leases by which only one machine builds each.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use rainshadow_core::built::{BuildKey, record};
use rainshadow_core::fs::trim_folder;
use tempfile::NamedTempFile;
use tokio::sync::Notify;

use super::refusal::{HttpAnswer, header, refuse};
use crate::share::folder::SealedFolder;
use crate::share::limits::ShareLimits;
use crate::share::lock;
use crate::share::name::SharedName;
use crate::share::protocol::BUILDER_HEADER;
use crate::token::Token;

const MAX_CLAIMS: usize = 4096;
/// How long a claim waits for another machine's, before it is told to ask again.
const CLAIM_WAIT: Duration = Duration::from_secs(1);
/// The shelf is trimmed whenever this share of its budget has been added.
const TRIMS_PER_BUDGET: u64 = 16;
/// The least that a file takes on a disk.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct BuiltShelf {
    home: SealedFolder,
    limits: ShareLimits,
    /// Who is building each, and until when that is believed.
    claims: Mutex<HashMap<BuildKey, (Token, Instant)>>,
    released: Notify,
    /// The bytes that may be added before the next trimming. Holding it keeps one record in memory at a time.
    slack: Mutex<u64>,
}

fn name(key: BuildKey) -> SharedName {
    SharedName::new(&format!("built/{key}")).expect("it is a plain name")
}

fn builder(headers: &HeaderMap) -> HttpAnswer<Token> {
    let builder = header(headers, BUILDER_HEADER).and_then(Token::parse);
    builder.ok_or_else(|| refuse(StatusCode::BAD_REQUEST, "a claim has to name its builder"))
}

impl BuiltShelf {
    pub fn new(home: SealedFolder, limits: ShareLimits) -> Self {
        Self { home, limits, claims: Mutex::default(), released: Notify::new(), slack: 0.into() }
    }

    pub fn open(&self, key: BuildKey) -> std::io::Result<Option<(File, Metadata)>> {
        self.home.open(&name(key))
    }

    /// It does not wait for the disk: a record that a power cut damages fails its checksum, and is built again.
    pub fn put(&self, key: BuildKey, upload: NamedTempFile) -> HttpAnswer<()> {
        let mut slack = lock(&self.slack);
        let bytes = std::fs::read(&upload)?;
        record::check(key, &bytes).map_err(|cause| refuse(StatusCode::BAD_REQUEST, cause))?;
        self.home.place(&name(key), upload.into_temp_path())?;
        *slack = slack.checked_sub(BLOCK_BYTES.max(bytes.len() as u64)).unwrap_or_else(|| {
            let step = self.limits.built_bytes / TRIMS_PER_BUDGET;
            trim_folder(&self.home.root().join("built"), self.limits.built_bytes - step);
            step
        });
        lock(&self.claims).remove(&key);
        self.released.notify_waiters();
        Ok(())
    }

    /// Answers 200 if it has been built, 201 if the caller is to build it, and 409 if another still is.
    pub async fn claim(&self, key: BuildKey, headers: &HeaderMap) -> HttpAnswer {
        let (builder, deadline) = (builder(headers)?, tokio::time::Instant::now() + CLAIM_WAIT);
        loop {
            let released = self.released.notified();
            let status = self.try_claim(key, builder)?;
            if status != StatusCode::CONFLICT
                || tokio::time::timeout_at(deadline, released).await.is_err()
            {
                return Ok(status.into_response());
            }
        }
    }

    fn try_claim(&self, key: BuildKey, builder: Token) -> HttpAnswer<StatusCode> {
        let (now, mut claims) = (Instant::now(), lock(&self.claims));
        claims.retain(|_, (_, end)| *end > now);
        if self.home.metadata(&name(key))?.is_some() {
            return Ok(StatusCode::OK);
        }
        if claims.get(&key).is_some_and(|(holder, _)| *holder != builder) {
            return Ok(StatusCode::CONFLICT);
        }
        if claims.len() < MAX_CLAIMS {
            claims.insert(key, (builder, now + self.limits.lease));
        }
        Ok(StatusCode::CREATED)
    }

    pub fn release(&self, key: BuildKey, headers: &HeaderMap) -> HttpAnswer {
        let builder = builder(headers)?;
        lock(&self.claims).retain(|claimed, (holder, _)| (*claimed, *holder) != (key, builder));
        self.released.notify_waiters();
        Ok(StatusCode::NO_CONTENT.into_response())
    }
}
