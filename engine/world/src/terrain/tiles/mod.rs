//! Heights that stream from disk, as pyramids of tiles under a budget.

mod cache;
mod levels;

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use rainshadow_asset::import::bilinear;
use rainshadow_core::error::Result;
use rustc_hash::FxHashSet;

use cache::TileCache;

pub use cache::HeightHold;
pub use levels::{HEIGHT_MIPS, Halving, HeightLevel, mean_levels};
pub(crate) use levels::{TILE_SIDE, TileId, overview_level, shares};

/// Edits are passed up the pyramid in squares of this many samples.
const EDIT_BLOCK: u32 = 32;

/// From the values that a heightmap stores to metres.
#[derive(Clone, Copy)]
pub(crate) struct HeightScale {
    pub offset: f64,
    pub scale: f64,
}

impl HeightScale {
    pub fn apply(self, value: f32) -> f32 {
        (self.offset + f64::from(value) * self.scale) as f32
    }
}

pub(crate) struct TiledHeights {
    count: UVec2,
    cache: Arc<TileCache>,
    /// The coarsest level of points, whole.
    overview: Vec<f32>,
    overview_level: u32,
    edited_blocks: FxHashSet<UVec2>,
}

impl TiledHeights {
    /// `read` gives a tile's stored values. `budget` is in bytes.
    pub fn new(
        count: UVec2,
        scale: HeightScale,
        budget: usize,
        read: impl Fn(TileId) -> Result<Vec<f32>> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Result<Self> {
        let read = move |id| {
            read(id)
                .map(|stored| Vec::from_iter(stored.into_iter().map(|value| scale.apply(value))))
        };
        let overview_level = overview_level(count);
        let level = HeightLevel::Points(overview_level);
        let (size, mut overview) = (level.count(count), Vec::new());
        overview.resize(size.element_product() as usize, 0.0);
        for id in TileId::between(level, UVec2::ZERO, size - 1) {
            copy_shared(id, count, &read(id)?, (UVec2::ZERO, size), &mut overview);
        }
        let coarse = overview.clone();
        let load = move |id: TileId| match read(id) {
            Ok(samples) => (samples, None),
            Err(error) => {
                let (side, scale) =
                    (id.size(count), (size - 1).as_vec2() / (id.level.count(count) - 1).as_vec2());
                let place =
                    |index| id.place * TILE_SIDE + UVec2::new(index % side.x, index / side.x);
                let rough = |index| bilinear(&coarse, size, place(index).as_vec2() * scale);
                ((0..side.element_product()).map(rough).collect(), Some(error))
            }
        };
        let cache = TileCache::new(budget, load).into();
        Ok(Self { count, cache, overview, overview_level, edited_blocks: FxHashSet::default() })
    }

    /// What its tiles take now.
    pub fn bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// Fills `out` with a rectangle of a level, row by row.
    pub fn copy(&self, level: HeightLevel, first: UVec2, size: UVec2, out: &mut [f32]) {
        for id in TileId::between(level, first, first + size - 1) {
            self.cache.read(id, |tile| copy_shared(id, self.count, tile, (first, size), out));
        }
    }

    /// The sample at `index`, which is a multiple of 2 to the power of `level` or is the last.
    pub fn point(&self, level: u32, index: UVec2) -> f32 {
        let level = level.min(self.overview_level);
        let (at, mut height) = (index.map(|index| index.div_ceil(1 << level)), [0.0]);
        if level == self.overview_level {
            return self.overview[(at.y * self.overview_count().x + at.x) as usize];
        }
        self.copy(HeightLevel::points(level), at, UVec2::ONE, &mut height);
        height[0]
    }

    fn overview_count(&self) -> UVec2 {
        HeightLevel::Points(self.overview_level).count(self.count)
    }

    /// From the overview alone. `grid` is in samples.
    pub fn rough_height(&self, grid: DVec2) -> f32 {
        let place = grid / f64::from(1 << self.overview_level);
        bilinear(&self.overview, self.overview_count(), place.as_vec2())
    }

    /// Returns whether the samples of a level from `first` to `last` are in memory.
    pub fn hold(
        &self,
        level: HeightLevel,
        [first, last]: [UVec2; 2],
        hold: &mut HeightHold,
    ) -> bool {
        matches!(level, HeightLevel::Points(level) if level >= self.overview_level)
            || TileId::between(level, first, last).filter(|id| !self.cache.hold(*id, hold)).count()
                == 0
    }

    fn put(&self, level: HeightLevel, index: UVec2, height: f32) {
        let (id, within) = (TileId { level, place: index / TILE_SIDE }, index % TILE_SIDE);
        self.cache.edit(id, (within.y * id.size(self.count).x + within.x) as usize, height);
    }

    /// Call [`Self::take_edits`] afterwards.
    pub fn set(&mut self, index: UVec2, height: f32) {
        self.edited_blocks.insert(index / EDIT_BLOCK);
        let last = self.count - 1;
        let is_on =
            |level: &u32| ((index % (1 << level)).cmpeq(UVec2::ZERO) | index.cmpeq(last)).all();
        for level in (0..=self.overview_level).take_while(is_on) {
            let (at, width) =
                (index.map(|index| index.div_ceil(1 << level)), self.overview_count().x);
            if level == self.overview_level {
                self.overview[(at.y * width + at.x) as usize] = height;
            } else {
                self.put(HeightLevel::points(level), at, height);
            }
        }
    }

    /// Brings the means up to date, and returns the first and last sample of each edited block.
    pub fn take_edits(&mut self) -> Vec<[UVec2; 2]> {
        let mut blocks = Vec::from_iter(self.edited_blocks.drain());
        // Tile by tile, so that each is read once.
        blocks.sort_unstable_by_key(|block| {
            ((block * EDIT_BLOCK / TILE_SIDE).to_array(), block.to_array())
        });
        let ends =
            |block: UVec2| [block * EDIT_BLOCK, ((block + 1) * EDIT_BLOCK).min(self.count) - 1];
        let edited = Vec::from_iter(blocks.into_iter().map(ends));
        for mut changed in edited.iter().copied() {
            for mip in mean_levels(self.count).skip(1) {
                let halving = Halving::to(mip, self.count);
                changed = halving.reach(changed);
                let [first, last] = halving.sources(changed);
                let size = last - first + 1;
                let mut finer = vec![0.0; size.element_product() as usize];
                self.copy(HeightLevel::Means(mip - 1), first, size, &mut finer);
                let at = |x: u32, z: u32| finer[((z - first.y) * size.x + x - first.x) as usize];
                halving.for_each_mean(changed, at, |index, mean| {
                    self.put(HeightLevel::Means(mip), index, mean)
                });
            }
        }
        edited
    }
}

/// Copies what a tile shares with a rectangle of its level.
fn copy_shared(
    id: TileId,
    full: UVec2,
    tile: &[f32],
    (first, size): (UVec2, UVec2),
    out: &mut [f32],
) {
    let (corner, side) = (id.place * TILE_SIDE, id.size(full));
    let (start, end) = (first.max(corner), (first + size).min(corner + side));
    let width = (end.x - start.x) as usize;
    for z in start.y..end.y {
        let from = ((z - corner.y) * side.x + start.x - corner.x) as usize;
        let to = (z - first.y) as usize * size.x as usize + (start.x - first.x) as usize;
        out[to..to + width].copy_from_slice(&tile[from..from + width]);
    }
}
