//! The per-instance vertex data of an object: this frame's transform and the last one's.

use glam::{DAffine3, DMat4, DVec3, Vec4};

use crate::frame_data::Renderable;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct GpuInstance {
    rows: [[f32; 4]; 3],
    previous_rows: [[f32; 4]; 3],
    flags: u32,
    ground_blend: f32,
    dither: [f32; 2],
}

impl GpuInstance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x4,
            11 => Uint32, 12 => Float32, 13 => Float32x2,
        ],
    };

    pub fn new(transforms: [&DAffine3; 2], camera: DVec3, dither: [f32; 2]) -> Self {
        let [rows, previous_rows] = transforms.map(|transform| {
            let relative = DMat4::from(DAffine3::from_translation(-camera) * *transform).as_mat4();
            [0, 1, 2].map(|row| relative.row(row)).map(Vec4::into)
        });
        Self { rows, previous_rows, flags: 0, ground_blend: 0.0, dither }
    }

    pub fn of(
        Renderable { object, dither, .. }: &Renderable<'_>,
        previous: &DAffine3,
        camera: DVec3,
    ) -> Self {
        let placed = Self::new([&object.world_from_model, previous], camera, *dither);
        Self { flags: object.flags.bits().into(), ground_blend: object.ground_blend, ..placed }
    }
}
