//! What a server reads of its world to tell its clients, and what they need to make theirs the same.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_core::id::ThingId;

use super::World;
use crate::objects::{Object, ObjectId, ObjectInstance, Transform};

/// All of an object that a host can change.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct HeldObject<'a> {
    pub object: &'a ObjectInstance,
    /// Relative to its parent's joint, to its parent, or else to the world.
    pub local: Transform,
    pub parent: Option<ThingId>,
    pub joint: Option<&'a str>,
    pub is_visible: bool,
    pub clears_plants: bool,
}

// For the engine's other crates.
#[doc(hidden)]
impl World {
    /// The object in a slot of those that are always in memory, even if it is hidden.
    #[inline]
    pub fn held_object(&self, slot: u32) -> Option<HeldObject<'_>> {
        let object = self.objects.occupant(slot)?;
        let parent = self.objects.parent(slot).map(|parent| self.objects.object(parent).id);
        let socket = parent.and_then(|_| self.animation.sockets.get(&object.id));
        Some(HeldObject {
            object,
            local: socket.map_or_else(|| self.objects.local(slot), |socket| socket.transform),
            parent,
            joint: socket.map(|socket| socket.joint.as_str()),
            is_visible: self.objects.is_visible(slot),
            clears_plants: object.clears_plants,
        })
    }

    /// One of those as the files have it.
    pub fn filed_object(&self, id: ThingId) -> Option<HeldObject<'_>> {
        let resident = self.residents.find(id);
        let object = resident.map(|resident| &resident.object).or(self.originals.get(&id))?;
        let residence = resident.map(|resident| &resident.residence);
        Some(HeldObject {
            object,
            local: object.transform,
            parent: residence.and_then(|it| it.parent),
            joint: residence.and_then(|it| it.joint.as_deref()),
            is_visible: residence.is_none_or(|it| !it.is_hidden),
            clears_plants: object.clears_plants,
        })
    }

    /// Whether the files keep an object in memory.
    pub fn is_resident(&self, id: ThingId) -> bool {
        self.residents.find(id).is_some()
    }

    /// The name that an object in memory was given.
    pub fn held_name(&self, id: ThingId) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    /// The sum of the world's steps, in seconds, by which clips play.
    pub fn object_seconds(&self) -> f64 {
        self.objects.seconds()
    }

    /// Moves that on to `seconds`, and leaves the clock and the weather as they are.
    pub fn skip_to_object_seconds(&mut self, seconds: f64) {
        let ahead =
            std::time::Duration::try_from_secs_f64((seconds - self.object_seconds()).min(1e10));
        ahead.into_iter().for_each(|step| self.objects.advance(step));
    }

    /// Adds an object with no parent under the id that another program gave it.
    pub fn add_object_as(&mut self, id: ThingId, mut object: Object) -> Result<ObjectId> {
        if !id.is_added() || self.objects.slot_of(id).is_some() {
            return Err(Error::argument("object", format!("the id {id} is not free")));
        }
        if let Some(character) = &mut object.character {
            character.epoch = self.objects.seconds() - character.animator.time();
        }
        let name = std::mem::take(&mut object.name);
        let slot = self.objects.insert(object.place(id)?, true);
        self.names.extend((!name.is_empty()).then_some((id, name)));
        self.note_character(slot);
        self.objects_changed();
        Ok(self.handle(slot))
    }

    /// How many numbers added things have taken.
    pub fn added_ids_used(&self) -> u64 {
        self.added_ids.used()
    }

    /// Keeps what is added from now on from taking any of the first `count` numbers.
    pub fn skip_added_ids(&mut self, count: u64) {
        self.added_ids.skip(count);
    }

    /// The files' objects that the host has removed, in no order.
    pub fn removed_objects(&self) -> impl Iterator<Item = ThingId> {
        let is_removed =
            |id: &ThingId| self.objects.slot_of(*id).is_none() && !self.felled.contains(id);
        self.gone.iter().copied().filter(is_removed)
    }

    /// Rises when an object of the files may have been removed, or a plant tended.
    pub fn removal_count(&self) -> u64 {
        2 * self.removals.revision() + self.gone.len() as u64
    }

    /// The plants that the host has felled or let grow again, each with its box and whether it is felled.
    pub fn tended_plants(&self) -> impl Iterator<Item = (ThingId, Bounds, bool)> {
        self.tended.iter().map(|(id, bounds)| (*id, *bounds, self.felled.contains(id)))
    }

    pub fn is_felled(&self, plant: ThingId) -> bool {
        self.felled.contains(&plant)
    }

    /// Does to one of those as another program did.
    pub fn tend_plant(&mut self, id: ThingId, bounds: Bounds, is_felled: bool) -> Result<()> {
        [bounds.min, bounds.max]
            .into_iter()
            .try_for_each(|at: DVec3| super::time::check_point("plant", at))?;
        if self.felled.contains(&id) != is_felled {
            self.growth.add(Area::around(bounds.centre().xz(), bounds.size().xz().max(DVec2::ONE)));
            self.note_tended(id, bounds, is_felled);
        }
        Ok(())
    }

    /// Rises with all that the host does to the weather or the time of day.
    pub fn weather_edits(&self) -> u64 {
        self.weather.edits
    }

    /// Rises when the first viewer's weather jumps, and views then drop their histories.
    pub fn weather_cuts(&self) -> u64 {
        self.weather.first().cuts
    }

    /// [`Self::save_weather`] for any viewer.
    pub fn save_weather_of(&self, viewer: usize) -> Vec<u8> {
        self.weather.save(viewer, self.clock)
    }

    /// Moves only the clock and the weather on, for a weather that was restored late. Returns what the first viewer met.
    /// With the [`Self::weather_cuts`] from before that, no view takes it for a cut.
    pub fn catch_weather_up(
        &mut self,
        step: std::time::Duration,
        cuts: Option<u64>,
    ) -> Vec<crate::Event> {
        cuts.into_iter().for_each(|cuts| self.weather.set_cuts(cuts));
        self.weather.advance(self.clock, step, &self.terrain);
        self.clock.now += step;
        self.weather.first().events.clone()
    }

    /// The date on which the clock's first day began, which a saved weather leaves out.
    pub fn first_date(&self) -> crate::Date {
        self.sky.date
    }
}
