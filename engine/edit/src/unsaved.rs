//! Keeping unsaved edits on disk, from a thread of its own, so that a stalled frame cannot delay it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fs::{numbered, replace_file, unused};

use crate::text::Slab;

/// Edits are gathered for this long, and then written together.
const DELAY: Duration = Duration::from_secs(1);

/// The files that have unsaved edits, each by the path of its copy, with the order of its chunks.
pub(crate) struct Drafts(pub Slab, pub BTreeMap<PathBuf, Arc<Vec<u32>>>);

pub(crate) struct Keeper {
    /// Absent until the first edit.
    thread: Option<(Sender<Drafts>, JoinHandle<()>)>,
    shelf: Arc<Mutex<Copies>>,
}

#[derive(Default)]
struct Copies {
    /// Where each was wanted, and where it could be written.
    written: BTreeMap<PathBuf, PathBuf>,
    /// An earlier run's, by where they were, which have been moved out of the way.
    moved: BTreeMap<PathBuf, PathBuf>,
}

/// The copy itself if it is there, or else the last that was moved out of its way.
pub(crate) fn latest(copy: PathBuf) -> PathBuf {
    let moved = numbered(copy.clone()).skip(1).take_while(|path| path.exists());
    moved.last().filter(|_| !copy.exists()).unwrap_or(copy)
}

impl Keeper {
    pub fn new() -> Self {
        Self { thread: None, shelf: Arc::default() }
    }

    pub fn keep(&mut self, drafts: Drafts) {
        let (sender, _) = self.thread.get_or_insert_with(|| {
            let ((sender, receiver), shelf) = (channel(), self.shelf.clone());
            (sender, std::thread::spawn(move || write_all(&receiver, &shelf)))
        });
        _ = sender.send(drafts);
    }

    /// Waits until the latest are written, and returns where they are.
    pub fn flush(&mut self) -> Vec<PathBuf> {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            _ = thread.join();
        }
        self.shelf
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .written
            .values()
            .cloned()
            .collect()
    }

    /// Runs `use_it` on an earlier run's copy, wherever that is now. Nothing is written meanwhile.
    pub fn with_earlier<T>(&self, path: &Path, use_it: impl FnOnce(&Path) -> T) -> T {
        let shelf = self.shelf.lock().unwrap_or_else(PoisonError::into_inner);
        use_it(shelf.moved.get(path).map_or(path, PathBuf::as_path))
    }

    /// An earlier run's copy has been taken in, so it is from now on this one's to replace.
    pub fn take_over(&self, path: &Path) {
        let mut shelf = self.shelf.lock().unwrap_or_else(PoisonError::into_inner);
        match shelf.moved.remove(path) {
            Some(aside) => _ = shelf.written.insert(aside.clone(), aside),
            None => _ = shelf.written.insert(path.into(), path.into()),
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.flush();
    }
}

fn write_all(receiver: &Receiver<Drafts>, shelf: &Mutex<Copies>) {
    while let Ok(mut latest) = receiver.recv() {
        let due = Instant::now() + DELAY;
        while let Some(newer) = due
            .checked_duration_since(Instant::now())
            .and_then(|left| receiver.recv_timeout(left).ok())
        {
            latest = newer;
        }
        let Drafts(slab, files) = receiver.try_iter().last().unwrap_or(latest);
        let mut shelf = shelf.lock().unwrap_or_else(PoisonError::into_inner);
        for (path, order) in &files {
            if let Err(error) = shelf.write(path, &slab.text(order)) {
                log::error!("unsaved edits could not be kept: {error}");
            }
        }
        let saved = shelf.written.extract_if(.., |path, _| !files.contains_key(path));
        saved.for_each(|(_, copy)| _ = std::fs::remove_file(copy));
    }
}

impl Copies {
    fn write(&mut self, wanted: &Path, text: &str) -> Result<()> {
        let write =
            |path: &Path| replace_file(path, |file| file.write_all(text.as_bytes()).in_file(path));
        if let Some(own) = self.written.get(wanted) {
            return write(own);
        }
        let beside = || {
            if wanted.exists() {
                let aside = unused(wanted.into());
                std::fs::rename(wanted, &aside).in_file(wanted)?;
                self.moved.insert(wanted.into(), aside);
            }
            write(wanted).map(|()| wanted.to_owned())
        };
        let own = { beside }().or_else(|error| {
            let spare = unused(std::env::temp_dir().join(wanted.file_name().unwrap_or_default()));
            log::warn!("{error}; unsaved edits are kept in {}", spare.display());
            write(&spare).map(|()| spare)
        })?;
        self.written.insert(wanted.into(), own);
        Ok(())
    }
}
