//! A client's copy of the shared folder. Nothing in it that a user wrote is replaced until it has been
//! acknowledged, or kept elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bytes::Bytes;
use rainshadow_core::error::{Error, InFile, Result};
use tempfile::TempPath;

use super::contents::ContentCache;
use super::event::{ShareEvent, ShareEvents};
use super::keeper::EditKeeper;
use super::link::EditRejection;
use super::state::{MirrorSlot, MirrorState, MirroredFile};
use crate::share::folder::{FileStamp, SealedFolder, sweep};
use crate::share::limits::MAX_UPLOAD_BYTES;
use crate::share::listing::{FileListing, ListedFile};
use crate::share::lock;
use crate::share::name::SharedName;
use crate::share::version::{FileVersion, StoredVersion};

/// A whole copy of a file that is ready to take its place.
pub(super) type StagedFile = (SharedName, FileVersion, TempPath);

/// An edit as it was when its upload began.
pub(super) struct PendingEdit {
    pub name: SharedName,
    pub base: Option<FileVersion>,
    pub bytes: Bytes,
}

pub(super) struct Mirror {
    pub folder: SealedFolder,
    pub staging: PathBuf,
    pub contents: ContentCache,
    pub keeper: EditKeeper,
    pub events: ShareEvents,
    pub slot: MirrorSlot,
    /// Whoever changes the folder holds it.
    state: Mutex<MirrorState>,
}

impl Mirror {
    /// `server` is the folder of that server's mirrors.
    pub fn open(
        server: &Path,
        can_edit: bool,
        contents: ContentCache,
        keeper: EditKeeper,
    ) -> Result<Self> {
        let (slot, state) = MirrorSlot::take(server, can_edit)?;
        let [files, staging] = ["files", "staging"].map(|name| slot.folder.join(name));
        for folder in [&files, &staging] {
            std::fs::create_dir_all(folder).in_file(folder)?;
        }
        sweep(&staging);
        let (folder, events) = (SealedFolder::new(&files).in_file(&files)?, ShareEvents::default());
        Ok(Self { folder, staging, contents, keeper, events, slot, state: state.into() })
    }

    fn path(&self, name: &SharedName) -> PathBuf {
        name.below(self.folder.root())
    }

    fn stamp(&self, name: &SharedName) -> Option<FileStamp> {
        self.folder.metadata(name).ok()?.as_ref().map(FileStamp::of)
    }

    /// Whether it has ever been filled.
    pub fn is_filled(&self) -> bool {
        lock(&self.state).files.values().any(|file| file.base.is_some())
    }

    pub fn edited(&self) -> Vec<SharedName> {
        let state = lock(&self.state);
        state.files.iter().filter(|(_, file)| file.edited).map(|(name, _)| name.clone()).collect()
    }

    /// The files of `listing` that it lacks, but for those that are edited, and packs, which are streamed.
    pub fn lacking(&self, listing: &FileListing) -> Vec<(SharedName, ListedFile)> {
        let known = lock(&self.state).files.clone();
        let is_lacking = |(name, listed): &(&SharedName, &ListedFile)| {
            let is_current = |file: &MirroredFile| {
                file.base == Some(listed.sha256)
                    && file.stamp.is_some()
                    && file.stamp == self.stamp(name)
            };
            !name.as_str().ends_with(".pack")
                && !known.get(*name).is_some_and(|file| file.edited || is_current(file))
        };
        listing.files.iter().filter(is_lacking).map(|(name, file)| (name.clone(), *file)).collect()
    }

    /// Makes it `listing`, in one quick step, and returns the names that changed.
    pub fn install(&self, listing: &FileListing, staged: Vec<StagedFile>) -> Result<Vec<String>> {
        let mut state = lock(&self.state);
        // A file is recorded before it is placed, so that no kill leaves one that is never removed.
        let count = state.files.len();
        staged.iter().for_each(|(name, ..)| _ = state.files.entry(name.clone()).or_default());
        if state.files.len() > count {
            self.slot.save(&state)?;
        }
        let gone = state.files.keys().filter(|name| !listing.files.contains_key(*name));
        let gone = Vec::from_iter(gone.map(|name| (name.clone(), None)));
        let newer = staged.into_iter().map(|(name, version, file)| (name, Some((version, file))));
        let (mut changed, mut outcome) = (Vec::new(), Ok(()));
        for (name, newer) in gone.into_iter().chain(newer) {
            if !state.files[&name].edited {
                match self.replace(&mut state, &name, newer) {
                    Ok(()) => changed.push(name.to_string()),
                    Err(error) => outcome = Err(error),
                }
            }
        }
        if !changed.is_empty() {
            self.slot.save(&state)?;
        }
        outcome.map(|()| changed)
    }

