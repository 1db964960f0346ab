//! Software virtual texturing (Barrett 2008; van Waveren 2012). It knows nothing of terrain.
//!
//! A [`PhysicalCache`] holds the pages that are seen, and evicts by LRU. Each view has a
//! [`PageTable`], the indirection that finds them, and a [`FeedbackBuffer`] that says which it wants.
//! A [`ResidencyPlan`] fits those requests to the cache with a mip bias.

mod feedback;
mod geometry;
mod lru;
mod page_table;
mod physical_cache;
mod plan;

pub(crate) use feedback::{FEEDBACK_BUCKETS, FEEDBACK_TILE, FeedbackBuffer, FeedbackPass};
pub use geometry::PageId;
pub(crate) use geometry::{PAGE_SIDE, PageGeometry, WINDOW, WINDOW_STEP};
pub(crate) use page_table::PageTable;
pub(crate) use physical_cache::{MAX_CACHE_PAGES, MAX_PLANES, PhysicalCache};
pub(crate) use plan::{PagePriority, PageRequest, ResidencyPlan};

/// Property tests try the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
