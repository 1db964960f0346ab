//! The objects, lights and emitters of a save.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use rainshadow_core::error::Result;
use rainshadow_core::id::ThingId;
use toml_edit::{DocumentMut, Table, value};

use crate::file::changes::referred_to;
use crate::file::write::{self, ObjectState, SavedAssets};
use crate::world::{HeldObject, World};

/// The names by which a save can refer to objects.
struct SavedNames(BTreeMap<ThingId, String>);

impl SavedNames {
    /// Each keeps its name if that is enough to find it by. An added one that lacks such a name is given
    /// one, if the host named it or anything may be attached to it.
    fn of(world: &World, document: &DocumentMut) -> Result<Self> {
        let residents = world.residents.objects.iter().map(|(id, at)| (*id, at.name.clone()));
        let filed = Vec::from_iter(world.colliders.names()?.into_iter().chain(residents));
        let mut taken: HashSet<_> = filed.iter().map(|(_, name)| name.clone()).collect();
        // An object that an earlier save removed is not in the world, but its table still has its name.
        for (list, key) in [("objects", "name"), ("changes", "object")] {
            let tables = write::take_list(&mut document.clone(), list);
            taken.extend(
                tables.iter().filter_map(|table| Some(table.get(key)?.as_str()?.to_owned())),
            );
        }
        let is_enough = |(id, name): &(ThingId, String)| referred_to(name) == *id;
        let (mut names, mut numbers): (BTreeMap<_, _>, _) =
            (filed.into_iter().filter(is_enough).collect(), BTreeMap::new());
        let carriers = RefCell::new(HashSet::new());
        world.emitter_tables(|id| carriers.borrow_mut().insert(id).then(String::new));
        let mut carriers = carriers.into_inner();
        carriers.extend(world.lights.values().filter_map(|light| light.parent));
        for (id, slot) in held(world).into_iter().filter(|(id, _)| id.is_added()) {
            let name = world.names.get(&id).filter(|name| !name.starts_with('#'));
            if name.is_some() || carriers.contains(&id) || !world.objects.children(slot).is_empty()
            {
                let stem = name.map_or("object", String::as_str);
                let (mut name, number) = (stem.to_owned(), numbers.entry(stem).or_insert(1));
                while !taken.insert(name.clone()) {
                    *number += 1;
                    name = format!("{stem}-{number}");
                }
                names.insert(id, name);
            }
        }
        Ok(Self(names))
    }

    fn state_of<'a>(&self, held: HeldObject<'a>, seconds: f64) -> ObjectState<'a> {
        let HeldObject { object, local, parent, joint, is_visible, .. } = held;
        let parent = parent.map(|parent| self.reference(parent));
        ObjectState { object, transform: local, joint, seconds, is_visible, parent }
    }

    fn reference(&self, id: ThingId) -> String {
        self.0.get(&id).cloned().unwrap_or_else(|| format!("#{id}"))
    }
}

/// With their slots, in the order of their ids.
fn held(world: &World) -> BTreeMap<ThingId, u32> {
    let all = world.objects.used_slots().map(|slot| (world.objects.object(slot).id, slot));
    all.filter(|(id, _)| !world.stand_ins.contains(id)).collect()
}

impl World {
    pub(super) fn write_objects(
        &self,
        document: &mut DocumentMut,
        assets: &mut SavedAssets<'_>,
    ) -> Result<()> {
        let (names, objects) = (SavedNames::of(self, document)?, &self.objects);
        let (mut added, mut changes) = (Vec::new(), BTreeMap::new());
        for (id, slot) in held(self) {
            let Some(held) = self.held_object(slot) else { continue };
            let mut now = names.state_of(held, objects.seconds());
            let Some(was) = self.filed_object(id).map(|filed| names.state_of(filed, 0.0)) else {
                added.push(write::object(names.0.get(&id).map(String::as_str), &now, assets)?);
                continue;
            };
            // Whatever moves it will start it from where the file has it.
            if self.residents.find(id).is_some_and(|at| at.residence.is_driven)
                && now.parent == was.parent
            {
                now.transform = was.transform;
            }
            let change = write::change(&now, Some(&was), assets)?;
            changes.extend((!change.is_empty()).then_some((id, change)));
        }
        let is_removed =
            |id: &&ThingId| objects.slot_of(**id).is_none() && !self.felled.contains(id);
        for id in self.gone.iter().filter(is_removed) {
            changes.insert(*id, Table::from_iter([("removed", true)]));
        }
        write::append(document, "objects", added);
        add_changes(document, changes, &names);

        let mut lights = Vec::from_iter(self.lights.values().filter(|light| light.id.is_added()));
        lights.sort_by_key(|light| light.id);
        let lights = lights
            .iter()
            .map(|at| write::light(&at.light, at.parent.map(|id| names.reference(id))));
        write::append(document, "lights", lights);
        let parent = |id| self.has_object(id).then(|| names.reference(id));
        write::append(document, "emitters", self.emitter_tables(parent));
        Ok(())
    }
}

/// Lays them over those that the document has.
fn add_changes(
    document: &mut DocumentMut,
    mut changes: BTreeMap<ThingId, Table>,
    names: &SavedNames,
) {
    if changes.is_empty() {
        return;
    }
    let mut tables = write::take_list(document, "changes");
    for table in &mut tables {
        let id = table.get("object").and_then(|object| object.as_str()).map(referred_to);
        table.extend(id.and_then(|id| changes.remove(&id)).into_iter().flatten());
    }
    for (id, change) in changes {
        let mut table = Table::new();
        table["object"] = value(names.reference(id));
        table.extend(change);
        tables.push(table);
    }
    write::append(document, "changes", tables);
}
