//! How a client connects.

use std::path::PathBuf;
use std::sync::Arc;

use rainshadow_core::progress::Progress;

/// How to connect to an asset server.
#[derive(Clone, Default)]
#[must_use]
pub struct ShareOptions {
    pub(super) cache: Option<PathBuf>,
    pub(super) refused: Option<PathBuf>,
    pub(super) builds_alone: bool,
    pub(super) progress: Progress,
}

impl ShareOptions {
    /// With the usual cache folder, and built results shared.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps mirrors and downloads in `folder`, and not in `shared` within the cache folder.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Keeps refused edits in `folder`, and not beside the mirrors.
    pub fn keep_refused_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { refused: Some(folder.into()), ..self }
    }

    /// Whether all that this program builds goes through the server, for as long as the client lives.
    pub fn share_builds(self, shares: bool) -> Self {
        Self { builds_alone: !shares, ..self }
    }

    /// Reports the first download by its name and the share done. It ends with a report of 1.
    pub fn progress(self, listener: impl Fn(&str, f32) + Send + Sync + 'static) -> Self {
        Self { progress: Progress(Some(Arc::new(listener))), ..self }
    }
}

impl std::fmt::Debug for ShareOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ShareOptions").field("cache", &self.cache).finish_non_exhaustive()
    }
}
