//! A world's files as text, in chunks that are swapped for others.

mod assign;
mod chunk;
mod diff;
mod file;
mod slab;
mod split;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rainshadow_core::error::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::entry::Entry;
use crate::kinds::{Kind, Role};
use crate::value::Value;

pub(crate) use chunk::{Chunk, Row, is_outline};
pub(crate) use file::SourceFile;
pub(crate) use slab::{Slab, Slot};

/// What a chunk is to become.
pub(crate) type Patch = (u32, Slot);

pub(crate) struct Texts {
    pub kinds: Vec<Kind>,
    pub files: Vec<SourceFile>,
    pub now: Slab,
    /// As the files are on disk.
    saved: Slab,
    /// The chunks in which those two differ, each with its file.
    unsaved: BTreeMap<u32, usize>,
    /// Every entry that is there now.
    pub entries: BTreeSet<Entry>,
    pub revision: u64,
    /// Rises when an entry comes or goes, or its label changes.
    pub outline_revision: u64,
    next_id: u32,
}

impl Texts {
    pub fn new(kinds: Vec<Kind>) -> Self {
        let (files, now, saved, unsaved, entries) = Default::default();
        Self {
            kinds,
            files,
            now,
            saved,
            unsaved,
            entries,
            revision: 0,
            outline_revision: 0,
            next_id: 0,
        }
    }

