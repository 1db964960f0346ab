//! The threads that read, build and free, so that no frame has to.

mod downloads;
mod pending;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub(crate) use downloads::{Downloads, goes_without, noting_miss, waiting, was_awaited};
pub use downloads::{Spawn, spawn_reading, without_waiting};
pub(crate) use pending::{PendingRead, ReadOutcome};

/// Our own, so that it does not matter whether the host runs one. Being static it is never
/// dropped, which would panic inside the host's.
static IO: LazyLock<Runtime> = LazyLock::new(|| runtime("rainshadow-io", 2));
/// Apart from the other, so that seconds of simplifying hold up no read.
static BUILDING: LazyLock<Runtime> = LazyLock::new(|| runtime("rainshadow-build", 1));
/// Each waits for one request, so this many are in flight at most.
static NETWORK: LazyLock<Runtime> = LazyLock::new(|| runtime("rainshadow-fetch", 8));

fn runtime(name: &str, threads: usize) -> Runtime {
    Builder::new_current_thread()
        .max_blocking_threads(threads)
        .thread_name(name)
        .build()
        .expect("a runtime with no drivers takes nothing from the system")
}

/// Runs `work`, which may wait for the disk, on another thread.
pub(crate) fn spawn_io(work: impl FnOnce() + Send + 'static) {
    IO.spawn_blocking(work);
}

/// Runs `work`, which may wait for the network, on another thread.
pub(crate) fn spawn_download(work: impl FnOnce() + Send + 'static) {
    NETWORK.spawn_blocking(work);
}

/// Runs `work`, which may compute for long, on another thread.
pub(crate) fn spawn_build(work: impl FnOnce() + Send + 'static) {
    BUILDING.spawn_blocking(work);
}
