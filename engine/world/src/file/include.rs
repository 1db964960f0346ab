//! The `include` key, by which a world is written as several files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rainshadow_core::error::Result;
use rainshadow_core::fields::Field;
use rainshadow_core::fields::document::{self, Node, Origin, Value};

use crate::assets::FileSource;

const MAX_FILES: usize = 100_000;
const MAX_DEPTH: usize = 16;

struct Includer<'a> {
    source: &'a FileSource,
    /// The world file's.
    path: &'a Path,
    read: &'a dyn Fn(&str) -> Result<String>,
    /// Is shown each file by itself, with its name.
    visit: &'a mut dyn FnMut(&str, &Node),
    seen: HashSet<PathBuf>,
}

/// Merges into `document` the files that it includes, and theirs.
pub(crate) fn merge_all(
    document: &mut Node,
    (source, path): (&FileSource, &Path),
    read: &dyn Fn(&str) -> Result<String>,
    visit: &mut dyn FnMut(&str, &Node),
) -> Result<()> {
    let seen = path.canonicalize().into_iter().collect();
    Includer { source, path, read, visit, seen }.merge_into(document, 0)
}

impl Includer<'_> {
    fn merge_into(&mut self, document: &mut Node, depth: usize) -> Result<()> {
        let root = Field::root(document, self.path);
        super::check_format(&root, super::FORMAT)?;
        let mut parts = Vec::new();
        for field in root.peek("include").iter().flat_map(Field::one_or_more) {
            let name = field.file_name()?;
            let path = self.source.path(&name);
            if !self.seen.insert(path.canonicalize().unwrap_or(path.clone())) {
                return Err(field.error(format!("`{name}` is already part of the world")));
            }
            if depth == MAX_DEPTH || self.seen.len() > MAX_FILES {
                let cause =
                    format!("a world has at most {MAX_FILES} files, included {MAX_DEPTH} deep");
                return Err(field.error(cause));
            }
            let text = (self.read)(&name).map_err(|error| field.error(error))?;
            let mut part =
                self.source.parse_world(&text, |text| document::parse_part(text, &path, &name))?;
            (self.visit)(&name, &part);
            if let Some(strokes) = Field::root(&part, &path).peek("strokes") {
                return Err(
                    strokes.error("strokes are saved in the world's main file, and belong there")
                );
            }
            self.merge_into(&mut part, depth + 1)?;
            if let Value::Table(entries) = &mut part.value {
                entries.retain(|(key, _)| key != "format" && key != "include");
            }
            parts.push(part);
        }
        parts.into_iter().try_for_each(|part| self.merge(document, part, ""))
    }

    /// Tables are joined key by key, and lists of tables end to end.
    fn merge(&self, into: &mut Node, from: Node, key: &str) -> Result<()> {
        let are_tables =
            |items: &[Node]| items.iter().all(|item| matches!(item.value, Value::Table(_)));
        match (&mut into.value, from.value) {
            (Value::Table(entries), Value::Table(more)) => {
                for (key, node) in more {
                    match entries.iter_mut().find(|(name, _)| *name == key) {
                        Some((_, earlier)) => self.merge(earlier, node, &key)?,
                        None => entries.push((key, node)),
                    }
                }
            }
            (Value::List(items), Value::List(more)) if are_tables(items) && are_tables(&more) => {
                items.extend(more)
            }
            (_, value) => {
                let earlier = match &into.origin {
                    Origin::Line(line, part) => {
                        format!(
                            "{}:{line}",
                            part.as_ref().map_or(self.path, |part| &part.path).display()
                        )
                    }
                    Origin::Override(assignment) => format!("`{assignment}`"),
                };
                let again = Node { value, origin: from.origin };
                return Err(Field::root(&again, self.path)
                    .error(format!("`{key}` is already set, at {earlier}")));
            }
        }
        Ok(())
    }
}
