//! Parallel work with a serial tail. The tail of each batch runs in order as soon as it can, beside the work on
//! later batches, so that no thread waits for it at the end.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Fewer items than this are not worth another thread.
const BATCH: usize = 32;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `work` gets each item with its place. `tail` gets each batch with the place of its first. It leaves
/// `busy_threads` cores to others: a helper that had to wait for one would hold up the whole tick.
pub fn run_in_order<T: Send>(
    items: &mut [T],
    busy_threads: usize,
    work: impl Fn(usize, &mut T) + Sync,
    mut tail: impl FnMut(usize, &mut [T]) + Send,
) {
    let threads = rayon::current_num_threads()
        .saturating_sub(busy_threads)
        .min(items.len().div_ceil(2 * BATCH));
    let batches = Mutex::new((0..).step_by(BATCH).zip(items.chunks_mut(BATCH)));
    let (worked, mut next) = (Mutex::new(BTreeMap::new()), 0);
    let take_worked = |first| lock(&worked).remove(&first);
    let take_batch = || lock(&batches).next();
    let finish = Mutex::new(|| {
        while let Some(batch) = take_worked(next) {
            tail(next, batch);
            next += BATCH;
        }
    });
    let run = || {
        while let Some((first, batch)) = take_batch() {
            (first..).zip(&mut *batch).for_each(|(place, item)| work(place, item));
            lock(&worked).insert(first, batch);
            // Whoever is at the tail already will come to this batch too, or else the last call will.
            if let Ok(mut finish) = finish.try_lock() {
                finish();
            }
        }
    };
    // The caller takes a share, so the work starts before any other thread has woken.
    rayon::in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| run()));
        run();
    });
    lock(&finish)();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_worked_on_and_then_finished_in_order() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        for count in [0, 1, BATCH, 1000, 5001] {
            let (mut items, mut finished) = (vec![0; count], Vec::new());
            let tail =
                |first, batch: &mut [usize]| finished.extend((first..).zip(batch.iter().copied()));
            pool.install(|| run_in_order(&mut items, 0, |place, item| *item += 3 * place, tail));
            assert!(finished.into_iter().eq((0..count).map(|place| (place, 3 * place))));
        }
    }
}
