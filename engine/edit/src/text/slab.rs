//! A persistent array of chunks: a copy shares all but the pages that are written afterwards.

use std::sync::Arc;

use super::Chunk;

const PAGE: usize = 512;

/// A chunk, or none where one has been removed or undone.
pub(crate) type Slot = Option<Arc<Chunk>>;

#[derive(Clone, Default)]
pub(crate) struct Slab(Vec<Arc<Vec<Slot>>>);

impl Slab {
    pub fn get(&self, id: u32) -> Option<&Arc<Chunk>> {
        self.0.get(id as usize / PAGE)?[id as usize % PAGE].as_ref()
    }

    pub fn replace(&mut self, id: u32, slot: Slot) -> Slot {
        let page = id as usize / PAGE;
        self.0.resize_with(self.0.len().max(page + 1), || vec![None; PAGE].into());
        std::mem::replace(&mut Arc::make_mut(&mut self.0[page])[id as usize % PAGE], slot)
    }

    /// The text of a file whose chunks come in this order.
    pub fn text(&self, order: &[u32]) -> String {
        let mut text = String::new();
        for chunk in
            order.iter().filter_map(|id| self.get(*id)).filter(|chunk| !chunk.text.is_empty())
        {
            // What was a file's last line may have no ending.
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
            text.push_str(&chunk.text);
        }
        text
    }
}
