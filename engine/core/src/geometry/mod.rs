//! Boxes, rays and frusta. Lengths are metres, with +X east, +Y up and +Z south.

mod area;
mod bounds;
mod bvh;
mod dynamic_bvh;
mod frustum;
mod ray;
mod volume;

pub use area::Area;
pub use bounds::Bounds;
pub use bvh::Bvh;
pub use dynamic_bvh::DynamicBvh;
pub use frustum::Frustum;
pub use ray::Ray;
pub use volume::{Volume, VolumeShape};

/// No position may lie further than this from the origin, in metres.
pub const COORDINATES: std::ops::RangeInclusive<f64> = -1e7..=1e7;
