//! Residency: which page is in which slot of the physical cache, with LRU eviction.

use std::collections::HashMap;

use super::geometry::{MAX_MIPS, PageId};

#[derive(Clone, Copy)]
pub(crate) struct ResidentPage {
    pub page: PageId,
    /// Never evicted.
    pub is_pinned: bool,
    /// Its content is out of date, but shows until it is replaced.
    pub is_stale: bool,
    last_used: u64,
}

pub(crate) struct LruResidency {
    slots: Vec<Option<ResidentPage>>,
    slot_of: HashMap<PageId, u32>,
    tick: u64,
    /// Counts the comings and goings of pages.
    revision: u64,
    /// The revision at which each mip last changed.
    changed_at: [u64; MAX_MIPS as usize],
    pub evictions: u64,
}

impl LruResidency {
    pub fn new(capacity: u32) -> Self {
        let slots = vec![None; capacity as usize];
        Self {
            slots,
            slot_of: HashMap::new(),
            tick: 1,
            revision: 0,
            changed_at: [0; _],
            evictions: 0,
        }
    }

    pub fn capacity(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn len(&self) -> u32 {
        self.slot_of.len() as u32
    }

    pub fn slot(&self, page: PageId) -> Option<u32> {
        self.slot_of.get(&page).copied()
    }

    pub fn get(&self, page: PageId) -> Option<ResidentPage> {
        self.slots[self.slot(page)? as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &ResidentPage)> {
        (0..).zip(&self.slots).filter_map(|(slot, resident)| Some((slot, resident.as_ref()?)))
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn changed_since(&self, mip: u32, revision: u64) -> bool {
        self.changed_at[mip as usize] > revision
    }

    /// Starts a round of [`Self::touch`]. A page wanted in this round is not evicted during it.
    pub fn begin_round(&mut self) {
        self.tick += 1;
    }

    pub fn touch(&mut self, page: PageId) -> Option<ResidentPage> {
        let resident = self.slots[*self.slot_of.get(&page)? as usize].as_mut()?;
        resident.last_used = self.tick;
        Some(*resident)
    }

    /// The slot that the page is to be written to: its own, a free one, or the one least recently
    /// wanted. The caller must then write it. `None` if every page is pinned or wanted.
    pub fn allocate(&mut self, page: PageId, pin: bool) -> Option<u32> {
        let (slot, was_pinned) = match self.slot(page) {
            Some(slot) => (slot, self.get(page)?.is_pinned),
            None => {
                let slot = self.free_or_evict()?;
                self.slot_of.insert(page, slot);
                self.note_change(page);
                (slot, false)
            }
        };
        self.slots[slot as usize] = Some(ResidentPage {
            page,
            is_pinned: pin || was_pinned,
            is_stale: false,
            last_used: self.tick,
        });
        Some(slot)
    }

    fn free_or_evict(&mut self) -> Option<u32> {
        if let Some(free) = self.slots.iter().position(Option::is_none) {
            return Some(free as u32);
        }
        let evictable = self
            .iter()
            .filter(|(_, resident)| !resident.is_pinned && resident.last_used < self.tick);
        let (slot, page) =
            evictable.min_by_key(|(_, r)| (r.last_used, r.page)).map(|(slot, r)| (slot, r.page))?;
        self.remove_if(|resident| resident == page);
        self.evictions += 1;
        Some(slot)
    }

    pub fn remove_if(&mut self, mut condition: impl FnMut(PageId) -> bool) {
        for slot in 0..self.slots.len() {
            if let Some(resident) = self.slots[slot].take_if(|resident| condition(resident.page)) {
                self.slot_of.remove(&resident.page);
                self.note_change(resident.page);
            }
        }
    }

    pub fn mark_stale_if(&mut self, mut condition: impl FnMut(PageId) -> bool) {
        for resident in self.slots.iter_mut().flatten() {
            resident.is_stale = resident.is_stale || condition(resident.page);
        }
    }

    fn note_change(&mut self, page: PageId) {
        self.revision += 1;
        self.changed_at[page.mip as usize] = self.revision;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::virtual_texture::seeded())]

        #[test]
        fn the_least_recently_wanted_unpinned_page_makes_way(capacity in 2..8u32, wants in prop::collection::vec(0..12u32, 0..80)) {
            let (mut residency, pinned) = (LruResidency::new(capacity), PageId::new(5, 0, 0));
            residency.allocate(pinned, true);
            let mut oldest_first = Vec::new();
            for page in wants.into_iter().map(|x| PageId::new(0, x, 0)) {
                residency.begin_round();
                if residency.touch(page).is_none() {
                    prop_assert!(residency.allocate(page, false).is_some());
                }
                oldest_first.retain(|other| *other != page);
                oldest_first.push(page);
                oldest_first.drain(..oldest_first.len().saturating_sub(capacity as usize - 1));
                prop_assert_eq!(residency.len() as usize, oldest_first.len() + 1);
                for page in oldest_first.iter().chain([&pinned]) {
                    prop_assert_eq!(residency.get(*page).map(|resident| resident.page), Some(*page));
                }
            }
        }
    }

    #[test]
    fn pages_wanted_in_one_round_do_not_evict_each_other() {
        let mut residency = LruResidency::new(2);
        let admitted = (0..3).map(|x| residency.allocate(PageId::new(0, x, 0), false).is_some());
        assert_eq!(admitted.collect::<Vec<_>>(), [true, true, false]);
    }
}
