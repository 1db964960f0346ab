//! Noticing what other programs save in the folder.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use notify::{Config, Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::index::FileIndex;
use crate::share::name::is_private;

/// An editor saves in several steps, and the first may leave an empty file.
const SETTLING_TIME: Duration = Duration::from_millis(30);
/// Network file systems send no notice, so the folder is also scanned this often, or less if that is slow.
const SCAN_INTERVAL: Duration = Duration::from_millis(500);
const REST_PER_SCAN: u32 = 50;

/// Its thread ends when it is dropped.
pub(super) struct FolderWatcher {
    _watcher: Option<RecommendedWatcher>,
    _alive: SyncSender<()>,
}

impl FolderWatcher {
    pub fn start(index: Arc<FileIndex>) -> Self {
        let (sender, notices) = sync_channel(1);
        let watcher = watch(index.folder.root(), sender.clone())
            .inspect_err(|error| log::warn!("edits may be slow to be noticed: {error}"));
        std::thread::spawn(move || {
            let mut rest = SCAN_INTERVAL;
            while notices.recv_timeout(rest) != Err(RecvTimeoutError::Disconnected) {
                std::thread::sleep(SETTLING_TIME);
                _ = notices.try_recv();
                let start = Instant::now();
                index.refresh();
                rest = (REST_PER_SCAN * start.elapsed()).clamp(SCAN_INTERVAL, 20 * SCAN_INTERVAL);
            }
        });
        Self { _watcher: watcher.ok(), _alive: sender }
    }
}

fn watch(folder: &Path, sender: SyncSender<()>) -> notify::Result<RecommendedWatcher> {
    let root = folder.to_owned();
    let is_shared = move |path: &Path| {
        let mut parts = path.strip_prefix(&root).into_iter().flatten();
        !parts.any(|part| is_private(&part.to_string_lossy()))
    };
    let tell = move |event: notify::Result<Event>| {
        // The server's own reads are reported too.
        let is_idle = |event: Event| {
            let is_elsewhere = !event.paths.iter().any(|path| is_shared(path));
            event.kind.is_access() || is_elsewhere && !event.need_rescan()
        };
        if !event.is_ok_and(is_idle) {
            _ = sender.try_send(());
        }
    };
    let mut watcher = RecommendedWatcher::new(tell, Config::default().with_follow_symlinks(false))?;
    watcher.watch(folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}
