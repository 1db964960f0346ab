//! Clustered culling of punctual (point and spot) lights. Each column, row and depth slice of the
//! view has a bitmask of lights, and `lighting/punctual.wgsl` intersects the three.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use rainshadow_core::geometry::Frustum;
use rainshadow_gpu::{Gpu, gpu_struct};
use rainshadow_world::views::objects::PunctualLight;
use wgpu::BufferUsages;

use crate::frame_data::Viewpoint;

/// Columns, rows and slices: there are this many of each.
pub(crate) const LIGHT_BINS: usize = 32;
const MAX_LIGHTS: usize = 1024;
/// What `LightMasks` holds before its masks.
const HEADER_WORDS: usize = 2;

gpu_struct! {
    struct GpuLight = "PunctualLight" in "lighting/punctual.wgsl" {
        position: Vec3,
        inverse_range: f32,
        intensity: Vec3,
        cone_scale: f32,
        axis: Vec3,
        cone_offset: f32,
    }
}

impl GpuLight {
    fn new(light: &PunctualLight, camera: DVec3, exposure: f64) -> Self {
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
        lights: impl Iterator<Item = PunctualLight>,
        viewpoint: &Viewpoint,
        exposure: f64,
        adapts: bool,
    ) {
        profiling::function_scope!();
        let (camera, frustum) =
            (viewpoint.camera.position, Frustum::new(viewpoint.clip_from_relative));
        let mut visible: Vec<_> = lights
            .filter(|light| frustum.may_see(light.position - camera, DVec3::splat(light.range)))
            .collect();
        if visible.len() > MAX_LIGHTS {
            let gap = |light: &PunctualLight| light.position.distance(camera) - light.range;
            visible.select_nth_unstable_by(MAX_LIGHTS, |a, b| gap(a).total_cmp(&gap(b)));
            visible.truncate(MAX_LIGHTS);
        }
        let words = visible.len().div_ceil(32);
        let mut masks = vec![0u32; HEADER_WORDS + 3 * LIGHT_BINS * words];
        masks[..HEADER_WORDS].copy_from_slice(&[words as u32, adapts.into()]);
        for (index, light) in visible.iter().enumerate() {
            for (axis, bins) in bins_touched(light, viewpoint).into_iter().enumerate() {
                bins.for_each(|bin| {
                    masks[HEADER_WORDS + (axis * LIGHT_BINS + bin) * words + index / 32] |=
                        1 << (index % 32)
                });
            }
        }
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
