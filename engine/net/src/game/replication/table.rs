//! Every thing that is no longer as the world's files have it, and the pass that finds what has changed.

use std::collections::VecDeque;

use rainshadow_physics::Physics;
use rainshadow_physics::internals::SharedBody;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{ThingId, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cells::RestCells;
use super::journal::Journal;
use super::movers::{Beacon, Mover, Sample, Sources};
use crate::game::player::PlayerId;
use crate::game::state::assets::AssetNumbers;
use crate::game::state::look::{DatedLook, Look, Origin};
use crate::game::state::properties::ThingProperties;
use crate::game::wire::encode;
use crate::game::wire::motion::Presence;
use crate::game::wire::snapshot::{MAX_INDEX_BITS, ThingKey};

/// The index of a thing that is gone is used again after so many ticks.
const QUARANTINE: u32 = 600;
/// Movers are sampled in batches of at least so many.
const BATCH: usize = 256;

/// What seldom changes of a thing.
#[derive(Default)]
pub struct Description {
    /// A [`DatedLook`], or a plant's box. It is empty if the thing is as the files have it.
    pub look: Vec<u8>,
    undated: Look,
    pub owner: Option<PlayerId>,
    /// For everyone else, and for the owner.
    pub properties: [Vec<u8>; 2],
}

pub struct Thing {
    pub key: ThingKey,
    pub mover: Option<u32>,
    /// While it is not a mover.
    sample: Sample,
    beacon: Beacon,
    priority: f32,
    /// The ticks at which it got its index, its look and its properties, and was last listed in a cell.
    pub born_at: u32,
    pub look_at: u32,
    pub properties_at: u32,
    listed_at: u32,
    /// A client has it even if it is never told of it.
    pub is_filed: bool,
    pub description: Option<Box<Description>>,
}

/// Which thing was last seen in a slot of the world's objects, and whether a mover looks there in every tick.
#[derive(Clone, Copy, Default)]
struct SlotWatch {
    thing: Option<u32>,
    is_watched: bool,
}

#[derive(Default)]
pub struct Table {
    pub things: Vec<Thing>,
    indices: FxHashMap<ThingKey, u32>,
    /// Those that are gone, each with the tick at which it went.
    spare: VecDeque<(u32, u32)>,
    movers: Vec<Mover>,
    pub(super) beacons: Vec<Beacon>,
    /// The places of the movers that have left in this tick, each of which the last one then took.
    pub(super) departures: Vec<u32>,
    pub(super) cells: RestCells,
    pub journal: Journal,
    pub assets: AssetNumbers,
    slots: Vec<SlotWatch>,
    /// How far the world's logs of objects and of removals have been read.
    read: [u64; 2],
    edited: Vec<(ThingId, ThingProperties)>,
    attention: Vec<u32>,
}

/// What every connection reads in a tick.
#[derive(Clone, Copy)]
pub struct TickView<'a> {
    pub table: &'a Table,
    pub tick: u32,
}

impl Table {
    pub fn new(world: &World, physics: &mut Physics) -> Self {
        let mut table = Self::default();
        table.assets.read_files(world);
        physics
            .start_publishing()
            .into_iter()
            .for_each(|body| _ = table.admit(ThingKey::Body(body), 1));
        table
    }

    pub fn sample(&self, thing: &Thing) -> Sample {
        thing.mover.map_or(thing.sample, |place| self.movers[place as usize].sample)
    }

    pub(super) fn mover_thing(&self, place: u32) -> u32 {
        self.movers[place as usize].thing
    }

    pub fn find(&self, key: ThingKey) -> Option<&Thing> {
        Some(&self.things[*self.indices.get(&key)? as usize])
    }

    pub fn moving(&self) -> impl Iterator<Item = (ThingKey, Sample)> {
        let all = self.movers.iter().map(|mover| (mover.key, mover.sample));
        all.filter(|(_, sample)| sample.motion.presence == Presence::Moving)
    }

    pub fn mover_count(&self) -> usize {
        self.movers.len()
    }

    pub fn index_bits(&self) -> u32 {
        usize::BITS - self.things.len().saturating_sub(1).leading_zeros()
    }

    /// They count from the next tick.
    pub fn set_properties(&mut self, id: ThingId, properties: &ThingProperties) {
        self.edited.push((id, properties.clone()));
    }

