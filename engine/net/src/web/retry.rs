//! Trying again with exponential back-off and jitter, so that a server's clients do not return all at once.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::error::{WebErrorKind, WebFault};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);

/// From a half to the whole of a time that doubles with each failure.
pub(super) fn pause_after(failures: u32) -> Duration {
    let share = 0.5 + (RandomState::new().hash_one(failures) % 512) as f64 / 1024.0;
    (FIRST_PAUSE * (1 << failures.min(16))).min(LONGEST_PAUSE).mul_f64(share)
}

pub(super) struct Backoff {
    retries: u32,
    failures: u32,
}

impl Backoff {
    pub fn new(retries: u32) -> Self {
        Self { retries, failures: 0 }
    }

    /// Pauses before the next try, or gives the fault back if there is to be none.
    pub async fn after(&mut self, fault: WebFault) -> Result<(), WebFault> {
        if fault.kind != WebErrorKind::Unavailable || self.failures >= self.retries {
            return Err(fault);
        }
        let asked = fault.retry_after.unwrap_or_default().min(LONGEST_PAUSE);
        tokio::time::sleep(pause_after(self.failures).max(asked)).await;
        self.failures += 1;
        Ok(())
    }
}
