//! A cache of where the streamed objects stand that carry emitters, so that each is looked for once
//! and its smoke shows whether or not its cell is loaded.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::DAffine3;
use rainshadow_core::id::ThingId;
use rustc_hash::FxHashMap;

use crate::streaming::{Colliders, LayerCondition};

#[derive(Clone)]
pub(crate) struct StoredParent {
    pub pose: DAffine3,
    pub condition: LayerCondition,
}

#[derive(Default)]
pub(crate) struct StoredParents(Mutex<FoundParents>);

#[derive(Default)]
struct FoundParents {
    /// Live editing replaces it.
    source: Weak<Colliders>,
    by_id: FxHashMap<ThingId, Option<StoredParent>>,
}

impl StoredParents {
    /// One in a damaged cell is absent, and the streamer reports that cell.
    pub fn find(&self, cells: &Arc<Colliders>, id: ThingId) -> Option<StoredParent> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut found = lock();
        if found.source.as_ptr() != Arc::as_ptr(cells) {
            *found = FoundParents { source: Arc::downgrade(cells), by_id: FxHashMap::default() };
        }
        if let Some(known) = found.by_id.get(&id) {
            return known.clone();
        }
        // The search may run other work of rayon's on this thread.
        drop(found);
        let parent = cells.find(id, || None).ok().flatten().map(|stored| StoredParent {
            pose: stored.object.world_from_model,
            condition: stored.condition,
        });
        lock().by_id.insert(id, parent.clone());
        parent
    }
}
