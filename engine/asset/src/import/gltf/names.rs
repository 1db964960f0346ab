//! Naming a file's nodes and clips in an error, and listing what there is.

use gltf_json::Node;
use serde::de::IgnoredAny;

use super::document::Document;

const MOST_LISTED: usize = 40;

/// The name of an element of a top-level list, in quotes and cut short, if it has one.
fn name(document: &Document<'_>, list: &str, index: usize) -> Option<String> {
    let name = document.root().get_or(&format!("{list}.{index}.name"), String::new()).ok()?;
    (!name.is_empty()).then(|| format!("`{name:.60}`"))
}

/// By its name, or else by its place.
pub(super) fn node(document: &Document<'_>, index: usize) -> String {
    name(document, "nodes", index).unwrap_or_else(|| format!("nodes[{index}]"))
}

/// The first few, and how many more there are.
pub(super) fn listed(all: impl ExactSizeIterator<Item = String>, between: &str) -> String {
    let more = all.len().saturating_sub(MOST_LISTED);
    let mut shown = Vec::from_iter(all.take(MOST_LISTED));
    shown.extend((more > 0).then(|| format!("{more} more")));
    if shown.is_empty() { "none".into() } else { shown.join(between) }
}

/// Elements of a list, each after its number among those that are given.
pub(super) fn numbered(
    document: &Document<'_>,
    list: &str,
    indices: impl ExactSizeIterator<Item = usize>,
) -> String {
    let label = |(number, index): (usize, usize)| match name(document, list, index) {
        Some(name) => format!("{number} {name}"),
        None => number.to_string(),
    };
    listed(indices.enumerate().map(label), ", ")
}

pub(super) fn no_such_node(document: &Document<'_>, index: usize) -> String {
    let count = document.count::<Node>();
    let all = numbered(document, "nodes", 0..count);
    format!("there is no nodes[{index}]; the file has {count}: {all}")
}

pub(super) fn clips(document: &Document<'_>) -> String {
    let all = document.root().get_or("animations", Vec::<IgnoredAny>::new());
    numbered(document, "animations", 0..all.map_or(0, |all| all.len()))
}
