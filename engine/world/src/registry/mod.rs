//! The registry, through which another crate adds keys to the world file and data to cells.
//!
//! | To add | Implement | The value is found through |
//! |---|---|---|
//! | A top-level key or table, which is always in memory | [`Section`] | [`World::section`](crate::World::section) |
//! | A key on objects or other things, which streams with them | [`Component`] | [`Cell::data`](crate::Cell::data) |
//! | A list of things of its own, which stream in cells | [`ThingList`] | [`Cell::data`](crate::Cell::data) |
//!
//! Errors, `--set`, `include`, packs and live editing then work as for any other key. The world's own
//! `[[shots]]` are a section, and its `[[items]]` are a list of things.

mod context;
mod records;

use std::any::{Any, TypeId};

use glam::DVec3;
use rainshadow_core::error::Result;

pub use rainshadow_core::fields::{Field, Key, Named, Shape, Table};

#[doc(hidden)]
pub use crate::pack::{BuildKey, BuiltResults};
pub use context::ReadContext;
pub(crate) use context::pose;
pub(crate) use records::{Column, Columns, Decoder, Record, write_records};

/// A value that is read from one top-level key of the world file.
pub trait Section: Sized + Send + Sync + 'static {
    /// The key, such as `navigation`.
    const KEY: &'static str;

    /// What its value may be, for editors and the JSON Schema.
    const SHAPE: Shape = Shape::Any;

    /// What it means, in a sentence or so.
    const HELP: &'static str = "";

    /// It is called only if the world has the key.
    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self>;
}

/// A value that is stored in cells.
pub trait CellData: Sized + Send + Sync + 'static {
    /// The key that it is read from, such as `body` or `agents`.
    const KEY: &'static str;

    /// Raise it whenever the bytes change their meaning. A pack that holds another version has its
    /// cells built again from its world file, so old bytes never have to be decoded.
    const VERSION: u32;

    /// The bytes to store. Equal values must give equal bytes, or live editing reloads their cells.
    fn encode(&self) -> Vec<u8>;

    /// It runs off the frame, as a cell loads. An error is reported as damage to that cell.
    fn decode(bytes: &[u8]) -> std::result::Result<Self, String>;

    /// What it holds in memory beyond its own size, in bytes, for the streaming budget.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// A key that the things of some lists may have, as an object has a `body`.
pub trait Component: CellData {
    /// The lists whose things may have it.
    const LISTS: &'static [&'static str] = &["objects"];

    /// Whether an object that has it is always in memory, as one must be that your crate moves. Its
    /// value is then found through [`World::resident_data`](crate::World::resident_data).
    const IS_RESIDENT: bool = false;

    /// What its value may be, for editors and the JSON Schema.
    const SHAPE: Shape = Shape::Any;

    /// What it means, in a sentence or so.
    const HELP: &'static str = "";

    /// A value to start from, as TOML.
    const SAMPLE: &'static str = "{}";

    /// It is called for each thing that has the key.
    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self>;

    /// Replace it to see the thing's other keys as well.
    fn read_on(
        thing: &Table<'_>,
        field: &Field<'_>,
        context: &mut ReadContext<'_>,
    ) -> Result<Self> {
        let _ = thing;
        Self::read(field, context)
    }
}

/// A top-level list of tables, each of which is a thing at a place.
pub trait ThingList: CellData {
    /// The keys that a thing may have besides `name`, `layers` and `group`, which all have.
    const KEYS: &'static [&'static str];

    /// What those keys may be, for editors and the JSON Schema. [`Key::names`] makes `KEYS` of them.
    const DESCRIPTIONS: &'static [Key] = &[];

    /// It is called for each table of the list.
    fn read(table: &Table<'_>, context: &mut ReadContext<'_>) -> Result<Self>;

    /// Its centre, which chooses its cell.
    fn position(&self) -> DVec3;

    /// The sides of the box that it takes up. It loads when a viewer's ring touches that.
    fn size(&self) -> DVec3 {
        DVec3::ZERO
    }
}

/// The keys that a program adds to the world file. Hand it to
/// [`OpenOptions::register`](crate::OpenOptions::register).
///
/// If two different types claim one key, opening a world fails and names the key.
#[derive(Clone, Default)]
#[must_use]
pub struct Registry {
    pub(crate) entries: Vec<Registration>,
    pub(crate) decoders: Vec<Decoder>,
    /// Each is `KEY` or `LIST.KEY`.
    ignored: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Registration {
    pub key: &'static str,
    /// A list's has the described keys of its things.
    pub described: Key,
    owner: TypeId,
    /// Of its bytes, if it is stored in cells.
    pub version: Option<u32>,
    pub reader: KeyReader,
}

pub(crate) type SectionValue = Box<dyn Any + Send + Sync>;

/// A type's reader, with the type erased.
#[derive(Clone, Copy)]
pub(crate) enum KeyReader {
    Section(fn(&Field<'_>, &mut ReadContext<'_>) -> Result<SectionValue>),
    Component {
        lists: &'static [&'static str],
        is_resident: bool,
        read: fn(&Table<'_>, &Field<'_>, &mut ReadContext<'_>) -> Result<Record>,
    },
    List {
        keys: &'static [&'static str],
        read: fn(&Table<'_>, &mut ReadContext<'_>) -> Result<PlacedRecord>,
    },
}

