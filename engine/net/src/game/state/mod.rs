//! What a thing is, apart from where it is. The same descriptions go to clients and into saves.

pub mod assets;
mod dressing;
pub mod environment;
pub mod look;
pub mod properties;

pub use dressing::{Dressed, dress, find_object, is_on_joint};
