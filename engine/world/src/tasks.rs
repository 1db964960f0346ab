//! The threads that read and free, so that no frame has to.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// Our own, so that it does not matter whether the host runs one. Being static it is never
/// dropped, which would panic inside the host's.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(2)
        .thread_name("rainshadow-io")
        .build()
        .expect("a runtime with no drivers takes nothing from the system")
});

/// Runs `work`, which may wait for the disk, on another thread.
pub(crate) fn spawn_io(work: impl FnOnce() + Send + 'static) {
    RUNTIME.spawn_blocking(work);
}
