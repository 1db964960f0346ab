//! The kinds of table that a world has, as its parser describes them.

use rainshadow_core::fields::{Key, Shape};
use rainshadow_world::views::editing::{BIOME_FILE, Description};

use crate::value::Value;

/// What a file is to its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    World,
    Biome,
    Garment,
    Weather,
}

/// A kind of table: a list such as `objects` or `terrain.layers`, or a single one such as `sky`.
#[derive(Clone, Debug)]
pub struct Kind {
    name: String,
    help: &'static str,
    is_list: bool,
    keys: Vec<Key>,
    pub(crate) role: Role,
    /// From the top of its file.
    pub(crate) path: Vec<&'static str>,
    /// The keys of its table that are kinds of their own.
    pub(crate) nested: Vec<&'static str>,
}

impl Kind {
    /// Its key, with dots between the steps. The top of the world file is `world`, and the kinds of a biome's
    /// file start with `biome`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is, in a few words.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// Whether a world may have many.
    pub fn is_list(&self) -> bool {
        self.is_list
    }

    /// Whether it belongs in a world file, and so can be [added](crate::Editor::add).
    pub fn is_of_world(&self) -> bool {
        self.role == Role::World && !self.path.is_empty()
    }

    /// The keys that it may have.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// One of them.
    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    /// A table with the samples of its required keys.
    pub fn sample(&self) -> Value {
        let required = self.keys.iter().filter(|key| key.is_required);
        Value::table(required.filter_map(|key| Some((key.name, Value::parse(key.sample).ok()?))))
    }
}

pub(crate) fn kinds_of(world: Vec<Description>) -> Vec<Kind> {
    let mut kinds = Vec::new();
    add_table(&mut kinds, (Role::World, "world", ""), Vec::new(), world);
    add_table(
        &mut kinds,
        (Role::Biome, "biome", "A biome's own file"),
        Vec::new(),
        described(BIOME_FILE),
    );
    let steps =
        Key::new("steps", Shape::List(&Shape::Table(&[])), "The steps of a garment's recipe");
    add_table(&mut kinds, (Role::Garment, "garment", ""), Vec::new(), described(&[steps]));
    kinds
}

fn described(keys: &[Key]) -> Vec<Description> {
    keys.iter().map(|key| Description { key: *key, things: None }).collect()
}

/// Adds a single table, and the kinds within it: lists of tables, and at the top single tables too.
fn add_table(
    kinds: &mut Vec<Kind>,
    (role, name, help): (Role, &str, &'static str),
    path: Vec<&'static str>,
    all: Vec<Description>,
) {
    let (own, keys, nested) = (kinds.len(), Vec::new(), Vec::new());
    kinds.push(Kind {
        name: name.into(),
        help,
        is_list: false,
        keys,
        role,
        path: path.clone(),
        nested,
    });
    for Description { key, things } in all {
        let path = [&path[..], &[key.name]].concat();
        let name = if name == "world" { key.name.into() } else { format!("{name}.{}", key.name) };
        let keys = match (things, key.shape) {
            (Some(keys), _) => keys,
            (_, Shape::List(Shape::Table(lists))) => lists.concat(),
            (_, Shape::Table(lists)) if path.len() == 1 => {
                kinds[own].nested.push(key.name);
                add_table(kinds, (role, &name, key.help), path, described(&lists.concat()));
                continue;
            }
            _ => {
                kinds[own].keys.push(key);
                continue;
            }
        };
        kinds[own].nested.push(key.name);
        kinds.push(Kind {
            name,
            help: key.help,
            is_list: true,
            keys,
            role,
            path,
            nested: Vec::new(),
        });
    }
}
