//! A grid of heights and the smooth surface through them. `shaders/terrain_material/shape.wgsl` is its twin.

use std::ops::RangeInclusive;

use glam::{DVec2, UVec2, Vec2, Vec4};
use rainshadow_core::geometry::Area;

use super::LeafSurvey;
use super::min_max::{HeightBounds, LEAF_CELLS, MinMaxPyramid, measure};
use super::relief::Relief;
use super::tiles::{HeightLevel, HeightScale, TiledHeights};

/// In metres.
pub(crate) const HEIGHTS: RangeInclusive<f64> = -100_000.0..=100_000.0;
/// In metres.
pub(crate) const TERRAIN_SIDES: RangeInclusive<f64> = 1.0..=1_048_576.0;

pub(super) enum Samples {
    Whole(Vec<f32>),
    Tiled(TiledHeights),
}

/// The outer samples lie on the terrain's edges, and the first row is north.
pub struct Heightfield {
    count: UVec2,
    size: DVec2,
    pub(super) samples: Samples,
    pub(super) pyramid: MinMaxPyramid,
    relief: Option<Relief>,
}

/// The 4×4 samples around a position, continued in a straight line past the edges.
struct Neighbourhood {
    rows: [Vec4; 4],
    /// The middle cell, and the position within it.
    cell: UVec2,
    within: Vec2,
}

impl Heightfield {
    /// `count` is at least 2 each way.
    pub(crate) fn new(count: UVec2, size: DVec2, samples: Vec<f32>) -> Self {
        let (samples, pyramid) =
            (Samples::Whole(samples), MinMaxPyramid::new(count - 1, LEAF_CELLS));
        let mut field = Self { count, size, samples, pyramid, relief: None };
        field.refresh_bounds(field.area());
        field
    }

    pub(crate) fn tiled(
        size: DVec2,
        tiles: TiledHeights,
        leaves: &LeafSurvey,
        scale: HeightScale,
    ) -> Self {
        let (cells, spacing) = (leaves.cells, (size / leaves.cells.as_dvec2()).as_vec2());
        let mut pyramid = MinMaxPyramid::new(cells, leaves.leaf_cells);
        pyramid.refresh([UVec2::ZERO, cells], |leaf, _| leaves.bounds(leaf, scale, spacing));
        Self { count: cells + 1, size, samples: Samples::Tiled(tiles), pyramid, relief: None }
    }

    /// Adds fine relief between the samples. At a `strength` of 0 there is none.
    pub(crate) fn with_relief(self, strength: f32, seed: u32) -> Self {
        let relief = Relief { strength, seed, levelled: Default::default() };
        Self { relief: (strength > 0.0).then_some(relief), ..self }
    }

    /// The strength of its fine relief.
    pub fn relief(&self) -> f32 {
        self.relief.as_ref().map_or(0.0, |relief| relief.strength)
    }

    pub fn count(&self) -> UVec2 {
        self.count
    }

    pub fn size(&self) -> DVec2 {
        self.size
    }

    pub fn area(&self) -> Area {
        Area { min: DVec2::ZERO, max: self.size }
    }

    /// Metres between samples.
    pub fn spacing(&self) -> DVec2 {
        self.size / (self.count - 1).as_dvec2()
    }

    pub fn sample(&self, [x, z]: [u32; 2]) -> f32 {
        match &self.samples {
            Samples::Whole(samples) => samples[z as usize * self.count.x as usize + x as usize],
            Samples::Tiled(tiles) => tiles.point(0, UVec2::new(x, z)),
        }
    }

    /// Call [`Self::refresh_bounds`] afterwards. A sample that `is_levelled` has no relief around it.
    pub(super) fn set_sample(&mut self, [x, z]: [u32; 2], height: f32, is_levelled: bool) {
        match &mut self.samples {
            Samples::Whole(all) => all[z as usize * self.count.x as usize + x as usize] = height,
            Samples::Tiled(tiles) => tiles.set(UVec2::new(x, z), height),
        }
        if let Some(Relief { levelled, .. }) = &mut self.relief {
            _ = if is_levelled { levelled.insert([x, z]) } else { levelled.remove(&[x, z]) };
        }
    }

    /// The first and last sample of the smallest grid that covers `area`.
    pub fn samples_around(&self, area: Area) -> (UVec2, UVec2) {
        let last = self.count - 1;
        let first = (area.min / self.spacing()).floor().as_uvec2().min(last);
        (first, (area.max / self.spacing()).ceil().as_uvec2().min(last))
    }

