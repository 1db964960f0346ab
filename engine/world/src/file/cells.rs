//! The lists whose entries are sorted into cells, with the keys that the registry adds to them.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3Swizzles;
use rainshadow_core::error::{Result, range_fault, unknown};
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_core::id::{Label, ListIds, ThingId};

use super::materials::MATERIAL_KEYS;
use super::misplaced::Misplaced;
use super::streaming::LAYER_KEYS;
use super::{KEYS, OpenOptions, decals, lights, objects};
use crate::registry::{Columns, KeyReader, ReadContext, Registry};
use crate::streaming::{CellBuilder, CellEntry, CellStore, DataLayer, Grid, Tag};

/// The built-in lists whose entries go into cells. The registry has the others.
const LISTS: [&str; 3] = ["objects", "decals", "lights"];
const TAG_KEYS: &[&str] = &["name", "layers", "group"];

/// Whether the entries of a top-level key go into cells.
pub(crate) fn is_list(key: &str, registry: &Registry) -> bool {
    LISTS.contains(&key) || registry.is_list(key)
}

/// Each such list, with the keys that its things have before any component is added.
pub(super) fn lists(
    registry: &Registry,
) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let keys =
        [objects::KEYS.to_vec(), [decals::KEYS, MATERIAL_KEYS].concat(), lights::KEYS.to_vec()];
    let registered = registry.entries.iter().filter_map(|entry| match entry.reader {
        KeyReader::List { keys, .. } => Some((entry.key, keys.to_vec())),
        _ => None,
    });
    LISTS
        .into_iter()
        .zip(keys)
        .chain(registered)
        .map(|(list, keys)| (list, [TAG_KEYS, &keys].concat()))
}

/// Any value may stand for a name, but only text can be referred to.
fn name_of<'a>(thing: &Field<'a>) -> &'a str {
    thing.peek("name").and_then(|name| name.text().ok()).unwrap_or_default()
}

fn label_of<'a>(thing: &Table<'a>) -> Label<'a> {
    Label { name: name_of(&thing.0), is_layered: thing.get("layers").is_some() }
}

pub(crate) fn read(
    root: &Table<'_>,
    context: &mut ReadContext<'_>,
    grid: Grid,
    layers: &[DataLayer],
    options: &OpenOptions,
) -> Result<CellStore> {
    let registry = &*options.registry;
    let (mut builder, mut tags, mut used) =
        (CellBuilder::new(grid), Tags::new(layers), BTreeMap::new());
    let mut misplaced = Misplaced::new(context.terrain.data.heights.area());
    for (list, keys) in lists(registry) {
        let components =
            Vec::from_iter(registry.entries.iter().filter_map(|entry| match entry.reader {
                KeyReader::Component { lists, read } if lists.contains(&list) => {
                    Some((entry.key, read))
                }
                _ => None,
            }));
        let added = components.iter().map(|(key, _)| *key).chain(registry.ignored_in(Some(list)));
        let added = Vec::from_iter(added.filter(|key| !keys.contains(key)));
        let tables = root.tables(list, &[&keys[..], &added].concat())?;
        let is_used = |key: &&str| tables.iter().any(|table| table.get(key).is_some());
        let own = Some(list).filter(|list| !tables.is_empty() && registry.is_list(list));
        for key in added.iter().copied().filter(is_used).chain(own) {
            used.insert(key.to_owned(), registry.find(key).and_then(|entry| entry.version));
        }

        let mut ids = ListIds::new(list, tables.iter().map(label_of));
        for table in &tables {
            let (id, thing) = read_thing(list, table, &mut ids, context, registry)?;
            misplaced.check(table, &thing);
            let mut records = Vec::new();
            for (key, read) in &components {
                let Some(field) = table.get(key) else { continue };
                let record = read(&field, context)?;
                Columns::check(registry, id, &record).map_err(|cause| field.error(cause))?;
                records.push(record);
            }
            let tag = tags.read(table, name_of(&table.0))?;
            builder.add(id, thing, records, tag).map_err(|cause| table.error(cause))?;
        }
    }
    for (key, field) in registry.ignored_in(None).filter_map(|key| Some((key, root.get(key)?))) {
        if !KEYS.contains(&key) {
            used.insert(key.to_owned(), None);
            field.one_or_more().iter().for_each(|thing| tags.allow_for(thing));
        }
    }
    tags.check_hides(root)?;
    misplaced.finish();
    let store = builder.finish(&context.terrain.data.heights, &options.progress);
    Ok(CellStore { keys: used, ..store })
}

