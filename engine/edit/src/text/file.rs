//! One of a world's files, and what is known of it on disk.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{read_file, replace_file, text_of};
use rainshadow_world::views::editing::encode_like;

use crate::kinds::Role;

pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub role: Role,
    /// Every chunk that it has ever had. Those that are absent now keep their places for undo.
    pub order: Arc<Vec<u32>>,
    /// Whether the world names it now.
    pub is_attached: bool,
    /// Whether it has ever been edited.
    pub is_touched: bool,
    /// Its text on disk, if that changes a table which has unsaved edits.
    pub conflict: Option<String>,
    /// Why what is on disk now is no TOML. It is not taken in until it is mended.
    pub damage: Option<String>,
    /// One line break as it writes it, after any byte order mark.
    style: Vec<u8>,
    /// A hash of its text and its bytes, if writing that text would not give them back.
    irregular: Option<(u64, Vec<u8>)>,
    /// Its size and date, and a hash of its bytes, when it was last read or written.
    on_disk: Option<(Stamp, u64)>,
}

type Stamp = (u64, Option<SystemTime>);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}

impl SourceFile {
    pub fn new(path: PathBuf, role: Role) -> Self {
        let (order, conflict, style, irregular, on_disk) = Default::default();
        Self {
            path,
            role,
            order,
            is_attached: true,
            is_touched: false,
            conflict,
            damage: None,
            style,
            irregular,
            on_disk,
        }
    }

    /// Its text, if that is not what was last read or written. Unless `is_thorough`, its size and date decide.
    pub fn newer_text(&mut self, is_thorough: bool) -> Result<Option<String>> {
        let Some(stamp) = stamp(&self.path) else { return Ok(None) };
        if !is_thorough && self.on_disk.is_some_and(|(known, _)| known == stamp) {
            return Ok(None);
        }
        let bytes = read_file(&self.path)?;
        let own = hash(&bytes);
        if let Some((known, _)) = self.on_disk.as_mut().filter(|(_, known)| *known == own) {
            *known = stamp;
            return Ok(None);
        }
        let text = text_of(&bytes, &self.path)?;
        (self.on_disk, self.style) = (Some((stamp, own)), encode_like(&bytes, "\n".into()));
        let is_regular = encode_like(&self.style, text.clone()) == bytes;
        self.irregular = (!is_regular).then(|| (hash(text.as_bytes()), bytes));
        Ok(Some(text))
    }

    /// It is replaced whole or not at all.
    pub fn write(&mut self, text: String) -> Result<()> {
        let path = &self.path;
        if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::file(path, "it is read-only"));
        }
        let original = self.irregular.as_ref().filter(|(own, _)| *own == hash(text.as_bytes()));
        let bytes =
            original.map_or_else(|| encode_like(&self.style, text), |(_, bytes)| bytes.clone());
        replace_file(path, |file| file.write_all(&bytes).in_file(path))?;
        // With no date, the next look reads it, and so sees a save that has come just after ours.
        self.on_disk = Some(((0, None), hash(&bytes)));
        Ok(())
    }
}
