//! The materials that cover the ground, the rules that place them, and painting.

use glam::{DVec2, UVec2};
use rainshadow_asset::mask::Mask;
use rainshadow_asset::material::Material;
use rainshadow_asset::texture::to_byte;
use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::geometry::Area;
use rainshadow_core::math::smoothstep;

use super::{TerrainData, UndoSnapshot};

pub const MAX_LAYERS: usize = 16;

/// Painting needs masks at least this fine, in texels a metre, up to `PAINT_SIDE` texels a side.
const PAINT_DENSITY: f64 = 4.0;
const PAINT_SIDE: f64 = 2048.0;

/// The values that a rule allows. Its edges wander by up to `blend` either way.
#[derive(Clone, Copy, Debug)]
pub struct BlendRange {
    pub min: f32,
    pub max: f32,
    pub blend: f32,
}

/// Irregular blotches about `size` metres across, over the share `cover` of the ground.
#[derive(Clone, Copy, Debug)]
pub struct Patches {
    pub size: f32,
    pub cover: f32,
}

/// A layer covers those before it by `rules × mask × splat share + paint`.
#[derive(Clone, Debug)]
pub struct TerrainLayer {
    pub name: String,
    pub material: Material,
    /// Linear factors on the albedo.
    pub tint: [f32; 3],
    /// Metres.
    pub repeat: f64,
    pub anti_tiling: bool,
    /// How far the colour drifts over tens of metres, 0 to 1.
    pub variation: f32,
    /// Degrees.
    pub slope: Option<BlendRange>,
    pub altitude: Option<BlendRange>,
    pub patches: Option<Patches>,
    pub mask: Option<Mask>,
    /// This layer's part of the splat weights, which sum to one over the layers that have them.
    pub weight: Option<Mask>,
    pub paint: Option<Mask>,
}

impl TerrainLayer {
    pub(crate) fn new(name: String, material: Material) -> Self {
        Self {
            name,
            material,
            tint: [1.0; 3],
            repeat: 4.0,
            anti_tiling: true,
            variation: 0.0,
            slope: None,
            altitude: None,
            patches: None,
            mask: None,
            weight: None,
            paint: None,
        }
    }

    /// Whether it has no rule, and so hides all that is beneath it.
    pub(crate) fn lies_everywhere(&self) -> bool {
        self.slope.or(self.altitude).is_none()
            && self.patches.is_none()
            && self.masks().iter().all(Option::is_none)
    }

    pub fn masks(&self) -> [Option<&Mask>; 3] {
        [self.mask.as_ref(), self.weight.as_ref(), self.paint.as_ref()]
    }

    fn masks_mut(&mut self) -> impl Iterator<Item = &mut Mask> {
        [&mut self.mask, &mut self.weight, &mut self.paint].into_iter().flatten()
    }
}

impl TerrainData {
    /// Gives all masks the size of the largest, or `least`, and returns it.
    pub(crate) fn resize_masks(&mut self, least: [u32; 2]) -> [u32; 2] {
        let sizes =
            self.layers.iter().flat_map(TerrainLayer::masks).flatten().map(|mask| mask.size);
        let size = sizes.map(UVec2::from).fold(UVec2::from(least), UVec2::max).to_array();
        self.layers.iter_mut().flat_map(TerrainLayer::masks_mut).for_each(|mask| mask.resize(size));
        size
    }

    /// Scales the splat weights to sum to one. Where all are zero they stay so.
    pub(crate) fn normalise_weights(&mut self) {
        let mut weights: Vec<_> =
            self.layers.iter_mut().filter_map(|l| l.weight.as_mut()).collect();
        for texel in 0..weights.first().map_or(0, |weight| weight.values.len()) {
            let mut given: u32 = weights.iter().map(|weight| u32::from(weight.values[texel])).sum();
            let mut left = 255;
            for value in weights.iter_mut().map(|weight| &mut weight.values[texel]) {
                let share = (u32::from(*value) * left + given / 2).checked_div(given).unwrap_or(0);
                (given, left) = (given - u32::from(*value), left - share);
                *value = share as u8;
            }
        }
    }

    /// The least size of a mask that is painted.
    pub(super) fn paint_size(&self) -> UVec2 {
        (self.heights.size() * PAINT_DENSITY).min(DVec2::splat(PAINT_SIDE)).ceil().as_uvec2()
    }

    /// Returns the area in which any mask changed.
    pub(crate) fn paint(
        &mut self,
        name: &str,
        centre: DVec2,
        radius: f64,
        opacity: f32,
        snapshot: Option<&mut UndoSnapshot>,
    ) -> Result<Area> {
        let Some(painted) = self.layers.iter().position(|layer| layer.name == name) else {
            let names: Vec<_> = self.layers.iter().map(|layer| layer.name.as_str()).collect();
            return Err(Error::argument("layer", unknown("layer", name, &names)));
        };
        let before =
            self.layers.iter().flat_map(TerrainLayer::masks).flatten().next().map(|mask| mask.size);
        let size = self.resize_masks(self.paint_size().into());
        let texel = self.heights.size() / UVec2::from(size).as_dvec2();
        let brush = Area::around(centre, DVec2::splat(radius));
        snapshot.into_iter().for_each(|snapshot| snapshot.keep_masks(self, size, brush));
        let (first, end) = ((brush.min / texel).as_uvec2(), (brush.max / texel).ceil().as_uvec2());
        let stroke = |mask: &mut Mask, towards: f32| {
            for y in first.y..end.y.min(size[1]) {
                for x in first.x..end.x.min(size[0]) {
                    let distance = ((UVec2::new(x, y).as_dvec2() + 0.5) * texel).distance(centre);
                    let strength = opacity * smoothstep(1.0, 0.5, (distance / radius) as f32);
                    let value = &mut mask.values[(y * size[0] + x) as usize];
                    *value =
                        to_byte(f32::from(*value) / 255.0 * (1.0 - strength) + towards * strength);
                }
            }
        };
        for (index, layer) in self.layers.iter_mut().enumerate().skip(painted.max(1)) {
            stroke(layer.mask.get_or_insert_with(|| Mask::filled(size, 255)), 0.0);
            if index == painted {
                stroke(layer.paint.get_or_insert_with(|| Mask::filled(size, 0)), 1.0);
            } else if let Some(paint) = &mut layer.paint {
                stroke(paint, 0.0);
            }
        }
        let was_resized = before.is_some_and(|before| before != size);
        Ok(if was_resized { self.heights.area() } else { self.reach_of_paint(brush) })
    }

    /// Where paint within `area` may show, as masks are filtered.
    pub(crate) fn reach_of_paint(&self, area: Area) -> Area {
        area.grown(2.0 * (self.heights.size().max_element() / PAINT_SIDE).max(1.0 / PAINT_DENSITY))
    }
}
