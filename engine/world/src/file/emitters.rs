//! The `[[emitters]]`, which are read through the [registry](crate::registry), and written back.

use std::collections::HashSet;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::id::{Label, ListIds, ThingId};
use toml_edit::{Array, value};

use super::changes::{reference, referred_to};
use crate::effects::{Emitter, EmitterKind, FileEmitter, MAX_EMITTERS};
use crate::keys::things::EMITTER;
use crate::registry::{ReadContext, Registry, Section};

pub(super) fn register(registry: Registry) -> Registry {
    registry.section::<Emitters>()
}

pub(crate) struct Emitters(pub Vec<FileEmitter>);

impl Section for Emitters {
    const KEY: &'static str = "emitters";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[EMITTER]));
    const HELP: &'static str = "Fire, smoke, sparks and dust";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let items = field.list()?;
        if let Some(extra) = items.get(MAX_EMITTERS) {
            return Err(
                extra.error(format!("a world's files have {MAX_EMITTERS} emitters at most"))
            );
        }
        let (mut names, mut unnamed) = (HashSet::new(), ListIds::new(Self::KEY, []));
        let read_one = |item: &Field<'_>| {
            let table = item.table(EMITTER)?;
            let emitter = read(&table, context)?;
            let id = match table.read("name", Field::text)? {
                Some(name) if !names.insert(name.to_owned()) => {
                    let cause = format!("an earlier emitter is also named `{name}`");
                    return Err(table.require("name")?.error(cause));
                }
                Some(name) => ThingId::named(Self::KEY, name),
                None => unnamed.take(Label { name: "", is_layered: false }, emitter.position.xz()),
            };
            Ok(FileEmitter { key: id.to_bits(), emitter })
        };
        items.iter().map(read_one).collect::<Result<_>>().map(Self)
    }
}

fn read(table: &Table<'_>, context: &ReadContext<'_>) -> Result<Emitter> {
    let kind = table.require("kind")?.choice(&EmitterKind::NAMES)?;
    let mut emitter = Emitter::new(kind, context.position(table)?);
    if let Some(name) = table.read("parent", Field::text)? {
        if table.read("above_ground", Field::boolean)? == Some(true) {
            let cause = "an emitter with a `parent` is placed in that object's frame";
            return Err(table.require("above_ground")?.error(cause));
        }
        emitter = emitter.parent(referred_to(name));
    }
    if let Some(direction) = table.read("direction", |field| field.numbers(-1e9..=1e9))? {
        emitter = emitter.direction(direction.into());
    }
    emitter.colour = table.read("colour", Field::colour)?;
    for (key, range, number) in emitter.overrides.entries() {
        *number = table.number(key, range)?;
    }
    emitter.checked().map_err(|error| table.error(error))
}

/// It is apart from reading, as a section cannot see the world's objects.
pub(crate) fn check_parents(root: &Table<'_>, exists: impl Fn(ThingId) -> bool) -> Result<()> {
    let items = root.read(Emitters::KEY, Field::list)?.unwrap_or_default();
    // A saved world may have removed the object, and still hold its emitters.
    let changes = root.get("changes").into_iter().flat_map(|list| list.one_or_more());
    let changed: HashSet<_> =
        changes.filter_map(|change| reference(&change.peek("object")?).ok()).collect();
    for parent in items.iter().filter_map(|item| item.peek("parent")) {
        let (name, id) = (parent.text()?, reference(&parent)?);
        // It may also have gone with a parent of its own.
        let has_gone = || {
            let objects = root.get("objects").into_iter().flat_map(|list| list.one_or_more());
            let is_it = |object: &Field<'_>| {
                object.peek("name").is_some_and(|own| own.text().is_ok_and(|own| own == name))
            };
            let named = Vec::from_iter(objects.filter(is_it));
            !changed.is_empty() && matches!(&named[..], [one] if one.peek("parent").is_some())
        };
        if !changed.contains(&id) && !exists(id) && !has_gone() {
            return Err(parent.error(format!("no object, or more than one, is named `{name}`")));
        }
    }
    Ok(())
}

/// The table that reads as `emitter`, given the name of its parent.
pub(crate) fn write(mut emitter: Emitter, parent: Option<String>) -> toml_edit::Table {
    let mut table = toml_edit::Table::new();
    let vector = |vector: DVec3| value(Array::from_iter(vector.to_array()));
    for (name, _) in EmitterKind::NAMES.into_iter().filter(|(_, kind)| *kind == emitter.kind) {
        table["kind"] = value(name);
    }
    if let Some(name) = parent {
        table["parent"] = value(name);
    }
    table["position"] = vector(emitter.position);
    if emitter.direction != DVec3::Y {
        table["direction"] = vector(emitter.direction);
    }
    if let Some([red, green, blue]) = emitter.colour {
        table["colour"] = value(format!("#{red:02x}{green:02x}{blue:02x}"));
    }
    for (key, _, number) in emitter.overrides.entries() {
        if let Some(number) = *number {
            table[key] = value(number);
        }
    }
    table
}