    fn replace(
        &self,
        state: &mut MirrorState,
        name: &SharedName,
        newer: Option<(FileVersion, TempPath)>,
    ) -> Result<()> {
        let (known, path) = (state.files[name], self.path(name));
        if let Some((mut file, found)) = self.folder.open(name).in_file(&path)?
            && known.stamp != Some(FileStamp::of(&found))
        {
            let version = FileVersion::read(&file).in_file(&path)?;
            if known.base != Some(StoredVersion(version)) && !self.contents.has(version) {
                file.rewind().in_file(&path)?;
                let why = EditRejection::Other("another program changed the mirror's copy".into());
                self.events.push(ShareEvent::Refused(self.keeper.keep(name, file, why)?));
            }
        }
        let Some((version, file)) = newer else {
            return self.folder.remove(name).in_file(path).map(|()| _ = state.files.remove(name));
        };
        self.folder.place(name, file).in_file(path)?;
        let (base, stamp) = (Some(StoredVersion(version)), self.stamp(name));
        state.files.insert(name.clone(), MirroredFile { base, stamp, edited: false });
        Ok(())
    }

    /// Marks whatever `work` writes as edited. Nothing else changes the folder meanwhile.
    pub fn edit<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let mut state = lock(&self.state);
        let stamps = || {
            let walk = self.folder.walk(usize::MAX).in_file(self.folder.root())?;
            let stamps = walk.files.into_iter().map(|(name, file)| (name, FileStamp::of(&file)));
            Result::Ok((BTreeMap::from_iter(stamps), BTreeSet::from_iter(walk.skipped)))
        };
        let ((before, known), outcome, (after, skipped)) = (stamps()?, work(), stamps()?);
        for (name, _) in after.into_iter().filter(|(name, stamp)| before.get(name) != Some(stamp)) {
            state.files.entry(name).or_default().edited = true;
        }
        self.slot.save(&state)?;
        let unfit = skipped.difference(&known).next();
        unfit.map_or(Ok(outcome), |cause| Err(Error::file(self.folder.root(), cause)))
    }

    /// It is absent if it has gone, or is too large and has been set aside.
    pub fn pending(&self, name: &SharedName) -> Result<Option<PendingEdit>> {
        let (mut state, path, mut bytes) = (lock(&self.state), self.path(name), Vec::new());
        let base = state.files.get(name).and_then(|file| file.base).map(|base| base.0);
        match self.folder.open(name).in_file(&path)? {
            Some((mut file, found)) if found.len() <= MAX_UPLOAD_BYTES => {
                file.read_to_end(&mut bytes).in_file(path)?;
                Ok(Some(PendingEdit { name: name.clone(), base, bytes: bytes.into() }))
            }
            _ => self.give_up(&mut state, name, EditRejection::too_large()).map(|()| None),
        }
    }

    /// An edit that has been made since the upload began is now one against that upload.
    pub fn acknowledge(&self, edit: &PendingEdit) -> Result<()> {
        let (name, version) = (&edit.name, FileVersion::of(&edit.bytes));
        _ = self.contents.add(version, &edit.bytes[..]);
        let mut state = lock(&self.state);
        let present = self.folder.open(name).in_file(self.path(name))?;
        let edited = present.is_some_and(|(file, _)| FileVersion::read(file).ok() != Some(version));
        let stamp = self.stamp(name).filter(|_| !edited);
        state.files.insert(
            name.clone(),
            MirroredFile { base: Some(StoredVersion(version)), stamp, edited },
        );
        self.slot.save(&state)?;
        self.events.push(ShareEvent::Uploaded { name: name.to_string() });
        Ok(())
    }

    /// Keeps the file as it now is, and lets the server's version replace it.
    pub fn reject(&self, name: &SharedName, why: EditRejection) -> Result<()> {
        self.give_up(&mut lock(&self.state), name, why)
    }

    fn give_up(
        &self,
        state: &mut MirrorState,
        name: &SharedName,
        why: EditRejection,
    ) -> Result<()> {
        let present = self.folder.open(name).in_file(self.path(name))?;
        let told = present.map(|(file, _)| self.keeper.keep(name, file, why)).transpose()?;
        state.files.insert(
            name.clone(),
            MirroredFile { base: None, stamp: self.stamp(name), edited: false },
        );
        told.into_iter().for_each(|error| self.events.push(ShareEvent::Refused(error)));
        self.slot.save(state)
    }
}
