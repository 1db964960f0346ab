//! Packs and built results on any web server, CDN or object store, read by HTTP range requests.
//!
//! ```no_run
//! use rainshadow_net::web::WebClient;
//! use rainshadow_world::OpenOptions;
//!
//! let world = WebClient::new().open("https://example.com/valley.pack", &OpenOptions::new())?;
//! # Ok::<(), rainshadow_net::web::WebError>(())
//! ```

mod address;
mod bucket;
mod builds;
mod cache;
mod client;
mod error;
#[doc(hidden)]
pub mod fuzz;
mod pack;
mod ranges;
mod retry;
mod stats;
mod status;
mod transport;

pub use address::{is_address, without_secrets};
pub use bucket::S3Access;
pub use builds::WebBuildCache;
pub use client::WebClient;
pub use error::{WebError, WebErrorKind};
pub use rainshadow_world::views::packs::without_waiting;
pub use stats::WebStats;

/// The same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
