//! A cache that threads share, which drops what was least recently used (LRU) to keep to a budget.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

pub struct LruCache<K: Hash + Eq, V> {
    budget: usize,
    held: Mutex<Held<K, V>>,
}

struct Held<K: Hash + Eq, V> {
    /// Each with its cost.
    values: lru::LruCache<K, (Arc<V>, usize)>,
    cost: usize,
}

impl<K: Hash + Eq, V> LruCache<K, V> {
    /// `budget` is in the unit of the values' costs. The newest value stays even if it is over.
    pub fn new(budget: usize) -> Self {
        Self { budget, held: Mutex::new(Held { values: lru::LruCache::unbounded(), cost: 0 }) }
    }

    /// `make` gives the value with its cost. It runs outside the lock, so it may be slow.
    pub fn get_or_make<E>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<(V, usize), E>,
    ) -> Result<Arc<V>, E> {
        let lock = || self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((value, _)) = lock().values.get(&key) {
            return Ok(value.clone());
        }
        let (value, cost) = make()?;
        let (value, mut held) = (Arc::new(value), lock());
        let replaced = held.values.put(key, (value.clone(), cost));
        held.cost = held.cost + cost - replaced.map_or(0, |(_, cost)| cost);
        while held.cost > self.budget && held.values.len() > 1 {
            held.cost -= held.values.pop_lru().map_or(0, |(_, (_, cost))| cost);
        }
        Ok(value)
    }

    /// All that it holds, the most recently used first.
    pub fn held(&self) -> Vec<(K, Arc<V>)>
    where
        K: Copy,
    {
        let held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.values.iter().map(|(key, (value, _))| (*key, value.clone())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn it_holds_what_a_list_in_order_of_use_would() {
        let (cache, mut random) = (LruCache::new(30), Random::new(7));
        let mut recent = Vec::<usize>::new();
        for _ in 0..5000 {
            // A key is its own cost.
            let (key, mut was_made) = (random.bits() as usize % 36, false);
            let value = cache.get_or_make::<()>(key, || {
                was_made = true;
                Ok((key * 2, key))
            });
            assert_eq!((*value.unwrap(), was_made), (key * 2, !recent.contains(&key)));
            recent.retain(|other| *other != key);
            recent.push(key);
            while recent.iter().sum::<usize>() > 30 && recent.len() > 1 {
                recent.remove(0);
            }
        }
    }
}
