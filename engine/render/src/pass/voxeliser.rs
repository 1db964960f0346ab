//! What the features share to draw their meshes into the voxels of `gi`.

use rainshadow_gpu::{Gpu, RenderPipelineDesc};
use wgpu::{BindGroupLayout, BindGroupLayoutEntry, BindingType, BufferBindingType, ShaderStages};

use crate::depth;

/// Group 0: the view's uniform, and `gi/voxeliser.wgsl`. A vertex stage may not see what is written.
pub(crate) fn voxeliser_layout(gpu: &Gpu) -> BindGroupLayout {
    let entry = |binding, visibility, ty| BindGroupLayoutEntry {
        binding,
        visibility,
        ty: BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("voxeliser"),
        entries: &[
            entry(0, ShaderStages::FRAGMENT, BufferBindingType::Uniform),
            entry(1, ShaderStages::VERTEX_FRAGMENT, BufferBindingType::Uniform),
            entry(2, ShaderStages::FRAGMENT, BufferBindingType::Storage { read_only: false }),
        ],
    })
}

/// Every fragment runs, from either side. The depth target is there only because a pass needs one.
pub(crate) fn voxeliser_pipeline(
    file: &'static str,
    buffers: &[wgpu::VertexBufferLayout<'static>],
) -> RenderPipelineDesc {
    let depth_compare = Some(wgpu::CompareFunction::Always);
    RenderPipelineDesc {
        buffers: buffers.into(),
        depth: Some(wgpu::DepthStencilState { depth_compare, ..depth::test(false) }),
        ..RenderPipelineDesc::new(file, &[])
    }
}
