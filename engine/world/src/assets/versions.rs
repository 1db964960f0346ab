//! Telling whether files have changed since they were read.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// Of a file's size and date, or of the names in a folder. It is `None` if there is neither.
pub(crate) fn version(path: &Path) -> Option<u64> {
    let (metadata, mut hasher) = (path.metadata().ok()?, DefaultHasher::new());
    if metadata.is_dir() {
        let names = path
            .read_dir()
            .ok()?
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        // Editors keep files of their own beside the one that is open.
        let mut names = Vec::from_iter(
            names.filter(|name| !name.starts_with(['.', '#']) && !name.ends_with('~')),
        );
        names.sort();
        names.hash(&mut hasher);
    } else {
        (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
    }
    Some(hasher.finish())
}

#[derive(Clone, Default)]
pub(crate) struct FileVersions(pub(crate) BTreeMap<PathBuf, Option<u64>>);

impl FileVersions {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path.clone(), version(&path))).collect())
    }

    pub fn extend(&mut self, newer: Self) {
        self.0.extend(newer.0);
    }

    /// Takes them all again, and returns whether any has changed.
    pub fn refresh(&mut self) -> bool {
        let changed = |(path, old): (&PathBuf, &mut Option<u64>)| {
            std::mem::replace(old, version(path)) != *old
        };
        self.0.iter_mut().map(changed).filter(|has_changed| *has_changed).count() > 0
    }
}
