//! Small-scale erosion: raindrops that cut gullies and drop fans, and rubble that slides.

use glam::Vec2;
use rainshadow_core::math::Random;

use super::grid::Grid;

const DROP_STEPS: u32 = 48;
/// How much of its heading a drop keeps at each step.
const INERTIA: f32 = 0.35;
/// The load that a drop can carry, as a multiple of its last fall.
const CAPACITY: f32 = 0.9;
/// The share of its spare capacity that a drop takes up, and of its excess that it drops, a step.
const PICKUP: f32 = 0.07;
const SETTLING: f32 = 0.12;

/// Rolls `drops` a sample downhill (after Beyer 2015).
pub(super) fn rain(heights: &mut Grid, drops: f32, random: &mut Random) {
    let (side, limit) = (heights.side, (heights.side - 1) as f32);
    // Raining on one band at a time keeps the work in the processor's cache.
    let count = (drops * (side * side) as f32) as usize;
    for drop in 0..count {
        let band = (drop * 64 / count % 16) as f32;
        let mut position = Vec2::new(random.unit(), (band + random.unit()) / 16.0) * (limit - 0.01);
        let (mut heading, mut load) = (Vec2::ZERO, 0.0);
        let (mut height, mut gradient) = surface(heights, position);
        for step in 1..=DROP_STEPS {
            heading = (heading * INERTIA - gradient.normalize_or_zero() * (1.0 - INERTIA))
                .normalize_or_zero();
            let next = position + heading;
            if heading == Vec2::ZERO || next.min_element() < 0.0 || next.max_element() >= limit {
                break;
            }
            let fall = height - surface(heights, next).0;
            let water = 1.0 - (step as f32 / DROP_STEPS as f32).powi(3);
            let spare = CAPACITY * fall.max(0.0) * water * 4.0 - load;
            let taken =
                if spare > 0.0 { (spare * PICKUP).min(fall * 0.5) } else { spare * SETTLING };
            add(heights, position, -taken);
            (position, load) = (next, load + taken);
            (height, gradient) = surface(heights, position);
        }
    }
}

fn corners(side: usize, position: Vec2) -> ([usize; 4], Vec2) {
    let first = position.y as usize * side + position.x as usize;
    ([first, first + 1, first + side, first + side + 1], position - position.as_uvec2().as_vec2())
}

fn surface(heights: &Grid, position: Vec2) -> (f32, Vec2) {
    let (indices, t) = corners(heights.side, position);
    let [a, b, c, d] = indices.map(|index| heights.values[index]);
    let (north, south) = (a + (b - a) * t.x, c + (d - c) * t.x);
    (north + (south - north) * t.y, Vec2::new((b - a) * (1.0 - t.y) + (d - c) * t.y, south - north))
}

fn add(heights: &mut Grid, position: Vec2, amount: f32) {
    let (indices, t) = corners(heights.side, position);
    let weights = [(1.0 - t.x) * (1.0 - t.y), t.x * (1.0 - t.y), (1.0 - t.x) * t.y, t.x * t.y];
    indices
        .into_iter()
        .zip(weights)
        .for_each(|(index, weight)| heights.values[index] += amount * weight);
}

/// Lets ground slide wherever it falls by more than `repose` from one sample to the next.
pub(super) fn slide(heights: &Grid, repose: &Grid) -> Grid {
    Grid::from_fn(heights.side, |index, _| {
        let gained =
            [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]].map(|step| {
                let distance = if step[0] * step[1] == 0 { 1.0 } else { std::f32::consts::SQRT_2 };
                let limit = repose.values[index].midpoint(repose.beside(index, step)) * distance;
                let rise = heights.beside(index, step) - heights.values[index];
                rise - rise.clamp(-limit, limit)
            });
        heights.values[index] + gained.iter().sum::<f32>() / 10.0
    })
}