    /// Reads a file, unless it is known. One that does not exist starts as `template`.
    pub fn open(
        &mut self,
        path: PathBuf,
        role: Role,
        template: impl FnOnce() -> Result<String>,
    ) -> Result<usize> {
        if let Some(known) = self.files.iter().position(|file| file.path == path) {
            return Ok(known);
        }
        let mut file = SourceFile::new(path, role);
        let text = file.newer_text(true)?.map_or_else(template, Ok)?;
        let (number, pieces) = (
            self.files.len(),
            Vec::from_iter(split::split(&text).into_iter().map(|range| &text[range])),
        );
        let chunk = |(index, piece): (usize, &&str)| {
            Arc::new(Chunk::new(*piece, (number, role), &self.kinds, index == 0))
        };
        let chunks = Vec::from_par_iter(pieces.par_iter().enumerate().map(chunk));
        file.order = Arc::new(chunks.iter().map(|_| self.new_id()).collect());
        for (id, chunk) in file.order.iter().zip(chunks) {
            self.mark_saved(*id, Some(chunk.clone()));
            self.swap(*id, Some(chunk));
        }
        self.files.push(file);
        Ok(number)
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Returns what was there.
    pub fn swap(&mut self, id: u32, slot: Slot) -> Slot {
        let old = self.now.replace(id, slot.clone());
        fn labels(slot: &Slot) -> impl Iterator<Item = (u16, &crate::Label)> {
            slot.iter().flat_map(|chunk| &chunk.rows).map(|row| (row.kind, &row.label))
        }
        if labels(&old).ne(labels(&slot)) {
            let entry = |row: &Row| Entry { kind: row.kind, chunk: id, index: row.index };
            old.iter()
                .flat_map(|chunk| &chunk.rows)
                .for_each(|row| _ = self.entries.remove(&entry(row)));
            self.entries.extend(slot.iter().flat_map(|chunk| &chunk.rows).map(entry));
            self.outline_revision += 1;
        }
        self.revision += 1;
        self.compare(id);
        old
    }

    pub fn mark_saved(&mut self, id: u32, slot: Slot) {
        self.saved.replace(id, slot);
        self.compare(id);
    }

    fn compare(&mut self, id: u32) {
        let [now, saved] = [&self.now, &self.saved].map(|slab| slab.get(id));
        match now.or(saved).filter(|_| now.map(|own| &own.text) != saved.map(|own| &own.text)) {
            Some(chunk) => self.unsaved.insert(id, chunk.file),
            None => self.unsaved.remove(&id),
        };
    }

    pub fn is_unsaved(&self, id: u32) -> bool {
        self.unsaved.contains_key(&id)
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    pub fn unsaved_files(&self) -> BTreeSet<usize> {
        self.unsaved.values().copied().collect()
    }

    pub fn text(&self, file: usize) -> String {
        self.now.text(&self.files[file].order)
    }

    pub fn write(&mut self, file: usize) -> Result<()> {
        let text = self.text(file);
        self.files[file].write(text)?;
        let own =
            Vec::from_iter(self.unsaved.iter().filter(|(_, its)| **its == file).map(|(id, _)| *id));
        own.into_iter().for_each(|id| self.mark_saved(id, self.now.get(id).cloned()));
        Ok(())
    }

    pub fn kind_named(&self, name: &str) -> Option<u16> {
        self.kinds.iter().position(|kind| kind.name() == name).map(|number| number as u16)
    }

    pub fn kind(&self, entry: Entry) -> &Kind {
        &self.kinds[usize::from(entry.kind)]
    }

    pub fn chunk(&self, entry: Entry) -> Result<&Arc<Chunk>> {
        self.now
            .get(entry.chunk)
            .filter(|chunk| chunk.row(entry.kind, entry.index).is_some())
            .ok_or(Error::StaleHandle)
    }

    pub fn row(&self, entry: Entry) -> Option<&Row> {
        self.now.get(entry.chunk)?.row(entry.kind, entry.index)
    }

    /// Those of one kind, in the files that the world names.
    pub fn of_kind(&self, kind: u16) -> impl Iterator<Item = (Entry, &Row)> {
        let first = |kind| Entry { kind, chunk: 0, index: 0 };
        self.entries.range(first(kind)..first(kind + 1)).filter_map(|entry| {
            let chunk =
                self.now.get(entry.chunk).filter(|chunk| self.files[chunk.file].is_attached)?;
            Some((*entry, chunk.row(entry.kind, entry.index)?))
        })
    }

    pub fn value(&self, entry: Entry) -> Result<Value> {
        let mut tables = self.chunk(entry)?.tables(self.kind(entry)).into_iter();
        tables.nth(entry.index as usize).ok_or(Error::StaleHandle)
    }

    pub fn replacing(&self, entry: Entry, table: &Value) -> Result<Patch> {
        self.chunk(entry)?;
        self.editing(entry.chunk, |document| {
            chunk::replace(document, self.kind(entry), entry.index as usize, table)
        })
    }

    pub fn removing(&self, entry: Entry) -> Result<Patch> {
        self.chunk(entry)?;
        self.editing(entry.chunk, |document| {
            chunk::remove(document, self.kind(entry), entry.index as usize)
        })
    }

    fn editing(
        &self,
        id: u32,
        edit: impl FnOnce(&mut toml_edit::DocumentMut) -> Option<()>,
    ) -> Result<Patch> {
        let chunk = self.now.get(id).ok_or(Error::StaleHandle)?;
        let text = chunk.edited(&self.files[chunk.file].path, edit)?;
        Ok((id, self.made(chunk.file, id, text)))
    }

    /// A file's first chunk stays even when it is empty.
    fn made(&self, file: usize, id: u32, text: String) -> Slot {
        let (role, is_first) = (self.files[file].role, self.files[file].order.first() == Some(&id));
        (is_first || !text.is_empty())
            .then(|| Chunk::new(text, (file, role), &self.kinds, is_first).into())
    }

    /// The new entry comes after the file's last of its kind.
    pub fn adding(
        &mut self,
        file: usize,
        kind_number: u16,
        table: &Value,
    ) -> Result<(Patch, Entry)> {
        let (kind, order) = (&self.kinds[usize::from(kind_number)], &self.files[file].order);
        let present = || {
            order
                .iter()
                .enumerate()
                .filter_map(|(place, id)| Some((place, *id, self.now.get(*id)?)))
        };
        let holder = |path: &[&str]| {
            let named = present().rev().filter(|(place, _, chunk)| {
                *place == 0 || diff::header(&chunk.text).contains(path[0])
            });
            named
                .filter_map(|(place, id, chunk)| Some((place, id, chunk.value()?)))
                .find(|(.., whole)| whole.at(path).is_some())
        };
        let parent = || holder(Some(&kind.path[..1]).filter(|_| kind.path.len() > 1)?);
        let after = match holder(&kind.path).or_else(parent) {
            // A list of `[[tables]]`, each of which is a chunk.
            Some((place, ..)) if place > 0 && kind.path.len() == 1 => place,
            Some((_, id, _)) => {
                let patch = self.editing(id, |document| chunk::append(document, kind, table))?;
                let count = patch
                    .1
                    .iter()
                    .flat_map(|chunk| &chunk.rows)
                    .filter(|row| row.kind == kind_number)
                    .count();
                return Ok((
                    patch,
                    Entry { kind: kind_number, chunk: id, index: count.saturating_sub(1) as u32 },
                ));
            }
            None => order.len() - 1,
        };
        let mut document = toml_edit::DocumentMut::new();
        chunk::append(&mut document, kind, table).ok_or(Error::StaleHandle)?;
        let id = self.new_id();
        Arc::make_mut(&mut self.files[file].order).insert(after + 1, id);
        Ok((
            (id, self.made(file, id, document.to_string())),
            Entry { kind: kind_number, chunk: id, index: 0 },
        ))
    }

    /// The patches by which a file becomes `text`, from how it is now or from how it was saved. Chunks that
    /// are new get their places.
    pub fn becoming(&mut self, file: usize, text: &str, from_saved: bool) -> Vec<Patch> {
        let (base, order) = (
            if from_saved { &self.saved } else { &self.now }.clone(),
            self.files[file].order.clone(),
        );
        let (ids, old): (Vec<u32>, Vec<&str>) =
            order.iter().filter_map(|id| Some((*id, &*base.get(*id)?.text))).unzip();
        let new = Vec::from_iter(split::split(text).into_iter().map(|range| &text[range]));
        let (mut changed, mut gone) = (Vec::new(), BTreeSet::from_iter(0..ids.len()));
        let (mut inserted, mut previous) = (FxHashMap::<u32, Vec<u32>>::default(), ids[0]);
        for (found, piece) in diff::align(&old, &new).into_iter().zip(new) {
            if let Some(place) = found {
                gone.remove(&place);
                previous = ids[place];
                changed.extend((old[place] != piece).then_some((previous, piece)));
            } else {
                let id = self.new_id();
                inserted.entry(previous).or_default().push(id);
                changed.push((id, piece));
            }
        }
        let with_new = |id: &u32| [*id].into_iter().chain(inserted.remove(id).unwrap_or_default());
        self.files[file].order = Arc::new(order.iter().flat_map(with_new).collect());
        let made =
            changed.into_par_iter().map(|(id, piece)| (id, self.made(file, id, piece.into())));
        Vec::from_par_iter(made)
            .into_iter()
            .chain(gone.into_iter().map(|place| (ids[place], None)))
            .collect()
    }
}
