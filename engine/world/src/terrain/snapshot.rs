//! The ground as it was before a stroke of the brush, for undoing it.

use glam::{DVec2, UVec2};
use rainshadow_asset::mask::Mask;
use rainshadow_core::geometry::Area;
use rustc_hash::FxHashMap;

use super::TerrainData;

/// Masks are remembered in squares of this many texels.
const TILE: u32 = 32;

/// Each part is kept from the first time that the stroke touched it.
#[derive(Default)]
pub(crate) struct UndoSnapshot {
    heights: FxHashMap<[u32; 2], f32>,
    /// For each layer, its mask and its paint.
    tiles: FxHashMap<UVec2, Vec<[Vec<u8>; 2]>>,
    holes: FxHashMap<usize, u8>,
}

fn texels(tile: UVec2, size: [u32; 2]) -> impl Iterator<Item = usize> {
    let (first, end) = (tile * TILE, ((tile + 1) * TILE).min(size.into()));
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| (y * size[0] + x) as usize))
}

impl UndoSnapshot {
    pub fn keep_heights(&mut self, ground: &TerrainData, area: Area) {
        for (index, _) in ground.heights.samples_in(area) {
            self.heights.entry(index).or_insert_with(|| ground.natural_sample(index));
        }
    }

    pub fn keep_hole(&mut self, texel: usize, value: u8) {
        self.holes.entry(texel).or_insert(value);
    }

    /// The masks must have their size for painting.
    pub fn keep_masks(&mut self, ground: &TerrainData, size: [u32; 2], area: Area) {
        let tile_at = |point: DVec2| {
            let texel = point / ground.heights.size() * UVec2::from(size).as_dvec2();
            texel.as_uvec2().min(UVec2::from(size) - 1) / TILE
        };
        let (first, last) = (tile_at(area.min), tile_at(area.max));
        for tile in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
        {
            let copy = |mask: &Option<Mask>, absent: u8| {
                let value = |at: usize| mask.as_ref().map_or(absent, |mask| mask.values[at]);
                texels(tile, size).map(value).collect()
            };
            let layers = ground.layers.iter();
            self.tiles.entry(tile).or_insert_with(|| {
                layers.map(|layer| [copy(&layer.mask, 255), copy(&layer.paint, 0)]).collect()
            });
        }
    }

    /// Call [`TerrainData::level`] afterwards.
    pub fn restore(self, ground: &mut TerrainData) {
        self.heights.into_iter().for_each(|(index, height)| ground.set_natural(index, height));
        if let Some(mask) = &mut ground.holes {
            self.holes.into_iter().for_each(|(texel, value)| mask.values[texel] = value);
        }
        for (tile, layers) in self.tiles {
            for (layer, kept) in ground.layers.iter_mut().zip(layers) {
                for (mask, values) in [&mut layer.mask, &mut layer.paint].into_iter().zip(kept) {
                    let Some(mask) = mask else { continue };
                    texels(tile, mask.size).zip(values).for_each(|(at, old)| mask.values[at] = old);
                }
            }
        }
    }
}
