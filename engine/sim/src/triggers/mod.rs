//! Trigger volumes. Each tick finds who is in each through the objects' spatial index, and tells the
//! difference from the tick before.

mod file;
mod trigger;

use std::collections::BTreeMap;

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::id::AddedIds;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{Prefetch, World};

use crate::event::{Occupant, SimEvent, TriggerId};

pub(crate) use file::FiledTriggers;
pub use trigger::{Activators, Trigger};

const MAX_TRIGGERS: usize = 4096;

struct LiveTrigger {
    trigger: Trigger,
    /// In order.
    occupants: Vec<Occupant>,
    /// The revision of the objects that those were found among.
    revision: Option<u64>,
    is_active: bool,
    held: Vec<Prefetch>,
}

impl LiveTrigger {
    fn new(trigger: Trigger) -> Self {
        Self { trigger, occupants: Vec::new(), revision: None, is_active: false, held: Vec::new() }
    }

    fn look(&mut self, world: &World, viewers: &[DVec3], found: &mut Vec<Occupant>) {
        let (volume, objects) = (&self.trigger.volume, ObjectView::of(world).added());
        found.extend(
            (0..viewers.len()).filter(|at| volume.contains(viewers[*at])).map(Occupant::Viewer),
        );
        if self.revision.replace(objects.revision()) == Some(objects.revision()) {
            return found
                .extend(self.occupants.iter().filter(|at| matches!(at, Occupant::Object(_))));
        }
        let around = volume.bounds();
        let near = objects.within(|bounds| bounds.touches(around)).map(|(_, object)| object);
        found
            .extend(near.filter(|at| volume.contains(at.centre)).map(|at| Occupant::Object(at.id)));
        found.sort_unstable();
    }

    fn switch_layers(&self, world: &mut World, is_undoing: bool) {
        for (name, is_on) in &self.trigger.switches {
            // Live editing may have taken the layer of a trigger that the host added.
            if let Err(error) = world.set_layer(name, *is_on != is_undoing) {
                log::warn!("a trigger cannot act: {error}");
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Triggers {
    live: BTreeMap<TriggerId, LiveTrigger>,
    /// As the files last had them.
    filed: BTreeMap<TriggerId, Trigger>,
    ids: AddedIds,
}

impl Triggers {
    /// One that has changed keeps its occupants, and acts again if it has any.
    pub fn read_files(&mut self, world: &World) {
        let new = world.section().map(|FiledTriggers(all)| all.clone()).unwrap_or_default();
        self.live.retain(|id, _| id.0.is_added() || new.contains_key(id));
        for (id, trigger) in new.iter().filter(|(id, now)| self.filed.get(id) != Some(now)) {
            let occupants = self.live.remove(id).map(|live| live.occupants).unwrap_or_default();
            self.live.insert(*id, LiveTrigger { occupants, ..LiveTrigger::new(trigger.clone()) });
        }
        self.filed = new;
    }

    pub fn add(&mut self, world: &World, trigger: Trigger) -> Result<TriggerId> {
        trigger.check(world)?;
        trigger.releases.iter().try_for_each(|other| self.get(*other).map(drop))?;
        if self.live.len() >= MAX_TRIGGERS {
            return Err(Error::argument("trigger", format!("there are {MAX_TRIGGERS} already")));
        }
        let id = TriggerId(self.ids.take());
        self.live.insert(id, LiveTrigger::new(trigger));
        Ok(id)
    }

    pub fn remove(&mut self, id: TriggerId) -> Result<()> {
        self.live.remove(&id).map(drop).ok_or(Error::StaleHandle)
    }

    fn get(&self, id: TriggerId) -> Result<&LiveTrigger> {
        self.live.get(&id).ok_or(Error::StaleHandle)
    }

    pub fn occupants(&self, id: TriggerId) -> Result<&[Occupant]> {
        Ok(&self.get(id)?.occupants)
    }

    pub fn is_loaded(&self, id: TriggerId) -> Result<bool> {
        let held = &self.get(id)?.held;
        Ok(!held.is_empty() && held.iter().all(Prefetch::is_ready))
    }

    /// All of them look before any acts, and all undo before any does, so that going from one into the
    /// next ends as the next would have it.
    pub fn sense(&mut self, world: &mut World, viewers: &[DVec3], events: &mut Vec<SimEvent>) {
        let (mut found, mut entered, mut changed) = (Vec::new(), Vec::new(), Vec::new());
        for (&trigger, live) in &mut self.live {
            found.clear();
            live.look(world, viewers, &mut found);
            let left = lacking(&live.occupants, &found);
            events.extend(left.map(|occupant| SimEvent::Left { trigger, occupant }));
            let new = lacking(&found, &live.occupants);
            entered.extend(new.map(|occupant| SimEvent::Entered { trigger, occupant }));
            std::mem::swap(&mut live.occupants, &mut found);
            let is_active = live.occupants.iter().any(|at| live.trigger.activators.include(at));
            if std::mem::replace(&mut live.is_active, is_active) != is_active {
                changed.push((is_active, trigger));
            }
        }
        events.append(&mut entered);
        changed.sort_unstable();
        changed.into_iter().for_each(|(_, id)| self.act(id, world));
    }

    fn act(&mut self, id: TriggerId, world: &mut World) {
        let Some(live) = self.live.get_mut(&id) else { return };
        if live.is_active {
            live.switch_layers(world, false);
            // The corners were checked when it was added.
            let areas = live.trigger.loads.iter();
            live.held =
                areas.filter_map(|[from, to]| world.prefetch_area(*from, *to).ok()).collect();
            for other in live.trigger.releases.clone() {
                self.live.entry(other).and_modify(|other| other.held.clear());
            }
        } else if live.trigger.is_undone {
            live.switch_layers(world, true);
            live.held.clear();
        }
    }
}

/// Those of `all` that the sorted `others` lack.
fn lacking<'a>(all: &'a [Occupant], others: &'a [Occupant]) -> impl Iterator<Item = Occupant> + 'a {
    all.iter().copied().filter(|occupant| others.binary_search(occupant).is_err())
}
