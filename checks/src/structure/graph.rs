//! Directed graphs: their cycles and their layers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Write;

/// For each node, the nodes that it uses, each with one place where it does.
#[derive(Default)]
pub(super) struct Graph(BTreeMap<String, BTreeMap<String, String>>);

impl Graph {
    pub fn add_node(&mut self, node: &str) {
        self.0.entry(node.into()).or_default();
    }

    pub fn add_edge(&mut self, from: &str, to: &str, place: &str) {
        if from != to {
            self.add_node(to);
            self.0.entry(from.into()).or_default().entry(to.into()).or_insert_with(|| place.into());
        }
    }

    pub fn has(&self, node: &str) -> bool {
        self.0.contains_key(node)
    }

    pub fn edges_from(&self, node: &str) -> impl Iterator<Item = (&str, &str)> {
        self.0.get(node).into_iter().flatten().map(|(to, place)| (to.as_str(), place.as_str()))
    }

    /// The nodes along a shortest way of at least one edge, with both ends.
    pub fn path<'a>(
        &'a self,
        from: &'a str,
        is_goal: impl Fn(&str) -> bool,
    ) -> Option<Vec<&'a str>> {
        let (mut seen, mut paths) = (BTreeSet::new(), VecDeque::from([vec![from]]));
        while let Some(path) = paths.pop_front() {
            for (next, _) in self.edges_from(path[path.len() - 1]) {
                let longer = [&path[..], &[next]].concat();
                if is_goal(next) {
                    return Some(longer);
                }
                if seen.insert(next) {
                    paths.push_back(longer);
                }
            }
        }
        None
    }

    /// A shortest cycle through every node that is in one, with a line for each edge.
    pub fn cycles(&self) -> Vec<String> {
        let (mut cycles, mut shown) = (Vec::new(), BTreeSet::new());
        for node in self.0.keys() {
            if !shown.contains(node.as_str())
                && let Some(cycle) = self.path(node, |end| end == node)
            {
                let edge = |pair: &[&str]| {
                    format!("\n  {} -> {} at {}", pair[0], pair[1], self.0[pair[0]][pair[1]])
                };
                cycles.push(cycle.windows(2).map(edge).collect());
                shown.extend(cycle);
            }
        }
        cycles
    }

    /// A line for each node, numbered so that it uses only nodes of lower numbers. Those in or
    /// above a cycle have no such number.
    pub fn layers(&self) -> String {
        let mut left = BTreeSet::from_iter(self.0.keys().map(String::as_str));
        let width = left.iter().map(|node| node.len()).max().unwrap_or(0);
        let (mut text, mut depth) = (String::new(), 0);
        while !left.is_empty() {
            let is_free = |node: &&str| self.edges_from(node).all(|(to, _)| !left.contains(to));
            let (label, layer) = match Vec::from_iter(left.iter().copied().filter(is_free)) {
                free if free.is_empty() => ("?".into(), Vec::from_iter(left.iter().copied())),
                free => (depth.to_string(), free),
            };
            for node in layer {
                let used = Vec::from_iter(self.edges_from(node).map(|(to, _)| to)).join(", ");
                let line = format!("{label:>3} {node:width$}  {used}");
                _ = writeln!(text, "{}", line.trim_end());
                left.remove(node);
            }
            depth += 1;
        }
        text
    }
}
