//! Work on another thread that a frame looks in on.

use std::sync::{Arc, Mutex, PoisonError};

use rainshadow_world::views::packs::spawn_reading;

pub(super) struct Job<T>(Arc<Mutex<Option<T>>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start_reading(|| (), |()| work())
    }

    /// `read` may be run again once what it needs has been downloaded. `finish` then runs once.
    pub fn start_reading<Read>(
        read: impl Fn() -> Read + Send + 'static,
        finish: impl FnOnce(Read) -> T + Send + 'static,
    ) -> Self {
        let slot = Arc::new(Mutex::new(None));
        let shared = Arc::clone(&slot);
        spawn_reading(rayon::spawn, read, move |read| {
            let result = finish(read);
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        });
        Self(slot)
    }

    /// Its result, once.
    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
