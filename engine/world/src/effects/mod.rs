//! What is drawn and nothing else: emitters of particles, and shapes for debugging.

/// The effects that the host has added.
#[derive(Default)]
pub(crate) struct Effects {
    revision: u64,
}

impl Effects {
    /// Rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}
