//! One material's share of a model on the GPU, with the index range of each mesh LOD.

use std::ops::Range;

use glam::Vec3;
use rainshadow_asset::model::{AlphaMode, Vertex};
use rainshadow_asset::rig::Influences;
use rainshadow_gpu::Allocation;
use rainshadow_world::views::cells::ProxyVertex;

pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x4],
};

/// A skinned vertex's bones, and then its weights.
pub(crate) const SKIN_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Influences>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![6 => Uint16x4, 7 => Uint16x4, 8 => Unorm16x4, 9 => Unorm16x4],
};

pub(crate) const PROXY_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<ProxyVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Uint16x4, 1 => Unorm8x4],
};

pub(crate) struct MeshLod {
    /// How far it strays from the full mesh, in the model's units.
    pub error: f32,
    pub indices: Range<u32>,
}

pub(crate) struct GpuSubmesh {
    /// Its size comes first, so that the order of drawing does not follow that of loading.
    pub id: [u64; 3],
    pub(super) vertices: Allocation,
    pub(super) indices: Allocation,
    pub(super) influences: Option<Allocation>,
    pub(super) index_format: wgpu::IndexFormat,
    /// The full mesh first.
    pub lods: Vec<MeshLod>,
    pub(super) group: wgpu::BindGroup,
    pub centre: Vec3,
    pub alpha: AlphaMode,
    pub is_double_sided: bool,
    pub is_emissive: bool,
}

impl GpuSubmesh {
    pub fn is_skinned(&self) -> bool {
        self.influences.is_some()
    }

    /// Where some of its indices lie in the buffer that [`Self::bind`] binds.
    pub fn bound_indices(&self, indices: &Range<u32>) -> Range<u32> {
        let first =
            (self.indices.location().range.start / self.index_format.byte_size() as u64) as u32;
        first + indices.start..first + indices.end
    }

    /// Its material as group 1, and its geometry.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(1, &self.group, &[]);
        self.bind_geometry(pass);
    }

    /// As the index buffer and the first vertex buffer; and the third, if it is skinned.
    pub fn bind_geometry(&self, pass: &mut wgpu::RenderPass<'_>) {
        let [indices, vertices] = [&self.indices, &self.vertices].map(Allocation::location);
        // Mesa 22 ignores an index buffer's offset in indirect draws.
        pass.set_index_buffer(indices.buffer.slice(..), self.index_format);
        pass.set_vertex_buffer(0, vertices.buffer.slice(vertices.range));
        if let Some(influences) = self.influences.as_ref().map(Allocation::location) {
            pass.set_vertex_buffer(2, influences.buffer.slice(influences.range));
        }
    }
}
