//! The `[[items]]` of a world file: content that means something only to the host. They are read,
//! stored and loaded through the [registry](crate::registry), as another crate's things would be.

use glam::DVec3;
use rainshadow_core::codec::{Reader, Writer};
use rainshadow_core::error::Error;
use rainshadow_core::fields::Key;
use rainshadow_core::fields::Table;
use serde_json::Value;

use crate::keys::things;
use crate::registry::{CellData, Column, Decoder, ReadContext, ThingList};
use crate::streaming::Cell;

/// One of a world file's `[[items]]`: content that means something only to the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// What sort of thing it is, such as `spawn`.
    pub kind: String,
    /// Its name, which may be empty.
    pub name: String,
    /// Its centre.
    pub position: DVec3,
    /// The sides of the box that it takes up.
    pub size: DVec3,
    data: Value,
}

impl Item {
    /// A number in its `data` table.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.data.get(key)?.as_f64()
    }

    /// Text in its `data` table.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.data.get(key)?.as_str()
    }

    /// A boolean in its `data` table.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.data.get(key)?.as_bool()
    }

    /// Its whole `data` table as JSON, for a deserialiser of the host's choice.
    pub fn json(&self) -> String {
        self.data.to_string()
    }
}

/// A type of the host's that is made from items, off the frame, as their cell loads. Register it
/// with [`OpenOptions::items`](crate::OpenOptions::items).
pub trait ItemKind: Sized + Send + Sync + 'static {
    /// The `kind` of the items that it is made from.
    const KIND: &'static str;

    /// An error stops a world file from opening, and a pack's cell from loading.
    fn decode(item: &Item) -> Result<Self, String>;
}

impl ThingList for Item {
    const KEYS: &'static [&'static str] = &Key::names::<5>(things::ITEM);
    const DESCRIPTIONS: &'static [Key] = things::ITEM;

    fn read(table: &Table<'_>, context: &mut ReadContext<'_>) -> Result<Self, Error> {
        let data = table.read("data", |field| {
            Some(field.node.to_json())
                .filter(Value::is_object)
                .ok_or_else(|| field.error("expected a table"))
        })?;
        Ok(Self {
            kind: table.require("kind")?.text()?.into(),
            name: table.get("name").and_then(|name| name.text().ok()).unwrap_or_default().into(),
            position: context.position(table)?,
            size: table
                .read("size", |field| field.numbers(0.0..=1e7))?
                .map_or(DVec3::ZERO, Into::into),
            data: data.unwrap_or_else(|| serde_json::json!({})),
        })
    }

    fn position(&self) -> DVec3 {
        self.position
    }

    fn size(&self) -> DVec3 {
        self.size
    }
}

impl CellData for Item {
    const KEY: &'static str = "items";
    // Packs of version 2 hold these same bytes, with no number beside them.
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        let mut to = Writer::default();
        to.text(&self.kind);
        to.text(&self.name);
        to.put([self.position, self.size]);
        to.text(&self.json());
        to.0
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let mut from = Reader(bytes);
        Ok(Self {
            kind: from.text()?,
            name: from.text()?,
            position: from.get()?,
            size: from.get()?,
            data: serde_json::from_str(&from.text()?).map_err(|error| error.to_string())?,
        })
    }

    /// With an allowance for what the host decodes from it.
    fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.kind.len() + self.name.len() + 24 * self.json().len()
    }
}

/// Keeps a column of the host's type apart from one that holds it as cell data of its own.
struct OfKind<T>(T);

/// Makes the host's type from the items of its kind.
pub(crate) fn kind_decoder<T: ItemKind>() -> Decoder {
    Decoder {
        key: Item::KEY,
        subset: Some(T::KIND),
        decode: |records| {
            Column::decode(records, |bytes| {
                // The kind comes first, which spares parsing the data of every other.
                if Reader(bytes).text()? != T::KIND {
                    return Ok(None);
                }
                T::decode(&<Item as CellData>::decode(bytes)?).map(|value| Some(OfKind(value)))
            })
        },
    }
}

impl Cell {
    /// Its items of every kind.
    pub fn items(&self) -> &[Item] {
        self.column()
    }

    /// What was made from its items of a registered kind.
    pub fn decoded<T: ItemKind>(&self) -> impl Iterator<Item = &T> {
        self.column::<OfKind<T>>().iter().map(|value| &value.0)
    }
}