/// A thing of a registered list, ready for its cell.
pub(crate) struct PlacedRecord {
    pub record: Record,
    pub position: DVec3,
    pub size: DVec3,
}

impl Registry {
    /// An empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a top-level key.
    pub fn section<T: Section>(self) -> Self {
        let reader = KeyReader::Section(|field, context| Ok(Box::new(T::read(field, context)?)));
        let (described, owner) = (Key::new(T::KEY, T::SHAPE, T::HELP), TypeId::of::<T>());
        self.with(Registration { key: T::KEY, described, owner, version: None, reader })
    }

    /// Adds a key to the things of some lists.
    pub fn component<T: Component>(self) -> Self {
        let described = Key::new(T::KEY, T::SHAPE, T::HELP).like(T::SAMPLE);
        self.cell_data::<T>(
            described,
            KeyReader::Component {
                lists: T::LISTS,
                is_resident: T::IS_RESIDENT,
                read: |thing, field, context| Ok(Record::of(&T::read_on(thing, field, context)?)),
            },
        )
    }

    /// Adds a list of things.
    pub fn list<T: ThingList>(self) -> Self {
        let described = Key::new(T::KEY, Shape::Table(const { &[T::DESCRIPTIONS] }), "");
        self.cell_data::<T>(
            described,
            KeyReader::List {
                keys: T::KEYS,
                read: |table, context| {
                    let thing = T::read(table, context)?;
                    Ok(PlacedRecord {
                        record: Record::of(&thing),
                        position: thing.position(),
                        size: thing.size(),
                    })
                },
            },
        )
    }

    /// Lets a world have a key whose crate this program lacks. `key` is a top-level one such as
    /// `agents`, or a list's such as `objects.body`. It is not checked, and it is kept in a pack.
    /// If a type is registered for it as well, that reads it.
    pub fn ignore(mut self, key: impl Into<String>) -> Self {
        self.ignored.push(key.into());
        self
    }

    fn cell_data<T: CellData>(self, described: Key, reader: KeyReader) -> Self {
        let (owner, version) = (TypeId::of::<T>(), Some(T::VERSION));
        self.with(Registration { key: T::KEY, described, owner, version, reader })
            .decoding(Decoder::of::<T>())
    }

    fn with(mut self, entry: Registration) -> Self {
        let kind = |entry: &Registration| (entry.owner, std::mem::discriminant(&entry.reader));
        if self.entries.iter().all(|known| kind(known) != kind(&entry)) {
            self.entries.push(entry);
        }
        self
    }

    /// It replaces an earlier decoder of the same records.
    pub(crate) fn decoding(mut self, decoder: Decoder) -> Self {
        self.decoders.retain(|known| (known.key, known.subset) != (decoder.key, decoder.subset));
        self.decoders.push(decoder);
        self
    }

    /// Adds all the keys of another.
    pub fn join(mut self, other: Self) -> Self {
        self.ignored.extend(other.ignored);
        let joined = other.entries.into_iter().fold(self, Self::with);
        other.decoders.into_iter().fold(joined, Self::decoding)
    }

    pub(crate) fn find(&self, key: &str) -> Option<&Registration> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Whether it has a meaning of its own for a key of the things of `list`, or with `None` at the top.
    /// A key that the engine gains in a later release gives way to that.
    pub(crate) fn claims(&self, list: Option<&str>, key: &str) -> bool {
        let is_here = |entry: &Registration| match entry.reader {
            KeyReader::Component { lists, .. } => list.is_some_and(|list| lists.contains(&list)),
            _ => list.is_none(),
        };
        self.find(key).is_some_and(is_here) || self.ignored_in(list).any(|other| other == key)
    }

    pub(crate) fn is_list(&self, key: &str) -> bool {
        self.find(key).is_some_and(|entry| matches!(entry.reader, KeyReader::List { .. }))
    }

    /// The keys that are ignored on the things of `list`, or with `None` at the top.
    pub(crate) fn ignored_in(&self, list: Option<&str>) -> impl Iterator<Item = &str> {
        let keys = self.ignored.iter().filter_map(move |whole| match whole.split_once('.') {
            Some((owner, key)) => (Some(owner) == list).then_some(key),
            None => list.is_none().then_some(whole.as_str()),
        });
        keys.filter(|key| self.find(key).is_none())
    }

    /// Whether cells serve that hold `key` in this `version`, or with `None` were built without it.
    pub(crate) fn accepts(&self, key: &str, version: Option<u32>) -> bool {
        match self.find(key) {
            Some(entry) => entry.version == version,
            None => self.ignored.iter().any(|whole| whole.rsplit('.').next() == Some(key)),
        }
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_set().entries(self.entries.iter().map(|entry| entry.key)).finish()
    }
}
