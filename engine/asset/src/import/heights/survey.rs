//! Two passes over a heightmap that is too large for memory: one to measure it, and one that gives
//! its rows with their voids filled.

use glam::{UVec2, Vec2};
use rainshadow_core::error::Result;

use super::voids::{self, UndeclaredVoids};
use super::{HeightSource, HeightmapInfo};

/// The most blocks along a side of the coarse copy that gives large voids their shape.
const COARSE_SIDE: u32 = 2048;
/// Voids are filled in bands of this many rows, which is more than a block has.
const BAND_ROWS: u32 = 128;

/// Of a heightmap's own values, with voids left out.
#[derive(Clone, Copy, Debug)]
pub struct HeightStatistics {
    pub range: [f32; 2],
    pub mean: f64,
    pub voids: u64,
}

/// Adds up statistics, a run of samples at a time.
pub(super) struct Tally {
    range: [f32; 2],
    sum: f64,
    counts: [u64; 2],
    /// Up to three values that differ.
    distinct: Vec<f32>,
    /// Whether all are multiples of 256, and of 257, as bytes that were widened are.
    is_widened: [bool; 2],
}

impl Tally {
    pub fn new() -> Self {
        let range = [f32::INFINITY, f32::NEG_INFINITY];
        Self { range, sum: 0.0, counts: [0; 2], distinct: Vec::new(), is_widened: [true; 2] }
    }

    pub fn add(&mut self, samples: &[f32]) {
        for &sample in samples {
            self.counts[usize::from(sample.is_nan())] += 1;
            if !sample.is_nan() {
                self.range = [self.range[0].min(sample), self.range[1].max(sample)];
                self.sum += f64::from(sample);
                if self.distinct.len() < 3 && !self.distinct.contains(&sample) {
                    self.distinct.push(sample);
                }
            }
        }
        for (is_widened, step) in self.is_widened.iter_mut().zip([256.0, 257.0]) {
            *is_widened = *is_widened && samples.iter().all(|sample| sample % step == 0.0);
        }
    }

    /// Also warns of terraces: 256 levels draw a hill as steps, in however many bits they are stored.
    pub fn finish(self, info: &mut HeightmapInfo) -> crate::import::Result<HeightStatistics> {
        let [known, voids] = self.counts;
        if known == 0 {
            return Err("every sample is a void".into());
        }
        let is_widened = info.full_scale == 65_535.0 && self.is_widened.contains(&true);
        if (info.full_scale == 255.0 || is_widened) && self.distinct.len() == 3 {
            info.warnings.push("its heights have only 8 bits, so slopes will show terraces; export it with 16 bits or as floats".into());
        }
        Ok(HeightStatistics { range: self.range, mean: self.sum / known as f64, voids })
    }
}

/// What the first pass found.
pub struct HeightSurvey {
    pub info: HeightmapInfo,
    pub statistics: HeightStatistics,
    undeclared: UndeclaredVoids,
    /// Samples along the side of a block, and blocks across and down.
    block: u32,
    blocks: UVec2,
    /// Each block's mean, or NaN if it is all void.
    means: Vec<f32>,
}

impl HeightSurvey {
    /// `progress` is told the share that is done.
    pub fn of(source: &HeightSource, progress: &dyn Fn(f32)) -> Result<Self> {
        let (mut info, count) = (source.info.clone(), source.info.count);
        let block = count.max_element().div_ceil(COARSE_SIDE).max(4);
        let (blocks, mut undeclared) =
            ((count + block - 1) / block, UndeclaredVoids::new(info.unit.is_some()));
        loop {
            let (mut rows, mut tally, mut means) = (source.rows()?, Tally::new(), Vec::new());
            let (mut sums, mut marked) = (vec![Vec2::ZERO; blocks.x as usize], Vec::<f32>::new());
            for y in 1..=count.y {
                let mut row = rows()?;
                undeclared.observe(&row);
                undeclared.note_and_mark(&mut row, &mut marked);
                tally.add(&row);
                for (sum, run) in sums.iter_mut().zip(row.chunks(block as usize)) {
                    let known = run.iter().filter(|sample| !sample.is_nan());
                    *sum += known.map(|sample| Vec2::new(*sample, 1.0)).sum::<Vec2>();
                }
                if y % block == 0 || y == count.y {
                    means.extend(sums.iter_mut().map(std::mem::take).map(|sum| sum.x / sum.y));
                    progress(y as f32 / count.y as f32);
                }
            }
            // A later row may show that a value which was taken for a void is real.
            if marked.iter().all(|value| undeclared.includes(*value)) {
                let statistics = tally.finish(&mut info).map_err(|cause| source.error(cause))?;
                return Ok(Self { info, statistics, undeclared, block, blocks, means });
            }
        }
    }

    /// Hands over each row, from the north. The middle of a large void takes its shape from the
    /// blocks, and what lies between that and the survey is filled as a small void is.
    pub fn for_each_row(
        &self,
        source: &HeightSource,
        mut visit: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        let (count, mut rows, mut coarse) = (self.info.count, source.rows()?, self.means.clone());
        voids::fill(&mut coarse, self.blocks);
        // A band starts with the last row of the one before it, which is filled already.
        let (width, mut band, mut top) = (count.x as usize, Vec::new(), 0);
        for y in 0..count.y {
            let mut row = rows()?;
            self.undeclared.mark(&mut row);
            let means = &self.means[(y / self.block * self.blocks.x) as usize..];
            for (x, sample) in (0..).zip(&mut row).filter(|(_, sample)| sample.is_nan()) {
                if means[(x / self.block) as usize].is_nan() {
                    let place = (UVec2::new(x, y).as_vec2() + 0.5) / self.block as f32 - 0.5;
                    *sample = voids::bilinear(&coarse, self.blocks, place);
                }
            }
            band.extend(row);
            if y == top + BAND_ROWS || y + 1 == count.y {
                voids::fill(&mut band, UVec2::new(count.x, y - top + 1));
                band.chunks(width).skip(usize::from(top > 0)).try_for_each(&mut visit)?;
                band.drain(..band.len() - width);
                top = y;
            }
        }
        Ok(())
    }
}
