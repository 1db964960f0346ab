//! rustdoc's JSON for several crates, joined so that a re-export leads to its item.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::Result;

/// An item, with the crate whose ids it uses.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub home: &'a Value,
    pub json: &'a Value,
}

impl<'a> Item<'a> {
    pub fn name(self) -> &'a str {
        text(&self.json["name"])
    }

    /// Such as `struct`, with what is particular to that kind.
    pub fn kind(self) -> (&'a str, &'a Value) {
        tagged(&self.json["inner"])
    }

    /// The items that a list of ids names, less the private and hidden ones.
    pub fn children(self, ids: &'a Value) -> impl Iterator<Item = Self> {
        let find = move |id: &Value| self.home["index"].get(id.to_string());
        list(ids).iter().filter_map(find).map(move |json| Self { json, ..self })
    }

    pub fn is_exhaustive(self) -> bool {
        !list(&self.json["attrs"]).iter().any(|attribute| attribute == "non_exhaustive")
    }

    /// The path at which the item with this id is defined, which may be private.
    pub fn definition(self, id: &Value) -> Vec<&'a str> {
        list(&self.home["paths"][id.to_string()]["path"]).iter().map(text).collect()
    }
}

pub(super) struct Docs(BTreeMap<String, Value>);

impl Docs {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut crates = BTreeMap::new();
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                crates.insert(name, serde_json::from_str(&crate::read(&path)?)?);
            }
        }
        Ok(Self(crates))
    }

    /// It finds nothing in a crate that was not read.
    pub fn find(&self, definition: &[&str]) -> Option<Item<'_>> {
        let home = self.0.get(*definition.first()?)?;
        let mut paths = home["paths"].as_object()?.iter();
        let (id, _) = paths.find(|(_, entry)| list(&entry["path"]) == definition)?;
        Some(Item { home, json: home["index"].get(id)? })
    }

    /// Each path that `module` offers under `prefix`, with where its item is defined.
    pub fn exports<'a>(&'a self, prefix: &str, module: Item<'a>) -> Vec<(String, Vec<&'a str>)> {
        let mut exports = Vec::new();
        for item in module.children(&module.kind().1["items"]) {
            let (path, definition) = match item.kind() {
                ("use", import) if import["is_glob"] == true => {
                    (prefix.into(), item.definition(&import["id"]))
                }
                ("use", import) => {
                    (format!("{prefix}::{}", text(&import["name"])), item.definition(&import["id"]))
                }
                _ => (format!("{prefix}::{}", item.name()), item.definition(&item.json["id"])),
            };
            match self.find(&definition) {
                Some(inner) if inner.kind().0 == "module" => {
                    exports.extend(self.exports(&path, inner));
                }
                _ => exports.push((path, definition)),
            }
        }
        exports.sort();
        exports
    }
}

pub(super) fn text(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

pub(super) fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// The variant and contents of an enum as serde writes it.
pub(super) fn tagged(json: &Value) -> (&str, &Value) {
    let entry = json.as_object().and_then(|object| object.iter().next());
    entry.map_or((text(json), json), |(tag, contents)| (tag, contents))
}
