//! Telling the host which cells have come and gone.

use super::Streamer;
use crate::streaming::{Cell, CellEvent, UnitId};

impl Streamer {
    /// The difference from what the host was last told, so nothing piles up if it never asks.
    pub(crate) fn events(&mut self) -> Vec<CellEvent> {
        let index = &self.store.index;
        let cell = |id: &UnitId| {
            let node = index.node(index.unit(*id).node?);
            let content = self
                .content(*id)
                .filter(|_| self.active_trees[node.tree as usize] && node.cell == Some(*id))?;
            Some(Cell { place: node.place.into(), content: content.clone() })
        };
        let mut cells: Vec<_> = self.slots.keys().filter_map(cell).collect();
        cells.sort_by_key(Cell::id);
        let reported = std::mem::replace(&mut self.reported, cells.iter().map(Cell::id).collect());
        let failed = self.failures.values_mut().filter_map(|failure| failure.message.take());
        (reported.difference(&self.reported).copied().map(CellEvent::Unloaded))
            .chain(
                cells
                    .into_iter()
                    .filter(|cell| !reported.contains(&cell.id()))
                    .map(CellEvent::Loaded),
            )
            .chain(failed.map(|message| CellEvent::Failed { message }))
            .collect()
    }
}
