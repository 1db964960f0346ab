//! Counting what goes over the network.

use std::sync::{Arc, Mutex, PoisonError};

/// What a [`WebClient`](super::WebClient) and its clones have done, for all their worlds and build caches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WebStats {
    /// Of the bodies of replies. What the disk cache answered is not counted.
    pub bytes_read: u64,
    /// With each retry and each redirect.
    pub requests: u64,
    /// Reads of a pack that were given up. Whatever needed one has done without it.
    pub failures: u64,
}

#[derive(Clone, Default)]
pub(super) struct WebTally(Arc<Mutex<WebStats>>);

impl WebTally {
    pub fn with<T>(&self, visit: impl FnOnce(&mut WebStats) -> T) -> T {
        visit(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
