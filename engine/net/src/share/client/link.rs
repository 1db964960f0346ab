//! A client's requests. Each has a deadline, and reads no more than it expects.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rainshadow_core::error::{Error, InFile};
use reqwest::header::{CONTENT_LENGTH, IF_MATCH, IF_NONE_MATCH};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, timeout, timeout_at};

use super::address::ShareAddress;
use crate::share::error::{ShareError, ShareResult};
use crate::share::limits::{MAX_LISTING_BYTES, MAX_UPLOAD_BYTES, POLL_TIME, transfer_time};
use crate::share::listing::FileListing;
use crate::share::name::SharedName;
use crate::share::protocol::{ShareResource, VERSION, VERSION_HEADER};
use crate::share::version::FileVersion;

const CONNECT_TIME: Duration = Duration::from_secs(3);
/// How long a server may be silent, or fall behind the least rate.
const PATIENCE: Duration = Duration::from_secs(10);
/// It is less than the server's, so that no request meets a connection as that closes.
const IDLE_TIME: Duration = Duration::from_secs(5);
/// The wait after being told of too many requests, or of a file that is being written.
const BUSY_TIME: Duration = Duration::from_millis(100);
const MAX_MESSAGE_BYTES: u64 = 2048;

/// Why a server would not take an edit. Trying again would not help.
pub(super) enum EditRejection {
    Conflict,
    Other(String),
}

#[derive(Clone)]
pub(super) struct ShareLink {
    http: Client,
    pub address: Arc<ShareAddress>,
}

impl ShareLink {
    pub fn new(address: ShareAddress) -> ShareResult<Self> {
        // No TLS is spoken, but the builder wants a provider of it. A host's own stays.
        #[allow(deprecated, reason = "the post-quantum provider needs a large C library")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // The token goes to the server that the user named, and to no proxy or other host.
        let builder = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        let builder = builder.connect_timeout(CONNECT_TIME).pool_idle_timeout(IDLE_TIME);
        let http = builder.tls_certs_only([]).build();
        let http = http.map_err(|error| Error::argument(&address.origin, error))?;
        Ok(Self { http, address: address.into() })
    }

    pub fn away(&self, cause: impl ToString) -> ShareError {
        ShareError::Away { address: self.address.origin.clone(), cause: cause.to_string() }
    }

    pub fn malformed(&self, cause: impl ToString) -> ShareError {
        ShareError::Answer { address: self.address.origin.clone(), cause: cause.to_string() }
    }

    pub fn denied(&self) -> ShareError {
        ShareError::Token { address: self.address.origin.clone() }
    }

    fn lost(&self, error: &reqwest::Error) -> ShareError {
        let chain = std::iter::successors(Some(error as &dyn std::error::Error), |at| at.source());
        self.away(chain.last().unwrap_or(error))
    }

    pub fn request(&self, method: Method, resource: &ShareResource) -> RequestBuilder {
        let url = format!("{}{}", self.address.origin, resource.path());
        let request = self.http.request(method, url).header(VERSION_HEADER, VERSION);
        self.address
            .token
            .iter()
            .fold(request, |request, token| request.bearer_auth(token.to_hex()))
    }

    pub fn put(&self, resource: &ShareResource, bytes: Bytes) -> RequestBuilder {
        self.request(Method::PUT, resource).header(CONTENT_LENGTH, bytes.len()).body(bytes)
    }

    /// The server has `extra` time to answer. While it is busy, it is asked again.
    pub async fn send(&self, request: RequestBuilder, extra: Duration) -> ShareResult<Response> {
        let start = Instant::now();
        loop {
            let Some(request) = request.try_clone() else {
                return Err(self.malformed("it cannot be asked for that"));
            };
            let answer = timeout(PATIENCE + extra, request.send()).await;
            let answer = answer.map_err(|_| self.away("it does not answer"))?;
            let answer = answer.map_err(|error| self.lost(&error))?;
            match (answer.headers().get(VERSION_HEADER), answer.status().as_u16()) {
                // A proxy speaks for a server that is down.
                (None, 502..=504) => return Err(self.away(answer.status())),
                (None, _) => {
                    return Err(ShareError::NotAServer { address: self.address.origin.clone() });
                }
                (Some(version), _) if version != VERSION => {
                    return Err(self.malformed(format!(
                        "it speaks version {} of the protocol, but this release speaks {VERSION}",
                        String::from_utf8_lossy(version.as_bytes())
                    )));
                }
                (_, 401) => return Err(self.denied()),
                (_, 429 | 503) if start.elapsed() < PATIENCE => tokio::time::sleep(BUSY_TIME).await,
                (_, 408 | 429 | 503) => return Err(self.away(self.message(answer).await)),
                _ => return Ok(answer),
            }
        }
    }

