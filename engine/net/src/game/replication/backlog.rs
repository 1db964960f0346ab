//! How far one connection has read each cell's list. The nearest cell that has more comes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;

use super::cells::{CELL, RestCells};

#[derive(Clone, Copy, Default)]
struct CellCursor {
    epoch: u32,
    read: u32,
    is_queued: bool,
}

#[derive(Default)]
pub struct Backlog {
    cursors: Vec<CellCursor>,
    /// Whole metres, and a cell.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    /// Where those distances are from.
    viewer: Vec2,
}

impl Backlog {
    /// Once a tick.
    pub fn follow(&mut self, cells: &RestCells, viewer: Vec2) {
        let entry =
            |cell: u32, from| Reverse((cells.all[cell as usize].distance_to(from) as u32, cell));
        if viewer.distance(self.viewer) > CELL / 2.0 {
            let mut queued = std::mem::take(&mut self.queue).into_vec();
            queued.iter_mut().for_each(|own| *own = entry(own.0.1, viewer));
            (self.queue, self.viewer) = (queued.into(), viewer);
        }
        let new = self.cursors.len() as u32..cells.all.len() as u32;
        self.cursors.resize(cells.all.len(), CellCursor::default());
        self.queue.reserve(cells.all.len() - self.queue.len());
        for cell in new.chain(cells.touched.iter().copied()) {
            if !std::mem::replace(&mut self.cursors[cell as usize].is_queued, true) {
                self.queue.push(entry(cell, self.viewer));
            }
        }
    }

    /// The next entry, which may be empty, with its cell's distance.
    pub fn peek(&mut self, cells: &RestCells) -> Option<(Option<u32>, u32)> {
        loop {
            let Reverse((distance, number)) = *self.queue.peek()?;
            let (cell, cursor) = (&cells.all[number as usize], &mut self.cursors[number as usize]);
            if std::mem::replace(&mut cursor.epoch, cell.epoch) != cell.epoch {
                cursor.read = 0;
            }
            if let Some(thing) = cell.things.get(cursor.read as usize) {
                return Some((*thing, distance));
            }
            cursor.is_queued = false;
            self.queue.pop();
        }
    }

    pub fn pass(&mut self) {
        if let Some(Reverse((_, number))) = self.queue.peek() {
            self.cursors[*number as usize].read += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }
}
