//! Work on another thread that a frame looks in on.

use std::sync::{Arc, Mutex, PoisonError};

pub(super) struct Job<T>(Arc<Mutex<Option<T>>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let slot = Arc::new(Mutex::new(None));
        let shared = Arc::clone(&slot);
        rayon::spawn(move || {
            let result = work();
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        });
        Self(slot)
    }

    /// Its result, once.
    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
