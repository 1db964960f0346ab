//! How addresses are opened.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rainshadow_core::fs::cache_folder;
use rainshadow_world::{FileInfo, OpenOptions, World};

use super::address::{WebAddress, without_secrets};
use super::bucket::S3Access;
use super::builds::{WebBuildCache, attach_store};
use super::cache::WebCache;
use super::error::{WebError, WebErrorKind};
use super::pack::WebPack;
use super::stats::WebStats;
use super::transport::{WebSettings, WebTransport};

const USUAL_BUDGET: u64 = 2 << 30;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(86_400);

/// Opens packs at `http://`, `https://` and `s3://` addresses. Its clones share its cache and its counts.
#[derive(Clone)]
#[must_use]
pub struct WebClient {
    settings: WebSettings,
    cache: Arc<WebCache>,
}

impl Default for WebClient {
    fn default() -> Self {
        let settings = WebSettings {
            timeout: Duration::from_secs(10),
            retries: 4,
            trusted: Vec::new(),
            s3: S3Access::from_env(),
            tally: Default::default(),
        };
        Self { settings, cache: WebCache::new(cache_folder().join("web"), USUAL_BUDGET).into() }
    }
}

impl WebClient {
    /// With 2 GiB of cache in the engine's cache folder, and [`S3Access::from_env`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps up to `budget` bytes of downloads in `folder`. With a budget of 0 it leaves the disk alone.
    pub fn cache(self, folder: impl Into<PathBuf>, budget: u64) -> Self {
        Self { cache: WebCache::new(folder.into(), budget).into(), ..self }
    }

    /// How long a server may be silent before a request is given up. It is 10 seconds by default.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout.min(LONGEST_TIMEOUT);
        self
    }

    /// How often a request is tried again if its server is unavailable. It is 4 by default.
    pub fn retries(mut self, retries: u32) -> Self {
        self.settings.retries = retries;
        self
    }

    /// Trusts the certificate authorities in `pem`, beside the system's.
    pub fn trust(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.settings.trusted.push(pem.into());
        self
    }

    /// How `s3://` addresses are reached, in place of what the environment says.
    pub fn s3(mut self, access: S3Access) -> Self {
        self.settings.s3 = access;
        self
    }

    /// Opens the pack at `address`, waiting for its indices and its base. The rest streams as from a local
    /// pack. Its world, and any override, can name only what is in the pack or in `options`.
    pub fn open(&self, address: &str, options: &OpenOptions) -> Result<World, WebError> {
        Ok(options.open_remote(self.pack(address)?)?)
    }

    /// Reads and checks the whole of the pack at `address`, past the cache, and describes it.
    pub fn inspect(&self, address: &str, options: &OpenOptions) -> Result<FileInfo, WebError> {
        Ok(options.inspect_remote(self.clone().cache("", 0).pack(address)?)?)
    }

    /// Shares built results, such as fractures and mesh levels, through `s3://BUCKET/FOLDER`. Without
    /// credentials, or at an `http://` or `https://` address, they are only read. It does not wait, and a store
    /// that fails only costs time.
    pub fn share_builds(&self, address: &str) -> Result<WebBuildCache, WebError> {
        (WebAddress::parse(address))
            .and_then(|folder| attach_store(folder, WebTransport::new(self.settings.clone())))
            .map_err(|fault| fault.at(&without_secrets(address)))
    }

    /// Since it was made.
    pub fn stats(&self) -> WebStats {
        self.settings.tally.with(|stats| *stats)
    }

    fn pack(&self, text: &str) -> Result<Arc<WebPack>, WebError> {
        let shown = without_secrets(text);
        let open = || {
            let address = WebAddress::parse(text)?;
            if matches!(&address, WebAddress::S3 { key, .. } if key.is_empty()) {
                return Err(WebErrorKind::Malformed.because("expected s3://BUCKET/KEY"));
            }
            let resource = WebTransport::new(self.settings.clone()).resource(&address)?;
            WebPack::open(shown.clone(), resource, self.cache.clone())
        };
        open().map_err(|fault| fault.at(&shown))
    }
}

impl std::fmt::Debug for WebClient {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WebClient").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
