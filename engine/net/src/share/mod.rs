//! The asset server and its clients: one folder of a world's files, live on many machines.
//!
//! A [`ShareServer`] serves a folder over HTTP. A [`ShareClient`] keeps a mirror of it, so a world that
//! is opened from the mirror takes in each saved edit through `World::reload`, as a local one does.
//! `docs/asset-server.md` is the manual.

mod client;
mod error;
mod folder;
#[doc(hidden)]
pub mod fuzz;
mod limits;
mod listing;
mod name;
mod protocol;
mod server;
mod version;

pub use client::{ShareClient, ShareEvent, ShareOptions};
pub use error::ShareError;
#[doc(hidden)]
pub use limits::ShareLimits;
pub use rainshadow_core::built::{BuildCounts, build_counts};
pub use server::ShareServer;
pub use version::FileVersion;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/asset-server.md")]
struct AssetServerManual;

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
