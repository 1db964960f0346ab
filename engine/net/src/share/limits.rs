//! How much a server takes, and how long either end waits. `docs/limits.md` states them.

use std::time::Duration;

pub(super) const MAX_FILES: usize = 50_000;
pub(super) const MAX_FILE_BYTES: u64 = 16 << 30;
pub(super) const MAX_FOLDER_BYTES: u64 = 64 << 30;
pub(super) const MAX_LISTING_BYTES: u64 = 64 << 20;
pub(super) const MAX_UPLOAD_BYTES: u64 = 256 << 20;
/// How long a request for news is held open if there is none.
pub(super) const POLL_TIME: Duration = Duration::from_secs(10);
/// Either end gives up on a transfer that is slower.
const LEAST_BYTES_A_SECOND: u32 = 8 << 10;

/// The longest that so many bytes may take.
pub(super) fn transfer_time(bytes: u64) -> Duration {
    Duration::from_secs(bytes) / LEAST_BYTES_A_SECOND
}

/// The limits that tests lower, in order to reach them.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs)]
pub struct ShareLimits {
    pub files: usize,
    pub connections: usize,
    /// From one address other than loopback.
    pub connections_each: usize,
    /// From one address. It may save up five seconds' worth.
    pub requests_a_second: u32,
    /// How long a connection may be idle, or fall behind the least rate.
    pub patience: Duration,
    /// How long a claim to build something lasts unless it is renewed.
    pub lease: Duration,
    pub built_bytes: u64,
}

impl Default for ShareLimits {
    fn default() -> Self {
        Self {
            files: MAX_FILES,
            connections: 400,
            connections_each: 64,
            requests_a_second: 2000,
            patience: Duration::from_secs(15),
            lease: Duration::from_secs(6),
            built_bytes: 4 << 30,
        }
    }
}
