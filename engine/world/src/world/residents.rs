//! Putting the files' resident objects and lights among those that are always in memory, as the world
//! opens and again as its files are saved.

use rainshadow_core::error::Result;
use rainshadow_core::id::ThingId;

use super::World;
use super::animation::Socket;
use crate::objects::Travel;
use crate::registry::Component;
use crate::streaming::{Resident, Residents};

impl World {
    /// The values of a [resident](Component::IS_RESIDENT) component, each with its object.
    pub fn resident_data<T: Component>(&self) -> impl Iterator<Item = (ThingId, &T)> {
        let column = self.residents.columns.get::<T>().into_iter();
        let all = column.flat_map(|column| column.ids.iter().copied().zip(&column.values));
        all.filter(|(id, _)| self.objects.slot_of(*id).is_some())
    }

    /// What the files describe as they did before stays as the host has left it. The first error is
    /// returned once all else is in place.
    pub(super) fn settle(&mut self, new: Residents) -> Result<()> {
        let old = std::mem::take(&mut self.residents);
        for id in old.objects.keys().filter(|id| new.find(**id).is_none()) {
            self.evict(*id);
        }
        let differs = |(id, now): &(&ThingId, &Resident)| {
            let is_same =
                |was: &Resident| was.object.is_like(&now.object) && was.residence == now.residence;
            !self.gone.contains(id) && !old.find(**id).is_some_and(is_same)
        };
        let changed = Vec::from_iter(new.objects.iter().filter(differs).map(|(_, at)| at));
        let mut outcomes = Vec::from_iter(changed.iter().map(|resident| self.admit(resident)));
        outcomes.extend(changed.iter().map(|resident| self.join_parent(resident)));

        self.lights.retain(|_, light| light.id.is_added());
        new.lights.iter().for_each(|light| _ = self.lights.insert(*light));
        self.lights_revision += 1;
        self.drop_orphaned_lights();
        self.residents = new;
        self.follow_sockets(Travel::Jump);
        self.follow_layers();
        outcomes.into_iter().collect()
    }

    /// Its children stay where they are.
    fn evict(&mut self, id: ThingId) {
        // One that the host took from its cell, before the files made it a resident, is the host's.
        let Some(slot) = self.objects.slot_of(id).filter(|_| !self.gone.contains(&id)) else {
            return;
        };
        for child in self.objects.children(slot).to_vec() {
            self.objects.link(child, None);
        }
        self.objects.remove(slot);
        self.names.remove(&id);
    }

    fn admit(&mut self, Resident { object, name, residence }: &Resident) -> Result<()> {
        self.names.extend((!name.is_empty()).then(|| (object.id, name.clone())));
        self.layered.remove(&object.id);
        if !residence.condition.is_always() {
            self.layered.insert(object.id, residence.condition.clone());
        }
        let Some(slot) = self.objects.slot_of(object.id) else {
            let slot = self.objects.insert(object.clone(), !residence.is_hidden);
            self.note_character(slot);
            return Ok(());
        };
        self.objects.link(slot, None);
        self.objects.set_in_layers(slot, true);
        self.objects.set_visible(slot, !residence.is_hidden);
        self.animation.sockets.remove(&object.id);
        self.objects.replace(slot, object.clone()).map(|()| self.note_character(slot))
    }

    fn join_parent(&mut self, Resident { object, residence, .. }: &Resident) -> Result<()> {
        let (Some(slot), Some(parent)) = (self.objects.slot_of(object.id), residence.parent) else {
            return Ok(());
        };
        let Some(parent) = self.objects.slot_of(parent) else {
            // The host has removed it, and children go with their parents.
            return self.remove_object(self.handle(slot));
        };
        self.objects.check_link(Some(slot), Some(parent))?;
        self.objects.link(slot, Some((parent, object.transform)));
        let (holder, transform) = (self.objects.object(parent).id, object.transform);
        let socket =
            residence.joint.clone().map(|joint| (object.id, Socket { holder, joint, transform }));
        self.animation.sockets.extend(socket);
        self.objects.move_to(slot, object.transform, Travel::Jump)
    }
}
