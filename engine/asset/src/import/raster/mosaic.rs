//! Warping rasters onto one grid, row by row: inverse mapping through a lattice of control points,
//! with bilinear filtering.
//!
//! A tap that falls beyond a piece, or on a void, has no weight, and the pieces beneath make up what
//! is missing. So where tiles meet they are filtered as if they were one raster, and leave no seam.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;

use glam::{DVec2, IVec2, UVec2, Vec4};
use rainshadow_core::error::{Error, Result};
use rayon::prelude::*;

use super::{PixelWindow, RowReader};

/// Control points are at least this many pixels apart, and at most this many steps span a piece.
const LEAST_STEP: u32 = 16;
const MAX_STEPS: u32 = 512;
/// A place this near a pixel's centre is on it, so that tiles of one grid are copied exactly.
const SNAP: f64 = 2e-3;
/// Along each side of a pixel, where a piece is made smaller.
const MAX_TAPS: f64 = 6.0;
/// The rows that one piece may keep in memory. A piece that is turned far keeps many.
const MAX_HELD_BYTES: usize = 4100 << 20;

pub(in crate::import) trait Blendable: Copy + Send + Sync + 'static {
    /// Its value multiplied by its weight, and in `w` that weight.
    fn weighted(self) -> Vec4;
    fn from_sum(sum: Vec4) -> Self;
}

impl Blendable for f32 {
    fn weighted(self) -> Vec4 {
        if self.is_nan() { Vec4::ZERO } else { Vec4::new(self, 0.0, 0.0, 1.0) }
    }

    /// At the outer corner of a piece the weight is a quarter.
    fn from_sum(sum: Vec4) -> Self {
        if sum.w > 0.2 { sum.x / sum.w } else { Self::NAN }
    }
}

impl Blendable for [u8; 4] {
    fn weighted(self) -> Vec4 {
        let texel = Vec4::from(self.map(f32::from));
        texel.with_w(1.0) * (texel.w / 255.0)
    }

    fn from_sum(sum: Vec4) -> Self {
        ((sum / sum.w.max(1e-6)).with_w(sum.w * 255.0) + 0.5).to_array().map(|value| value as u8)
    }
}

/// One raster of a mosaic.
#[derive(Clone)]
pub(in crate::import) struct Piece<T> {
    pub path: PathBuf,
    pub size: UVec2,
    /// The pixels of the mosaic that it may touch.
    pub reach: PixelWindow,
    /// From the mosaic's pixels to its own, both counted from the outer corner.
    pub to_source: Rc<dyn Fn(DVec2) -> Option<DVec2>>,
    pub open: Rc<dyn Fn(PixelWindow) -> Result<RowReader<T>>>,
}

/// The rows of `window`, in which later pieces cover earlier ones. A piece is open only while the
/// rows pass through it. `are_classes` takes the nearest pixel in place of blending.
pub(in crate::import) fn mosaic<T: Blendable>(
    pieces: Vec<Piece<T>>,
    window: PixelWindow,
    are_classes: bool,
) -> RowReader<T> {
    let clipped = |piece: Piece<T>| {
        Some((Piece { reach: piece.reach.intersection(window)?, ..piece }, None::<Warp<T>>))
    };
    let (mut pieces, mut y) =
        (Vec::from_iter(pieces.into_iter().filter_map(clipped)), window.first.y);
    Box::new(move || {
        let mut sums = vec![Vec4::ZERO; window.size.x as usize];
        pieces.retain(|(piece, _)| y < piece.reach.end().y);
        for (piece, warp) in pieces.iter_mut().rev() {
            if y == piece.reach.first.y {
                *warp = Warp::new(piece, are_classes)?;
            }
            if let Some(warp) = warp {
                let first = (piece.reach.first.x - window.first.x) as usize;
                let sums = &mut sums[first..][..piece.reach.size.x as usize];
                warp.add_row(piece, y - piece.reach.first.y, sums)?;
            }
        }
        y += 1;
        Ok(sums.into_iter().map(T::from_sum).collect())
    })
}

