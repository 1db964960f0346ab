//! Debris: small objects that are drawn and nothing else. They lie in a set of their own, so no query,
//! log, id or slot of the world's objects depends on them. Only the renderer sees both sets, as one.

use glam::Vec3;
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Bounds;
use rainshadow_core::id::ThingId;

use super::instance::Placement;
use super::{Flags, Object, ObjectInstance, ObjectSet, Transform, Travel};

/// The most chips of debris in a world.
pub const MOST_CHIPS: u32 = 1024;

/// Names a chip until it is removed.
#[derive(Clone, Copy, Debug)]
pub struct ChipId {
    slot: u32,
    thing: ThingId,
}

#[derive(Default)]
pub(crate) struct DebrisPool {
    pub set: ObjectSet,
    /// Where its slots lie among those that are drawn, once it has had a chip.
    first_slot: Option<u32>,
    added: u64,
}

impl DebrisPool {
    /// `other_slots` is how many the world's objects have.
    pub fn add(
        &mut self,
        model: Model,
        transform: Transform,
        tint: Vec3,
        other_slots: usize,
    ) -> Result<ChipId> {
        if self.set.count() >= MOST_CHIPS as usize {
            return Err(Error::argument("debris", format!("there are at most {MOST_CHIPS} chips")));
        }
        self.added += 1;
        let thing = ThingId::hashed(&[b"debris", &self.added.to_le_bytes()]);
        let object = Object::new(model, transform).tint(tint).flags(Flags::MOVING);
        let mut object = object.blocks_rain(false).clears_plants(false).place(thing)?;
        // So that no kept shadow map is patched for it.
        object.is_awake = true;
        self.first_slot.get_or_insert(other_slots as u32);
        let chip = ChipId { slot: self.set.insert(object, true), thing };
        self.set.held_mut(chip.slot).moved_at = Some(self.set.now);
        Ok(chip)
    }

    /// It stays awake even if it is put where it is.
    pub fn place(&mut self, chip: ChipId, transform: Transform) -> Result<()> {
        if !self.set.holds(chip.slot, chip.thing) {
            return Err(Error::StaleHandle);
        }
        let placement = Placement::of(self.set.object(chip.slot).model_bounds(), transform)?;
        self.set.place(chip.slot, &placement, Travel::Smooth);
        Ok(())
    }

    pub fn remove(&mut self, chip: ChipId) {
        if self.set.holds(chip.slot, chip.thing) {
            self.set.vacate(chip.slot);
        }
    }
}

/// The objects that are always in memory and the debris, in one range of slots. The debris has a block
/// of them, after those that were in use when the first chip came.
#[derive(Clone, Copy)]
pub struct DrawnObjects<'a> {
    objects: &'a ObjectSet,
    debris: &'a ObjectSet,
    first_chip: u32,
}

impl<'a> DrawnObjects<'a> {
    pub(crate) fn new(objects: &'a ObjectSet, debris: &'a DebrisPool) -> Self {
        Self { objects, debris: &debris.set, first_chip: debris.first_slot.unwrap_or(u32::MAX) }
    }

    /// Every slot's number is below this.
    pub fn slots(self) -> usize {
        self.objects.slots() + if self.first_chip == u32::MAX { 0 } else { MOST_CHIPS as usize }
    }

    /// See [`ObjectSet::at`].
    #[inline]
    pub fn at(self, slot: u32) -> Option<&'a ObjectInstance> {
        match slot.checked_sub(self.first_chip) {
            None => self.objects.at(slot),
            Some(chip @ ..MOST_CHIPS) => self.debris.at(chip),
            Some(_) => self.objects.at(slot - MOST_CHIPS),
        }
    }

    /// Whether a slot is one of the debris's.
    pub fn is_debris(self, slot: u32) -> bool {
        slot.checked_sub(self.first_chip).is_some_and(|chip| chip < MOST_CHIPS)
    }

    /// That of each set.
    pub fn revision(self) -> [u64; 2] {
        [self.objects.revision(), self.debris.revision()]
    }

    /// See [`ObjectSet::changed_since`].
    pub fn changed_since(self, [objects, debris]: [u64; 2]) -> impl Iterator<Item = u32> {
        self.joined(self.objects.changed_since(objects), self.debris.changed_since(debris))
    }

    /// See [`ObjectSet::awake`].
    pub fn awake(self) -> impl Iterator<Item = u32> {
        self.joined(self.objects.awake(), self.debris.awake())
    }

    /// See [`ObjectSet::within`]. It leaves the debris out.
    pub fn within(self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = &'a ObjectInstance> {
        self.objects.within(test).map(|(_, object)| object)
    }

    fn joined(
        self,
        objects: impl Iterator<Item = u32>,
        chips: impl Iterator<Item = u32>,
    ) -> impl Iterator<Item = u32> {
        let first = self.first_chip;
        let objects = objects.map(move |slot| if slot < first { slot } else { slot + MOST_CHIPS });
        objects.chain(chips.map(move |chip| first + chip))
    }
}
