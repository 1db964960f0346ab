//! A greyscale image stretched over the terrain.

use glam::{DVec2, UVec2};

use crate::texture::{Texture, resize};

/// Each texel covers its own rectangle of ground, and the first row is north.
#[derive(Clone, Debug)]
pub struct Mask {
    pub size: [u32; 2],
    pub values: Vec<u8>,
}

impl Mask {
    pub fn filled(size: [u32; 2], value: u8) -> Self {
        Self { size, values: vec![value; size[0] as usize * size[1] as usize] }
    }

    pub fn from_channel(texture: &Texture, channel: usize) -> Self {
        Self { size: texture.size(), values: texture.0.rgba.iter().map(|t| t[channel]).collect() }
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        if size != self.size {
            *self = Self { size, values: resize::<image::Luma<u8>>(&self.values, self.size, size) };
        }
    }

    /// The value from 0 to 1, filtered as a GPU would, at a place from (0, 0) to (1, 1).
    pub fn sample(&self, place: DVec2) -> f32 {
        let last = UVec2::from(self.size) - 1;
        let grid = (place * (last + 1).as_dvec2() - 0.5).max(DVec2::ZERO).min(last.as_dvec2());
        let (first, within) = (grid.as_uvec2(), grid.fract().as_vec2());
        let second = (first + 1).min(last);
        let at = |x: u32, y: u32| f32::from(self.values[(y * self.size[0] + x) as usize]);
        let row = |y| at(first.x, y) + (at(second.x, y) - at(first.x, y)) * within.x;
        (row(first.y) + (row(second.y) - row(first.y)) * within.y) / 255.0
    }
}
