//! Asking what is in memory: over some ground, or cell by cell.

use std::sync::Arc;

use glam::IVec2;
use rainshadow_asset::texture::Texture;
use rainshadow_core::geometry::Area;
use rustc_hash::FxHashMap;

use super::assets::Asset;
use super::index::{HlodNode, UnitId};
use super::store::Payload;
use super::streamer::Slot;
use super::{CellContent, Grid, Streamer};

/// One cell, for a map of them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellSummary {
    /// X and Z.
    pub centre: glam::DVec2,
    /// Metres to the centres of its neighbours.
    pub size: f64,
    /// How it is shown.
    pub state: CellState,
}

/// How a cell is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellState {
    /// Its layers are off.
    Hidden = 1,
    /// It is part of a block's proxy, or not shown at all.
    Merged,
    /// Its own proxy stands in for it.
    Proxy,
    /// It is no longer wanted, and waits out the delay.
    Leaving,
    /// It is in memory.
    Loaded,
    /// It is wanted, and has not arrived.
    Loading,
    /// It could not be read.
    Damaged,
}

impl Streamer {
    fn walk_shown<'a>(&'a self, mut visit: impl FnMut(&'a HlodNode) -> bool) {
        let index = &self.store.index;
        for (tree, _) in index.trees.iter().zip(&self.shown_trees).filter(|(_, is_on)| **is_on) {
            index.walk(tree.roots.clone(), &mut visit);
        }
    }

    /// The cells and HLODs with decals that may show in `area` at texels of `texel` metres. With
    /// them come the finer LODs of their textures, by the address of the coarsest.
    pub(crate) fn with_decals(
        &self,
        area: Area,
        texel: f64,
    ) -> (Vec<Arc<CellContent>>, FxHashMap<usize, Texture>) {
        let (index, area) = (&self.store.index, area.grown(2.0 * texel));
        let (mut found, mut sharper) = (Vec::new(), FxHashMap::default());
        self.walk_shown(|node| {
            let is_near = index.decals > 0 && node.bounds.area().touches(area);
            for id in [node.hlod].into_iter().chain(node.cell).filter(|_| is_near) {
                let Some(content) = self.content(id).filter(|at| at.change.is_some()) else {
                    continue;
                };
                let uses = index.unit(id).needs.iter().zip(&content.uses);
                for (need, _) in uses.filter(|(_, (bounds, _))| bounds.area().touches(area)) {
                    let mut lods = index.lods(*need).filter_map(|lod| self.asset(lod));
                    if let (Some(coarsest), Some(Asset::Texture(finest))) =
                        (lods.next(), lods.last())
                    {
                        sharper.insert(coarsest.address(), finest.clone());
                    }
                }
                found.push(content.clone());
            }
            // All decals below a node are within its error.
            is_near && f64::from(node.error) > texel
        });
        (found, sharper)
    }

    /// The loaded cells that have any, and whose layers are on for anyone.
    pub(crate) fn cells_with_garments(&self) -> Vec<Arc<CellContent>> {
        let index = &self.store.index;
        let with_garments = |(id, slot): (&UnitId, &Slot)| {
            let Some(Payload::Content(content)) = &slot.payload else { return None };
            let is_on = |node| self.active_trees[index.node(node).tree as usize];
            (!content.wearers.is_empty() && index.unit(*id).node.is_some_and(is_on))
                .then(|| content.clone())
        };
        self.slots.iter().filter_map(with_garments).collect()
    }

    pub(crate) fn is_loaded(&self, cell: UnitId) -> bool {
        self.content(cell).is_some()
    }

    pub fn grid(&self) -> Grid {
        self.store.index.grid
    }

    /// A cell comes once for each combination of layers that it holds.
    pub fn cell_states(&self) -> impl Iterator<Item = (IVec2, CellState)> {
        self.store.index.nodes.iter().filter_map(|node| {
            let cell = node.cell?;
            let state = match self.slots.get(&cell) {
                _ if !self.shown_trees[node.tree as usize] => CellState::Hidden,
                _ if self.failures_of(cell).next().is_some() => CellState::Damaged,
                Some(slot) if slot.unwanted_since.is_some() => CellState::Leaving,
                Some(slot) if slot.payload.is_some() => CellState::Loaded,
                _ if self.plan.wanted.contains(&cell) => CellState::Loading,
                _ if self.content(node.hlod).is_some() => CellState::Proxy,
                _ => CellState::Merged,
            };
            Some((node.place, state))
        })
    }
}
