//! Surf: a train of waves whose crests follow the depth's contours, as refraction makes them. They
//! grow as they shoal, steepen, break at a height of 0.7 times the depth (McCowan 1894), and run up
//! the beach. `shaders/water/shore.wgsl` is its twin.

use std::f32::consts::TAU;

use glam::{DVec2, Vec2, Vec3};
use rainshadow_core::math::smoothstep;

/// Waves feel the bed from this many times the surf's height down.
pub(super) const REACH: f32 = 3.5;
/// The sizes of the waves repeat after this many of them.
pub(super) const SET: f64 = 15.0;

/// The surf of one body of water at one moment.
#[derive(Clone, Copy)]
pub struct Surf {
    /// From trough to crest, in metres, before it shoals.
    pub height: f32,
    /// How many waves have come in, within a set.
    pub count: f32,
    /// The wind's heading.
    pub downwind: Vec2,
}

impl Surf {
    /// What is left at a depth of each cascade that moves the surface.
    pub(super) fn open_shares(&self, depth: f32) -> [f32; 3] {
        [REACH, 2.5, 0.8].map(|reach| smoothstep(0.0, reach, depth / self.height))
    }

    /// The metres that it adds to the surface, over a bed with this `rise` per metre.
    pub(super) fn at(&self, place: DVec2, depth: f32, rise: Vec2) -> f32 {
        let (depth, steepness) = (depth / self.height, rise.length());
        // Three long waves bend the crests and vary their height. They repeat with the shader's anchor.
        let along = Vec3::from(
            [[83.0, 47.0], [-121.0, 163.0], [310.0, -205.0]]
                .map(|count| (TAU * (place.dot(count.into()) / 16_384.0).fract() as f32).sin()),
        );
        let count =
            self.count + 1.8 * (depth + 0.2).max(0.01).sqrt() + along.dot([0.22, 0.1, 0.04].into());
        let size = (0.75 + 0.25 * self.downwind.dot(rise) / (steepness + 0.02))
            * (0.9
                + 0.2 * (TAU * count / 5.0 + 2.0 * along.y).sin()
                + 0.15 * (TAU * count / 3.0 + 2.5 * along.x + along.z).sin());
        let shoaled = 1.25 * size * smoothstep(REACH, 1.2, depth);
        let limit = 0.7 * depth.max(0.0) + 0.22 * size;
        // Neither a level bed nor a cliff has surf.
        let beach = steepness / (steepness + 0.004) / (1.0 + 4.0 * steepness * steepness);
        let height = shoaled.min(limit) * beach * smoothstep(-0.6, -0.2, depth);

        let front = 0.45 - 0.29 * smoothstep(0.3, 1.0, shoaled / limit);
        let since_crest = count - count.floor();
        let to_trough = (since_crest / (1.0 - front)).min((1.0 - since_crest) / front);
        // The last term is the profile's mean.
        self.height * height * (smoothstep(1.0, 0.0, to_trough).powi(2) - 13.0 / 35.0)
    }
}
