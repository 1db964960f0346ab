//! TOML with its places: every value remembers its file and line, so every error can name them.

pub mod document;
mod field;
mod schema;

pub use field::{Field, Table};
pub use schema::{Key, Named, Shape};

/// Starts a name that stands for generated content, and not for a file.
pub const BUILT_IN: &str = "builtin:";
