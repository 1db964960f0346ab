//! From plain data back to the tables of a world file.

mod assets;
mod characters;
mod decals;
mod things;

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value, value};

pub(crate) use assets::SavedAssets;
pub(crate) use decals::decal;
pub(crate) use things::{ObjectState, change, light, object};

fn numbers(all: impl IntoIterator<Item = f64>) -> Item {
    // Adding zero turns −0 into 0.
    value(Array::from_iter(all.into_iter().map(|number| number + 0.0)))
}

/// Takes the tables of a list out of a document, however it was written.
pub(crate) fn take_list(document: &mut DocumentMut, key: &str) -> Vec<Table> {
    let list = document.remove(key).and_then(|item| item.into_array_of_tables().ok());
    list.into_iter().flatten().collect()
}

/// Adds tables to the end of a list, however it was written.
pub(crate) fn append(
    document: &mut DocumentMut,
    key: &str,
    tables: impl IntoIterator<Item = Table>,
) {
    let tables = ArrayOfTables::from_iter(tables);
    match document.get_mut(key) {
        _ if tables.is_empty() => {}
        Some(Item::ArrayOfTables(list)) => list.extend(tables),
        Some(Item::Value(Value::Array(list))) => {
            for table in tables.into_array() {
                list.push_formatted(table.decorated("\n  ", ""));
            }
        }
        _ => document[key] = tables.into(),
    }
}
