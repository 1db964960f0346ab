//! A folder whose files are reached by their shared names, and never through a link. Both the server's
//! folder and a client's mirror are read and written only through this.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::name::{SharedName, is_private};

/// Changes whenever its file does, so that an unchanged file need not be hashed again.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct FileStamp(u64);

impl FileStamp {
    pub fn of(file: &Metadata) -> Self {
        let mut hasher = DefaultHasher::new();
        (file.len(), file.modified().ok()).hash(&mut hasher);
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec()).hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub(super) struct FolderWalk {
    pub files: BTreeMap<SharedName, Metadata>,
    /// Why each of the others was left out, unless it is private.
    pub skipped: Vec<String>,
}

#[derive(Clone)]
pub(super) struct SealedFolder(PathBuf);

impl SealedFolder {
    pub fn new(path: &Path) -> Result<Self> {
        let root = path.canonicalize()?;
        if root.is_dir() { Ok(Self(root)) } else { Err(ErrorKind::NotADirectory.into()) }
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Of the plain file of that name, if there is one. Anything else in its place or on its way is an error.
    pub fn metadata(&self, name: &SharedName) -> Result<Option<Metadata>> {
        for folder in name.folders() {
            match present(self.0.join(folder).symlink_metadata())? {
                None => return Ok(None),
                Some(found) if found.is_dir() => {}
                Some(_) => return Err(obstacle(format!("`{folder}` is a link or a file"))),
            }
        }
        match present(name.below(&self.0).symlink_metadata())? {
            Some(found) if !found.is_file() => Err(obstacle("it is not a plain file".into())),
            found => Ok(found),
        }
    }

    pub fn open(&self, name: &SharedName) -> Result<Option<(File, Metadata)>> {
        if self.metadata(name)?.is_none() {
            return Ok(None);
        }
        let Some(file) = present(File::open(name.below(&self.0)))? else { return Ok(None) };
        let opened = file.metadata()?;
        // A link may have taken its place between the check and the opening.
        match self.metadata(name)? {
            Some(now) if FileStamp::of(&now) == FileStamp::of(&opened) => Ok(Some((file, opened))),
            _ => Err(Error::new(ErrorKind::ResourceBusy, "it is being written")),
        }
    }

    /// Gives `file` the name, in one step.
    pub fn place(&self, name: &SharedName, file: TempPath) -> Result<()> {
        let path = name.below(&self.0);
        match self.metadata(name)? {
            // Not every file system has permissions.
            Some(earlier) => _ = std::fs::set_permissions(&file, earlier.permissions()),
            None => std::fs::create_dir_all(path.parent().unwrap_or(&self.0))?,
        }
        std::fs::rename(&file, path)
    }

    /// Waits until the disk holds the name, and those of its folders.
    pub fn sync(&self, name: &SharedName) -> Result<()> {
        // Windows cannot open a folder, and its file system logs each renaming.
        let mut folders = name.folders().chain([""]).filter(|_| cfg!(unix));
        folders.try_for_each(|folder| File::open(self.0.join(folder))?.sync_all())
    }

    /// With the folders that it leaves empty.
    pub fn remove(&self, name: &SharedName) -> Result<()> {
        if self.metadata(name)?.is_some() {
            std::fs::remove_file(name.below(&self.0))?;
        }
        for folder in Vec::from_iter(name.folders()).into_iter().rev() {
            _ = std::fs::remove_dir(self.0.join(folder));
        }
        Ok(())
    }

    /// It stops once it has found more than `most` files.
    pub fn walk(&self, most: usize) -> Result<FolderWalk> {
        let (mut walk, mut folders) = (FolderWalk::default(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let entries = match self.0.join(&folder).read_dir() {
                Ok(entries) => entries,
                Err(error) if folder.is_empty() => return Err(error),
                Err(error) => {
                    walk.skipped.push(format!("`{folder}` cannot be shared: {error}"));
                    continue;
                }
            };
            for entry in entries.flatten() {
                let own = entry.file_name();
                let text = format!("{folder}{}", own.to_string_lossy());
                let Ok(found) = entry.metadata() else { continue };
                let skip = |cause| format!("`{text}` cannot be shared: {cause}");
                match SharedName::new(&text) {
                    _ if is_private(&own.to_string_lossy()) => {}
                    _ if own.to_str().is_none() => walk.skipped.push(skip("it is not UTF-8")),
                    Err(cause) => walk.skipped.push(cause),
                    Ok(_) if found.is_dir() => folders.push(text + "/"),
                    Ok(name) if found.is_file() => _ = walk.files.insert(name, found),
                    Ok(_) => walk.skipped.push(skip("it is a link, or not a plain file")),
                }
                if walk.files.len() > most {
                    return Ok(walk);
                }
            }
        }
        Ok(walk)
    }
}

fn obstacle(cause: String) -> Error {
    Error::new(ErrorKind::PermissionDenied, cause)
}

fn present<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// A file that goes when it is dropped. It has the user's usual permissions, as tempfile's own would not.
pub(super) fn temporary_in(folder: &Path) -> Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Deletes what a program that was killed has left in a folder of temporary files.
pub(super) fn sweep(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        _ = std::fs::remove_file(entry.path());
    }
}
