//! `builtin:mountains`: ranges around a valley that winds south.

use glam::{DVec2, Vec2};
use rainshadow_core::math::{Random, smoothstep};
use rainshadow_core::progress::Progress;

use super::cache::{PAINTERS, cached};
use super::erosion::{rain, slide};
use super::grid::Grid;
use super::noise::{fractal, warp};
use super::rivers::{Drainage, approach_balance};
use crate::import::{Heightmap, HeightmapInfo};
use crate::mask::Mask;
use crate::texture::to_byte;

const SIDE_METRES: f32 = 8192.0;
const SAMPLES: usize = 2049;
/// Every other mask of a terrain is brought up to the size of its largest, so this is kept modest.
const MASK_SIDE: usize = SAMPLES / 2 + 1;
/// The height of the valley where it leaves the terrain, in metres.
const OUTLET_HEIGHT: f32 = 200.0;
const TASK: &str = "Eroding mountains";

/// The masks that come with the heights, and their order in the cache.
pub const MOUNTAIN_MASKS: [(&str, usize); 3] =
    [("builtin:streams", 0), ("builtin:hollows", 1), ("builtin:ridges", 2)];

/// Little-endian heights, then the masks.
pub struct Mountains(Vec<u8>);

impl Mountains {
    pub fn heightmap(&self) -> Heightmap {
        let samples = self.0.as_chunks().0[..SAMPLES * SAMPLES]
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes))
            .collect();
        let size = Some(DVec2::splat(SIDE_METRES.into()));
        let info = HeightmapInfo {
            size,
            unit: Some(1.0),
            ..HeightmapInfo::new([SAMPLES as u32; 2], 2000.0)
        };
        Heightmap::new(info, samples).expect("the generator leaves no voids")
    }

    pub fn mask(&self, index: usize) -> Mask {
        let values = self.0[4 * SAMPLES * SAMPLES..][index * MASK_SIDE * MASK_SIDE..].iter();
        Mask {
            size: [MASK_SIDE as u32; 2],
            values: values.take(MASK_SIDE * MASK_SIDE).copied().collect(),
        }
    }
}

pub fn mountains(seed: u64, progress: &Progress) -> Mountains {
    let is_sound = |bytes: &[u8]| {
        let heights = bytes.as_chunks().0.iter().take(SAMPLES * SAMPLES);
        bytes.len() == 4 * SAMPLES * SAMPLES + MOUNTAIN_MASKS.len() * MASK_SIDE * MASK_SIDE
            && heights.copied().map(f32::from_le_bytes).all(|height| height.abs() < SIDE_METRES)
    };
    Mountains(cached(&format!("mountains-{seed}"), *PAINTERS, is_sound, || {
        let mut random = Random::new(seed);
        progress.report(TASK, 0.0);
        let ranges = raise_ranges(&mut random, progress);
        let heights = weather(ranges, &mut random, progress);
        let mut bytes: Vec<u8> = heights
            .values
            .iter()
            .flat_map(|height| (height + OUTLET_HEIGHT).to_le_bytes())
            .collect();
        bytes.extend(
            masks(&heights, seed).iter().flat_map(|mask| &mask.values).map(|value| to_byte(*value)),
        );
        progress.report(TASK, 1.0);
        bytes
    }))
}

fn spacing(grid: &Grid) -> f32 {
    SIDE_METRES / (grid.side - 1) as f32
}

/// Metres to the line of the main valley, which no seed moves.
fn valley_distance(place: Vec2) -> f32 {
    let position = place * SIDE_METRES;
    let z = position.y.max(3300.0);
    position.distance(Vec2::new(4100.0 + 420.0 * (z / 900.0).sin(), z))
}

