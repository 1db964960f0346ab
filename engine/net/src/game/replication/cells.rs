//! The things that have come to rest, in a list for each cell of the ground, in the order in which they did.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

/// In metres.
pub const CELL: f32 = 64.0;

/// A cell, and a place in its list.
#[derive(Clone, Copy, PartialEq)]
pub struct Listing(u32, u32);

pub struct RestCell {
    /// Absent for the cell of the things that are nowhere, which is near to everyone.
    centre: Option<Vec2>,
    /// A thing that has since been listed anew is `None`.
    pub things: Vec<Option<u32>>,
    listed: usize,
    /// Rises when the list is closed up, after which it has to be read from its start.
    pub epoch: u32,
    touched_at: u32,
}

impl RestCell {
    pub fn distance_to(&self, viewer: Vec2) -> f32 {
        self.centre.map_or(0.0, |centre| centre.distance(viewer))
    }
}

#[derive(Default)]
pub struct RestCells {
    pub all: Vec<RestCell>,
    numbers: FxHashMap<Option<IVec2>, u32>,
    /// By thing.
    listings: Vec<Option<Listing>>,
    /// Those whose lists have grown in this tick.
    pub touched: Vec<u32>,
}

impl RestCells {
    pub fn list(&mut self, thing: u32, place: Option<Vec2>, tick: u32) {
        self.listings.resize(self.listings.len().max(thing as usize + 1), None);
        if let Some(Listing(cell, entry)) = self.listings[thing as usize] {
            self.all[cell as usize].things[entry as usize] = None;
            self.all[cell as usize].listed -= 1;
        }
        let key = place.map(|at| (at / CELL).floor().as_ivec2());
        let number = *self.numbers.entry(key).or_insert_with(|| {
            let centre = key.map(|key| (key.as_vec2() + 0.5) * CELL);
            self.all.push(RestCell {
                centre,
                things: Vec::new(),
                listed: 0,
                epoch: 0,
                touched_at: 0,
            });
            self.all.len() as u32 - 1
        });
        let cell = &mut self.all[number as usize];
        if cell.things.len() > 2 * cell.listed + 64 {
            cell.things.retain(Option::is_some);
            cell.epoch += 1;
            for (entry, other) in (0..).zip(cell.things.iter().flatten()) {
                self.listings[*other as usize] = Some(Listing(number, entry));
            }
        }
        self.listings[thing as usize] = Some(Listing(number, cell.things.len() as u32));
        cell.things.push(Some(thing));
        cell.listed += 1;
        if std::mem::replace(&mut cell.touched_at, tick) != tick {
            self.touched.push(number);
        }
    }
}
