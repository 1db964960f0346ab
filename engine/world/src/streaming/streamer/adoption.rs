//! Carrying what is loaded over to a newer version of the world.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Slot, Streamer};
use crate::streaming::UnitId;
use crate::streaming::store::Payload;

impl Streamer {
    /// Goes on with a newer version of the world, keeping every unit that is the same in both.
    /// `prints` are the newer one's units by their fingerprints.
    pub(crate) fn adopt(&mut self, newer: Self, prints: &FxHashMap<u64, UnitId>) {
        let mut old = std::mem::replace(self, newer);
        (self.clock, self.edition) = (old.clock, old.edition + 1);
        (self.stats.reads, self.stats.bytes_peak) = (old.stats.reads, old.stats.bytes_peak);
        self.changes = std::mem::take(&mut old.changes);
        self.taken = std::mem::take(&mut old.taken);
        let mut freed = Vec::new();
        // Assets have the lowest numbers, so they come before their users.
        for (id, Slot { payload, is_shown, .. }) in BTreeMap::from_iter(old.slots) {
            let Some(payload) = payload else { continue };
            let is_usable = |id: &UnitId| {
                let needs = &self.store.index.unit(*id).needs;
                self.has_room_for(*id) && needs.iter().all(|need| self.asset(*need).is_some())
            };
            let print = old.store.fingerprint(id);
            if let Some(id) = print.and_then(|print| prints.get(&print)).copied().filter(is_usable)
            {
                self.reserve(id);
                self.fill(id, payload);
                self.slots.entry(id).and_modify(|slot| slot.is_shown = is_shown);
                continue;
            }
            if let (Payload::Content(content), true) = (&payload, is_shown) {
                content.change.into_iter().for_each(|change| self.changes.add(change));
            }
            freed.push(payload);
        }
        self.loader.free(freed);
        self.retextured.clear();
        (self.viewers, self.cameras, self.prefetches, self.reported) =
            (old.viewers, old.cameras, old.prefetches, old.reported);
    }
}
