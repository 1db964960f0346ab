//! One HTTP request to one resource: TLS, proxies, signing, redirects and the time limit.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, LOCATION};
use reqwest::{Certificate, Client, Method, Response, StatusCode, Url, redirect};

use super::address::WebAddress;
use super::bucket::S3Access;
use super::error::WebErrorKind::{Malformed, Unavailable, Unsuitable, Untrusted};
use super::error::WebFault;
use super::stats::WebTally;
use super::status::{broken, header_text, refusal};

const MAX_REDIRECTS: usize = 8;
/// In bytes a second. A body that is slower has stalled, even if it never quite stops.
const LEAST_RATE: u32 = 2048;

#[derive(Clone)]
pub(super) struct WebSettings {
    pub timeout: Duration,
    pub retries: u32,
    /// In PEM.
    pub trusted: Vec<Vec<u8>>,
    pub s3: S3Access,
    pub tally: WebTally,
}

/// Pools of connections, which are made when they are first needed.
pub(super) struct WebTransport {
    pub settings: WebSettings,
    /// By whether it uses TLS, and whether it goes to this machine.
    clients: [[OnceLock<Result<Client, WebFault>>; 2]; 2],
}

/// Something at an address.
pub(super) struct WebResource {
    pub transport: Arc<WebTransport>,
    pub url: Url,
    is_in_bucket: bool,
    /// Where its redirects last led, which spares later requests the detour.
    target: Mutex<Option<Url>>,
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

impl WebTransport {
    pub fn new(settings: WebSettings) -> Arc<Self> {
        Arc::new(Self { settings, clients: Default::default() })
    }

    pub fn resource(self: &Arc<Self>, address: &WebAddress) -> Result<WebResource, WebFault> {
        let (url, is_in_bucket) = match address {
            WebAddress::Http(url) => (url.clone(), false),
            WebAddress::S3 { bucket, key } => (self.settings.s3.url(bucket, key)?, true),
        };
        Ok(WebResource { transport: self.clone(), url, is_in_bucket, target: Mutex::default() })
    }

