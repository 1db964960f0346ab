//! Cutting a heightmap into its pyramids, holding only one row of tiles for each level.

use std::collections::VecDeque;

use glam::UVec2;
use rainshadow_core::error::Result;
use rayon::prelude::*;

use super::{codec, entry};
use crate::pack::PackWriter;
use crate::terrain::tiles::{HeightLevel, TILE_SIDE, TileId, mean_levels, overview_level, shares};

/// The rows of one level that are not yet in tiles.
struct TileRow {
    level: HeightLevel,
    count: UVec2,
    rows_seen: u32,
    samples: Vec<f32>,
}

/// Makes a level of means from the rows of the one before it.
struct MeanStage {
    finer_rows: u32,
    finer_rows_seen: u32,
    columns: Vec<[(u32, f32); 3]>,
    /// The latest finer rows, already halved along their length.
    recent: VecDeque<Vec<f32>>,
    tiles: TileRow,
}

pub(super) struct PyramidBuilder {
    full: TileRow,
    means: Vec<MeanStage>,
    points: Vec<TileRow>,
}

impl PyramidBuilder {
    pub fn new(full: UVec2) -> Self {
        let tiles = |level: HeightLevel| TileRow {
            level,
            count: level.count(full),
            rows_seen: 0,
            samples: Vec::new(),
        };
        let stage = |mip| {
            let (finer, tiles) =
                (HeightLevel::Means(mip - 1).count(full), tiles(HeightLevel::Means(mip)));
            let columns = (0..tiles.count.x).map(|x| shares(x, tiles.count.x, finer.x)).collect();
            MeanStage {
                finer_rows: finer.y,
                finer_rows_seen: 0,
                columns,
                recent: VecDeque::new(),
                tiles,
            }
        };
        Self {
            full: tiles(HeightLevel::FULL),
            means: mean_levels(full).skip(1).map(stage).collect(),
            points: (1..=overview_level(full)).map(HeightLevel::Points).map(tiles).collect(),
        }
    }

    /// Takes the heightmap's next row.
    pub fn push(&mut self, row: &[f32], writer: &mut PackWriter<'_, '_>) -> Result<()> {
        let (z, last) = (self.full.rows_seen, self.full.count - 1);
        for (level, tiles) in (1..).zip(&mut self.points) {
            if z % (1 << level) == 0 || z == last.y {
                let points = (0..tiles.count.x).map(|x| row[(x << level).min(last.x) as usize]);
                tiles.push(&Vec::from_iter(points), writer)?;
            }
        }
        self.full.push(row, writer)?;
        push_means(&mut self.means, row, writer)
    }
}

fn push_means(
    stages: &mut [MeanStage],
    finer: &[f32],
    writer: &mut PackWriter<'_, '_>,
) -> Result<()> {
    /// A mean spans three rows, and may wait for a fourth that it has no share of.
    const KEPT_ROWS: usize = 4;
    let Some((stage, coarser)) = stages.split_first_mut() else { return Ok(()) };
    let halved = |columns: &[(u32, f32); 3]| {
        columns.iter().map(|(x, share)| finer[*x as usize] * share).sum()
    };
    stage.recent.truncate(KEPT_ROWS - 1);
    stage.recent.push_front(stage.columns.iter().map(halved).collect());
    stage.finer_rows_seen += 1;
    while stage.tiles.rows_seen < stage.tiles.count.y {
        let rows = shares(stage.tiles.rows_seen, stage.tiles.count.y, stage.finer_rows);
        if rows[2].0 >= stage.finer_rows_seen {
            break;
        }
        let rows =
            rows.map(|(z, share)| (&stage.recent[(stage.finer_rows_seen - 1 - z) as usize], share));
        let mean = |x: usize| rows.iter().map(|(row, share)| row[x] * share).sum();
        let row = Vec::from_iter((0..stage.columns.len()).map(mean));
        stage.tiles.push(&row, writer)?;
        push_means(coarser, &row, writer)?;
    }
    Ok(())
}

impl TileRow {
    fn push(&mut self, row: &[f32], writer: &mut PackWriter<'_, '_>) -> Result<()> {
        self.samples.extend(row);
        self.rows_seen += 1;
        if !self.rows_seen.is_multiple_of(TILE_SIDE) && self.rows_seen < self.count.y {
            return Ok(());
        }
        let encode = |column: u32| {
            let left = column * TILE_SIDE;
            let width = TILE_SIDE.min(self.count.x - left) as usize;
            let rows = self.samples.chunks(row.len()).map(|row| &row[left as usize..][..width]);
            codec::encode(&Vec::from_iter(rows).concat(), width)
        };
        let tiles =
            Vec::from_par_iter((0..self.count.x.div_ceil(TILE_SIDE)).into_par_iter().map(encode));
        self.samples.clear();
        (0..).zip(tiles).try_for_each(|(x, bytes)| {
            let place = UVec2::new(x, (self.rows_seen - 1) / TILE_SIDE);
            writer.add(&entry(TileId { level: self.level, place }), &bytes)
        })
    }
}
