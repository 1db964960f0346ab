//! Adding, changing, copying, grouping and removing tables.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_world::World;

use super::{Editor, MAIN};
use crate::entry::Entry;
use crate::kinds::Kind;
use crate::value::Value;

/// The keys by which a table names one that it cannot do without.
const OWNER_KEYS: [&str; 4] = ["parent", "follows", "body", "to"];

/// The kind of table that those keys name, in a table of this kind.
fn owner_kind(kind: &Kind) -> &'static str {
    if kind.name() == "splines" { "splines" } else { "objects" }
}

/// `wanted`, or that with a number which makes it differ from all that are `taken`.
fn free_name(wanted: &str, taken: &HashSet<String>) -> String {
    let stem = wanted
        .rsplit_once('-')
        .filter(|(_, end)| end.parse::<u32>().is_ok())
        .map_or(wanted, |(stem, _)| stem);
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(name))
        .expect("numbers never end")
}

impl Editor {
    /// Adds a table to the world file, after the last of its kind. Of a kind that is no list, it sets those
    /// keys in the one that is there. Whether the world takes it shows at a later [`Self::update`].
    pub fn add(&mut self, world: &mut World, kind: &str, table: Value) -> Result<Entry> {
        self.check_editable()?;
        let addable = || self.kinds().iter().filter(|own| own.is_of_world()).map(Kind::name);
        let number = self.texts.kind_named(kind).filter(|_| addable().any(|own| own == kind));
        let number = number.ok_or_else(|| {
            Error::argument("kind", unknown("kind", kind, &Vec::from_iter(addable())))
        })?;
        let own = &self.texts.kinds[usize::from(number)];
        check_keys(own, &table, &Value::Table(Vec::new()))?;
        let single =
            self.texts.of_kind(number).next().map(|(entry, _)| entry).filter(|_| !own.is_list());
        self.step(world, &format!("adding to {kind}"), |editor, world| {
            let Some(entry) = single else { return editor.insert(world, MAIN, number, &table) };
            table
                .entries()
                .iter()
                .try_for_each(|(key, value)| editor.set(world, entry, key, value.clone()))
                .map(|()| entry)
        })
    }

    fn insert(
        &mut self,
        world: &mut World,
        file: usize,
        kind: u16,
        table: &Value,
    ) -> Result<Entry> {
        let (patch, entry) = self.texts.adding(file, kind, table)?;
        self.apply(world, patch);
        Ok(entry)
    }

    /// Gives an entry a new table. Only the keys that differ are written again.
    pub fn replace(&mut self, world: &mut World, entry: Entry, table: &Value) -> Result<()> {
        self.check_editable()?;
        check_keys(self.kind(entry), table, &self.table(entry)?)?;
        let patch = self.texts.replacing(entry, table)?;
        self.step(world, "a change", |editor, world| {
            editor.apply(world, patch);
            Ok(())
        })
    }

    /// Sets one key. A new `name` is also given to the tables that name this one as theirs.
    pub fn set(
        &mut self,
        world: &mut World,
        entry: Entry,
        key: &str,
        value: impl Into<Value>,
    ) -> Result<()> {
        let (mut table, value) = (self.table(entry)?, value.into());
        let dependents = if key == "name" { self.dependents(entry) } else { Vec::new() };
        let old = table.get(key).cloned();
        table.set(key, value.clone());
        self.step(world, &format!("setting {key}"), |editor, world| {
            editor.replace(world, entry, &table)?;
            for dependent in dependents {
                let mut table = editor.table(dependent)?;
                let keys = Vec::from_iter(
                    OWNER_KEYS.into_iter().filter(|key| table.get(key) == old.as_ref()),
                );
                keys.into_iter().for_each(|key| table.set(key, value.clone()));
                editor.replace(world, dependent, &table)?;
            }
            Ok(())
        })
    }

