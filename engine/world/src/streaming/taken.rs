//! The objects that have been taken out of their cells, and the cells and proxies as they are without them.
//!
//! A proxy does not know which object each face came from. So it loses the faces that lie within a
//! taken object's box, which is right to within its own grid.

use std::collections::BTreeMap;
use std::sync::Arc;

use rainshadow_core::geometry::{Bounds, Bvh};
use rainshadow_core::id::ThingId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::least_grid;
use super::index::{CellIndex, HlodNode};
use super::store::Payload;
use super::{CellContent, FoundObject, Streamer, UnitId};

#[derive(Default)]
pub(crate) struct TakenObjects {
    by_cell: BTreeMap<UnitId, Vec<(ThingId, Bounds)>>,
    /// Those that the world's files no longer have.
    absent: Vec<ThingId>,
    /// For the loaded units that lack something.
    thinned: FxHashMap<UnitId, Thinned>,
    pub(super) is_stale: bool,
}

struct Thinned {
    /// The serial of the content that it was made from, and how many objects it lacks.
    made_from: (u64, usize),
    content: Arc<CellContent>,
}

impl TakenObjects {
    pub fn add(&mut self, found: &FoundObject) {
        self.by_cell.entry(found.cell).or_default().push((found.object.id, found.object.bounds()));
        self.is_stale = true;
    }

    pub fn add_absent(&mut self, id: ThingId) {
        self.absent.push(id);
    }

    /// Leaves an object in its cell from the next [`Self::restart`]. Returns its box there.
    pub fn forget(&mut self, id: ThingId) -> Option<Bounds> {
        self.absent.retain(|other| *other != id);
        self.is_stale = true;
        self.by_cell.values_mut().find_map(|taken| {
            Some(taken.remove(taken.iter().position(|(other, _)| *other == id)?).1)
        })
    }

    /// How many the cells lack.
    pub fn count(&self) -> usize {
        self.by_cell.values().map(Vec::len).sum()
    }

    /// Forgets them all, for cells that are numbered anew. Returns their ids.
    pub fn restart(&mut self) -> Vec<ThingId> {
        let Self { by_cell, absent, .. } = std::mem::take(self);
        by_cell.into_values().flatten().map(|(id, _)| id).chain(absent).collect()
    }

    /// A loaded unit's `content`, less what has been taken.
    pub(super) fn shown<'a>(
        &'a self,
        unit: UnitId,
        content: &'a Arc<CellContent>,
    ) -> &'a Arc<CellContent> {
        self.thinned.get(&unit).map_or(content, |thinned| &thinned.content)
    }

    /// What has been taken from each cell at or below a node.
    fn below<'a>(
        by_cell: &'a BTreeMap<UnitId, Vec<(ThingId, Bounds)>>,
        index: &'a CellIndex,
        node: &'a HlodNode,
    ) -> impl Iterator<Item = &'a Vec<(ThingId, Bounds)>> {
        let is_below =
            move |cell: &HlodNode| cell.tree == node.tree && cell.place >> node.level == node.place;
        by_cell.iter().filter_map(move |(cell, taken)| {
            is_below(index.node(index.unit(*cell).node?)).then_some(taken)
        })
    }
}

impl Streamer {
    /// Brings the thinned cells and proxies up to date, if anything has been taken, loaded or freed.
    pub(crate) fn leave_out_taken(&mut self) {
        let TakenObjects { by_cell, thinned, is_stale, .. } = &mut self.taken;
        if !std::mem::take(is_stale) || by_cell.is_empty() {
            return;
        }
        profiling::function_scope!();
        let (index, mut earlier) = (&self.store.index, std::mem::take(thinned));
        for (id, slot) in &self.slots {
            let (Some(Payload::Content(content)), Some(node)) =
                (&slot.payload, index.unit(*id).node.map(|node| index.node(node)))
            else {
                continue;
            };
            let taken = || TakenObjects::below(by_cell, index, node);
            let made_from = (content.serial, taken().map(Vec::len).sum());
            if made_from.1 == 0 || content.objects.is_empty() && content.proxy.is_none() {
                continue;
            }
            let kept = earlier.remove(id).filter(|earlier| earlier.made_from == made_from);
            let fresh = || {
                let grid = least_grid(index.grid, node.level);
                let content = thin(content, &Vec::from_iter(taken().flatten().copied()), grid);
                Thinned { made_from, content }
            };
            thinned.insert(*id, kept.unwrap_or_else(fresh));
        }
    }
}

/// `grid` is that by which a proxy was clustered, and so how far its corners may have strayed.
fn thin(content: &Arc<CellContent>, taken: &[(ThingId, Bounds)], grid: f64) -> Arc<CellContent> {
    let Some(proxy) = &content.proxy else {
        let ids = FxHashSet::from_iter(taken.iter().map(|(id, _)| *id));
        return content.for_drawing(|object| !ids.contains(&object.id), None).into();
    };
    let boxes = Bvh::new(taken.iter().map(|(_, bounds)| bounds.grown(grid / 2.0)));
    let rest = proxy.without(|[a, b, c]| {
        boxes.select(|bounds| bounds.distance_to((a + b + c) / 3.0) == 0.0).any(|index| {
            [a, b, c].iter().all(|corner| taken[index].1.grown(grid).distance_to(*corner) == 0.0)
        })
    });
    if rest.as_ref().is_some_and(|rest| rest.indices.len() == proxy.indices.len()) {
        return content.clone();
    }
    content.for_drawing(|_| true, rest).into()
}
