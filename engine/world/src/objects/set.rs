//! The objects that are always in memory, in dense slots under a dynamic BVH, with a log of which
//! slots have changed.

use std::time::Duration;

use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::geometry::{Bounds, DynamicBvh, Ray};
use rainshadow_core::id::ThingId;
use rustc_hash::FxHashMap;

use super::ObjectInstance;
use super::family::Family;
use super::preparation::Preparation;
use crate::terrain::{ExclusionZone, ZoneEdit};

pub(super) struct ObjectSlot {
    pub object: ObjectInstance,
    /// By the set's own clock.
    pub moved_at: Option<Duration>,
    /// As the host set it.
    pub is_visible: bool,
    /// Its data layers are on.
    pub is_in_layers: bool,
    /// Stand-ins are drawn in its place.
    pub is_replaced: bool,
    /// It is visible, in its layers and not replaced, and so are all its ancestors.
    pub is_shown: bool,
    pub family: Option<Box<Family>>,
}

impl ObjectSlot {
    #[inline]
    fn zone(&self) -> Option<ExclusionZone> {
        // No trees spring up in a ruin.
        let stands = self.is_shown || (self.is_replaced && self.is_visible && self.is_in_layers);
        if stands { self.object.exclusion_zone() } else { None }
    }
}

/// The objects that are always in memory: those that the host has added, those of the world's files
/// that move or have a family, and streamed ones that the host has changed.
#[derive(Default)]
pub struct ObjectSet {
    pub(super) slots: Vec<Option<ObjectSlot>>,
    free: Vec<u32>,
    by_id: FxHashMap<ThingId, u32>,
    index: DynamicBvh,
    log: ChangeLog<u32, 4096>,
    /// For each slot, the revision that its last change made.
    stamps: Vec<u64>,
    /// A bit for each slot.
    pub(super) awake: Vec<u64>,
    /// The sum of the world's steps. Unlike the world's clock, it is never set back.
    pub(super) now: Duration,
    pub(super) preparation: Preparation,
    /// The footprints that have come and gone since the world last took them.
    pub(crate) zone_edits: Vec<ZoneEdit>,
}

impl ObjectSet {
    /// Every slot's number is below this.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// The object in a slot, unless that is free or the object is hidden.
    #[inline]
    pub fn at(&self, slot: u32) -> Option<&ObjectInstance> {
        let held = self.slots.get(slot as usize)?.as_ref()?;
        held.is_shown.then_some(&held.object)
    }

    /// The same, even if it is hidden.
    #[inline]
    pub fn occupant(&self, slot: u32) -> Option<&ObjectInstance> {
        Some(&self.slots.get(slot as usize)?.as_ref()?.object)
    }

    /// The object with an id, unless it is hidden.
    pub fn find(&self, id: ThingId) -> Option<&ObjectInstance> {
        self.at(self.slot_of(id)?)
    }