    /// Takes one key away, so that it has its default.
    pub fn unset(&mut self, world: &mut World, entry: Entry, key: &str) -> Result<()> {
        let mut table = self.table(entry)?;
        table.remove(key);
        self.step(world, &format!("clearing {key}"), |editor, world| {
            editor.replace(world, entry, &table)
        })
    }

    /// The children and the joints of an object, or the splines that follow a spline.
    fn dependents(&self, entry: Entry) -> Vec<Entry> {
        let Some(label) = self.label(entry).filter(|label| !label.name.is_empty()) else {
            return Vec::new();
        };
        let kinds =
            (0..).zip(self.kinds()).filter(|(_, kind)| owner_kind(kind) == self.kind(entry).name());
        let all = kinds.flat_map(|(number, _)| self.texts.of_kind(number));
        all.filter(|(_, row)| row.owners.contains(&label.name)).map(|(entry, _)| entry).collect()
    }

    fn with_dependents(&self, entries: &[Entry]) -> BTreeSet<Entry> {
        let (mut all, mut waiting) = (BTreeSet::new(), entries.to_vec());
        while let Some(entry) = waiting.pop() {
            if all.insert(entry) {
                waiting.extend(self.dependents(entry));
            }
        }
        all
    }

    /// Removes entries, with their children, their joints and the splines that follow them. Comments that have
    /// a line to themselves stay.
    pub fn remove(&mut self, world: &mut World, entries: &[Entry]) -> Result<()> {
        self.check_editable()?;
        let all = self.with_dependents(entries);
        // From the last, so that none renumbers another.
        self.step(world, "deleting", |editor, world| {
            all.iter().rev().try_for_each(|entry| {
                editor.texts.removing(*entry).map(|patch| editor.apply(world, patch))
            })
        })
    }

    /// Copies entries and their dependents, each in its own file, with new names and groups. Returns the copies
    /// of those that were given.
    pub fn duplicate(&mut self, world: &mut World, entries: &[Entry]) -> Result<Vec<Entry>> {
        self.check_editable()?;
        let all = Vec::from_iter(
            self.with_dependents(entries).into_iter().filter(|entry| self.kind(*entry).is_list()),
        );
        let (mut names, mut taken) = (BTreeMap::new(), BTreeMap::<String, HashSet<String>>::new());
        for entry in &all {
            let (kind, label) =
                (self.kind(*entry).name(), self.label(*entry).ok_or(Error::StaleHandle)?);
            for (space, old) in [(kind, &label.name), ("", &label.group)]
                .into_iter()
                .filter(|(_, old)| !old.is_empty())
            {
                let taken = taken.entry(space.into()).or_insert_with(|| self.names_in(space));
                let new = names
                    .entry((space.to_owned(), old.to_string()))
                    .or_insert_with(|| free_name(old, taken));
                taken.insert(new.clone());
            }
        }
        self.step(world, "duplicating", |editor, world| {
            let mut copies = Vec::new();
            for entry in all {
                let (mut table, kind) = (editor.table(entry)?, editor.kind(entry));
                let owners = OWNER_KEYS.into_iter().map(|key| (key, owner_kind(kind)));
                for (key, space) in owners.chain([("name", kind.name()), ("group", "")]) {
                    let new =
                        table.text_of(key).and_then(|old| names.get(&(space.into(), old.into())));
                    new.into_iter().for_each(|new| table.set(key, new.as_str()));
                }
                let copy =
                    editor.insert(world, editor.texts.chunk(entry)?.file, entry.kind, &table)?;
                copies.extend(entries.contains(&entry).then_some(copy));
            }
            Ok(copies)
        })
    }

    /// The names of one kind, or with no kind those of the groups.
    fn names_in(&self, kind: &str) -> HashSet<String> {
        let groups = || {
            self.kinds()
                .iter()
                .flat_map(|kind| self.entries(kind.name()))
                .map(|(_, label)| &*label.group)
        };
        let names: HashSet<&str> = if kind.is_empty() {
            groups().collect()
        } else {
            self.entries(kind).map(|(_, label)| &*label.name).collect()
        };
        names.into_iter().map(Into::into).collect()
    }