    fn index_of(&mut self, key: ThingKey, tick: u32) -> Option<u32> {
        if let Some(index) = self.indices.get(&key) {
            return Some(*index);
        }
        let (sample, beacon, mover, description) = Default::default();
        let [look_at, properties_at, listed_at] = [0; 3];
        let thing = Thing {
            key,
            mover,
            sample,
            beacon,
            priority: 1.0,
            born_at: tick,
            look_at,
            properties_at,
            listed_at,
            is_filed: false,
            description,
        };
        let index = loop {
            let Some((index, at)) = self.spare.pop_front_if(|(_, at)| *at + QUARANTINE < tick)
            else {
                if self.things.len() == 1 << MAX_INDEX_BITS {
                    log::warn!(
                        "a thing is not replicated, as there are {} already",
                        self.things.len()
                    );
                    return None;
                }
                self.things.push(thing);
                break self.things.len() as u32 - 1;
            };
            let old = &mut self.things[index as usize];
            if old.mover.is_none() && old.listed_at == at {
                self.indices.remove(&std::mem::replace(old, thing).key);
                break index;
            }
        };
        self.indices.insert(key, index);
        Some(index)
    }

    /// Makes a thing a mover, if it is not one. Returns its place among them.
    fn admit(&mut self, key: ThingKey, tick: u32) -> Option<usize> {
        let index = self.index_of(key, tick)?;
        let thing = &mut self.things[index as usize];
        let place = *thing.mover.get_or_insert_with(|| {
            self.movers.push(Mover::new(index, key, thing.priority, thing.sample));
            self.beacons.push(thing.beacon.afresh());
            self.movers.len() as u32 - 1
        });
        Some(place as usize)
    }

    /// The first pass of a tick.
    pub fn gather(&mut self, world: &World, physics: &mut Physics, tick: u32, is_paused: bool) {
        profiling::function_scope!();
        let published = physics.take_published(world);
        if !published.changes.is_empty() {
            self.journal.append(&(tick, published.changes));
        }
        let sources = Sources { world, physics, tick, is_paused };
        self.departures.clear();
        self.cells.touched.clear();
        self.sample_movers(sources);
        self.follow_objects(sources);
        for body in published.bodies {
            self.follow_body(body, sources);
        }
        self.follow_removals(sources);
        self.follow_properties(sources);

        let mut attention = std::mem::take(&mut self.attention);
        attention.sort_unstable();
        attention.dedup();
        // From the last, so that a departure moves none that is still to be seen to.
        for place in attention.drain(..).rev().map(|place| place as usize) {
            if std::mem::take(&mut self.movers[place].needs_look) {
                self.describe(place, sources);
            }
            if self.movers[place].has_settled() {
                self.retire(place, tick);
            }
        }
        self.attention = attention;
    }

    fn sample_movers(&mut self, sources: Sources<'_>) {
        let all = self.movers.par_iter_mut().zip(&mut self.beacons).enumerate().with_min_len(BATCH);
        self.attention.par_extend(all.filter_map(|(place, (mover, beacon))| {
            mover.update(beacon, sources);
            mover.needs_attention().then_some(place as u32)
        }));
        for place in &self.attention {
            let mover = &mut self.movers[*place as usize];
            if let Some(slot) = mover.slot.take_if(|_| std::mem::take(&mut mover.has_left_slot)) {
                self.slots[slot as usize] = SlotWatch::default();
            }
        }
    }

    /// Admits and samples a thing that this tick has not sampled.
    fn wake(&mut self, key: ThingKey, slot: Option<u32>, sources: Sources<'_>) -> Option<usize> {
        let (count, place) = (self.movers.len(), self.admit(key, sources.tick)?);
        let mover = &mut self.movers[place];
        if place == count || slot.is_some_and(|slot| mover.slot != Some(slot)) {
            if let (Some(held), 0) =
                (slot.and_then(|slot| sources.world.held_object(slot)), mover.sample.changed_at)
            {
                mover.start_as_filed(sources.world, held.object.id);
            }
            mover.slot = slot;
            mover.update(&mut self.beacons[place], sources);
            slot.into_iter().for_each(|slot| {
                self.slots[slot as usize] = SlotWatch { thing: Some(mover.thing), is_watched: true }
            });
            self.attention.push(place as u32);
        }
        Some(place)
    }

    fn wake_object(&mut self, id: ThingId, sources: Sources<'_>) -> Option<usize> {
        self.wake(ThingKey::object(id), ObjectView::of(sources.world).added().slot_of(id), sources)
    }

    fn follow_objects(&mut self, sources: Sources<'_>) {
        let (world, set) = (sources.world, ObjectView::of(sources.world).added());
        self.slots.resize(set.slots(), SlotWatch::default());
        for slot in set.changed_since(std::mem::replace(&mut self.read[0], set.revision())) {
            let SlotWatch { thing, is_watched: false } = self.slots[slot as usize] else {
                continue;
            };
            let held = world.held_object(slot).filter(|held| !held.object.is_stand_in);
            let former = thing.map(|index| self.things[index as usize].key);
            if let Some(ThingKey::Body(SharedBody::Object(id))) = former
                && held.is_none_or(|held| held.object.id != id)
            {
                self.slots[slot as usize] = SlotWatch::default();
                self.wake_object(id, sources);
            }
            let Some(held) = held else { continue };
            let (id, key) = (held.object.id, ThingKey::object(held.object.id));
            let is_in_place = world.is_resident(id)
                && world.filed_object(id).is_some_and(|it| it.local == held.local);
            if !is_in_place
                || self.indices.contains_key(&key)
                || Look::of(world, sources.physics, &held, &mut self.assets) != Look::default()
            {
                self.wake(key, Some(slot), sources);
            }
        }
    }

