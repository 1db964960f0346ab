//! Keeping `[[objects]]` tables as text until each is read. As a tree, a table takes over ten times
//! the memory of its text, and `pack` may be given half a million of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rainshadow_core::error::Result;
use rainshadow_core::fields::document::{self, Node, Origin, Value};
use rainshadow_core::fields::{Field, Table};

const HEADER: &str = "[[objects]]";
/// Nearly every object has some of these, and no other table refers to them.
const LAZY_KEYS: [&str; 5] = ["model", "position", "above_ground", "rotation", "scale"];
/// Tables are parsed this many at a time.
const BATCH: usize = 1024;

/// The text of one file's objects.
#[derive(Default)]
struct ObjectText {
    text: String,
    /// For each table, its first line in the file, and where it starts in `text`.
    starts: Vec<(usize, usize)>,
}

pub(crate) struct LazyObjects {
    /// The world file's.
    path: PathBuf,
    /// By the path of the included file, if it is one.
    files: HashMap<Option<PathBuf>, ObjectText>,
}

impl LazyObjects {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), files: HashMap::new() }
    }

    /// What `parse` makes of a file, but that its objects lack their commonest keys. It is `None` if
    /// the file has no such tables, or cannot be cut at their headers.
    pub fn parse(&mut self, text: &str, parse: impl Fn(&str) -> Result<Node>) -> Option<Node> {
        // Within these a line may only look like a header. Any other wrong cut fails to parse.
        if !text.contains(HEADER) || text.contains("\"\"\"") || text.contains("'''") {
            return None;
        }
        let (mut objects, mut rest, mut rest_lines) =
            (ObjectText::default(), String::new(), Vec::new());
        let mut is_object = false;
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let start = line.trim_start();
            if start.starts_with(HEADER) {
                objects.starts.push((number, objects.text.len()));
                is_object = true;
            } else if start.starts_with('[') {
                is_object &= start.trim_start_matches('[').starts_with("objects.");
            }
            if is_object { &mut objects.text } else { &mut rest }.push_str(line);
            rest_lines.extend((!is_object).then_some(number));
        }
        let mut root = parse(&rest).ok().filter(|root| root.get("objects").is_none())?;
        let origin = root.origin.clone();
        renumber(&mut root, &origin, &|line| rest_lines.get(line - 1).copied().unwrap_or(line));
        let mut tables = Vec::with_capacity(objects.starts.len());
        for first in (0..objects.starts.len()).step_by(BATCH) {
            tables.extend(objects.tables(first..first + BATCH, &origin)?.into_iter().map(thinned));
        }
        let list = Node { origin: tables.first()?.origin.clone(), value: Value::List(tables) };
        let Value::Table(entries) = &mut root.value else { return None };
        entries.push(("objects".into(), list));
        self.files.insert(place_of(&origin)?.1, objects);
        Some(root)
    }

    /// The whole of the `index`th object, if `table` is only a part of it.
    pub fn whole(&self, table: &Table<'_>, index: usize) -> Option<WholeObject> {
        let origin = &table.0.node.origin;
        let (line, file) = place_of(origin).filter(|_| table.0.node.get("model").is_none())?;
        let objects = self.files.get(&file)?;
        let place = objects.starts.binary_search_by_key(&line, |(line, _)| *line).ok()?;
        let (key, node) =
            (format!("objects[{index}]"), objects.tables(place..place + 1, origin)?.pop()?);
        let document =
            Node { value: Value::Table(vec![(key.clone(), node)]), origin: origin.clone() };
        Some(WholeObject { document, key, path: self.path.clone() })
    }
}

pub(crate) struct WholeObject {
    document: Node,
    key: String,
    path: PathBuf,
}

impl WholeObject {
    /// Its errors name the same file, line and key as they would in the world's document.
    pub fn table(&self) -> Option<Table<'_>> {
        Field::root(&self.document, &self.path).peek(&self.key).map(Table)
    }
}

impl ObjectText {
    /// They lie in the file that `origin` does.
    fn tables(&self, range: std::ops::Range<usize>, origin: &Origin) -> Option<Vec<Node>> {
        let starts = &self.starts[range.start..range.end.min(self.starts.len())];
        let end = self.starts.get(range.end).map_or(self.text.len(), |(_, offset)| *offset);
        let document = document::parse(&self.text[starts[0].1..end], Path::new("")).ok()?;
        let Value::Table(entries) = document.value else { return None };
        let [(_, Node { value: Value::List(mut tables), .. })] =
            <[_; 1]>::try_from(entries).ok()?
        else {
            return None;
        };
        for (table, (line, _)) in tables.iter_mut().zip(starts) {
            let own = place_of(&table.origin)?.0;
            renumber(table, origin, &|at| line + at.saturating_sub(own));
        }
        (tables.len() == starts.len()).then_some(tables)
    }
}

/// The line, and the included file if it is in one.
fn place_of(origin: &Origin) -> Option<(usize, Option<PathBuf>)> {
    let Origin::Line(line, part) = origin else { return None };
    Some((*line, part.as_ref().map(|part| part.path.clone())))
}

/// Moves a tree to the file that `origin` is in, and to other lines.
fn renumber(node: &mut Node, origin: &Origin, line: &dyn Fn(usize) -> usize) {
    if let (Origin::Line(own, _), Origin::Line(_, part)) = (&node.origin, origin) {
        node.origin = Origin::Line(line(*own), part.clone());
    }
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| renumber(item, origin, line)),
        Value::Table(entries) => {
            entries.iter_mut().for_each(|(_, item)| renumber(item, origin, line))
        }
        _ => {}
    }
}

/// A table with a `source` stands for many objects, and stays whole.
fn thinned(mut table: Node) -> Node {
    if table.get("source").is_none()
        && let Value::Table(entries) = &mut table.value
    {
        entries.retain(|(key, _)| !LAZY_KEYS.contains(&key.as_str()));
        entries.shrink_to_fit();
    }
    table
}
