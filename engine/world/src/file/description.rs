//! All the keys that a world may have, those of the registry included.

use rainshadow_core::fields::Key;

use super::cells;
use crate::keys::{self, LATER_ROOT, ROOT, things};
use crate::registry::{KeyReader, Registry};

/// A top-level key.
pub struct Description {
    /// Its name and its meaning, and its shape unless it has `things`.
    pub key: Key,
    /// The keys of its tables, if it is a list whose things go into cells.
    pub things: Option<Vec<Key>>,
}

pub(crate) fn describe(registry: &Registry) -> Vec<Description> {
    let later = LATER_ROOT.iter().filter(|key| !registry.claims(None, key.name));
    let registered = registry.entries.iter();
    let registered =
        registered.filter(|entry| !matches!(entry.reader, KeyReader::Component { .. }));
    let all = ROOT.iter().chain(later).chain(registered.map(|entry| &entry.described));
    let describe = |key: &Key| {
        let own = cells::described_lists(registry).find(|(list, _)| *list == key.name);
        Description { key: *key, things: own.map(|(list, own)| completed(list, own, registry)) }
    };
    all.map(describe).collect()
}

fn completed(list: &str, mut own: Vec<Key>, registry: &Registry) -> Vec<Key> {
    let components = registry.entries.iter().filter(
        |entry| matches!(entry.reader, KeyReader::Component { lists, .. } if lists.contains(&list)),
    );
    let placing = if keys::has(&own, "position") { things::PLACING } else { &[] };
    for key in
        components.map(|entry| &entry.described).chain(cells::later_keys(list)).chain(placing)
    {
        if !keys::has(&own, key.name) {
            own.push(*key);
        }
    }
    own
}
