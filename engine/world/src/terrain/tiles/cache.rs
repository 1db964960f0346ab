//! The tiles of heights that are in memory: an LRU cache, with the edits that are laid over each
//! tile as it arrives.

use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

use super::levels::{TILE_SIDE, TileId};
use crate::tasks::spawn_io;

/// However small the budget, a lookup where four tiles meet must not read them again and again.
const LEAST_BYTES: usize = 8 * 4 * (TILE_SIDE * TILE_SIDE) as usize;

/// Gives a tile's samples in metres, row by row. It may wait for the disk.
type TileLoader = dyn Fn(TileId) -> Vec<f32> + Send + Sync + RefUnwindSafe;

/// Keeps some tiles in memory for as long as it lives.
#[derive(Default)]
pub struct HeightHold(Vec<Arc<()>>);

#[derive(Default)]
struct TileSlot {
    /// Empty until they arrive.
    samples: Vec<f32>,
    holds: Weak<()>,
    last_used: u64,
}

#[derive(Default)]
struct TileState {
    slots: FxHashMap<TileId, TileSlot>,
    /// By the sample's place in its tile.
    edits: FxHashMap<TileId, FxHashMap<u16, f32>>,
    bytes: usize,
    clock: u64,
}

pub(super) struct TileCache {
    load: Box<TileLoader>,
    budget: usize,
    state: Mutex<TileState>,
}

impl TileCache {
    pub fn new(
        budget: usize,
        load: impl Fn(TileId) -> Vec<f32> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { load: Box::new(load), budget: budget.max(LEAST_BYTES), state: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, TileState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    /// Waits for the disk if the tile is not in memory.
    pub fn read<T>(&self, id: TileId, read: impl FnOnce(&[f32]) -> T) -> T {
        let mut state = self.lock();
        if state.slots.get(&id).is_none_or(|slot| slot.samples.is_empty()) {
            drop(state);
            let samples = (self.load)(id);
            state = self.lock();
            state.insert(id, samples, self.budget);
        }
        state.clock += 1;
        let now = state.clock;
        let slot = state.slots.entry(id).or_default();
        slot.last_used = now;
        read(&slot.samples)
    }

    /// Returns whether the tile is in memory. If it is not, another thread reads it.
    pub fn hold(self: &Arc<Self>, id: TileId, hold: &mut HeightHold) -> bool {
        let mut state = self.lock();
        let now = state.clock;
        let slot = state.slots.entry(id).or_default();
        let held = slot.holds.upgrade();
        if held.is_none() && slot.samples.is_empty() {
            let cache = self.clone();
            spawn_io(move || cache.fetch(id));
        }
        let held = held.unwrap_or_default();
        (slot.holds, slot.last_used) = (Arc::downgrade(&held), now);
        hold.0.push(held);
        !slot.samples.is_empty()
    }

    /// The camera may have moved on while this waited for its turn.
    fn fetch(&self, id: TileId) {
        let mut state = self.lock();
        match state.slots.get(&id).filter(|slot| slot.samples.is_empty()) {
            Some(slot) if slot.holds.strong_count() == 0 => _ = state.slots.remove(&id),
            Some(_) => {
                drop(state);
                self.read(id, |_| ());
            }
            None => {}
        }
    }

    /// `index` is the sample's place in its tile.
    pub fn edit(&self, id: TileId, index: usize, height: f32) {
        let mut state = self.lock();
        state.edits.entry(id).or_default().insert(index as u16, height);
        let sample = state.slots.get_mut(&id).and_then(|slot| slot.samples.get_mut(index));
        sample.into_iter().for_each(|sample| *sample = height);
    }
}

impl TileState {
    /// Tiles that are held stay, even if they alone are over the budget. The others then still have a
    /// share of it, or placing plants would read a tile again for each of them.
    fn insert(&mut self, id: TileId, mut samples: Vec<f32>, budget: usize) {
        if self.slots.get(&id).is_some_and(|slot| !slot.samples.is_empty()) {
            return;
        }
        for (index, height) in self.edits.get(&id).into_iter().flatten() {
            samples[usize::from(*index)] = *height;
        }
        self.bytes += size_of_val(&samples[..]);
        let (mut held, mut idle) = (0, Vec::new());
        for (id, slot) in self.slots.iter().filter(|(_, slot)| !slot.samples.is_empty()) {
            match slot.holds.strong_count() {
                0 => idle.push((slot.last_used, *id)),
                _ => held += size_of_val(&slot.samples[..]),
            }
        }
        idle.sort_unstable_by_key(|(last_used, _)| std::cmp::Reverse(*last_used));
        while self.bytes > budget.max(held + LEAST_BYTES.max(budget / 4))
            && let Some((_, oldest)) = idle.pop()
        {
            self.bytes -=
                self.slots.remove(&oldest).map_or(0, |slot| size_of_val(&slot.samples[..]));
        }
        self.slots.entry(id).or_default().samples = samples;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use glam::UVec2;

    use super::*;
    use crate::terrain::tiles::HeightLevel;

    #[test]
    fn lookups_keep_their_tiles_when_held_ones_fill_the_budget() {
        static READS: AtomicUsize = AtomicUsize::new(0);
        let cache = Arc::new(TileCache::new(0, |_| {
            READS.fetch_add(1, Ordering::Relaxed);
            vec![0.0; (TILE_SIDE * TILE_SIDE) as usize]
        }));
        let tile = |x| TileId { level: HeightLevel::FULL, place: UVec2::new(x, 0) };
        let mut hold = HeightHold::default();
        for x in 0..10 {
            cache.read(tile(x), |_| ());
            assert!(cache.hold(tile(x), &mut hold));
        }
        (0..100).for_each(|turn| cache.read(tile(10 + turn % 4), |_| ()));
        assert_eq!(READS.load(Ordering::Relaxed), 14);

        drop(hold);
        cache.read(tile(20), |_| ());
        assert_eq!(cache.bytes(), LEAST_BYTES);
    }
}
