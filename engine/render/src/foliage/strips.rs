//! Vertex pulling for blades and impostors. An instance of a few vertices would leave most of a GPU's
//! lanes idle, so each instance is a batch of triangle strips, which read their own list entries.

use std::ops::Range;

use rainshadow_gpu::Gpu;

pub(crate) const BATCH_STRIPS: u32 = 64;
const STRIP_VERTICES: Range<u32> = 3..8;

/// For a draw call's last three numbers, which every vertex gets.
pub(super) const STRIP_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: 0,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Uint32x3],
};

/// Where the buffer has the indices of a batch of strips that each have so many vertices.
pub(super) fn batch_indices(vertices: u32) -> Range<u32> {
    let count = |vertices: u32| 3 * (vertices - 2) * BATCH_STRIPS;
    let first: u32 = (STRIP_VERTICES.start..vertices).map(count).sum();
    first..first + count(vertices)
}

pub(super) fn index_buffer(gpu: &Gpu) -> wgpu::Buffer {
    let triangles = STRIP_VERTICES.flat_map(|vertices| {
        (0..BATCH_STRIPS * vertices).filter(move |first| first % vertices < vertices - 2)
    });
    let indices = Vec::from_iter(triangles.flat_map(|first| [first, first + 1, first + 2]));
    gpu.buffer_with("strips", &indices, wgpu::BufferUsages::INDEX)
}