    fn follow_body(&mut self, body: SharedBody, sources: Sources<'_>) {
        let SharedBody::Object(id) = body else {
            self.wake(ThingKey::Body(body), None, sources);
            return;
        };
        let set = ObjectView::of(sources.world).added();
        if set.slot_of(id).and_then(|slot| set.occupant(slot)).is_some_and(|own| !own.is_stand_in)
            && let Some(place) = self.wake_object(id, sources)
        {
            self.movers[place].needs_look = true;
            self.attention.push(place as u32);
        }
    }

    /// The files' objects that were removed while in their cells, and plants.
    fn follow_removals(&mut self, sources: Sources<'_>) {
        let (world, revision) = (sources.world, sources.world.removal_count() + 1);
        if std::mem::replace(&mut self.read[1], revision) == revision {
            return;
        }
        let objects =
            world.removed_objects().map(|id| (ThingKey::object(id), None, Presence::Gone));
        let plants = world.tended_plants().map(|(id, bounds, is_felled)| {
            (
                ThingKey::Plant(id),
                Some(bounds),
                if is_felled { Presence::Gone } else { Presence::Resting },
            )
        });
        for (key, bounds, presence) in objects.chain(plants) {
            if self.find(key).is_some_and(|thing| self.sample(thing).motion.presence == presence) {
                continue;
            }
            let Some(place) = self.wake(key, None, sources) else { continue };
            self.movers[place].set_presence(presence, &mut self.beacons[place], sources.tick);
            let thing = &mut self.things[self.movers[place].thing as usize];
            thing.is_filed = true;
            if let Some(bounds) = bounds {
                self.beacons[place].place(bounds.centre());
                thing.description.get_or_insert_default().look =
                    encode(&[bounds.min, bounds.max].map(|at| at.as_vec3().to_array()));
                thing.look_at = sources.tick;
            }
        }
    }

    fn follow_properties(&mut self, sources: Sources<'_>) {
        for (id, own) in std::mem::take(&mut self.edited) {
            let Some(place) = self.wake_object(id, sources) else { continue };
            let (mover, properties) =
                (&mut self.movers[place], [false, true].map(|is_owner| own.bytes_for(is_owner)));
            let thing = &mut self.things[mover.thing as usize];
            (mover.priority, thing.priority) = (own.priority, own.priority);
            let description = thing.description.get_or_insert_default();
            let was_blank = description.properties[1].is_empty() && own.values.is_empty();
            if !was_blank
                && (description.owner, &description.properties) != (own.owner, &properties)
            {
                (description.owner, description.properties, thing.properties_at) =
                    (own.owner, properties, sources.tick);
                mover.note_news(&mut self.beacons[place], sources.tick);
            }
        }
    }

    fn describe(&mut self, place: usize, Sources { world, physics, tick, .. }: Sources<'_>) {
        let mover = &mut self.movers[place];
        let Some(held) = mover.slot.and_then(|slot| world.held_object(slot)) else { return };
        let (look, thing) = (
            Look::of(world, physics, &held, &mut self.assets),
            &mut self.things[mover.thing as usize],
        );
        thing.is_filed = matches!(look.origin, Origin::Resident | Origin::Streamed(_));
        if thing.description.as_ref().map_or(look != Look::default(), |own| own.undated != look) {
            let (dated, description) =
                (DatedLook { tick, look }, thing.description.get_or_insert_default());
            (description.look, description.undated, thing.look_at) =
                (encode(&dated), dated.look, tick);
            mover.note_news(&mut self.beacons[place], tick);
        }
    }

    fn retire(&mut self, place: usize, tick: u32) {
        let (mover, beacon) = (self.movers.swap_remove(place), self.beacons.swap_remove(place));
        self.departures.push(place as u32);
        if let Some(last) = self.movers.get(place) {
            self.things[last.thing as usize].mover = Some(place as u32);
        }
        mover.slot.into_iter().for_each(|slot| self.slots[slot as usize].is_watched = false);
        let thing = &mut self.things[mover.thing as usize];
        (thing.mover, thing.sample, thing.beacon) = (None, mover.sample, beacon);
        if mover.sample.changed_at > thing.listed_at {
            thing.listed_at = tick;
            self.cells.list(mover.thing, beacon.ground(), tick);
            let has_properties =
                thing.description.as_ref().is_some_and(|own| own.properties[1].len() > 1);
            if mover.sample.motion.presence == Presence::Gone && !thing.is_filed && !has_properties
            {
                self.spare.push_back((mover.thing, tick));
            }
        }
    }
}
