//! Noticing edits to a folder of WGSL.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::Watcher as _;

/// An editor's save is several events, and the file may be half written between them.
const QUIET: Duration = Duration::from_millis(60);

pub(super) struct Watcher {
    pub folder: PathBuf,
    last_event: Arc<Mutex<Option<Instant>>>,
    _watcher: notify::RecommendedWatcher,
}

impl Watcher {
    pub fn new(folder: &Path) -> Result<Self, String> {
        let fault = |cause: &dyn std::fmt::Display| {
            format!("{}: cannot watch it for shaders: {cause}", folder.display())
        };
        folder.read_dir().map_err(|error| fault(&error))?;
        let last_event = Arc::new(Mutex::new(None));
        let shared = last_event.clone();
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                // Our own reading raises access events, and would set off another reload.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
                }
            })
            .map_err(|error| fault(&error))?;
        watcher.watch(folder, notify::RecursiveMode::Recursive).map_err(|error| fault(&error))?;
        Ok(Self { folder: folder.to_owned(), last_event, _watcher: watcher })
    }

    /// Whether something changed and the folder has since been quiet.
    pub fn take_change(&self) -> bool {
        self.last_event
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take_if(|time| time.elapsed() >= QUIET)
            .is_some()
    }

    /// The text of each `FOLDER/FILE.wgsl`.
    pub fn read(&self) -> Result<BTreeMap<String, String>, String> {
        let entries = |folder: &Path| {
            folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let is_shader = |path: &PathBuf| {
            path.extension().is_some_and(|extension| extension == "wgsl") && path.is_file()
        };
        let read = |path: PathBuf| {
            let text = std::fs::read_to_string(&path)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            let name = path
                .strip_prefix(&self.folder)
                .unwrap_or(&path)
                .to_string_lossy()
                .replace('\\', "/");
            Ok((name, text.trim_start_matches('\u{feff}').to_owned()))
        };
        entries(&self.folder)
            .flat_map(|folder| entries(&folder))
            .filter(is_shader)
            .map(read)
            .collect()
    }
}
