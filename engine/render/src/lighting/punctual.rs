//! Clustered culling of punctual (point and spot) lights. Each column, row and depth slice of the
//! view has a bitmask of lights, and `lighting/punctual.wgsl` intersects the three. Lights are
//! sorted by depth, so a slice's bits lie in a short run of words, as in z-binning (Drobot 2017).

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use rainshadow_core::geometry::Frustum;
use rainshadow_gpu::{Gpu, gpu_struct};
use rainshadow_world::views::objects::PunctualLight;
use wgpu::BufferUsages;

use crate::frame_data::Viewpoint;

/// Columns, rows and slices: there are this many of each.
pub(crate) const LIGHT_BINS: usize = 32;
const MAX_LIGHTS: usize = 8192;
/// What `LightMasks` holds before its masks.
const HEADER_WORDS: usize = 2 + LIGHT_BINS;

gpu_struct! {
    struct GpuLight = "PunctualLight" in "lighting/punctual.wgsl" {
        position: Vec3,
        inverse_range: f32,
        intensity: Vec3,
        cone_scale: f32,
        axis: Vec3,
        cone_offset: f32,
        shadow_eye: Vec3,
        shadow_strength: f32,
        shadow_cube: u32,
        pane_radius_squared: f32,
        _padding: [f32; 2],
    }
}

/// A light, as one frame draws it.
pub(crate) struct Lamp {
    pub light: PunctualLight,
    /// In m², if it is a window. Its candelas are then relative to the exposure, as its glow is.
    pub pane_area: Option<f64>,
    pub shadow: Option<LampShadow>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LampShadow {
    pub cube: usize,
    /// Where the cube was drawn from.
    pub eye: DVec3,
    /// From 0 to 1.
    pub strength: f64,
}

impl From<PunctualLight> for Lamp {
    fn from(light: PunctualLight) -> Self {
        Self { light, pane_area: None, shadow: None }
    }
}

impl GpuLight {
    fn new(Lamp { light, pane_area, shadow }: &Lamp, camera: DVec3, exposure: f64) -> Self {
        let (shadow, exposure) = (shadow.unwrap_or_default(), pane_area.map_or(exposure, |_| 1.0));
        let (axis, cone_scale, cone_offset) =
            light.cone.map_or((DVec3::ZERO, 0.0, 1.0), |(axis, angles)| {
                let [inner, outer] = angles.map(|angle| (angle.to_radians() / 2.0).cos());
                let scale = 1.0 / (inner - outer).max(1e-5);
                (axis, scale, -outer * scale)
            });
        Self {
            position: (light.position - camera).as_vec3(),
            inverse_range: (1.0 / light.range) as f32,
            intensity: light.colour * (light.candelas * exposure) as f32,
            cone_scale: cone_scale as f32,
            axis: axis.as_vec3(),
            cone_offset: cone_offset as f32,
            shadow_eye: (shadow.eye - camera).as_vec3(),
            shadow_strength: shadow.strength as f32,
            shadow_cube: shadow.cube as u32,
            pane_radius_squared: (pane_area.unwrap_or(0.0) / std::f64::consts::PI) as f32,
            _padding: [0.0; 2],
        }
    }
}

pub(crate) struct LightClusters {
    pub list: wgpu::Buffer,
    pub masks: wgpu::Buffer,
}

impl LightClusters {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = |bytes: usize| {
            gpu.buffer("lamps", bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST)
        };
        Self {
            list: buffer(MAX_LIGHTS * size_of::<GpuLight>()),
            masks: buffer(4 * HEADER_WORDS + 3 * LIGHT_BINS * MAX_LIGHTS / 8),
        }
    }

    /// `adapts` says whether bright pools of light are dimmed for the eye.
    pub fn upload(
        &self,
        gpu: &Gpu,
        mut visible: Vec<Lamp>,
        viewpoint: &Viewpoint,
        exposure: f64,
        adapts: bool,
    ) {
        profiling::function_scope!();
        let (camera, frustum) =
            (viewpoint.camera.position, Frustum::new(viewpoint.clip_from_relative));
        visible.retain(|Lamp { light, .. }| {
            light.candelas > 0.0
                && frustum.may_see(light.position - camera, DVec3::splat(light.range))
        });
        if visible.len() > MAX_LIGHTS {
            let gap = |Lamp { light, .. }: &Lamp| light.position.distance(camera) - light.range;
            visible.select_nth_unstable_by(MAX_LIGHTS, |a, b| gap(a).total_cmp(&gap(b)));
            visible.truncate(MAX_LIGHTS);
        }
        let forward = viewpoint.camera.forward();
        let depth = |lamp: &Lamp| (lamp.light.position - camera).dot(forward);
        visible.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let words = visible.len().div_ceil(32);
        let mut masks = vec![0u32; HEADER_WORDS + 3 * LIGHT_BINS * words];
        for (index, Lamp { light, .. }) in visible.iter().enumerate() {
            for (axis, bins) in bins_touched(light, viewpoint).into_iter().enumerate() {
                bins.for_each(|bin| {
                    masks[HEADER_WORDS + (axis * LIGHT_BINS + bin) * words + index / 32] |=
                        1 << (index % 32)
                });
            }
        }
        let (header, bins) = masks.split_at_mut(HEADER_WORDS);
        let runs = (0..LIGHT_BINS).map(|slice| {
            let mask = &bins[(2 * LIGHT_BINS + slice) * words..][..words];
            let first = mask.iter().position(|word| *word != 0).unwrap_or(0);
            let end = mask.iter().rposition(|word| *word != 0).map_or(0, |last| last + 1);
            (first | end << 16) as u32
        });
        header.copy_from_slice(&Vec::from_iter(
            [words as u32, adapts.into()].into_iter().chain(runs),
        ));
        let list: Vec<_> =
            visible.iter().map(|light| GpuLight::new(light, camera, exposure)).collect();
        gpu.queue.write_buffer(&self.list, 0, bytemuck::cast_slice(&list));
        gpu.queue.write_buffer(&self.masks, 0, bytemuck::cast_slice(&masks));
    }
}

/// The columns, rows and slices that the box around a light's reach covers.
fn bins_touched(light: &PunctualLight, viewpoint: &Viewpoint) -> [RangeInclusive<usize>; 3] {
    let camera = viewpoint.camera;
    let centre = camera.orientation.inverse() * (light.position - camera.position);
    let ends = |middle: f64| [middle - light.range, middle + light.range];
    let depths = ends(-centre.z).map(|depth| depth.max(1e-3));
    let [near, far] = if viewpoint.is_orthographic { [1.0; 2] } else { depths };
    let across = |[low, high]: [f64; 2], half_extent: f64| {
        [(low / near).min(low / far), (high / near).max(high / far)]
            .map(|side| (0.5 + 0.5 * side / half_extent) * LIGHT_BINS as f64)
    };
    let columns = across(ends(centre.x), viewpoint.half_extent.x);
    let rows = across(ends(-centre.y), viewpoint.half_extent.y);
    [columns, rows, depths.map(|depth| 2.0 * depth.log2())].map(|ends| {
        let [first, last] = ends.map(|bin| (bin as usize).min(LIGHT_BINS - 1));
        first..=last
    })
}
