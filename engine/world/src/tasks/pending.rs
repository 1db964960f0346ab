//! A read that another thread will finish: a promise of bytes.

use std::sync::{Mutex, OnceLock, PoisonError};

/// The bytes, or why there are none.
pub(crate) type ReadOutcome = Result<Vec<u8>, String>;

#[derive(Default)]
pub(crate) struct PendingRead {
    outcome: OnceLock<ReadOutcome>,
    listeners: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl PendingRead {
    pub fn finish(&self, outcome: ReadOutcome) {
        _ = self.outcome.set(outcome);
        let listeners =
            std::mem::take(&mut *self.listeners.lock().unwrap_or_else(PoisonError::into_inner));
        listeners.into_iter().for_each(|listener| listener());
    }

    pub fn is_finished(&self) -> bool {
        self.outcome.get().is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.outcome.get().is_some_and(Result::is_err)
    }

    pub fn wait(&self) -> &ReadOutcome {
        self.outcome.wait()
    }

    /// Calls `listener` once it has finished. That may be on a thread that reads, so it must be brief.
    pub fn then(&self, listener: impl FnOnce() + Send + 'static) {
        let mut listeners = self.listeners.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_finished() {
            drop(listeners);
            listener();
        } else {
            listeners.push(Box::new(listener));
        }
    }
}