    /// `wanted`, with a number if another entry of that kind has it as its name.
    pub fn free_name(&self, kind: &str, wanted: &str) -> String {
        free_name(wanted, &self.names_in(kind))
    }

    /// All of an entry's group, or just itself.
    pub fn group_of(&self, entry: Entry) -> Vec<Entry> {
        let Some(own) = self.label(entry).filter(|label| !label.group.is_empty()) else {
            return vec![entry];
        };
        let all = self.kinds().iter().flat_map(|kind| self.entries(kind.name()));
        all.filter(|(_, label)| label.group == own.group).map(|(entry, _)| entry).collect()
    }

    fn in_cells(&self, entries: &[Entry], what: &str) -> Result<Vec<Entry>> {
        let has_tags = |entry: &Entry| {
            ["group", "layers", "position"].iter().all(|key| self.kind(*entry).key(key).is_some())
        };
        let own = Vec::from_iter(entries.iter().copied().filter(has_tags));
        let cause = || {
            Error::argument("selection", format!("only objects, decals, lights and items {what}"))
        };
        Some(own).filter(|own| !own.is_empty()).ok_or_else(cause)
    }

    /// Makes a new group of those entries that can be in one, and returns its name. They must share their data layers.
    pub fn group(&mut self, world: &mut World, entries: &[Entry]) -> Result<String> {
        let members = self.in_cells(entries, "can be grouped")?;
        let layers = |entry: &Entry| {
            let table = self.table(*entry)?;
            Ok(BTreeSet::from_iter(
                table.get("layers").into_iter().flat_map(Value::items).map(Value::to_string),
            ))
        };
        if members.iter().map(layers).collect::<Result<BTreeSet<_>>>()?.len() > 1 {
            return Err(Error::argument(
                "selection",
                "the things of a group must be in the same data layers",
            ));
        }
        let name = free_name("group", &self.names_in(""));
        self.step(world, "grouping", |editor, world| {
            members.iter().try_for_each(|entry| editor.set(world, *entry, "group", name.as_str()))
        })?;
        Ok(name)
    }

    /// Takes entries out of their groups.
    pub fn ungroup(&mut self, world: &mut World, entries: &[Entry]) -> Result<()> {
        let members = self.in_cells(entries, "can be grouped")?;
        self.step(world, "ungrouping", |editor, world| {
            members.iter().try_for_each(|entry| editor.unset(world, *entry, "group"))
        })
    }

    /// Puts entries, and the rest of their groups, in just these data layers. A layer that is new is added.
    pub fn set_layers(
        &mut self,
        world: &mut World,
        entries: &[Entry],
        layers: &[&str],
    ) -> Result<()> {
        let mut members = BTreeSet::new();
        for entry in self.in_cells(entries, "have data layers")? {
            if !members.contains(&entry) {
                members.extend(self.group_of(entry));
            }
        }
        self.step(world, "assigning layers", |editor, world| {
            for layer in layers {
                if editor.find("layers", layer).is_none() {
                    editor.add(world, "layers", Value::table([("name", (*layer).into())]))?;
                }
            }
            members.into_iter().try_for_each(|entry| match layers {
                [] => editor.unset(world, entry, "layers"),
                _ => editor.set(world, entry, "layers", Value::from_iter(layers.iter().copied())),
            })
        })
    }
}

/// A key that the table had `before` may stay, as it may belong to a crate that this program lacks.
fn check_keys(kind: &Kind, table: &Value, before: &Value) -> Result<()> {
    let Value::Table(entries) = table else {
        return Err(Error::argument(kind.name(), format!("expected a table, found {table}")));
    };
    let Some((stray, _)) =
        entries.iter().find(|(key, _)| kind.key(key).is_none() && before.get(key).is_none())
    else {
        return Ok(());
    };
    Err(Error::argument(
        kind.name(),
        unknown("key", stray, &Vec::from_iter(kind.keys().iter().map(|key| key.name))),
    ))
}
