//! Prefetching: predicting the pages that a camera will want, by casting a few rays on the CPU.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use rainshadow_world::views::packs::without_waiting;
use rainshadow_world::{Camera, Terrain};

use crate::virtual_texture::{PageRequest, PhysicalCache};

/// However slanted the ground, a pixel counts as no longer than this many times its width.
pub(crate) const MAX_STRETCH: u32 = 24;
/// Rays across and down. Pages are wide and short on screen, so rows matter more.
pub(super) const FEW_RAYS: UVec2 = UVec2::new(8, 14);
pub(super) const MANY_RAYS: UVec2 = UVec2::new(32, 56);

/// The frames over which a moving camera spreads its rays.
pub(super) const TURNS: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct PagePredictor<'a> {
    pub terrain: &'a Terrain,
    pub cache: &'a PhysicalCache,
    pub texels_per_metre: f64,
    /// Of the picture.
    pub size: [u32; 2],
}

impl PagePredictor<'_> {
    /// Given a `turn`, it casts only those rays. It asks for no page that a page table around
    /// `focus` could not hold.
    pub fn predict(
        self,
        camera: &Camera,
        focus: DVec3,
        rays: UVec2,
        turn: Option<u32>,
    ) -> Vec<PageRequest> {
        profiling::function_scope!();
        let Self { terrain, cache, texels_per_metre, size } = self;
        let last_pixel = UVec2::from(size).as_dvec2() - 0.5;
        let pixels_per_ray = size[0] * size[1] / rays.element_product();
        let request = |index: u32| {
            let pixel = UVec2::new(index % rays.x, index / rays.x).as_dvec2()
                / (rays - 1).as_dvec2()
                * last_pixel;
            let (origin, direction) = camera.ray(pixel, size);
            let hit = without_waiting(|| terrain.raycast(origin, direction))?;
            // Where the next pixel's ray meets the ground's tangent plane.
            let side = |step: DVec2| {
                let (origin, direction) = camera.ray(pixel + step, size);
                let distance =
                    (hit.position - origin).dot(hit.normal) / direction.dot(hit.normal).min(-1e-3);
                let longest = hit.position.distance(origin + direction * hit.distance)
                    * f64::from(MAX_STRETCH);
                (origin + direction * distance - hit.position)
                    .clamp_length_max(longest)
                    .xz()
                    .length()
                    * texels_per_metre
            };
            let (across, down) = (side(DVec2::X), side(DVec2::Y));
            let lod = across.min(down).max(across.max(down) / f64::from(cache.anisotropy)).log2();
            let windowed =
                cache.geometry.windowed_lod((hit.position - focus).xz() * texels_per_metre);
            Some(PageRequest::at(
                &cache.geometry,
                hit.position.xz() * texels_per_metre,
                lod.max(windowed),
                pixels_per_ray,
            ))
        };
        let is_due = |index: &u32| turn.is_none_or(|turn| index % TURNS == turn);
        (0..rays.element_product()).filter(is_due).filter_map(request).collect()
    }
}