    /// All that show.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &ObjectInstance> {
        let shown = self.slots.iter().flatten().filter(|held| held.is_shown);
        shown.map(|held| &held.object)
    }

    /// The footprints that plants keep off.
    pub(crate) fn exclusion_zones(&self) -> impl Iterator<Item = ExclusionZone> {
        self.slots.iter().flatten().filter_map(ObjectSlot::zone)
    }

    /// Rises with every change.
    pub fn revision(&self) -> u64 {
        self.log.revision()
    }

    /// Each slot that has changed after `revision`, once. That includes emptying, hiding, waking and
    /// sleeping, but not the [drawn pose](ObjectInstance::drawn) of one that is awake.
    pub fn changed_since(&self, revision: u64) -> impl Iterator<Item = u32> {
        let revision = if revision > self.revision() { 0 } else { revision };
        let logged = self.log.since(revision);
        let scanned = (0..).zip(if logged.is_none() { &self.stamps[..] } else { &[] });
        let logged = logged.into_iter().flatten().zip(revision + 1..);
        (logged.filter(|(slot, at)| self.stamps[**slot as usize] == *at).map(|(slot, _)| *slot))
            .chain(scanned.filter(move |(_, at)| **at > revision).map(|(slot, _)| slot))
    }

    /// Those that show and whose boxes pass `test`, which must also pass any box around one of them.
    pub fn within(
        &self,
        test: impl Fn(Bounds) -> bool,
    ) -> impl Iterator<Item = (u32, &ObjectInstance)> {
        self.index.select(test).filter_map(|slot| Some((slot, self.at(slot)?)))
    }

    /// The slots of those that show and are awake, in order.
    pub fn awake(&self) -> impl Iterator<Item = u32> {
        let words = self.awake.iter().enumerate();
        let slots = words.flat_map(|(word, bits)| super::motion::slots_in(word, *bits));
        slots.filter(|slot| self.at(*slot).is_some())
    }

    /// With the hidden ones.
    pub(crate) fn count(&self) -> usize {
        self.by_id.len()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.index.bounds()
    }

    /// See [`DynamicBvh::cast`].
    pub(crate) fn cast(
        &self,
        ray: Ray,
        reach: f64,
        mut visit: impl FnMut(u32, &ObjectInstance) -> f64,
    ) {
        self.index.cast(ray, reach, |slot| visit(slot, self.object(slot)));
    }

    /// With the hidden ones.
    pub(crate) fn used_slots(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.slots).filter_map(|(slot, held)| held.as_ref().map(|_| slot))
    }

    /// The slot of the object with an id, hidden or not.
    pub fn slot_of(&self, id: ThingId) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    /// Whether `slot` holds the object with this `id`.
    #[inline]
    pub(crate) fn holds(&self, slot: u32, id: ThingId) -> bool {
        matches!(self.slots.get(slot as usize), Some(Some(held)) if held.object.id == id)
    }

    /// Hidden or not. The slot must be in use.
    #[inline]
    pub(crate) fn object(&self, slot: u32) -> &ObjectInstance {
        &self.held(slot).object
    }

    #[inline]
    pub(super) fn held(&self, slot: u32) -> &ObjectSlot {
        self.slots[slot as usize].as_ref().expect("the world looks a slot up before it uses it")
    }

    #[inline]
    pub(super) fn held_mut(&mut self, slot: u32) -> &mut ObjectSlot {
        self.slots[slot as usize].as_mut().expect("the world looks a slot up before it uses it")
    }

    pub(crate) fn insert(&mut self, object: ObjectInstance, is_visible: bool) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.stamps.push(0);
            self.awake.resize(self.slots.len().div_ceil(64), 0);
            self.slots.len() as u32 - 1
        });
        self.preparation.start(&object.model);
        self.by_id.insert(object.id, slot);
        self.slots[slot as usize] = Some(ObjectSlot {
            object,
            moved_at: None,
            is_visible,
            is_in_layers: true,
            is_replaced: false,
            is_shown: false,
            family: None,
        });
        self.edit(slot, |held| held.is_shown = is_visible);
        slot
    }

    /// Frees one slot, whatever its family.
    pub(super) fn vacate(&mut self, slot: u32) {
        self.edit(slot, |held| {
            (held.is_shown, held.is_replaced, held.object.is_awake) = Default::default()
        });
        self.by_id.remove(&self.object(slot).id.clone());
        self.slots[slot as usize] = None;
        self.free.push(slot);
    }

    /// Changes what has no bearing on an object's box.
    pub(crate) fn restyle(&mut self, slot: u32, change: impl FnOnce(&mut ObjectInstance)) {
        self.edit(slot, |held| change(&mut held.object));
    }

    /// The one way to change an object, which keeps all else in step with it.
    #[inline(always)]
    pub(super) fn edit(&mut self, slot: u32, change: impl FnOnce(&mut ObjectSlot)) {
        let held = self.held_mut(slot);
        let before = held.zone();
        change(held);
        let (after, is_awake) = (held.zone(), held.object.is_awake);
        let bounds = if held.is_shown { held.object.bounds() } else { Bounds::EMPTY };
        if (before.is_some() || after.is_some()) && before != after {
            self.zone_edits.extend(before.map(ZoneEdit::Gone));
            self.zone_edits.extend(after.map(ZoneEdit::Come));
        }
        let (word, bit) = (&mut self.awake[slot as usize / 64], slot % 64);
        *word = *word & !(1 << bit) | u64::from(is_awake) << bit;
        self.index.set(slot, bounds);
        self.log.add(slot);
        self.stamps[slot as usize] = self.log.revision();
    }
}
