//! Handles to the tables of a world's files.

/// One table of a world's files, such as an object, a road or `[sky]`. It stays valid through edits, undo
/// and saves, except that removing an item from a list in brackets renumbers those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entry {
    pub(crate) kind: u16,
    pub(crate) chunk: u32,
    /// Among those of its kind in its chunk.
    pub(crate) index: u32,
}

/// What an outline shows of an entry.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// Its `name`, which may be empty.
    pub name: Box<str>,
    /// Its model, material or kind, if it has one.
    pub detail: Box<str>,
    /// Its `group`, which may be empty.
    pub group: Box<str>,
}

impl std::fmt::Display for Label {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let detail = self.detail.trim_start_matches(rainshadow_core::fields::BUILT_IN);
        match (&*self.name, detail) {
            ("", only) | (only, "") => formatter.write_str(only),
            (name, detail) => write!(formatter, "{name} ({detail})"),
        }
    }
}
