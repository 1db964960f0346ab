//! Noticing edits to a folder of WGSL.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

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
        let name = name_within(root, &path);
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

/// The name of each WGSL file in `root`, with those one level too high or too low to be read.
pub(super) fn wgsl_files(root: &Path) -> Vec<String> {
    let (mut names, mut pending) = (Vec::new(), vec![(root.to_owned(), 0)]);
    while let Some((folder, depth)) = pending.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            let path = entry.path();
            if path.is_dir() && depth < 2 {
                pending.push((path, depth + 1));
            } else if path.is_file() && path.extension() == Some("wgsl".as_ref()) {
                names.push(name_within(root, &path));
            }
        }
    }
    names
}

fn name_within(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// Takes whatever an editor may save: UTF-8, or UTF-16 after its mark, with any line ending. The
/// error is the number of the first line that is neither.
fn decode_text(bytes: &[u8]) -> Result<String, usize> {
    let text = if let [mark @ (0xFE | 0xFF), 0xFE | 0xFF, rest @ ..] = bytes {
        let unit = if *mark == 0xFF { u16::from_le_bytes } else { u16::from_be_bytes };
        let units = rest.as_chunks().0.iter().map(|pair| unit(*pair));
        char::decode_utf16(units).collect::<Result<String, _>>().or(Err(1usize))?
    } else {
        let line_at = |offset| 1 + bytes[..offset].iter().filter(|byte| **byte == b'\n').count();
        str::from_utf8(bytes).map_err(|error| line_at(error.valid_up_to()))?.to_owned()
    };
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_any_editor_saves_it() {
        let units = || "\u{feff}é\r\nb".encode_utf16();
        let little = Vec::from_iter(units().flat_map(u16::to_le_bytes));
        let big = Vec::from_iter(units().flat_map(u16::to_be_bytes));
        for bytes in [&little, &big, "\u{feff}é\rb".as_bytes()] {
            assert_eq!(decode_text(bytes).as_deref(), Ok("é\nb"));
        }
        assert_eq!(decode_text(b"a\nb\n\xc2"), Err(3));
    }
}
