//! Things that no table lists one by one: the points of a `source`, buildings and bridges. Each becomes
//! a table of its own, so it is read, stored and streamed like any other.

use std::collections::HashMap;

use glam::DVec3;
use rainshadow_asset::model::Model;
use rainshadow_core::error::Result;
use rainshadow_core::fields::document::{Node, Value};
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::COORDINATES;

use super::cells;
use super::vectors::VectorCache;
use crate::registry::Registry;
use crate::terrain::TerrainData;

#[derive(Default)]
pub(crate) struct Derived<'a> {
    /// Each with its list, and the table that errors should point to.
    things: Vec<(&'static str, Field<'a>, Node)>,
    /// The lists in which a table with a `source` has been replaced.
    sourced: Vec<&'static str>,
    /// By the names that those things know them by, which no file can have.
    pub models: HashMap<String, Model>,
}

/// A generated model, and where it stands.
pub(super) struct Structure {
    pub model: Model,
    pub position: DVec3,
    /// Degrees clockwise.
    pub rotation: f64,
}

fn entry(key: &str, value: Value, beside: &Field<'_>) -> (String, Node) {
    (key.into(), Node { value, origin: beside.node.origin.clone() })
}

fn numbers(key: &str, numbers: &[f64], beside: &Field<'_>) -> (String, Node) {
    let items = numbers.iter().map(|number| entry("", Value::Number(*number), beside).1);
    entry(key, Value::List(items.collect()), beside)
}

impl<'a> Derived<'a> {
    fn add(&mut self, list: &'static str, table: &Field<'a>, entries: Vec<(String, Node)>) {
        self.things.push((list, table.clone(), entry("", Value::Table(entries), table).1));
    }

    /// `entries` are its other keys.
    pub(super) fn add_structure(
        &mut self,
        table: &Table<'a>,
        structure: Structure,
        mut entries: Vec<(String, Node)>,
    ) {
        let name = format!("builtin:/{}", self.models.len());
        self.models.insert(name.clone(), structure.model);
        entries.extend([
            entry("model", Value::Text(name), &table.0),
            numbers("position", &structure.position.to_array(), &table.0),
            entry("rotation", Value::Number(structure.rotation), &table.0),
        ]);
        self.add("objects", &table.0, entries);
    }

    /// A table with a `source` gives a thing at each of its points. Its `position` is then an offset.
    pub fn add_points(
        &mut self,
        root: &Table<'a>,
        registry: &Registry,
        vectors: &VectorCache,
        ground: &TerrainData,
    ) -> Result<()> {
        for (list, keys) in cells::lists(registry) {
            if !keys.contains(&"position")
                || keys.contains(&"source")
                || registry.claims(Some(list), "source")
            {
                continue;
            }
            self.sourced.push(list);
            for table in root.get(list).iter().flat_map(Field::one_or_more).map(Table) {
                let Some(selection) = vectors.of(&table, &["lonlat", "parent"], ground)? else {
                    continue;
                };
                let offset = table.read("position", |field| match list {
                    "decals" => field.numbers(COORDINATES).map(|[x, z]| [x, 0.0, z]),
                    _ => field.numbers(COORDINATES),
                })?;
                let [east, y, south] = offset.unwrap_or_default();
                for (at, properties) in selection.points() {
                    let mut entries =
                        properties.entries(&table.0, |key| key != "source" && key != "position")?;
                    let (x, z) = (at.x + east, at.y + south);
                    let position: &[f64] = if list == "decals" { &[x, z] } else { &[x, y, z] };
                    entries.push(numbers("position", position, &table.0));
                    if keys.contains(&"above_ground") && table.get("above_ground").is_none() {
                        entries.push(entry("above_ground", Value::Boolean(true), &table.0));
                    }
                    self.add(list, &table.0, entries);
                }
            }
        }
        Ok(())
    }

    /// A list's own tables, and then those that were derived. Whatever has a `position` may have a `lonlat`.
    pub fn tables<'t>(
        &'t self,
        root: &Table<'t>,
        list: &str,
        keys: &[&str],
    ) -> Result<Vec<Table<'t>>> {
        let keys = [keys, if keys.contains(&"position") { &["lonlat"] } else { &[] }].concat();
        let mut own = root.read(list, Field::list)?.unwrap_or_default();
        own.retain(|table| !self.sourced.contains(&list) || table.node.get("source").is_none());
        let made = self.things.iter().filter(|(its, ..)| *its == list);
        let made = made.map(|(_, table, node)| table.standing_for(node));
        own.into_iter().chain(made).map(|table| table.table(&keys)).collect()
    }
}