    fn client(&self, url: &Url) -> Result<Client, WebFault> {
        let (is_tls, is_local) = (url.scheme() == "https", is_loopback(url));
        let make = || {
            // It fails only if the host has chosen a provider, which then serves.
            #[allow(deprecated, reason = "the post-quantum provider needs a large C library")]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let mut builder = Client::builder()
                .user_agent(concat!("rainshadow/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none());
            for pem in &self.settings.trusted {
                let all = Certificate::from_pem_bundle(pem).ok().filter(|all| !all.is_empty());
                let cause = "a certificate that is to be trusted is not in PEM";
                builder = builder.tls_certs_merge(all.ok_or_else(|| Malformed.because(cause))?);
            }
            // Plain HTTP has to work on a machine that has no certificates.
            builder = if is_tls { builder } else { builder.tls_certs_only([]) };
            builder = if is_local { builder.no_proxy() } else { builder };
            builder.build().map_err(|error| Untrusted.because(broken(error).cause))
        };
        self.clients[usize::from(is_tls)][usize::from(is_local)].get_or_init(make).clone()
    }

    /// `bytes` have to be moved in that time too.
    async fn in_time<T>(
        &self,
        bytes: usize,
        work: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, WebFault> {
        let limit = self.settings.timeout + time_for(bytes);
        let late = |_| Unavailable.because(format!("the server did not answer in {limit:.1?}"));
        tokio::time::timeout(limit, work).await.map_err(late)?.map_err(broken)
    }

    /// Adds a reply's body to `bytes`, until that has `most` or the body ends. It grows only by what
    /// arrives, and keeps that even on failure.
    pub async fn receive(
        &self,
        response: &mut Response,
        bytes: &mut Vec<u8>,
        most: usize,
    ) -> Result<(), WebFault> {
        let (begun, before) = (tokio::time::Instant::now(), bytes.len());
        // Reading on to its end lets the connection be used again.
        while let Some(chunk) = self.in_time(0, response.chunk()).await? {
            self.settings.tally.with(|stats| stats.bytes_read += chunk.len() as u64);
            let room = most - bytes.len();
            bytes.extend_from_slice(&chunk[..chunk.len().min(room)]);
            if chunk.len() > room {
                break;
            }
            if begun.elapsed() > 2 * self.settings.timeout + time_for(bytes.len() - before) {
                return Err(Unavailable.because("the server is too slow"));
            }
        }
        Ok(())
    }

    /// The first bytes of a body that is not the one that was wanted.
    pub async fn glimpse(&self, response: &mut Response) -> Vec<u8> {
        let mut start = Vec::new();
        _ = self.receive(response, &mut start, 1024).await;
        start
    }
}

fn time_for(bytes: usize) -> Duration {
    Duration::from_secs(bytes as u64) / LEAST_RATE
}

impl WebResource {
    /// Gives a reply that is a success, or that says that a range lies beyond the end.
    pub async fn request(
        &self,
        method: Method,
        headers: &HeaderMap,
        body: &Bytes,
    ) -> Result<Response, WebFault> {
        let target = || self.target.lock().unwrap_or_else(PoisonError::into_inner);
        let known = target().clone();
        let (mut is_known, mut url) = (known.is_some(), known.unwrap_or_else(|| self.url.clone()));
        for _ in 0..=MAX_REDIRECTS {
            let fault = match self.send(&method, &url, headers, body).await {
                Ok(mut response) => {
                    let status = response.status();
                    if status.is_success() || status == StatusCode::RANGE_NOT_SATISFIABLE {
                        *target() = (url != self.url).then_some(url);
                        return Ok(response);
                    }
                    // A signature is for one address, and goes to no other.
                    let location = header_text(response.headers(), LOCATION)
                        .filter(|_| status.is_redirection() && !self.is_in_bucket);
                    if let Some(location) = location {
                        url = self.follow(&url, location)?;
                        continue;
                    }
                    let start = self.transport.glimpse(&mut response).await;
                    refusal(status, response.headers(), &start)
                }
                Err(fault) => fault,
            };
            // A redirect often leads to an address that is signed for a few minutes, or to one mirror.
            *target() = None;
            if !std::mem::take(&mut is_known) || fault.kind == Unavailable {
                return Err(fault);
            }
            url = self.url.clone();
        }
        Err(Unsuitable.because(format!("it is redirected more than {MAX_REDIRECTS} times")))
    }

    async fn send(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
        body: &Bytes,
    ) -> Result<Response, WebFault> {
        let WebSettings { s3, tally, .. } = &self.transport.settings;
        let mut request = (self.transport.client(url)?.request(method.clone(), url.clone()))
            .headers(headers.clone())
            .header(ACCEPT_ENCODING, "identity");
        if self.is_in_bucket {
            request = request.headers(s3.sign(method, url, body)?);
        }
        if !body.is_empty() {
            request = request.body(body.clone());
        }
        tally.with(|stats| stats.requests += 1);
        self.transport.in_time(body.len(), request.send()).await
    }

    fn follow(&self, from: &Url, location: &str) -> Result<Url, WebFault> {
        let refuse = |place| Err(Unsuitable.because(format!("it is redirected {place}")));
        let mut to = match from.join(location) {
            Ok(to) if matches!(to.scheme(), "http" | "https") => to,
            _ => return refuse("to something that is no http:// or https:// address"),
        };
        if from.scheme() == "https" && to.scheme() == "http" {
            return refuse("from https:// to http://");
        }
        if is_loopback(&to) && !is_loopback(from) {
            return refuse("from another machine to this one");
        }
        // A password goes only to the server that it was given for.
        if to.origin() == self.url.origin() {
            _ = (to.set_username(self.url.username()), to.set_password(self.url.password()));
        }
        Ok(to)
    }
}
