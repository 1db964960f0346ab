//! The tiles of heights that are in memory: an LRU cache, with the edits that are laid over each
//! tile as it arrives.

use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use rainshadow_core::error::Error;
use rustc_hash::{FxHashMap, FxHashSet};

use super::levels::{TILE_SIDE, TileId};
use crate::tasks::{PendingRead, goes_without, noting_miss, spawn_io, spawn_reading};

/// However small the budget, a lookup where four tiles meet must not read them again and again.
const LEAST_BYTES: usize = 8 * 4 * (TILE_SIDE * TILE_SIDE) as usize;

/// A tile that could not be read is tried again after this long, as its server may be back.
const RETRY: Duration = Duration::from_secs(5);

/// A tile's samples in metres, row by row. With an error they are coarser ones, which stand in.
pub(super) type LoadedTile = (Vec<f32>, Option<Error>);
/// It may wait for the disk.
type TileLoader = dyn Fn(TileId) -> LoadedTile + Send + Sync + RefUnwindSafe;

/// Why a tile's samples are not its own.
enum Shortfall {
    Downloading(Arc<PendingRead>),
    Failed { retry_at: Instant },
}

/// Keeps some tiles in memory for as long as it lives.
#[derive(Default)]
pub struct HeightHold(Vec<Arc<()>>);

#[derive(Default)]
struct TileSlot {
    /// Empty until they arrive.
    samples: Vec<f32>,
    shortfall: Option<Shortfall>,
    holds: Weak<()>,
    last_used: u64,
}

impl TileSlot {
    /// It has its own samples, or those that stand in for a damaged tile.
    fn has_arrived(&self) -> bool {
        !self.samples.is_empty() && !matches!(self.shortfall, Some(Shortfall::Downloading(_)))
    }

    /// Whether its samples will do for this thread.
    fn serves(&self) -> bool {
        match &self.shortfall {
            None => !self.samples.is_empty(),
            Some(Shortfall::Downloading(read)) => goes_without(read),
            Some(Shortfall::Failed { retry_at }) => Instant::now() < *retry_at,
        }
    }
}

#[derive(Default)]
struct TileState {
    slots: FxHashMap<TileId, TileSlot>,
    /// By the sample's place in its tile.
    edits: FxHashMap<TileId, FxHashMap<u16, f32>>,
    reported: FxHashSet<TileId>,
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
        load: impl Fn(TileId) -> LoadedTile + Send + Sync + RefUnwindSafe + 'static,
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
        if state.slots.get(&id).is_none_or(|slot| !slot.serves()) {
            drop(state);
            let ((samples, error), missed) = noting_miss(|| (self.load)(id));
            state = self.lock();
            let shortfall = missed.map(Shortfall::Downloading).or_else(|| {
                let error = error?;
                if state.reported.insert(id) {
                    log::warn!("{error}; coarser ground takes its place");
                }
                Some(Shortfall::Failed { retry_at: Instant::now() + RETRY })
            });
            state.insert(id, (samples, shortfall), self.budget);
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
        if held.is_none() && !slot.has_arrived() {
            let cache = self.clone();
            spawn_reading(spawn_io, move || cache.fetch(id), drop);
        }
        let held = held.unwrap_or_default();
        (slot.holds, slot.last_used) = (Arc::downgrade(&held), now);
        hold.0.push(held);
        slot.has_arrived()
    }

    /// The camera may have moved on while this waited for its turn.
    fn fetch(&self, id: TileId) {
        let mut state = self.lock();
        match state.slots.get(&id).filter(|slot| !slot.has_arrived()) {
            Some(slot) if slot.holds.strong_count() == 0 => state.remove(id),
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
    fn insert(&mut self, id: TileId, tile: (Vec<f32>, Option<Shortfall>), budget: usize) {
        let ((mut samples, shortfall), slot) = (tile, self.slots.entry(id).or_default());
        // A tile that has arrived stays so while it is tried again, as a frame may count on it.
        match (&mut slot.shortfall, &shortfall) {
            (Some(Shortfall::Failed { retry_at }), Some(_)) => {
                *retry_at = Instant::now() + RETRY;
                return;
            }
            (None, _) if !slot.samples.is_empty() => return,
            _ => {}
        }
        self.bytes -= size_of_val(&std::mem::take(&mut slot.samples)[..]);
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
            self.remove(oldest);
        }
        let slot = self.slots.entry(id).or_default();
        (slot.samples, slot.shortfall) = (samples, shortfall);
    }

    fn remove(&mut self, id: TileId) {
        self.bytes -= self.slots.remove(&id).map_or(0, |slot| size_of_val(&slot.samples[..]));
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
            (vec![0.0; (TILE_SIDE * TILE_SIDE) as usize], None)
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