/// The large forms, 16 m to a sample. Each finer grid adds a generation of side valleys.
fn raise_ranges(random: &mut Random, progress: &Progress) -> Grid {
    let seed = random.bits() as u32;
    let uplift = |place: Vec2| {
        let distance = valley_distance(place) * (1.0 + 0.3 * fractal(place, [6, 6], 3, 0.5, seed));
        let massifs = 1.0 + 0.45 * fractal(place, [4, 4], 2, 0.5, seed ^ 1);
        let southern_hills = 1.0 - 0.7 * smoothstep(0.6, 1.0, place.y);
        0.02 + smoothstep(150.0, 1900.0, distance) * massifs * southern_hills
    };
    let mut heights = Grid::from_fn(65, |_, place| {
        0.3 * valley_distance(place)
            + 200.0 * (1.0 - place.y)
            + 90.0 * (1.0 + fractal(place, [8, 8], 3, 0.6, seed ^ 2))
    });
    for (side, rounds) in [(65, 12), (129, 12), (257, 10), (513, 7)] {
        heights = Grid::from_fn(side, |_, place| heights.sample(place));
        let uplift = Grid::from_fn(side, |_, place| uplift(place));
        let steepest = Grid::from_fn(side, |index, place| {
            (0.25 + 0.68 * uplift.values[index].min(1.2))
                * (1.0 + 0.4 * fractal(place, [14, 14], 3, 0.6, seed ^ 3))
        });
        let (spacing, routing) = (spacing(&heights), random.bits());
        (0..rounds)
            .for_each(|_| approach_balance(&mut heights, &uplift, &steepest, spacing, routing));
        progress.report(TASK, side as f32 / 513.0 * 0.1);
    }
    heights
}

/// Adds crags and gullies, down to 4 m.
fn weather(ranges: Grid, random: &mut Random, progress: &Progress) -> Grid {
    let seed = random.bits() as u32;
    let smooth = ranges.blurred(6);
    let ruggedness = Grid::from_fn(ranges.side, |index, _| {
        smoothstep(0.15, 0.75, smooth.steepness(index) / spacing(&smooth)).max(smoothstep(
            500.0,
            1000.0,
            smooth.values[index],
        ))
    })
    .blurred(4);
    // Low hills are old and rounded. High ground keeps its edges.
    let mut heights = Grid::from_fn(ranges.side, |index, _| {
        smooth.values[index]
            + (ranges.values[index] - smooth.values[index]) * ruggedness.values[index]
    });

    for (side, cells, crag_metres, drops, done) in
        [(1025, 30, 48.0, 0.3, 0.35), (SAMPLES, 150, 9.0, 0.12, 0.85)]
    {
        heights = Grid::from_fn(side, |_, place| {
            // Bending the coarser grid hides its rows and diagonals.
            let bent = place + warp(place, cells, 2, seed) * 0.09 / cells as f32;
            let crags = 0.25 - fractal(bent, [cells; 2], 3, 0.45, seed ^ 1).abs();
            let rugged = ruggedness.sample(place).clamp(0.0, 1.0);
            heights.sample(bent) + crags * crag_metres * (0.12 + rugged * rugged)
        });
        rain(&mut heights, drops, random);
        let repose = Grid::from_fn(side, |_, place| {
            spacing(&heights)
                * (0.75 + 2.5 * smoothstep(-0.2, 0.5, fractal(place, [40, 40], 3, 0.6, seed ^ 2)))
        });
        heights = (0..5).fold(heights, |heights, _| slide(&heights, &repose));
        progress.report(TASK, done);
    }
    let softened = heights.blurred(22);
    Grid::from_fn(SAMPLES, |index, place| {
        let kept = 0.1 + 0.8 * smoothstep(0.45, 1.0, ruggedness.sample(place));
        softened.values[index] + (heights.values[index] - softened.values[index]) * kept
    })
}

fn masks(heights: &Grid, seed: u64) -> [Grid; 3] {
    let half = Grid::from_fn(MASK_SIDE, |_, place| heights.sample(place));
    let area = Drainage::of(&half, seed).area;
    // Across flat ground the flood runs in straight lines, so streams show only on slopes.
    let streams = Grid::from_fn(half.side, |index, _| {
        smoothstep(4.0, 8.0, area.values[index].ln())
            * smoothstep(0.04, 0.15, half.steepness(index) / spacing(&half))
    });
    let (streams, near, wide) = (streams.blurred(1), half.blurred(1), half.blurred(14));
    // Metres by which the ground stands above its surroundings.
    let relief = Grid::from_fn(MASK_SIDE, |index, place| {
        2.0 * half.values[index] - near.sample(place) - wide.sample(place)
    });
    [
        Grid::from_fn(MASK_SIDE, |_, place| (1.8 * streams.sample(place)).clamp(0.0, 1.0)),
        Grid::from_fn(MASK_SIDE, |index, _| smoothstep(1.5, -2.5, relief.values[index])),
        Grid::from_fn(MASK_SIDE, |index, _| smoothstep(0.0, 4.0, relief.values[index])),
    ]
}