/// A piece that is being read.
struct Warp<T> {
    step: u32,
    /// Rows of control points, in the pixels of `held`, with centres at whole numbers. A point
    /// that has no place is NaN.
    lattice: Vec<Vec<DVec2>>,
    /// For each of those rows, the least Y in it or after it.
    least_ahead: Vec<f64>,
    /// From a pixel's centre to each place that is sampled for it.
    taps: Vec<DVec2>,
    /// How far from a centre they read.
    spread: f64,
    are_classes: bool,
    reader: RowReader<T>,
    held: HeldRows<T>,
}

struct HeldRows<T> {
    size: UVec2,
    first: u32,
    rows: VecDeque<Vec<T>>,
}

impl<T: Blendable> Warp<T> {
    /// `None` if nothing of the piece is within its reach.
    fn new(piece: &Piece<T>, are_classes: bool) -> Result<Option<Self>> {
        let step = LEAST_STEP.max(piece.reach.size.max_element().div_ceil(MAX_STEPS));
        let last = piece.reach.size / step + 1;
        let point = |x, y| {
            let centre = (piece.reach.first + UVec2::new(x, y) * step).as_dvec2() + 0.5;
            (piece.to_source)(centre).filter(|at| at.is_finite()).map_or(DVec2::NAN, |at| at - 0.5)
        };
        let mut lattice =
            Vec::from_iter((0..=last.y).map(|y| Vec::from_iter((0..=last.x).map(|x| point(x, y)))));
        let middle = (last / 2).min(last - 1);
        let sides = [UVec2::X, UVec2::Y].map(|axis| {
            (point((middle + axis).x, (middle + axis).y) - point(middle.x, middle.y))
                / f64::from(step)
        });
        let taps = if are_classes { vec![DVec2::ZERO] } else { taps(sides) };
        let spread = taps.iter().map(|tap| tap.abs().max_element()).fold(0.0, f64::max) + 1.0;

        let placed = lattice.iter().flatten().filter(|at| at.is_finite());
        let (min, max) =
            placed.fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(*at), max.max(*at)));
        let (first, end) =
            ((min - spread).as_uvec2(), (max + spread + 1.0).as_uvec2().min(piece.size));
        if first.cmpge(end).any() {
            return Ok(None);
        }
        lattice.iter_mut().flatten().for_each(|at| *at -= first.as_dvec2());
        let mut least_ahead = vec![f64::MAX; lattice.len() + 1];
        for (index, row) in lattice.iter().enumerate().rev() {
            least_ahead[index] = row.iter().map(|at| at.y).fold(least_ahead[index + 1], f64::min);
        }
        let reader = (piece.open)(PixelWindow { first, size: end - first })?;
        let held = HeldRows { size: end - first, first: 0, rows: VecDeque::new() };
        Ok(Some(Self { step, lattice, least_ahead, taps, spread, are_classes, reader, held }))
    }

    /// Adds row `y` of its reach beneath what `sums` hold.
    fn add_row(&mut self, piece: &Piece<T>, y: u32, sums: &mut [Vec4]) -> Result<()> {
        let (index, step) = ((y / self.step) as usize, f64::from(self.step));
        let between =
            |(above, below): (&DVec2, &DVec2)| above.lerp(*below, f64::from(y % self.step) / step);
        let points =
            Vec::from_iter(self.lattice[index].iter().zip(&self.lattice[index + 1]).map(between));
        let least = points.iter().map(|at| at.y).fold(self.least_ahead[index + 1], f64::min);
        let most = points.iter().map(|at| at.y).fold(f64::MIN, f64::max);
        let (held, spread) = (&mut self.held, self.spread);
        let end = ((most + spread + 1.0) as u32).min(held.size.y);
        while held.first + (held.rows.len() as u32) < end {
            held.rows.push_back((self.reader)()?);
            while held.first < (least - spread) as u32 && held.rows.pop_front().is_some() {
                held.first += 1;
            }
            if held.rows.len() * held.size.x as usize * size_of::<T>() > MAX_HELD_BYTES {
                let cause = "it is too large to turn to the terrain's grid; do that first, with gdalwarp -t_srs SYSTEM IN OUT.tif";
                return Err(Error::file(&piece.path, cause));
            }
        }
        let (held, taps, are_classes) = (&self.held, &self.taps, self.are_classes);
        let runs = sums.par_chunks_mut(self.step as usize).zip(points.par_windows(2));
        runs.with_min_len(4096 / self.step as usize).for_each(|(sums, ends)| {
            let stride = (ends[1] - ends[0]) / step;
            for (x, sum) in (0..).zip(sums).filter(|(_, sum)| sum.w < 1.0 && stride.is_finite()) {
                let centre = ends[0] + stride * f64::from(x);
                let centre = if are_classes { (centre + 0.5).floor() } else { centre };
                let own = taps.iter().map(|tap| held.bilinear(centre + *tap)).sum::<Vec4>()
                    / taps.len() as f32;
                if own.w > 0.0 {
                    *sum += own * ((1.0 - sum.w) / own.w).min(1.0);
                }
            }
        });
        Ok(())
    }
}

