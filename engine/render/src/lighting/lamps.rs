//! Point and spot lights, sorted into the bands of the view that `lighting/lamps.wgsl` describes.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use rainshadow_world::internal::{Frustum, Lamp};
use wgpu::BufferUsages;

use crate::gpu::{Gpu, gpu_struct};
use crate::viewpoint::Viewpoint;

/// Columns, rows and slices: there are this many of each.
pub(crate) const LAMP_BANDS: usize = 32;
const MAX_LAMPS: usize = 1024;

gpu_struct! {
    struct GpuLamp = "Lamp" in "lighting/lamps.wgsl" {
        position: Vec3,
        inverse_range: f32,
        intensity: Vec3,
        cone_scale: f32,
        axis: Vec3,
        cone_offset: f32,
    }
}

impl GpuLamp {
    fn new(lamp: &Lamp, camera: DVec3, exposure: f64) -> Self {
        let (axis, cone_scale, cone_offset) =
            lamp.cone.map_or((DVec3::ZERO, 0.0, 1.0), |(axis, angles)| {
                let [inner, outer] = angles.map(|angle| (angle.to_radians() / 2.0).cos());
                let scale = 1.0 / (inner - outer).max(1e-5);
                (axis, scale, -outer * scale)
            });
        Self {
            position: (lamp.position - camera).as_vec3(),
            inverse_range: (1.0 / lamp.range) as f32,
            intensity: lamp.colour * (lamp.candelas * exposure) as f32,
            cone_scale: cone_scale as f32,
            axis: axis.as_vec3(),
            cone_offset: cone_offset as f32,
        }
    }
}

pub(crate) struct Lamps {
    pub list: wgpu::Buffer,
    pub masks: wgpu::Buffer,
}

impl Lamps {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = |bytes: usize| {
            gpu.buffer("lamps", bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST)
        };
        Self {
            list: buffer(MAX_LAMPS * size_of::<GpuLamp>()),
            masks: buffer(4 + 3 * LAMP_BANDS * MAX_LAMPS / 8),
        }
    }

    pub fn upload<'a>(
        &self,
        gpu: &Gpu,
        lamps: impl Iterator<Item = &'a Lamp>,
        viewpoint: &Viewpoint,
        exposure: f64,
    ) {
        let (camera, frustum) =
            (viewpoint.camera.position, Frustum::new(viewpoint.clip_from_relative));
        let mut seen: Vec<_> = lamps
            .filter(|lamp| frustum.may_see(lamp.position - camera, DVec3::splat(lamp.range)))
            .collect();
        if seen.len() > MAX_LAMPS {
            let gap = |lamp: &Lamp| lamp.position.distance(camera) - lamp.range;
            seen.select_nth_unstable_by(MAX_LAMPS, |a, b| gap(a).total_cmp(&gap(b)));
            seen.truncate(MAX_LAMPS);
        }
        let words = seen.len().div_ceil(32);
        let mut masks = vec![0u32; 1 + 3 * LAMP_BANDS * words];
        masks[0] = words as u32;
        for (index, lamp) in seen.iter().enumerate() {
            for (axis, bands) in bands_touched(lamp, viewpoint).into_iter().enumerate() {
                bands.for_each(|band| {
                    masks[1 + (axis * LAMP_BANDS + band) * words + index / 32] |= 1 << (index % 32)
                });
            }
        }
        let list: Vec<_> = seen.iter().map(|lamp| GpuLamp::new(lamp, camera, exposure)).collect();
        gpu.queue.write_buffer(&self.list, 0, bytemuck::cast_slice(&list));
        gpu.queue.write_buffer(&self.masks, 0, bytemuck::cast_slice(&masks));
    }
}

/// The columns, rows and slices that the box around a lamp's reach covers.
fn bands_touched(lamp: &Lamp, viewpoint: &Viewpoint) -> [RangeInclusive<usize>; 3] {
    let camera = viewpoint.camera;
    let centre = camera.orientation.inverse() * (lamp.position - camera.position);
    let ends = |middle: f64| [middle - lamp.range, middle + lamp.range];
    let depths = ends(-centre.z).map(|depth| depth.max(1e-3));
    let [near, far] = if viewpoint.is_orthographic { [1.0; 2] } else { depths };
    let across = |[low, high]: [f64; 2], half_extent: f64| {
        [(low / near).min(low / far), (high / near).max(high / far)]
            .map(|side| (0.5 + 0.5 * side / half_extent) * LAMP_BANDS as f64)
    };
    let columns = across(ends(centre.x), viewpoint.half_extent.x);
    let rows = across(ends(-centre.y), viewpoint.half_extent.y);
    [columns, rows, depths.map(|depth| 2.0 * depth.log2())].map(|ends| {
        let [first, last] = ends.map(|band| (band as usize).min(LAMP_BANDS - 1));
        first..=last
    })
}
