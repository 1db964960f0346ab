//! Where the files that a world names come from.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rainshadow_core::error::{InFile, Result};
use rainshadow_core::fields::document::Node;
use rainshadow_core::fs::{read_file, text_of};

use super::LazyObjects;
use super::fence::Fence;
use super::memory::MemoryAssets;
use super::versions::{FileVersions, version};
use crate::pack::{Pack, PendingBuilds};

/// A file or folder that was asked for, as it then was.
#[derive(Clone, Hash)]
pub(crate) struct Access {
    /// Absent unless it is a file that was read whole.
    name: Option<String>,
    /// For a file in a pack, the pack's.
    path: PathBuf,
    version: Option<u64>,
}

pub(crate) struct FileSource {
    folder: PathBuf,
    /// Present if the world may name only the files of one folder.
    fence: Option<Fence>,
    pub pack: Option<Arc<Pack>>,
    pub memory: Arc<MemoryAssets>,
    /// Present if the objects of the world's files are kept as text.
    pub lazy_objects: RefCell<Option<LazyObjects>>,
    /// Present while the world is being packed.
    pub builds: RefCell<Option<PendingBuilds>>,
    /// Every access, in order, for packing and for reloading.
    journal: RefCell<Vec<Arc<[Access]>>>,
}

impl FileSource {
    pub fn folder(folder: &Path, memory: Arc<MemoryAssets>) -> Self {
        Self {
            folder: folder.to_owned(),
            fence: None,
            pack: None,
            memory,
            lazy_objects: RefCell::default(),
            builds: RefCell::default(),
            journal: RefCell::default(),
        }
    }

    /// With a `root`, the world may name only the files within that.
    pub fn within(self, root: Option<&Path>) -> Self {
        Self { fence: root.map(|root| Fence::new(root, &self.folder)), ..self }
    }

    pub fn pack(pack: Arc<Pack>, memory: Arc<MemoryAssets>) -> Self {
        Self { pack: Some(pack.clone()), ..Self::folder(pack.path(), memory) }
    }

    /// The file's path, as an error should show it.
    pub fn path(&self, name: &str) -> PathBuf {
        let name = name.replace('\\', "/");
        if self.is_remote() || self.pack.is_some() && self.fence.is_some() {
            // Whatever its name, nothing that is shown this path can find a local file by it.
            return format!("{}/{}", self.folder.display(), name.replace("../", "%2E%2E/")).into();
        }
        self.folder.join(name)
    }

    fn is_remote(&self) -> bool {
        self.pack.as_ref().is_some_and(|pack| pack.remote().is_some())
    }

    /// The file's path, if the world may name it. Whatever opens a file has its path from here.
    pub fn on_disk(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name);
        self.fence.iter().try_for_each(|fence| fence.check(name, &path))?;
        Ok(path)
    }

    pub fn has(&self, name: &str) -> bool {
        let is_packed = |pack: &Arc<Pack>| pack.has(&packed_name(name));
        self.memory.files.contains_key(name)
            || self
                .pack
                .as_ref()
                .map_or_else(|| self.on_disk(name).is_ok_and(|path| path.is_file()), is_packed)
    }

    fn access(&self, name: &str) -> Access {
        // What is fenced off is not followed, and not copied by a save.
        let own = self.pack.is_none().then(|| self.on_disk(name).ok()).flatten();
        let path = own.unwrap_or_else(|| self.folder.clone());
        Access {
            name: None,
            version: if self.is_remote() { None } else { self.version(&path) },
            path,
        }
    }

    fn version(&self, path: &Path) -> Option<u64> {
        self.memory.edited.get(path).map(|edited| edited.hash).or_else(|| version(path))
    }

    pub fn is_current(&self, access: &Access) -> bool {
        self.version(&access.path) == access.version
    }

    /// Whether a file is read with no need of the disk.
    pub fn is_in_memory(&self, name: &str) -> bool {
        self.memory.files.contains_key(name) || self.memory.edited.contains_key(&self.path(name))
    }

    /// Says that the world depends on a file or folder that is read some other way.
    pub fn note(&self, name: &str) {
        self.note_again([self.access(name)].into());
    }

    /// Says that a file which was read some other way has to go into a pack.
    pub fn note_read(&self, name: &str) {
        self.note_again([Access { name: Some(name.into()), ..self.access(name) }].into());
    }

    pub fn note_again(&self, accesses: Arc<[Access]>) {
        self.journal.borrow_mut().push(accesses);
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        if let Some(bytes) = self.memory.files.get(name) {
            return Ok(bytes.to_vec());
        }
        let access = self.access(name);
        let bytes = match &self.pack {
            Some(pack) => pack.read(&packed_name(name)),
            None => self.on_disk(name).and_then(|path| match self.memory.edited.get(&path) {
                Some(edited) => Ok(edited.text.as_bytes().into()),
                None => read_file(&path),
            }),
        };
        self.note_again([Access { name: bytes.is_ok().then(|| name.into()), ..access }].into());
        bytes
    }

    pub fn read_text(&self, name: &str) -> Result<String> {
        text_of(&self.read(name)?, &self.path(name))
    }

    /// What `parse` makes of the text of the world file, or of one that it includes.
    pub fn parse_world(&self, text: &str, parse: impl Fn(&str) -> Result<Node>) -> Result<Node> {
        let lazy =
            self.lazy_objects.borrow_mut().as_mut().and_then(|lazy| lazy.parse(text, &parse));
        lazy.map_or_else(|| parse(text), Ok)
    }

    /// The names of the files in a folder, sorted, each with the folder before it.
    pub fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        self.note(folder);
        let prefix = format!("{}/", folder.trim_end_matches(['/', '\\']));
        let supplied = self.memory.files.keys().chain(self.memory.textures.keys());
        let supplied = Vec::from_iter(supplied.filter_map(|name| name.strip_prefix(&prefix)));
        let mut names: Vec<String> = match &self.pack {
            _ if !supplied.is_empty() => supplied.into_iter().map(str::to_owned).collect(),
            None => {
                let entries =
                    self.on_disk(folder)?.read_dir().in_file(self.path(folder))?.flatten();
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
            Some(pack) => {
                let prefix = packed_name(&prefix);
                pack.names()
                    .filter_map(|name| name.strip_prefix(&prefix))
                    .map(str::to_owned)
                    .collect()
            }
        };
        names.retain(|name| !name.contains('/'));
        names.sort();
        Ok(names.iter().map(|name| format!("{prefix}{name}")).collect())
    }

    /// Returns what `work` does, and what it accessed.
    pub fn recording<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Arc<[Access]>)> {
        let start = self.journal.borrow().len();
        Ok((work()?, self.journal.borrow()[start..].concat().into()))
    }

    fn for_each_access(&self, mut visit: impl FnMut(&Access)) {
        let (journal, mut seen) = (self.journal.borrow(), HashSet::new());
        let distinct = journal.iter().filter(|accesses| seen.insert(Arc::as_ptr(accesses).addr()));
        distinct.for_each(|accesses| accesses.iter().for_each(&mut visit));
    }

    pub fn names_read(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        self.for_each_access(|access| names.extend(access.name.clone()));
        names
    }

    /// If a file changed between two accesses, the older version counts, so it will be read again.
    pub fn versions(&self) -> FileVersions {
        let mut versions = FileVersions::default();
        if self.is_remote() {
            return versions;
        }
        self.for_each_access(|access| {
            _ = versions.0.entry(access.path.clone()).or_insert(access.version)
        });
        versions
    }
}

pub(crate) fn packed_name(name: &str) -> String {
    format!("files/{name}")
}
