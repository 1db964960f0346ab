//! The two pyramids over a heightmap. Shading reads means, which do not alias. The mesh reads
//! points, so that a vertex has one height at every level of detail and no crack opens.

use glam::UVec2;

/// The most levels of means, with the heightmap itself.
pub const HEIGHT_MIPS: usize = 16;
/// The coarsest level of points is no larger than this along a side, and stays in memory.
const OVERVIEW_SIDE: u32 = 513;
/// Samples along the side of a tile.
pub(crate) const TILE_SIDE: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeightLevel {
    /// Halved this many times, each sample being the mean of those that it covers.
    Means(u32),
    /// Every 2ⁿ-th sample, and the last. n is at least 1.
    Points(u32),
}

impl HeightLevel {
    /// The heightmap itself.
    pub const FULL: Self = Self::Means(0);

    pub fn points(level: u32) -> Self {
        if level == 0 { Self::FULL } else { Self::Points(level) }
    }

    /// Its samples across and down, over a heightmap of `full`.
    pub fn count(self, full: UVec2) -> UVec2 {
        match self {
            Self::Means(mip) => (full >> mip).max(UVec2::splat(2)),
            Self::Points(level) => (full - 1).map(|last| last.div_ceil(1 << level)) + 1,
        }
    }
}

/// The number of each level of means, from 0.
pub fn mean_levels(full: UVec2) -> std::ops::Range<u32> {
    let halved = (0..).take_while(|mip| HeightLevel::Means(*mip).count(full).max_element() >= 4);
    0..(halved.count() + 1).min(HEIGHT_MIPS) as u32
}

/// The coarsest level of points.
pub(crate) fn overview_level(full: UVec2) -> u32 {
    let fits = |level: &u32| HeightLevel::Points(*level).count(full).max_element() <= OVERVIEW_SIDE;
    (2..).find(fits).unwrap_or_default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileId {
    pub level: HeightLevel,
    pub place: UVec2,
}

impl TileId {
    /// Its samples across and down. Those at the far edges are short.
    pub fn size(self, full: UVec2) -> UVec2 {
        (self.level.count(full) - self.place * TILE_SIDE).min(UVec2::splat(TILE_SIDE))
    }

    /// Those that hold the samples from `first` to `last`.
    pub fn between(level: HeightLevel, first: UVec2, last: UVec2) -> impl Iterator<Item = Self> {
        let (first, last) = (first / TILE_SIDE, last / TILE_SIDE);
        let row = move |z| (first.x..=last.x).map(move |x| Self { level, place: UVec2::new(x, z) });
        (first.y..=last.y).flat_map(row)
    }
}

/// The finer samples under one sample of a mip, each with its share by length.
pub(crate) fn shares(index: u32, count: u32, finer_count: u32) -> [(u32, f32); 3] {
    let span = f64::from(finer_count) / f64::from(count);
    let start = f64::from(index) * span;
    [0.0, 1.0, 2.0].map(|step| {
        let sample = start.floor() + step;
        let overlap = ((sample + 1.0).min(start + span) - sample.max(start)).max(0.0);
        ((sample as u32).min(finer_count - 1), (overlap / span) as f32)
    })
}

/// One halving of a level of means.
#[derive(Clone, Copy)]
pub struct Halving {
    finer: UVec2,
    count: UVec2,
}

impl Halving {
    /// The one that makes `mip`.
    pub fn to(mip: u32, full: UVec2) -> Self {
        let [finer, count] = [mip - 1, mip].map(|mip| HeightLevel::Means(mip).count(full));
        Self { finer, count }
    }

    /// The first and last mean that the finer samples from `first` to `last` have a share in.
    pub fn reach(self, [first, last]: [UVec2; 2]) -> [UVec2; 2] {
        let (finer, count) = (self.finer.as_u64vec2(), self.count.as_u64vec2());
        let end = ((last + 1).as_u64vec2() * count + finer - 1) / finer;
        [(first.as_u64vec2() * count / finer).as_uvec2(), end.as_uvec2() - 1]
    }

    /// The first and last finer sample that the means from `first` to `last` are made of.
    pub(crate) fn sources(self, [first, last]: [UVec2; 2]) -> [UVec2; 2] {
        let source = |at: UVec2, which: usize| {
            UVec2::from(
                [0, 1].map(|axis| shares(at[axis], self.count[axis], self.finer[axis])[which].0),
            )
        };
        [source(first, 0), source(last, 2)]
    }

    /// Works out the means from `first` to `last`, and hands each to `put`.
    pub fn for_each_mean(
        self,
        [first, last]: [UVec2; 2],
        finer: impl Fn(u32, u32) -> f32,
        mut put: impl FnMut(UVec2, f32),
    ) {
        let columns =
            Vec::from_iter((first.x..=last.x).map(|x| shares(x, self.count.x, self.finer.x)));
        for z in first.y..=last.y {
            let rows = shares(z, self.count.y, self.finer.y);
            for (x, columns) in (first.x..).zip(&columns) {
                let row = |z| columns.iter().map(|(x, share)| finer(*x, z) * share).sum::<f32>();
                put(UVec2::new(x, z), rows.iter().map(|(z, share)| row(*z) * share).sum());
            }
        }
    }
}
