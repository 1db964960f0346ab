//! The shape that rivers give to rising land.
//!
//! Where uplift and erosion balance, a stream's slope falls with the area that it drains (the
//! stream power law; Braun and Willett 2013, Cordonnier et al. 2016). Building heights from that
//! slope and routing the water afresh, in turn, grows branching valleys with sharp ridges between.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rainshadow_core::math::Random;

use super::grid::Grid;

/// The slope of a stream that drains one square metre of land with an uplift of 1.
const STEEPNESS: f32 = 125.0;
/// How quickly the slope falls with area. Rivers measure 0.35 to 0.6.
const CONCAVITY: f32 = 0.43;

pub(super) struct Drainage {
    /// Every sample comes after the one that it drains to.
    order: Vec<u32>,
    /// Where each sample drains to, and how far that is in samples. An outlet drains to itself.
    receivers: Vec<(u32, f32)>,
    /// How many samples drain through each.
    pub area: Grid,
}

impl Drainage {
    /// Floods the land from its southern edge, lowest first, so that hollows drain too (Barnes 2014).
    pub fn of(heights: &Grid, seed: u64) -> Self {
        let (side, count) = (heights.side, heights.values.len());
        // Heights are positive, so their bits sort as they do.
        let ranked =
            |index: usize| Reverse((heights.values[index].max(0.0).to_bits(), index as u32));
        let mut shore: BinaryHeap<_> = (count - side..count).map(ranked).collect();
        let mut receivers = vec![(u32::MAX, 0.0); count];
        (count - side..count).for_each(|outlet| receivers[outlet].0 = outlet as u32);
        let (mut order, mut is_flooded) = (Vec::with_capacity(count), vec![false; count]);

        while let Some(Reverse((_, index))) = shore.pop() {
            let here = index as usize;
            // Chance keeps streams from running along the grid's eight directions.
            let (mut random, mut steepest) = (Random::for_cell(seed, here as i64, 0), 0.0);
            for step in [0, 1, 2, 3, 5, 6, 7, 8] {
                let (x, y) = (
                    (here % side + step % 3).wrapping_sub(1),
                    (here / side + step / 3).wrapping_sub(1),
                );
                if x >= side || y >= side {
                    continue;
                }
                let (there, distance) =
                    (y * side + x, if step % 2 == 0 { std::f32::consts::SQRT_2 } else { 1.0 });
                let fall = (heights.values[here] - heights.values[there]) / distance
                    * random.between(0.5, 1.0);
                if receivers[there].0 == u32::MAX {
                    receivers[there] = (index, distance);
                    shore.push(ranked(there));
                } else if is_flooded[there] && fall > steepest && here < count - side {
                    (receivers[here], steepest) = ((there as u32, distance), fall);
                }
            }
            is_flooded[here] = true;
            order.push(index);
        }

        let mut area = Grid { side, values: vec![1.0; count] };
        for index in order.iter().rev().filter(|index| receivers[**index as usize].0 != **index) {
            area.values[receivers[*index as usize].0 as usize] += area.values[*index as usize];
        }
        Self { order, receivers, area }
    }
}

/// Moves `heights` half way to the balance of `uplift` and erosion. `spacing` is in metres, and no
/// slope exceeds `steepest`.
pub(super) fn approach_balance(
    heights: &mut Grid,
    uplift: &Grid,
    steepest: &Grid,
    spacing: f32,
    seed: u64,
) {
    let drainage = Drainage::of(heights, seed);
    let mut balanced = vec![0.0; heights.values.len()];
    for index in drainage.order.iter().map(|index| *index as usize) {
        let (receiver, distance) = drainage.receivers[index];
        let area = drainage.area.values[index] * spacing * spacing;
        let slope = uplift.values[index] * STEEPNESS * area.powf(-CONCAVITY);
        balanced[index] =
            balanced[receiver as usize] + slope.min(steepest.values[index]) * distance * spacing;
        heights.values[index] = heights.values[index].midpoint(balanced[index]);
    }
}
