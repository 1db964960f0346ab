//! An object's instance data, which its vertices look up by number.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use rainshadow_gpu::gpu_struct;

use crate::frame_data::Renderable;

/// Of an entry in a draw's list of instances.
pub(super) const LISTED_BYTES: u64 = 4;
pub(super) const LIST_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: LISTED_BYTES,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![5 => Uint32],
};

/// Which buffer an instance lies in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InstanceSource {
    /// The GPU makes it from the table, and its number is its slot there.
    Table,
    /// The CPU writes it in each frame that shows it.
    Streamed,
    /// Likewise, with its pose. It is drawn with the frame's morph targets of this number.
    Characters { morphs: u32 },
}

gpu_struct! {
    pub(super) struct GpuInstance = "ObjectInstance" in "objects/instance.wgsl" {
        pub rows: [Vec4; 3],
        pub previous_rows: [Vec4; 3],
        pub tint: Vec3,
        pub flags: u32,
        pub emission: Vec3,
        pub ground_blend: f32,
        pub dither: Vec2,
        pub roles: u32,
        pub batch: u32,
    }
}

/// The rows of a transform, for positions that are relative to `origin`.
#[inline]
pub(super) fn relative_rows(transform: &DAffine3, origin: DVec3) -> [Vec4; 3] {
    let (axes, offset) = (&transform.matrix3, transform.translation - origin);
    let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
    [
        Vec4::new(x.x as f32, y.x as f32, z.x as f32, offset.x as f32),
        Vec4::new(x.y as f32, y.y as f32, z.y as f32, offset.y as f32),
        Vec4::new(x.z as f32, y.z as f32, z.z as f32, offset.z as f32),
    ]
}

impl GpuInstance {
    #[inline]
    pub fn new(transform: &DAffine3, camera: DVec3, dither: [f32; 2]) -> Self {
        let rows = relative_rows(transform, camera);
        Self {
            rows,
            previous_rows: rows,
            tint: Vec3::ONE,
            dither: dither.into(),
            ..Self::default()
        }
    }

    pub fn of(Renderable { object, dither, .. }: &Renderable<'_>, camera: DVec3) -> Self {
        Self {
            tint: object.tint,
            flags: object.flags.bits().into(),
            emission: object.emission,
            ground_blend: object.ground_blend,
            ..Self::new(&object.world_from_model, camera, *dither)
        }
    }
}
