//! Models on the GPU, uploaded when first seen.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{Vec2, Vec3, Vec4};
use rainshadow_world::internal::{
    Alpha, Content, Finish, Map, ModelData, Part, Vertex, Wrap, model_data, texture_address,
};
use rainshadow_world::{Model, Texture};

use super::textures::Uploader;
use crate::error::Result;
use crate::gpu::{Gpu, Slot, gpu_struct};

pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x4],
};

/// A blended surface casts a shadow where it is at least this opaque.
const BLENDED_CUTOFF: f32 = 0.5;

gpu_struct! {
    struct Mapping = "Mapping" in "objects/model.wgsl" {
        u: Vec4,
        v: Vec4,
        offset: Vec2,
        _padding: Vec2,
    }
}

gpu_struct! {
    struct FinishUniform = "Finish" in "objects/model.wgsl" {
        colour: Vec4,
        emission: Vec3,
        cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        is_blended: u32,
        mappings: [Mapping; 4],
    }
}

pub(crate) struct GpuPart {
    /// Rises in the order of upload.
    pub id: u64,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// Each level's error and indices, the full mesh first.
    pub lods: Vec<(f32, Range<u32>)>,
    pub group: wgpu::BindGroup,
    pub centre: Vec3,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub is_emissive: bool,
}

impl GpuPart {
    /// As group 1, the index buffer and the first vertex buffer.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(1, &self.group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
    }
}

pub(crate) struct Models {
    pub layout: wgpu::BindGroupLayout,
    /// By address, which the weak reference keeps from reuse.
    uploaded: HashMap<usize, (Weak<ModelData>, Vec<Arc<GpuPart>>)>,
    uploader: Uploader,
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
    anisotropy: u32,
    /// Stands in for an absent map.
    white: Texture,
}

type Views = HashMap<(usize, Content), wgpu::TextureView>;

impl Models {
    pub fn new(gpu: &Gpu, anisotropy: u32, is_compressed: bool) -> Self {
        let slots = [&[Slot::Uniform][..], &[Slot::Texture; 4], &[Slot::Sampler; 4]].concat();
        let layout = gpu.layout("finish", wgpu::ShaderStages::FRAGMENT, &slots);
        Self {
            layout,
            uploaded: HashMap::new(),
            uploader: Uploader::new(is_compressed),
            samplers: HashMap::new(),
            anisotropy,
            white: Texture::value(1.0),
        }
    }

    pub fn release_unused(&mut self) {
        self.uploaded.retain(|_, (model, _)| model.strong_count() > 0);
    }

    pub fn parts(&mut self, gpu: &Gpu, model: &Model) -> Result<&[Arc<GpuPart>]> {
        let data = model_data(model);
        let address = Arc::as_ptr(data).addr();
        if !self.uploaded.contains_key(&address) {
            let mut views = Views::new();
            let parts = data
                .parts
                .iter()
                .map(|part| self.upload(gpu, part, &mut views).map(Arc::new))
                .collect::<Result<_>>()?;
            self.uploaded.insert(address, (Arc::downgrade(data), parts));
        }
        Ok(&self.uploaded[&address].1)
    }

    fn upload(&mut self, gpu: &Gpu, part: &Part, views: &mut Views) -> Result<GpuPart> {
        let (mut indices, mut lods) = (Vec::new(), Vec::new());
        for (error, level) in [(0.0, &part.indices)]
            .into_iter()
            .chain(part.lods().iter().map(|lod| (lod.error, &lod.indices)))
        {
            lods.push((error, indices.len() as u32..(indices.len() + level.len()) as u32));
            indices.extend_from_slice(level);
        }
        Ok(GpuPart {
            id: crate::renderer::unique_id(),
            vertices: gpu.buffer_with("model", &part.vertices, wgpu::BufferUsages::VERTEX),
            indices: gpu.buffer_with("model", &indices, wgpu::BufferUsages::INDEX),
            lods,
            group: self.bind(gpu, &part.finish, views)?,
            centre: part.centre,
            alpha: part.finish.alpha,
            is_double_sided: part.finish.is_double_sided,
            is_emissive: part.finish.emission != Vec3::ZERO,
        })
    }

    fn bind(&mut self, gpu: &Gpu, finish: &Finish, views: &mut Views) -> Result<wgpu::BindGroup> {
        let (content, cutoff) = match finish.alpha {
            Alpha::Opaque => (Content::Opaque, f32::MIN),
            Alpha::Mask(cutoff) => {
                (Content::CutOut((cutoff / finish.colour.w * 255.0).ceil() as u8), cutoff)
            }
            Alpha::Blend => (Content::Translucent, BLENDED_CUTOFF),
        };
        let maps = [
            (&finish.colour_map, content),
            (&finish.metal_rough_map, Content::Pair([1, 2])),
            (&finish.normal_map, Content::Pair([0, 1])),
            (&finish.emission_map, Content::Opaque),
        ];
        let mut bound = Vec::new();
        for (map, content) in maps {
            let texture = map.as_ref().map_or(&self.white, |map| &map.texture);
            let key = (texture_address(texture), content);
            let view = views
                .remove(&key)
                .map_or_else(|| self.uploader.upload(gpu, texture, content), Ok)?;
            views.insert(key, view.clone());
            bound.push((
                view,
                self.sampler(
                    gpu,
                    map.as_ref()
                        .map_or(([Wrap::Repeat; 2], false), |map| (map.wrap, map.is_blocky)),
                ),
            ));
        }
        let uniform = FinishUniform {
            colour: finish.colour,
            emission: finish.emission,
            cutoff,
            metallic: finish.metallic,
            roughness: finish.roughness,
            normal_scale: if finish.normal_map.is_some() { finish.normal_scale } else { 0.0 },
            is_blended: (finish.alpha == Alpha::Blend).into(),
            mappings: maps.map(|(map, _)| map.as_ref().map(Mapping::of).unwrap_or_default()),
        };
        let uniform = gpu.buffer_with("finish", &[uniform], wgpu::BufferUsages::UNIFORM);
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| &bound[index]);
        Ok(gpu.bind(&self.layout, &[&uniform, &a.0, &b.0, &c.0, &d.0, &a.1, &b.1, &c.1, &d.1]))
    }

    fn sampler(&mut self, gpu: &Gpu, (wrap, is_blocky): ([Wrap; 2], bool)) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let (min_filter, mipmap_filter) =
            (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear);
        let blocky = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            min_filter,
            mipmap_filter,
            ..Default::default()
        };
        let create = || {
            if is_blocky {
                gpu.device.create_sampler(&blocky)
            } else {
                gpu.sampler([address_mode_u, address_mode_v], self.anisotropy)
            }
        };
        self.samplers.entry((wrap, is_blocky)).or_insert_with(create).clone()
    }
}

impl Mapping {
    fn of(map: &Map) -> Self {
        let row = |index| {
            let [x, y] = map.transform.matrix2.row(index).into();
            if map.uv_set == 0 { Vec4::new(x, y, 0.0, 0.0) } else { Vec4::new(0.0, 0.0, x, y) }
        };
        Self { u: row(0), v: row(1), offset: map.transform.translation, ..Self::default() }
    }
}