    /// Copies a body of at most `limit` bytes.
    pub async fn copy(
        &self,
        mut answer: Response,
        limit: u64,
        mut to: impl AsyncWrite + Unpin,
    ) -> ShareResult<()> {
        let (mut deadline, mut total) = (Instant::now() + PATIENCE, 0);
        let promised = answer.content_length().unwrap_or(0);
        loop {
            if total.max(promised) > limit {
                return Err(self.malformed("it sent more than was expected"));
            }
            let chunk = timeout_at(deadline, answer.chunk()).await;
            let chunk = chunk.map_err(|_| self.away("it is too slow"))?;
            let Some(chunk) = chunk.map_err(|error| self.lost(&error))? else {
                return Ok(to.flush().await.in_file("the cache")?);
            };
            total += chunk.len() as u64;
            if total <= limit {
                to.write_all(&chunk).await.in_file("the cache")?;
            }
            deadline =
                (deadline + transfer_time(chunk.len() as u64)).min(Instant::now() + PATIENCE);
        }
    }

    pub async fn body(&self, answer: Response, limit: u64) -> ShareResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(answer, limit, &mut bytes).await.map(|()| bytes)
    }

    /// What the server says of a refusal.
    pub async fn message(&self, answer: Response) -> String {
        let status = answer.status();
        let text = self.body(answer, MAX_MESSAGE_BYTES).await.ok().filter(|text| !text.is_empty());
        text.map_or(status.to_string(), |text| String::from_utf8_lossy(&text).trim().into())
    }

    pub async fn greet(&self) -> ShareResult<()> {
        self.send(self.request(Method::HEAD, &ShareResource::Welcome), Duration::ZERO)
            .await
            .map(drop)
    }

    /// With a `known` listing it waits for another, and gives none if none has come in a while.
    pub async fn listing(&self, known: Option<FileVersion>) -> ShareResult<Option<ServerNews>> {
        let (request, wait) = match known {
            None => (self.request(Method::GET, &ShareResource::Listing), Duration::ZERO),
            Some(known) => {
                let request = self.request(Method::GET, &ShareResource::News);
                (request.header(IF_NONE_MATCH, known.to_tag()), POLL_TIME)
            }
        };
        let answer = self.send(request, wait).await?;
        match answer.status() {
            StatusCode::NOT_MODIFIED if known.is_some() => Ok(None),
            StatusCode::OK => {
                let bytes = self.body(answer, MAX_LISTING_BYTES).await?;
                let listing = FileListing::decode(&bytes)
                    .map_err(|cause| self.malformed(format!("its list of files: {cause}")))?;
                Ok(Some(ServerNews { listing, version: FileVersion::of(&bytes) }))
            }
            _ => Err(self.malformed(self.message(answer).await)),
        }
    }

    /// `base` is absent for a new file. It may be repeated if its answer was lost.
    pub async fn upload(
        &self,
        name: &SharedName,
        base: Option<FileVersion>,
        bytes: Bytes,
    ) -> ShareResult<Result<(), EditRejection>> {
        let size = bytes.len() as u64;
        if size > MAX_UPLOAD_BYTES {
            return Ok(Err(EditRejection::too_large()));
        }
        let request = self.put(&ShareResource::File(name.clone()), bytes);
        let request = match base {
            Some(base) => request.header(IF_MATCH, base.to_tag()),
            None => request.header(IF_NONE_MATCH, "*"),
        };
        let answer = match self.send(request, transfer_time(size)).await {
            Err(ShareError::Token { .. }) => {
                return Ok(Err(EditRejection::Other("an edit needs the server's token".into())));
            }
            answer => answer?,
        };
        Ok(match answer.status() {
            StatusCode::NO_CONTENT => Ok(()),
            StatusCode::PRECONDITION_FAILED => Err(EditRejection::Conflict),
            _ => Err(EditRejection::Other(self.message(answer).await)),
        })
    }
}

impl EditRejection {
    pub fn too_large() -> Self {
        Self::Other(format!("an upload is at most {} MiB", MAX_UPLOAD_BYTES >> 20))
    }
}

/// A listing, with the hash by which the server knows it.
pub(super) struct ServerNews {
    pub listing: FileListing,
    pub version: FileVersion,
}
