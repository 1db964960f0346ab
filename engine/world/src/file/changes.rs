//! The `[[changes]]` to objects and the `felled` plants, by which a saved world differs from the files
//! that it began as. They lie over those files' own tables, which so stay as they were written.

use std::collections::{BTreeSet, HashMap};

use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::id::ThingId;

use crate::keys::things::{CHANGE, LATER_OBJECT};
use crate::registry::Registry;

/// An object's name, or `#` and the 16 digits of its id.
pub(crate) fn reference(field: &Field<'_>) -> Result<ThingId> {
    field.text().map(referred_to)
}

/// The object that a name, or `#` and an id, stands for.
pub fn referred_to(text: &str) -> ThingId {
    text.strip_prefix('#').and_then(parse_id).unwrap_or_else(|| ThingId::named("objects", text))
}

fn parse_id(digits: &str) -> Option<ThingId> {
    let is_sound = digits.len() == 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    u64::from_str_radix(digits, 16).ok().filter(|_| is_sound).map(ThingId::from_bits)
}

/// By the objects that they change.
pub(super) fn read<'a>(
    root: &Table<'a>,
    registry: &Registry,
) -> Result<HashMap<ThingId, Table<'a>>> {
    let mut changes = HashMap::new();
    if registry.claims(None, "changes") {
        return Ok(changes);
    }
    for table in root.tables("changes", &[CHANGE, LATER_OBJECT].concat())? {
        let field = table.require("object")?;
        if changes.insert(reference(&field)?, table).is_some() {
            return Err(field.error(format!("an earlier change is also to `{}`", field.text()?)));
        }
    }
    Ok(changes)
}

pub(crate) fn read_felled(root: &Table<'_>, registry: &Registry) -> Result<BTreeSet<ThingId>> {
    let list = root.get("felled").filter(|_| !registry.claims(None, "felled"));
    let id = |field: &Field<'_>| {
        let id = field.text()?.strip_prefix('#').and_then(parse_id);
        id.ok_or_else(|| field.error("expected a plant's id: # and 16 hexadecimal digits"))
    };
    list.iter().flat_map(Field::one_or_more).map(|field| id(&field)).collect()
}
