//! One piece of a file, and the entries in it.

use std::path::Path;

use rainshadow_core::error::{Error, Result};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::assign::{assign_inline, assign_list, assign_table};
use super::split::comment_lines;
use crate::entry::Label;
use crate::kinds::{Kind, Role};
use crate::spots::{Spot, anchor};
use crate::value::Value;

/// It never changes: an edit makes another, and undo puts this one back.
pub(crate) struct Chunk {
    pub text: Box<str>,
    pub file: usize,
    /// In the order of their kinds, and within each as they are written.
    pub rows: Box<[Row]>,
}

/// What is known of an entry without parsing it again.
#[derive(Clone, PartialEq)]
pub(crate) struct Row {
    pub kind: u16,
    pub index: u32,
    pub label: Label,
    /// The objects or the spline that it cannot do without.
    pub owners: [Box<str>; 2],
    pub has_source: bool,
    /// Objects have none, as rays find them.
    pub marker: Option<Box<Spot>>,
}

impl Chunk {
    pub fn new(
        text: impl Into<Box<str>>,
        (file, role): (usize, Role),
        kinds: &[Kind],
        is_first: bool,
    ) -> Self {
        let mut chunk = Self { text: text.into(), file, rows: Box::default() };
        // The world's own parser reports what is wrong with one that does not parse.
        let whole = chunk.value().unwrap_or(Value::Table(Vec::new()));
        let own = (0..)
            .zip(kinds)
            .filter(|(_, kind)| kind.role == role && (is_first || !kind.path.is_empty()));
        let rows = own.flat_map(|(number, kind)| {
            (0..)
                .zip(tables_of(&whole, kind))
                .map(move |(index, table)| Row::new((number, index), kind, table))
        });
        chunk.rows = rows.collect();
        chunk
    }

    pub fn row(&self, kind: u16, index: u32) -> Option<&Row> {
        let place = self.rows.binary_search_by_key(&(kind, index), |row| (row.kind, row.index));
        place.ok().map(|place| &self.rows[place])
    }

    pub fn value(&self) -> Option<Value> {
        toml_edit::Document::parse(&*self.text)
            .ok()
            .map(|document| Value::of_table(document.as_table()))
    }

    /// Those of one kind, without the keys that are kinds of their own.
    pub fn tables(&self, kind: &Kind) -> Vec<Value> {
        self.value().map(|whole| tables_of(&whole, kind)).unwrap_or_default()
    }

    /// Its text after `edit`. A comment that had a line to itself may be about anything, so it stays.
    pub fn edited(
        &self,
        path: &Path,
        edit: impl FnOnce(&mut DocumentMut) -> Option<()>,
    ) -> Result<String> {
        let fault = |error: toml_edit::TomlError| {
            Error::file(
                path,
                format!("this table cannot be edited until it is mended: {}", error.message()),
            )
        };
        let mut document: DocumentMut = self.text.parse().map_err(fault)?;
        edit(&mut document).ok_or(Error::StaleHandle)?;
        let mut text = document.to_string();
        let (mut kept, mut lost) = (comment_lines(&text), String::new());
        for line in comment_lines(&self.text) {
            match kept.iter().position(|own| *own == line) {
                Some(place) => _ = kept.swap_remove(place),
                None => lost.extend([line, "\n"]),
            }
        }
        if !lost.is_empty() {
            text.extend(["\n", &lost]);
        }
        Ok(text)
    }
}

impl Row {
    fn new((kind_number, index): (u16, u32), kind: &Kind, mut table: Value) -> Self {
        let first = |keys: &[&str]| {
            Box::from(keys.iter().find_map(|key| table.text_of(key)).unwrap_or_default())
        };
        let detail = first(&["model", "cloth", "biome", "material", "kind", "object", "brush"]);
        let label = Label { name: first(&["name"]), detail, group: first(&["group"]) };
        let (owners, has_source) = (
            [first(&["parent", "follows", "body"]), first(&["to"])],
            table.get("source").is_some(),
        );
        let has_marker =
            !matches!(kind.name(), "objects" | "strokes") && table.get("parent").is_none();
        let marker =
            has_marker.then(|| anchor(kind.keys(), &mut table, is_outline(kind))).flatten();
        Self { kind: kind_number, index, label, owners, has_source, marker: marker.map(Box::new) }
    }
}

