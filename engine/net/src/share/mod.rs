//! The asset server and its clients: one folder of a world's files, live on many machines.
//!
//! A [`ShareServer`] serves a folder over HTTP. A [`ShareClient`] keeps a mirror of it, so a world that
//! is opened from the mirror takes in each saved edit through `World::reload`, as a local one does.
//!
//! ```no_run
//! use rainshadow_net::share::{ShareOptions, ShareServer};
//! use rainshadow_world::OpenOptions;
//!
//! let server = ShareServer::start("valley", "127.0.0.1:0".parse()?)?;
//! let client = ShareOptions::new().connect(&server.address_with_token())?;
//! let mut world = OpenOptions::new().within(client.folder()).open(client.world_file()?)?;
//! world.reload()?;
//! client.edit(|| world.save_strokes(client.folder().join("world.toml")))??;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
