//! Paging: a texture too large to hold, of which a cache keeps the pages that are seen.
//!
//! A [`PageCache`] holds the pages. Each viewer has a [`PageTable`] that finds them, and
//! [`Feedback`] that says which it wants; a [`Plan`] fits those wants to the cache.

mod cache;
mod demand;
mod descriptor;
mod feedback;
mod geometry;
mod merge;
mod public;
mod residency;
mod table;
mod writer;

pub(crate) use cache::PageCache;
pub(crate) use demand::{Order, Plan, Request};
pub use descriptor::{Region, VirtualTextureDescriptor};
pub(crate) use feedback::{FEEDBACK_BUCKETS, FEEDBACK_TILE, Feedback, FeedbackPass};
pub use geometry::PageId;
pub(crate) use geometry::{Geometry, PAGE_SIDE, WINDOW, WINDOW_STEP};
pub use public::VirtualTexture;
pub(crate) use table::PageTable;
pub use writer::PageWriter;

/// Property tests try the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
