//! The lists whose entries are sorted into cells, with the keys that the registry adds to them.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;
use rainshadow_animation::Animator;
use rainshadow_core::error::{Result, range_fault};
use rainshadow_core::fields::{Key, Shape, Table};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_core::id::{Label, ListIds, ThingId};

use super::derived::Derived;
use super::families::Families;
use super::misplaced::Misplaced;
use super::objects::ObjectKeys;
use super::tags::{Tags, name_of};
use super::{OpenOptions, changes, decals, lights, objects};
use crate::assets::WholeObject;
use crate::keys::{self, ROOT, ground, things};
use crate::registry::{Columns, KeyReader, ReadContext, Record, Registry};
use crate::streaming::{CellBuilder, CellEntry, CellStore, DataLayer, Residence, Tag};

/// The built-in lists whose entries go into cells. The registry has the others.
const LISTS: [&str; 3] = ["objects", "decals", "lights"];

/// Whether the entries of a top-level key go into cells.
pub(crate) fn is_list(key: &str, registry: &Registry) -> bool {
    LISTS.contains(&key) || registry.is_list(key)
}

/// Each such list, with the keys that its things have before any component is added.
pub(super) fn described_lists(
    registry: &Registry,
) -> impl Iterator<Item = (&'static str, Vec<Key>)> {
    let decals = [ground::DECAL, ground::MATERIAL].concat();
    let keys = [things::FIRST_OBJECT.to_vec(), decals, things::LIGHT.to_vec()];
    let registered = registry.entries.iter().filter_map(|entry| {
        let (KeyReader::List { keys, .. }, Shape::Table([described])) =
            (entry.reader, entry.described.shape)
        else {
            return None;
        };
        let describe = |name: &&'static str| {
            let own = described.iter().find(|key| key.name == *name);
            own.copied().unwrap_or(Key::new(name, Shape::Any, ""))
        };
        Some((entry.key, keys.iter().map(describe).collect()))
    });
    let all = LISTS.into_iter().zip(keys).chain(registered);
    all.map(|(list, keys)| (list, [things::TAG, &keys].concat()))
}

/// The same, by their names.
pub(super) fn lists(
    registry: &Registry,
) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    described_lists(registry).map(|(list, keys)| (list, keys::names(&keys)))
}

/// The keys that a list's things gained after the first release, which give way to a host's own.
pub(super) fn later_keys(list: &str) -> &'static [Key] {
    match list {
        "objects" => things::LATER_OBJECT,
        "lights" => things::LATER_LIGHT,
        _ => &[],
    }
}

fn label_of<'a>(thing: &Table<'a>) -> Label<'a> {
    Label { name: name_of(&thing.0), is_layered: thing.get("layers").is_some() }
}

/// One list's tables, checked for stray keys.
struct ListTables<'a> {
    name: &'static str,
    tables: Vec<Table<'a>>,
}

/// Notes in `used` the registered and ignored keys that they have.
fn tables_of<'a>(
    (root, derived): (&Table<'a>, &'a Derived<'_>),
    (list, keys): (&'static str, Vec<&str>),
    registry: &Registry,
    used: &mut BTreeMap<String, Option<u32>>,
) -> Result<ListTables<'a>> {
    let components = registry.entries.iter().filter(
        |entry| matches!(entry.reader, KeyReader::Component { lists, .. } if lists.contains(&list)),
    );
    let added = components.map(|entry| entry.key).chain(registry.ignored_in(Some(list)));
    let added = Vec::from_iter(added.filter(|key| !keys.contains(key)));
    let later = keys::names(later_keys(list));
    let tables = derived.tables(root, list, &[&keys[..], &added, &later].concat())?;
    let is_used = |key: &&str| tables.iter().any(|table| table.get(key).is_some());
    let own = Some(list).filter(|list| !tables.is_empty() && registry.is_list(list));
    for key in added.iter().copied().filter(is_used).chain(own) {
        used.insert(key.to_owned(), registry.find(key).and_then(|entry| entry.version));
    }
    Ok(ListTables { name: list, tables })
}

impl ListTables<'_> {
    fn id_source(&self) -> ListIds<'_> {
        ListIds::new(self.name, self.tables.iter().map(label_of))
    }

    /// For a list whose things have an object's `position`.
    fn ids(&self, context: &ReadContext<'_>) -> Result<Vec<ThingId>> {
        let mut ids = self.id_source();
        let id = |(index, table)| {
            let whole =
                context.assets.whole_object(table, index).filter(|_| self.name == "objects");
            let whole = whole.as_ref().and_then(WholeObject::table);
            Ok(ids.take(label_of(table), context.position(whole.as_ref().unwrap_or(table))?.xz()))
        };
        self.tables.iter().enumerate().map(id).collect()
    }
}

