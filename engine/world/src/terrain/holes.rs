//! Cutting holes in the ground with the brush, and mending them.

use glam::{DVec2, UVec2};
use rainshadow_asset::mask::Mask;
use rainshadow_asset::texture::to_byte;

use super::{TerrainData, UndoSnapshot};

impl TerrainData {
    /// Returns whether the mask of holes was made or replaced by a finer one.
    pub(crate) fn cut_hole(
        &mut self,
        (centre, radius): (DVec2, f64),
        is_mending: bool,
        mut snapshot: Option<&mut UndoSnapshot>,
    ) -> bool {
        let (before, least) = (self.holes.as_ref().map(|mask| mask.size), self.paint_size());
        let size = before.map_or(least, |size| least.max(size.into()));
        let mask = self.holes.get_or_insert_with(|| Mask::filled(size.into(), 0));
        mask.resize(size.into());
        let texel = self.heights.size() / size.as_dvec2();
        // The mask is filtered, so a ramp over two texels gives a round edge in place of stairs.
        let (ramp, radius) = (2.0 * texel.max_element(), radius.max(texel.length() / 2.0));
        let [first, last] =
            [-1.0, 1.0].map(|way| ((centre + way * (radius + ramp)) / texel).as_uvec2());
        for y in first.y..=last.y.min(size.y - 1) {
            for x in first.x..=last.x.min(size.x - 1) {
                let distance = ((UVec2::new(x, y).as_dvec2() + 0.5) * texel).distance(centre);
                let within = to_byte((0.5 + (radius - distance) / ramp).clamp(0.0, 1.0) as f32);
                let index = (y * size.x + x) as usize;
                let old = mask.values[index];
                let new = if is_mending { old.min(255 - within) } else { old.max(within) };
                if new != old {
                    snapshot.iter_mut().for_each(|kept| kept.keep_hole(index, old));
                    mask.values[index] = new;
                }
            }
        }
        before != Some(size.into())
    }
}