/// Whether its points go round an area.
pub(crate) fn is_outline(kind: &Kind) -> bool {
    matches!(kind.name(), "water" | "biomes")
}

fn tables_of(whole: &Value, kind: &Kind) -> Vec<Value> {
    match (whole.at(&kind.path), kind.is_list()) {
        (Some(Value::List(items)), true) => items.clone(),
        (Some(Value::Table(all)), false) => {
            let own = Vec::from_iter(
                all.iter().filter(|(key, _)| !kind.nested.contains(&key.as_str())).cloned(),
            );
            // `[[terrain.layers]]` by itself is no `[terrain]`.
            let is_here = kind.path.is_empty() || all.is_empty() || !own.is_empty();
            is_here.then_some(Value::Table(own)).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn item_at<'a>(document: &'a mut DocumentMut, path: &[&str]) -> Option<&'a mut Item> {
    path.iter().try_fold(document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key))
}

pub(super) fn replace(
    document: &mut DocumentMut,
    kind: &Kind,
    index: usize,
    new: &Value,
) -> Option<()> {
    match item_at(document, &kind.path)? {
        Item::ArrayOfTables(tables) => assign_table(tables.get_mut(index)?, new, &[]),
        Item::Value(toml_edit::Value::Array(list)) => {
            assign_inline(list.get_mut(index)?.as_inline_table_mut()?, new, &[])
        }
        Item::Value(value) => assign_inline(value.as_inline_table_mut()?, new, &kind.nested),
        item => assign_table(item.as_table_mut()?, new, &kind.nested),
    }
    Some(())
}

pub(super) fn remove(document: &mut DocumentMut, kind: &Kind, index: usize) -> Option<()> {
    match item_at(document, &kind.path)? {
        Item::ArrayOfTables(tables) if index < tables.len() => _ = tables.remove(index),
        Item::Value(toml_edit::Value::Array(list)) if index < list.len() => {
            let others = list.iter().enumerate().filter(|(other, _)| *other != index);
            let others = Vec::from_iter(others.map(|(_, item)| Value::of_toml(item)));
            assign_list(list, &others);
        }
        item if kind.is_list() || kind.path.is_empty() || item.is_none() => return None,
        item if kind.nested.iter().any(|key| item.get(key).is_some()) => {
            replace(document, kind, 0, &Value::Table(Vec::new()))?
        }
        item => *item = Item::None,
    }
    Some(())
}

/// Adds to a list, which it makes if need be, in the style of the tables round it.
pub(super) fn append(document: &mut DocumentMut, kind: &Kind, new: &Value) -> Option<()> {
    let (key, above) = kind.path.split_last()?;
    let mut parent = document.as_item_mut();
    for step in above {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        parent = parent.as_table_like_mut()?.entry(step).or_insert(implicit.into());
    }
    let mut table = Table::new();
    assign_table(&mut table, new, &[]);
    table.decor_mut().set_prefix("\n");
    if !kind.is_list() {
        return parent.as_table_mut().map(|parent| _ = parent.insert(key, table.into()));
    }
    let empty = if parent.is_table() {
        ArrayOfTables::new().into()
    } else {
        toml_edit::value(toml_edit::Array::new())
    };
    match parent.as_table_like_mut()?.entry(key).or_insert(empty) {
        Item::ArrayOfTables(tables) => tables.push(table),
        item => {
            let list = item.as_array_mut()?;
            let items = Vec::from_iter(list.iter().map(Value::of_toml).chain([new.clone()]));
            assign_list(list, &items);
        }
    }
    Some(())
}