fn read_thing(
    list: &str,
    table: &Table<'_>,
    ids: &mut ListIds<'_>,
    context: &mut ReadContext<'_>,
    registry: &Registry,
) -> Result<(ThingId, CellEntry)> {
    let label = label_of(table);
    if let Some(KeyReader::List { read, .. }) = registry.find(list).map(|entry| entry.reader) {
        let thing = read(table, context)?;
        let mut numbers = [thing.position, thing.size].into_iter().flat_map(|all| all.to_array());
        if let Some(cause) = numbers.find_map(|number| range_fault(number, &COORDINATES)) {
            return Err(table.error(format!("its position or size: {cause}")));
        }
        let id = ids.take(label, thing.position.xz());
        Columns::check(registry, id, &thing.record).map_err(|cause| table.error(cause))?;
        return Ok((id, CellEntry::Registered(thing)));
    }
    Ok(match list {
        "objects" => {
            let id = ids.take(label, context.position(table)?.xz());
            (id, CellEntry::Object(objects::read(id, table, context)?.into(), label.name.into()))
        }
        "decals" => {
            let decal = decals::read(table, context.assets)?;
            (ids.take(label, decal.single().0.centre), CellEntry::Decal(decal))
        }
        _ => {
            let light = lights::read(table, context)?;
            (ids.take(label, light.position.xz()), CellEntry::Light(light))
        }
    })
}

struct Tags<'a> {
    layers: Vec<&'a str>,
    /// For each name: the layers that hide it, and whether anything has it.
    hiders: HashMap<&'a str, (Vec<u32>, bool)>,
}

impl<'a> Tags<'a> {
    fn new(layers: &'a [DataLayer]) -> Self {
        let mut hiders = HashMap::<_, (Vec<u32>, bool)>::new();
        for (index, layer) in (0..).zip(layers) {
            layer
                .hides
                .iter()
                .for_each(|name| hiders.entry(name.as_str()).or_default().0.push(index));
        }
        Self { layers: layers.iter().map(|layer| layer.name.as_str()).collect(), hiders }
    }

    /// A thing of an ignored list may be what a layer hides.
    fn allow_for(&mut self, thing: &Field<'_>) {
        let group = thing.peek("group").and_then(|group| group.text().ok());
        for name in group.into_iter().chain([name_of(thing)]) {
            self.hiders.get_mut(name).into_iter().for_each(|(_, is_known)| *is_known = true);
        }
    }

    /// Fails if a layer hides a name that nothing has.
    fn check_hides(&self, root: &Table<'_>) -> Result<()> {
        for table in root.tables("layers", LAYER_KEYS)? {
            for field in table.get("hides").iter().flat_map(Field::one_or_more) {
                let name = field.text()?;
                if !self.hiders[name].1 {
                    return Err(field.error(format!(
                        "no object, decal, light, item or group is named `{name}`"
                    )));
                }
            }
        }
        Ok(())
    }

    fn read<'t>(&mut self, table: &Table<'t>, name: &str) -> Result<Tag<'t>> {
        let group = table.read("group", Field::text)?;
        let mut tag = Tag { layers: Vec::new(), hidden_by: Vec::new(), group };
        for field in table.get("layers").iter().flat_map(Field::one_or_more) {
            let name = field.text()?;
            let index = self.layers.iter().position(|known| *known == name);
            tag.layers.push(
                index.ok_or_else(|| field.error(unknown("layer", name, &self.layers)))? as u32,
            );
        }
        for name in group.into_iter().chain([name]) {
            if let Some((layers, is_known)) = self.hiders.get_mut(name) {
                // An overlay may replace a thing by one of the same name.
                tag.hidden_by.extend(layers.iter().filter(|layer| !tag.layers.contains(layer)));
                *is_known = true;
            }
        }
        for list in [&mut tag.layers, &mut tag.hidden_by] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(tag)
    }
}