/// Takes things from their tables to their cells.
struct Sorter<'a, 'c, 'w> {
    context: &'c mut ReadContext<'w>,
    registry: &'a Registry,
    builder: CellBuilder,
    tags: Tags<'a>,
    misplaced: Misplaced,
    /// The animators of the objects that have children.
    holders: BTreeMap<ThingId, Animator>,
    /// A previewed model is always in memory, so that it follows its files whatever was done to it.
    is_stage: bool,
}

pub(crate) fn read(
    root: &Table<'_>,
    derived: &Derived<'_>,
    context: &mut ReadContext<'_>,
    builder: CellBuilder,
    layers: &[DataLayer],
    options: &OpenOptions,
    is_stage: bool,
) -> Result<CellStore> {
    let (registry, mut used) = (&*options.registry, BTreeMap::new());
    let all = lists(registry).map(|list| tables_of((root, derived), list, registry, &mut used));
    let all: Vec<_> = all.collect::<Result<_>>()?;
    let [objects, decals, lights, registered @ ..] = &all[..] else {
        unreachable!("the built-in lists come first")
    };
    let (object_ids, light_ids) = (objects.ids(context)?, lights.ids(context)?);
    let changes = changes::read(root, registry)?;
    let all_objects = || {
        let keys = |(id, own)| (id, ObjectKeys { own, change: changes.get(&id), registry });
        object_ids.iter().copied().zip(&objects.tables).map(keys)
    };
    let mut families = Families::default();
    all_objects().try_for_each(|(id, keys)| families.add_child(id, keys.get("parent")))?;
    if !registry.claims(Some("lights"), "parent") {
        let mut all = light_ids.iter().zip(&lights.tables);
        all.try_for_each(|(id, table)| families.add_child(*id, table.get("parent")))?;
    }
    for (id, keys) in all_objects() {
        families.add_object(id, keys.is_removed()?);
    }
    let applied = all_objects().filter(|(_, keys)| keys.change.is_some()).count();
    if let (missing @ 1.., Some(field)) = (changes.len() - applied, root.get("changes")) {
        log::warn!("{}", field.error(format!("{missing} are to objects that the world lacks")));
    }

    let misplaced = Misplaced::new(context.terrain.data.heights.area());
    let mut sorter = Sorter {
        context,
        registry,
        builder,
        tags: Tags::new(layers),
        misplaced,
        holders: BTreeMap::new(),
        is_stage,
    };
    for (index, (id, keys)) in all_objects().enumerate() {
        let whole = sorter.context.assets.whole_object(keys.own, index);
        let whole = whole.as_ref().and_then(WholeObject::table);
        sorter.add_object(
            id,
            ObjectKeys { own: whole.as_ref().unwrap_or(keys.own), ..keys },
            &families,
        )?;
    }
    all_objects().try_for_each(|(id, keys)| sorter.check_joint(id, keys, &families))?;
    sorter.add_list(decals)?;
    for (id, table) in light_ids.iter().zip(&lights.tables) {
        sorter.add_light(*id, table, &families)?;
    }
    registered.iter().try_for_each(|list| sorter.add_list(list))?;

    let Sorter { context, builder, mut tags, misplaced, .. } = sorter;
    for (key, field) in registry.ignored_in(None).filter_map(|key| Some((key, root.get(key)?))) {
        if !keys::has(ROOT, key) {
            used.insert(key.to_owned(), None);
            field.one_or_more().iter().for_each(|thing| tags.allow_for(thing));
        }
    }
    tags.check_hides(root)?;
    misplaced.finish();
    let mut store = builder.finish(&context.terrain.data.heights, &options.progress);
    (store.keys, store.listed_objects) = (used, object_ids.into());
    Ok(store)
}