    /// The samples inside `area`, with their positions.
    pub(super) fn samples_in(&self, area: Area) -> impl Iterator<Item = ([u32; 2], DVec2)> + use<> {
        let ((first, last), spacing) = (self.samples_around(area), self.spacing());
        (first.y..=last.y)
            .flat_map(move |z| (first.x..=last.x).map(move |x| [x, z]))
            .map(move |index| (index, UVec2::from(index).as_dvec2() * spacing))
            .filter(move |(_, position)| area.contains(*position))
    }

    pub(super) fn refresh_bounds(&mut self, area: Area) {
        let (around, spacing, width) =
            (self.samples_around(area), self.spacing().as_vec2(), self.count.x);
        match &mut self.samples {
            Samples::Whole(samples) => self.pyramid.refresh(around.into(), |_, [first, last]| {
                measure([first, last], spacing, |x, z| {
                    samples[z as usize * width as usize + x as usize]
                })
            }),
            // The area may be all the terrain, for a few long roads.
            Samples::Tiled(tiles) => {
                for edited in tiles.take_edits() {
                    self.pyramid.refresh(edited, |_, [first, last]| {
                        let size = last - first + 1;
                        let mut samples = vec![0.0; size.element_product() as usize];
                        tiles.copy(HeightLevel::FULL, first, size, &mut samples);
                        measure([UVec2::ZERO, size - 1], spacing, |x, z| {
                            samples[(z * size.x + x) as usize]
                        })
                    });
                }
            }
        }
    }

    /// Limits that hold everywhere in `area`, and perhaps some way beyond it.
    pub fn bounds(&self, area: Area) -> HeightBounds {
        self.with_room_for_relief(self.bounds_of_samples(area))
    }

    /// The lowest and the highest sample.
    pub fn range(&self) -> [f64; 2] {
        let bounds = self.bounds_of_samples(self.area());
        [bounds.low.into(), bounds.high.into()]
    }

    fn bounds_of_samples(&self, area: Area) -> HeightBounds {
        let (first, last) = self.samples_around(area);
        self.pyramid.of_cells(first, last.saturating_sub(UVec2::ONE).max(first))
    }

    pub(super) fn with_room_for_relief(&self, bounds: HeightBounds) -> HeightBounds {
        let Some(relief) = &self.relief else { return bounds };
        let [height, rise] = relief.most(bounds.steepest, self.spacing().as_vec2());
        HeightBounds {
            low: bounds.low - height,
            high: bounds.high + height,
            steepest: bounds.steepest + rise,
        }
    }

    /// A Catmull-Rom surface, held between neighbouring samples so that a cliff grows no lip.
    pub fn height_at(&self, position: DVec2) -> f32 {
        let around = self.neighbourhood(position);
        match &self.relief {
            None => around.height(),
            Some(_) => self.shape(&around).0,
        }
    }

    /// Rise per metre in X and Z. It is a B-spline's, because a Catmull-Rom surface bends abruptly
    /// at each sample and its shading would show the grid.
    pub fn gradient_at(&self, position: DVec2) -> Vec2 {
        self.shape_at(position).1
    }

    /// The height and the gradient together.
    pub(super) fn shape_at(&self, position: DVec2) -> (f32, Vec2) {
        self.shape(&self.neighbourhood(position))
    }

    fn shape(&self, around: &Neighbourhood) -> (f32, Vec2) {
        let spacing = self.spacing().as_vec2();
        let (height, gradient) = (around.height(), around.rise_per_cell() / spacing);
        let Some(relief) = &self.relief else { return (height, gradient) };
        let (rise, slope) = relief.at(around.cell, around.within, spacing, gradient);
        (height + rise, gradient + slope)
    }

    #[inline]
    fn neighbourhood(&self, position: DVec2) -> Neighbourhood {
        let last = self.count - 1;
        let grid = (position / self.spacing()).max(DVec2::ZERO).min(last.as_dvec2());
        let cell = grid.as_uvec2().min(last - 1);
        let rows = match &self.samples {
            Samples::Whole(samples) => rows_around(cell, last, |x, z| {
                samples[z as usize * self.count.x as usize + x as usize]
            }),
            Samples::Tiled(tiles) => {
                let (first, mut samples) = (cell.saturating_sub(UVec2::ONE), [0.0; 16]);
                let size = (cell + 2).min(last) - first + 1;
                tiles.copy(HeightLevel::FULL, first, size, &mut samples);
                rows_around(cell, last, |x, z| {
                    samples[((z - first.y) * size.x + x - first.x) as usize]
                })
            }
        };
        Neighbourhood { rows, cell, within: (grid - cell.as_dvec2()).as_vec2() }
    }
}

