//! A tiling picture with a height at each texel, on which materials are painted.

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::texture::{linear_to_srgb, srgb_to_linear, to_byte};

#[derive(Clone, Copy)]
pub(super) struct Texel {
    /// Linear.
    pub colour: Vec3,
    /// Metres.
    pub height: f32,
    pub roughness: f32,
    pub opacity: f32,
}

impl Texel {
    pub fn new(colour: Vec3, height: f32, roughness: f32) -> Self {
        Self { colour, height, roughness, opacity: 1.0 }
    }
}

/// An sRGB colour written as `0xRRGGBB`, in linear light.
pub(super) fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::from([red, green, blue].map(srgb_to_linear))
}

pub(super) struct Canvas {
    side: i32,
    /// The ground that it spans.
    pub metres: f32,
    /// A factor on the slopes of the normal map.
    pub relief: f32,
    texels: Vec<Texel>,
}

impl Canvas {
    /// `paint` is given places in the unit square. `side` is a power of two.
    pub fn new(side: i32, metres: f32, paint: impl Fn(Vec2) -> Texel + Sync) -> Self {
        let place =
            |index: i32| (IVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32;
        let texels = (0..side * side).into_par_iter().map(|index| paint(place(index))).collect();
        Self { side, metres, relief: 1.0, texels }
    }

    fn index(&self, at: IVec2) -> usize {
        ((at.y & (self.side - 1)) * self.side + (at.x & (self.side - 1))) as usize
    }

    pub fn height_at(&self, place: Vec2) -> f32 {
        self.texels[self.index((place * self.side as f32).as_ivec2())].height
    }

    /// Paints within `radius` metres of `centre`, wherever the new texel is the higher. `paint` is
    /// given the offset from the centre as a share of the radius.
    pub fn stamp(&mut self, centre: Vec2, radius: f32, paint: impl Fn(Vec2) -> Option<Texel>) {
        let (centre, radius) = (centre * self.side as f32, radius / self.metres * self.side as f32);
        let (first, last) =
            ((centre - radius).round().as_ivec2(), (centre + radius).round().as_ivec2());
        for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
        {
            let (offset, index) = ((at.as_vec2() - centre) / radius, self.index(at));
            if offset.length_squared() < 1.0
                && let Some(texel) =
                    paint(offset).filter(|texel| texel.height > self.texels[index].height)
            {
                self.texels[index] = texel;
            }
        }
    }

    /// Darkens what lies below its surroundings within `radius` metres, as little light reaches it.
    /// `depth` metres down, the light has fallen to about a third.
    pub fn shade_hollows(mut self, radius: f32, depth: f32) -> Self {
        let heights: Vec<f32> = self.texels.iter().map(|texel| texel.height).collect();
        let reach = ((radius / self.metres * self.side as f32) as i32).max(1);
        let blur = |values: &[f32], step: IVec2| -> Vec<f32> {
            let mean = |index: i32| {
                let at = IVec2::new(index % self.side, index / self.side);
                (-reach..=reach).map(|n| values[self.index(at + step * n)]).sum::<f32>()
                    / (2 * reach + 1) as f32
            };
            (0..self.side * self.side).into_par_iter().map(mean).collect()
        };
        let surroundings = blur(&blur(&heights, IVec2::X), IVec2::Y);
        for (texel, around) in self.texels.iter_mut().zip(surroundings) {
            texel.colour *= ((texel.height - around).min(0.0) / depth).exp().max(0.2);
        }
        self
    }

    /// Albedo with opacity; then normal X and Y with roughness and height.
    pub fn into_bytes(self) -> Vec<u8> {
        let (low, high) = self
            .texels
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), t| (low.min(t.height), high.max(t.height)));
        let colour = self.texels.iter().flat_map(|texel| {
            let [red, green, blue] = texel.colour.to_array().map(linear_to_srgb);
            [red, green, blue, to_byte(texel.opacity)]
        });
        let surface = (0..self.side * self.side).flat_map(|index| {
            let at = IVec2::new(index % self.side, index / self.side);
            let rise = |step| {
                self.texels[self.index(at + step)].height
                    - self.texels[self.index(at - step)].height
            };
            let slope = Vec2::new(-rise(IVec2::X), rise(IVec2::Y)) * self.relief * self.side as f32
                / (2.0 * self.metres);
            // Where one thing overlaps another the step is no slope that light would show.
            let normal = slope.clamp_length_max(1.2).extend(1.0).normalize() * 0.5 + 0.5;
            let texel = self.texels[index as usize];
            [normal.x, normal.y, texel.roughness, (texel.height - low) / (high - low).max(1e-6)]
                .map(to_byte)
        });
        colour.chain(surface).collect()
    }
}
