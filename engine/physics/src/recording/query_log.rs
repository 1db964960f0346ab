//! The queries that have been made since the latest tick ended.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rapier3d_f64::prelude::SharedShape;

use super::data::RecordedQuery;

const MAX_QUERIES_A_TICK: usize = 4096;

#[derive(Default)]
pub struct CapturedQueries {
    /// Each with the shape that is to become its parts.
    pub kept: Vec<(RecordedQuery, Option<SharedShape>)>,
    pub left_out: u32,
}

/// A query only borrows the solver, so this is shared, and a clone is the same log.
#[derive(Clone, Default)]
pub struct QueryLog(Arc<Mutex<CapturedQueries>>);

impl QueryLog {
    /// A body may be among its tested ones more than once.
    pub fn note(&self, mut query: RecordedQuery, shape: Option<SharedShape>) {
        query.tested.sort_unstable();
        query.tested.dedup();
        let mut queries = self.lock();
        if queries.kept.len() < MAX_QUERIES_A_TICK {
            queries.kept.push((query, shape));
        } else {
            queries.left_out = queries.left_out.saturating_add(1);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lock().kept.is_empty()
    }

    pub(super) fn take(&self) -> CapturedQueries {
        std::mem::take(&mut self.lock())
    }

    fn lock(&self) -> MutexGuard<'_, CapturedQueries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
