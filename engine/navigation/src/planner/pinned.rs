//! The tiles that one search has touched. It holds them, so none changes or leaves memory under it.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::mesh::{Missing, NavMesh, Tile};
use crate::settings::NavigationSettings;
use crate::tiles::Tiles;

pub struct PinnedTiles {
    settings: NavigationSettings,
    /// They have all the edits up to this.
    revision: u64,
    tiles: FxHashMap<IVec2, Arc<Tile>>,
    pub bytes: usize,
}

impl NavMesh for PinnedTiles {
    fn settings(&self) -> &NavigationSettings {
        &self.settings
    }

    #[inline]
    fn tile(&self, key: IVec2) -> Result<&Tile, Missing> {
        self.tiles.get(&key).map(|tile| &**tile).ok_or(Missing(key))
    }
}

impl PinnedTiles {
    pub fn new(tiles: &Tiles) -> Self {
        Self {
            settings: *tiles.settings(),
            revision: tiles.revision,
            tiles: FxHashMap::default(),
            bytes: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.tiles.len()
    }

    /// Whether the tile was there to be had.
    pub fn pin(&mut self, tiles: &Tiles, key: IVec2) -> bool {
        let Some(tile) = tiles.current(key, self.revision) else { return false };
        self.bytes += tile.bytes();
        self.tiles.insert(key, tile.clone());
        true
    }

    /// Takes a tile to have nowhere to stand.
    pub fn shut(&mut self, key: IVec2) {
        self.tiles.insert(key, Tile::empty(&self.settings, key).into());
    }

    pub fn keep_only(&mut self, key: IVec2) {
        self.tiles.retain(|own, _| *own == key);
        self.bytes = self.tiles.values().map(|tile| tile.bytes()).sum();
    }
}