impl Neighbourhood {
    fn height(&self) -> f32 {
        let across = Vec4::from(self.rows.map(|row| held_catmull_rom(row, self.within.x)));
        held_catmull_rom(across, self.within.y)
    }

    fn rise_per_cell(&self) -> Vec2 {
        let (rows, within) = (self.rows.map(|row| row - self.rows[1].y), self.within);
        let along = |weights: Vec4| Vec4::from(rows.map(|row| row.dot(weights)));
        Vec2::new(
            along(b_spline_slope(within.x)).dot(b_spline(within.y)),
            along(b_spline(within.x)).dot(b_spline_slope(within.y)),
        )
    }
}

#[inline]
fn rows_around(cell: UVec2, last: UVec2, sample: impl Fn(u32, u32) -> f32) -> [Vec4; 4] {
    continued(cell.y, last.y, |z| Vec4::from(continued(cell.x, last.x, |x| sample(x, z))))
}

fn continued<T>(cell: u32, last: u32, at: impl Fn(u32) -> T) -> [T; 4]
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
{
    let (b, c) = (at(cell), at(cell + 1));
    let a = if cell > 0 { at(cell - 1) } else { b + (b - c) };
    let d = if cell + 2 <= last { at(cell + 2) } else { c + (c - b) };
    [a, b, c, d]
}

fn held_catmull_rom(samples: Vec4, t: f32) -> f32 {
    // Differences keep their precision on high ground.
    let [a, _, c, d] = (samples - samples.y).to_array();
    let rise = 0.5 * t * (c - a + t * (2.0 * a + 4.0 * c - d + t * (d - a - 3.0 * c)));
    samples.y + rise.max(c.min(0.0)).min(c.max(0.0))
}

fn b_spline(t: f32) -> Vec4 {
    let s = 1.0 - t;
    Vec4::new(s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t)
        / 6.0
}

fn b_spline_slope(t: f32) -> Vec4 {
    let s = 1.0 - t;
    Vec4::new(-s * s, t * (3.0 * t - 4.0), s * (4.0 - 3.0 * s), t * t) / 2.0
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use rainshadow_core::math::Random;

    pub fn rough(seed: u64) -> Heightfield {
        let mut random = Random::new(seed);
        let count = UVec2::new(2 + (random.bits() % 70) as u32, 2 + (random.bits() % 70) as u32);
        let samples = (0..count.element_product()).map(|_| random.between(-8.0, 8.0)).collect();
        Heightfield::new(count, (count - 1).as_dvec2() * DVec2::new(3.0, 5.0), samples)
    }

    #[test]
    fn a_plane_is_reproduced_up_to_its_edges() {
        let plane = |p: DVec2| (100.0 + 0.5 * p.x - 0.25 * p.y) as f32;
        let at = |i: u32| plane(DVec2::new(f64::from(i % 5) * 10.0, f64::from(i / 5) * 30.0));
        let field =
            Heightfield::new(UVec2::new(5, 3), DVec2::new(40.0, 60.0), (0..15).map(at).collect());
        for position in [[0.0, 0.0], [1.0, 59.0], [17.3, 31.0], [40.0, 60.0]].map(DVec2::from) {
            assert!((field.height_at(position) - plane(position)).abs() < 1e-4);
            assert!(field.gradient_at(position).abs_diff_eq(Vec2::new(0.5, -0.25), 1e-5));
        }
    }

    #[test]
    fn the_surface_meets_its_samples_and_stays_within_its_bounds() {
        for seed in 0..40 {
            let (field, mut random) =
                (rough(seed).with_relief((seed % 3) as f32, 7), Random::new(seed));
            for (index, position) in field.samples_in(field.area()) {
                assert!((field.height_at(position) - field.sample(index)).abs() < 1e-4);
            }
            let mut point =
                || DVec2::new(random.unit().into(), random.unit().into()) * field.size();
            for _ in 0..200 {
                let position = point();
                let bounds = field.bounds(Area::between(position, position.lerp(point(), 0.1)));
                let height = field.height_at(position);
                assert!(bounds.low - 1e-4 <= height && height <= bounds.high + 1e-4, "seed {seed}");
                assert!(
                    field.gradient_at(position).length() <= bounds.steepest + 1e-4,
                    "seed {seed}"
                );
            }
        }
    }
}
