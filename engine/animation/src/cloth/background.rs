//! Work that no frame waits for. It has threads of its own, as a frame's parallel loops would
//! otherwise queue behind it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = ThreadPoolBuilder::new().num_threads(cores.div_ceil(2).min(4));
    pool.thread_name(|number| format!("cloth {number}")).build().ok()
});

/// It comes to hold the work's result, or none if that failed.
pub type Promised<T> = Arc<OnceLock<Option<T>>>;

/// The work is skipped if nothing wants it by the time that its turn comes.
pub fn start<T: Send + Sync + 'static>(
    work: impl FnOnce() -> Option<T> + Send + 'static,
) -> Promised<T> {
    let promised = Promised::default();
    let wanted = Arc::downgrade(&promised);
    let job = move || {
        if let Some(promised) = wanted.upgrade() {
            _ = promised.set(catch_unwind(AssertUnwindSafe(work)).ok().flatten());
        }
    };
    match &*POOL {
        Some(pool) => pool.spawn_fifo(job),
        None => job(),
    }
    promised
}
