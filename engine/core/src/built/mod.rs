//! Built results, such as fractures: bytes that are slow to make, and are addressed by a hash of their
//! inputs. The cache folder keeps them for one machine, and a [`SharedStore`] for many.

mod cache;
mod key;
pub mod record;
mod store;

pub use key::BuildKey;
pub use store::{Attachment, BuildCounts, SharedStore, attach, build_counts, is_sharing};
