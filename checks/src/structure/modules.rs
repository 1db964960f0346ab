//! Which of a crate's top-level modules use which.

use super::graph::Graph;
use super::source::{Kind, Mention, Role, Source};

const GLOB: &str = "*";

/// An item of the crate's root is a node too if a module uses it, as a cycle may run through it.
pub(super) fn graph(source: &Source) -> Graph {
    let mut graph = Graph::default();
    for module in &source.declarations {
        if module.kind == Kind::Module && module.site.is_in_root {
            graph.add_node(&module.name);
        }
    }
    let is_root_glob = |import: &&Mention| {
        import.role == Role::Import(GLOB.into())
            && from_root(import).is_some_and(|path| path.is_empty())
    };
    let root_globs = Vec::from_iter(source.mentions.iter().filter(is_root_glob));
    let mut waiting = Vec::from_iter(source.mentions.iter().filter_map(|mention| {
        let sees_root = mention.site.is_in_root
            || root_globs.iter().any(|import| import.site.module == mention.site.module);
        let to = target(source, mention, sees_root)?;
        Some((mention.site.module.first()?, to, &mention.site.place))
    }));
    // The clearest place to name for an edge is the first, which is usually a `use`.
    while let Some(next) = waiting.iter().position(|(from, ..)| graph.has(from)) {
        let (from, to, place) = waiting.remove(next);
        graph.add_edge(from, to, place);
    }
    graph
}

/// The top-level module or item that a path leads into. With `sees_root`, the root's names are in scope.
fn target<'a>(source: &'a Source, mention: &'a Mention, sees_root: bool) -> Option<&'a str> {
    if let (Role::MacroCall, [name]) = (&mention.role, &mention.path[..]) {
        // A macro may be in scope by the order of the text alone.
        let mut macros = source.declarations.iter().filter(|item| item.kind == Kind::Macro);
        let only = macros.clone().filter(|item| item.name == *name).count() == 1;
        return Some(macros.find(|item| only && item.name == *name)?.site.module.first()?);
    }
    if let Some(path) = from_root(mention) {
        return owner(source, path.first()?);
    }
    // A lone name in lower case is most likely a variable.
    let first = mention.path.first().filter(|first| {
        mention.path.len() > 1
            || mention.role != Role::Inline
            || first.starts_with(char::is_uppercase)
    })?;
    // Most paths end here, which spares each a search of the whole crate.
    if sees_root { owner(source, first) } else { None }
}

/// For a path that starts with `crate`, `self` or `super`, the same from the crate's root.
fn from_root(mention: &Mention) -> Option<Vec<&String>> {
    let here = if mention.site.is_in_root { &[][..] } else { &mention.site.module };
    let (base, rest) = match mention.path.first()?.as_str() {
        "crate" => (&here[..0], &mention.path[1..]),
        "self" => (here, &mention.path[1..]),
        "super" => (here, &mention.path[..]),
        _ => return None,
    };
    let ups = rest.iter().take_while(|name| *name == "super").count();
    Some(base[..base.len().checked_sub(ups)?].iter().chain(&rest[ups..]).collect())
}

/// Where a name in the crate's root comes from, through the root's re-exports.
fn owner<'a>(source: &'a Source, name: &str) -> Option<&'a str> {
    let declared = |name: &str| {
        let mut items = source.declarations.iter().filter(|item| item.site.is_in_root);
        items.find(|item| item.name == name).map(|item| item.name.as_str())
    };
    let start = |import: &'a Mention| {
        declared(from_root(import).map_or(import.path.first(), |path| path.first().copied())?)
    };
    let root_imports = |alias: &str| {
        let role = Role::Import(alias.into());
        source.mentions.iter().filter(move |import| import.site.is_in_root && import.role == role)
    };
    let offers_name = |module: &&str| {
        let declarations = source.declarations.iter().filter(|item| item.name == name);
        declarations
            .map(|item| &item.site.module)
            .any(|path| path.first().is_some_and(|top| top == module))
    };
    let macro_home = || {
        let mut macros = source.declarations.iter().filter(|item| item.kind == Kind::Macro);
        Some(macros.find(|item| item.name == name)?.site.module.first()?.as_str())
    };
    declared(name)
        .or_else(|| root_imports(name).find_map(start))
        .or_else(|| root_imports(GLOB).filter_map(start).find(offers_name))
        .or_else(macro_home)
}
