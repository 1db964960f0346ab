//! Edits a Rainshadow world through its files, which stay the readable truth.
//!
//! An [`Editor`] holds the text of a world's files. Every edit changes that text, and the world follows:
//! at once for moves, deletions and the brush, and otherwise when another thread has read the text again.
//! So whatever the world file can say can be edited, undone and saved in one way. `docs/editing.md` is
//! the manual.

mod editor;
mod entry;
mod json_schema;
mod kinds;
mod palette;
mod spots;
mod text;
mod thumbnail;
mod unsaved;
mod value;

pub use editor::{Adjustment, ControlPoint, Editor, Grab, Recovery, Resolution, Update};
pub use entry::{Entry, Label};
pub use json_schema::json_schema;
pub use kinds::Kind;
pub use palette::{PaletteItem, Shelf, palette};
pub use rainshadow_core::fields::{Key, Named, Shape};
pub use thumbnail::Thumbnail;
pub use value::Value;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/editing.md")]
struct EditingManual;