/// A box filter over a pixel whose `sides` are in the source's pixels.
fn taps(sides: [DVec2; 2]) -> Vec<DVec2> {
    let [across, down] = sides.map(|side| {
        let side = if side.is_finite() { side } else { DVec2::ZERO };
        let count = side.length().round().clamp(1.0, MAX_TAPS);
        Vec::from_iter((0..count as u32).map(|tap| side * ((f64::from(tap) + 0.5) / count - 0.5)))
    });
    down.iter().flat_map(|down| across.iter().map(move |across| across + down)).collect()
}

impl<T: Blendable> HeldRows<T> {
    fn bilinear(&self, place: DVec2) -> Vec4 {
        // Shifted, so that truncating rounds down.
        let shifted = (place + (2.0 + SNAP)).clamp(DVec2::ZERO, DVec2::splat(1e9));
        let corner = shifted.as_ivec2();
        let within = (shifted - corner.as_dvec2() - SNAP).map(|t| if t < SNAP { 0.0 } else { t });
        let (corner, within) = (corner - IVec2::new(2, 2 + self.first as i32), within.as_vec2());
        let row = |y: i32| {
            let Some(row) = self.rows.get(y as usize) else { return Vec4::ZERO };
            let at = |x: i32| row.get(x as usize).map_or(Vec4::ZERO, |texel| texel.weighted());
            if within.x == 0.0 {
                at(corner.x)
            } else {
                at(corner.x).lerp(at(corner.x + 1), within.x)
            }
        };
        if within.y == 0.0 {
            row(corner.y)
        } else {
            row(corner.y).lerp(row(corner.y + 1), within.y)
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DAffine2;
    use rainshadow_core::math::Random;

    use super::*;

    fn plane(at: DVec2) -> f32 {
        (0.5 * at.x - 0.25 * at.y) as f32
    }

    #[test]
    fn tiles_of_a_plane_give_that_plane_however_they_are_turned_and_scaled() {
        const TILE: u32 = 150;
        for seed in 0..30 {
            let mut random = Random::new(seed);
            let scale = DVec2::splat(random.between(0.2, 3.0).into());
            let turn = DAffine2::from_scale_angle_translation(
                scale,
                random.between(0.0, 6.3).into(),
                DVec2::splat(TILE.into()),
            ) * DAffine2::from_translation(DVec2::splat(-30.0));
            let window = PixelWindow::whole(UVec2::splat(60));
            let tile = |corner: UVec2| Piece {
                path: PathBuf::new(),
                size: UVec2::splat(TILE),
                reach: window,
                to_source: Rc::new(move |at| {
                    Some(turn.transform_point2(at) - (corner * TILE).as_dvec2())
                }),
                open: Rc::new(move |part: PixelWindow| {
                    let mut y = part.first.y;
                    Ok(Box::new(move || {
                        y += 1;
                        let at = |x| (UVec2::new(x as u32, y - 1) + corner * TILE).as_dvec2() + 0.5;
                        Ok(part.columns().map(|x| plane(at(x))).collect())
                    }) as RowReader<f32>)
                }),
            };
            let tiles = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(tile);
            let mut rows = mosaic(tiles.into(), window, false);
            for y in 0..60 {
                for (x, value) in (0..).zip(rows().unwrap()) {
                    let expected = plane(turn.transform_point2(UVec2::new(x, y).as_dvec2() + 0.5));
                    assert!((value - expected).abs() < 5e-3, "seed {seed}: {value} at {x}, {y}");
                }
            }
        }
    }
}
