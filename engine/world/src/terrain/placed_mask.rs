//! A mask that is stretched over a part of the ground.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use rainshadow_asset::mask::Mask;
use rainshadow_core::geometry::Area;

#[derive(Clone)]
pub(crate) struct PlacedMask {
    pub mask: Arc<Mask>,
    pub area: Area,
}

impl PlacedMask {
    /// It is smooth, but a black texel is bare to its very edge.
    pub fn at(&self, position: DVec2) -> f32 {
        let place = (position - self.area.min) / (self.area.max - self.area.min);
        let size = UVec2::from(self.mask.size);
        let texel = (place * size.as_dvec2()).as_uvec2().min(size - 1);
        let is_bare = !self.area.contains(position)
            || self.mask.values[(texel.y * size.x + texel.x) as usize] == 0;
        if is_bare { 0.0 } else { self.mask.sample(place) }
    }
}
