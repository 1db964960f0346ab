//! The textures and meshes of decals, uploaded when a page first shows them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use rainshadow_asset::material::{MapsKey, MapsWatch};
use rainshadow_asset::mesh::MeshData;
use rainshadow_gpu::{Binding, BlockCompressor, Gpu, MipGenerator, TextureDesc};
use rainshadow_world::{Material, Mesh};
use wgpu::TextureFormat;

use crate::error::Result;

/// Pages are compressed again, so a decal with fewer texels is spared a first loss.
const LEAST_COMPRESSED_TEXELS: u32 = 512 * 512;

#[derive(Clone)]
pub(super) struct DecalMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl DecalMesh {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<[f32; 8]>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
    };

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, instances: std::ops::Range<u32>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..(self.indices.size() / 4) as u32, 0, instances);
    }
}

pub(super) struct DecalAssets {
    pub layout: wgpu::BindGroupLayout,
    /// Only where pages are compressed.
    compressor: Option<BlockCompressor>,
    materials: HashMap<MapsKey, (MapsWatch, wgpu::BindGroup)>,
    /// By address, which the weak reference keeps from reuse.
    meshes: HashMap<usize, (Weak<MeshData>, DecalMesh)>,
}

impl DecalAssets {
    pub fn new(gpu: &Gpu, is_compressed: bool) -> Self {
        let layout =
            gpu.layout("decal material", wgpu::ShaderStages::FRAGMENT, &[Binding::Texture; 2]);
        let compressor = is_compressed.then(BlockCompressor::default);
        Self { layout, compressor, materials: HashMap::new(), meshes: HashMap::new() }
    }

    pub fn release_unused(&mut self) {
        self.materials.retain(|_, (watch, _)| watch.is_alive());
        self.meshes.retain(|_, (mesh, _)| mesh.strong_count() > 0);
    }

    pub fn material(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        material: &Material,
    ) -> Result<wgpu::BindGroup> {
        let maps = material.maps();
        if let Some((_, group)) = self.materials.get(&maps.key()) {
            return Ok(group.clone());
        }
        let size = maps.size().map(|side| side.min(gpu.device.limits().max_texture_dimension_2d));
        let is_large = size[0] * size[1] >= LEAST_COMPRESSED_TEXELS;
        let fits = size.iter().all(|side| *side <= BlockCompressor::MAX_SIDE);
        let mut compressor = self.compressor.as_mut().filter(|_| is_large && fits);
        let size = size.map(|side| side.next_multiple_of(if compressor.is_some() { 4 } else { 1 }));
        let mut upload = |texels: Vec<[u8; 4]>, format| -> Result<_> {
            let desc = TextureDesc::mipmapped(size, format);
            let mut texture = gpu.texture("decal", desc);
            gpu.write_layer(&texture, 0, &texels);
            mips.fill(gpu, &texture)?;
            if let Some(compressor) = &mut compressor {
                let plain =
                    std::mem::replace(&mut texture, gpu.texture("decal", desc.compressed()));
                compressor.compress(gpu, &plain, &texture, 0)?;
            }
            Ok(texture.create_view(&Default::default()))
        };
        let [colour, surface] = maps.pack(size, true);
        let group = gpu.bind(
            &self.layout,
            &[
                &upload(colour, TextureFormat::Rgba8UnormSrgb)?,
                &upload(surface, TextureFormat::Rgba8Unorm)?,
            ],
        );
        self.materials.insert(maps.key(), (maps.watch(), group.clone()));
        Ok(group)
    }

    pub fn mesh(&mut self, gpu: &Gpu, mesh: &Mesh) -> DecalMesh {
        let data = mesh.data();
        let upload = || {
            let vertices =
                gpu.buffer_with("decal mesh", &data.vertices, wgpu::BufferUsages::VERTEX);
            let indices = gpu.buffer_with("decal mesh", &data.indices, wgpu::BufferUsages::INDEX);
            (Arc::downgrade(data), DecalMesh { vertices, indices })
        };
        self.meshes.entry(Arc::as_ptr(data).addr()).or_insert_with(upload).1.clone()
    }
}