impl Sorter<'_, '_, '_> {
    fn add_object(
        &mut self,
        id: ThingId,
        keys: ObjectKeys<'_, '_>,
        families: &Families<'_>,
    ) -> Result<()> {
        let (table, parent) = (keys.own, families.parent_of(id));
        if families.is_gone(id)? {
            self.tags.allow_for(&table.0);
            return Ok(());
        }
        let object = objects::read(id, keys, parent.is_some(), self.context)?;
        if let Some(character) = object.character.as_ref().filter(|_| families.is_parent(id)) {
            self.holders.insert(id, character.animator.clone());
        }
        self.context.object = Some((object.model.clone(), object.transform));
        let thing = CellEntry::Object(object.into(), name_of(&table.0).into());
        let (records, is_driven) = self.components("objects", id, table)?;
        self.context.object = None;
        let is_hidden = !keys.flag("visible", true)?;
        let is_resident =
            self.is_stage || is_driven || is_hidden || parent.is_some() || families.is_parent(id);
        let joint = keys.joint()?.map(|(name, _)| name.into());
        let residence = Residence { parent, joint, is_hidden, is_driven, ..Residence::default() };
        self.add(id, table, (thing, records), is_resident.then_some(residence))
    }

    /// Once every parent has been read.
    fn check_joint(
        &self,
        id: ThingId,
        keys: ObjectKeys<'_, '_>,
        families: &Families<'_>,
    ) -> Result<()> {
        let Some((name, field)) = keys.joint()? else { return Ok(()) };
        match families.parent_of(id).and_then(|parent| self.holders.get(&parent)) {
            Some(animator) => {
                animator.pose().joint(name).map(drop).map_err(|error| field.cause(error))
            }
            None if families.is_gone(id)? => Ok(()),
            None => Err(field.error("it needs a `parent` that has an `animation`")),
        }
    }

    fn add_light(&mut self, id: ThingId, table: &Table<'_>, families: &Families<'_>) -> Result<()> {
        let parent = families.parent_of(id);
        if families.is_gone(id)? {
            self.tags.allow_for(&table.0);
            return Ok(());
        }
        if parent.is_some() {
            objects::check_child(table)?;
            let tag = self.tags.read(table, name_of(&table.0))?;
            if !(tag.layers.is_empty() && tag.hidden_by.is_empty()) {
                return Err(table.error("a light with a `parent` follows that object's layers"));
            }
        }
        let thing = CellEntry::Light(lights::read(table, self.context)?);
        let (records, _) = self.components("lights", id, table)?;
        let residence = parent.map(|_| Residence { parent, ..Residence::default() });
        self.add(id, table, (thing, records), residence)
    }

    /// For the decals, or a registered list.
    fn add_list(&mut self, list: &ListTables<'_>) -> Result<()> {
        let mut ids = list.id_source();
        for table in &list.tables {
            let (id, thing) = read_thing(list.name, table, &mut ids, self.context, self.registry)?;
            let (records, _) = self.components(list.name, id, table)?;
            self.add(id, table, (thing, records), None)?;
        }
        Ok(())
    }

    /// Also returns whether any of them keeps its object in memory.
    fn components(
        &mut self,
        list: &str,
        id: ThingId,
        table: &Table<'_>,
    ) -> Result<(Vec<Record>, bool)> {
        let (mut records, mut is_driven) = (Vec::new(), false);
        for entry in &self.registry.entries {
            if let KeyReader::Component { lists, is_resident, read } = entry.reader
                && lists.contains(&list)
                && let Some(field) = table.get(entry.key)
            {
                let record = read(table, &field, self.context)?;
                Columns::check(self.registry, id, &record).map_err(|cause| field.error(cause))?;
                records.push(record);
                is_driven |= is_resident;
            }
        }
        Ok((records, is_driven))
    }

    fn add(
        &mut self,
        id: ThingId,
        table: &Table<'_>,
        (thing, records): (CellEntry, Vec<Record>),
        residence: Option<Residence>,
    ) -> Result<()> {
        if residence.as_ref().is_none_or(|residence| residence.parent.is_none()) {
            self.misplaced.check(table, &thing);
        }
        let tag = Tag { residence, ..self.tags.read(table, name_of(&table.0))? };
        self.builder.add(id, thing, records, tag).map_err(|cause| table.error(cause))
    }
}

fn read_thing(
    list: &str,
    table: &Table<'_>,
    ids: &mut ListIds<'_>,
    context: &mut ReadContext<'_>,
    registry: &Registry,
) -> Result<(ThingId, CellEntry)> {
    let label = label_of(table);
    let Some(KeyReader::List { read, .. }) = registry.find(list).map(|entry| entry.reader) else {
        let decal = decals::read(table, context)?;
        return Ok((ids.take(label, decal.single().0.centre), CellEntry::Decal(decal)));
    };
    let thing = read(table, context)?;
    let mut numbers = [thing.position, thing.size].into_iter().flat_map(|all| all.to_array());
    if let Some(cause) = numbers.find_map(|number| range_fault(number, &COORDINATES)) {
        return Err(table.error(format!("its position or size: {cause}")));
    }
    let id = ids.take(label, thing.position.xz());
    Columns::check(registry, id, &thing.record).map_err(|cause| table.error(cause))?;
    Ok((id, CellEntry::Registered(thing)))
}
