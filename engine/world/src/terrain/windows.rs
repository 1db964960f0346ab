//! Reading the heights in bulk, and without waiting for the disk.

use glam::{DVec2, UVec2};
use rainshadow_core::geometry::Area;

use super::heightfield::{Heightfield, Samples};
use super::tiles::{HeightHold, HeightLevel};

impl Heightfield {
    /// Whether its samples are on disk. Only then does it have any level but the full one.
    pub fn is_streamed(&self) -> bool {
        matches!(self.samples, Samples::Tiled(_))
    }

    /// What its samples take in memory now, edits aside.
    pub fn bytes(&self) -> usize {
        match &self.samples {
            Samples::Whole(samples) => size_of_val(&samples[..]),
            Samples::Tiled(tiles) => tiles.bytes(),
        }
    }

    /// A rectangle of a level, row by row. It waits for any tile that is not in memory.
    pub fn copy(&self, level: HeightLevel, first: UVec2, size: UVec2) -> Vec<f32> {
        match &self.samples {
            Samples::Whole(samples) => {
                assert_eq!(level, HeightLevel::FULL, "only streamed heights have other levels");
                let rows = samples.chunks(self.count().x as usize).skip(first.y as usize);
                let rows = rows
                    .take(size.y as usize)
                    .map(|row| &row[first.x as usize..][..size.x as usize]);
                Vec::from_iter(rows).concat()
            }
            Samples::Tiled(tiles) => {
                let mut samples = vec![0.0; size.x as usize * size.y as usize];
                tiles.copy(level, first, size, &mut samples);
                samples
            }
        }
    }

    /// Has the samples of a level from `first` to `last` read in the background, and kept for as long as
    /// `hold` lives. Returns whether they are all in memory.
    pub fn hold(&self, level: HeightLevel, ends: [UVec2; 2], hold: &mut HeightHold) -> bool {
        match &self.samples {
            Samples::Whole(_) => true,
            Samples::Tiled(tiles) => tiles.hold(level, ends, hold),
        }
    }

    /// The same for what [`Self::vertex_height`] reads at one `level` within `area`.
    pub fn hold_vertices(&self, level: u32, area: Area, hold: &mut HeightHold) -> bool {
        let (first, last) = self.samples_around(area.grown(2.0 * self.spacing().max_element()));
        let ends = [first >> level, last.map(|index| index.div_ceil(1 << level))];
        self.hold(HeightLevel::points(level), ends, hold)
    }

    /// The height at a place that is given in samples. At a `level` above 0, each of its coordinates
    /// is a multiple of 2 to that power or is the last, and far fewer tiles are read for it.
    pub fn vertex_height(&self, level: u32, grid: DVec2) -> f32 {
        match &self.samples {
            Samples::Tiled(tiles) if grid.fract() == DVec2::ZERO => {
                tiles.point(level, grid.as_uvec2())
            }
            _ => self.height_at(grid * self.spacing()),
        }
    }

    /// Of streamed heights, only a coarse likeness that never waits.
    pub fn rough_height_at(&self, position: DVec2) -> f32 {
        match &self.samples {
            Samples::Whole(_) => self.height_at(position),
            Samples::Tiled(tiles) => tiles.rough_height(position.min(self.size()) / self.spacing()),
        }
    }
}
