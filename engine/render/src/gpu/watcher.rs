//! Noticing edits to a folder of WGSL.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rainshadow_world::internal::decode_text;

/// An editor's save is several events, and the file may be half written between them.
const QUIET: Duration = Duration::from_millis(60);

type LastEvent = Arc<Mutex<Option<Instant>>>;
/// Events come for as long as it is kept.
type Subscription = Box<dyn Send + Sync>;

pub(super) struct Watcher {
    pub folder: PathBuf,
    last_event: LastEvent,
    /// Absent while the folder is.
    subscription: Option<Subscription>,
}

#[cfg(feature = "hot-reload")]
fn subscribe(folder: &Path, last_event: LastEvent) -> Result<Subscription, String> {
    use notify::Watcher as _;
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Our own reading raises access events, and would set off another reload.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            *last_event.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        }
    })
    .map_err(|error| error.to_string())?;
    watcher.watch(folder, notify::RecursiveMode::Recursive).map_err(|error| error.to_string())?;
    Ok(Box::new(watcher))
}

#[cfg(not(feature = "hot-reload"))]
fn subscribe(_: &Path, _: LastEvent) -> Result<Subscription, String> {
    Err("this build of Rainshadow was made without its `hot-reload` cargo feature".into())
}

impl Watcher {
    pub fn new(folder: &Path) -> Result<Self, String> {
        let last_event = LastEvent::default();
        let subscription = (folder.read_dir().map_err(|error| error.to_string()))
            .and_then(|_| subscribe(folder, last_event.clone()))
            .map_err(|cause| {
                format!("{}: cannot watch it for shaders: {cause}", folder.display())
            })?;
        Ok(Self { folder: folder.to_owned(), last_event, subscription: Some(subscription) })
    }

    /// Whether something changed and the folder has since been quiet.
    pub fn take_change(&mut self) -> bool {
        let mut last_event = self.last_event.lock().unwrap_or_else(PoisonError::into_inner);
        let has_changed = last_event.take_if(|time| time.elapsed() >= QUIET).is_some()
            || self.subscription.is_none() && self.folder.is_dir();
        drop(last_event);
        // The folder itself may have been replaced, as by a checkout, which ends a subscription.
        if has_changed
            && let renewed = subscribe(&self.folder, self.last_event.clone())
            && (renewed.is_ok() || !self.folder.is_dir())
        {
            self.subscription = renewed.ok();
        }
        has_changed
    }
}

/// The text of each `FOLDER/FILE.wgsl`.
pub(super) fn read_folder(root: &Path) -> Result<BTreeMap<String, String>, String> {
    let fault = |path: &Path, cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    let folders = root.read_dir().map_err(|error| fault(root, &error))?.flatten();
    let mut files = BTreeMap::new();
    for path in folders.flat_map(|folder| folder.path().read_dir().into_iter().flatten().flatten())
    {
        let path = path.path();
        let name = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        // Editors keep hidden files of their own beside the one that is open.
        if name.ends_with(".wgsl") && !name.contains("/.") && path.is_file() {
            let bytes = std::fs::read(&path).map_err(|error| fault(&path, &error))?;
            let text = decode_text(&bytes).map_err(|line| {
                format!("{}:{line}: it is not UTF-8 or UTF-16 text", path.display())
            })?;
            files.insert(name, text);
        }
    }
    Ok(files)
}
