//! The threads on which sockets are served. No caller has to be asynchronous, or to know of tokio.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// These only move and encrypt bytes, so a few serve any machine and leave its cores to the tick.
const MAX_THREADS: usize = 4;

pub(crate) fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Builder::new_multi_thread()
            .worker_threads(cores.min(MAX_THREADS))
            .thread_name("rainshadow-net")
            .enable_all()
            .build()
            .expect("the system refused to start threads")
    });
    &RUNTIME
}

/// Waits for `work`. Unlike `block_on`, it may be called on a thread of the host's own runtime.
pub(crate) fn wait_for<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let (sender, receiver) = std::sync::mpsc::sync_channel(1);
    runtime().spawn(async move { sender.send(work.await).ok() });
    receiver.recv().expect("a network task panicked")
}
