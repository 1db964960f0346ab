//! A submesh's glTF metallic-roughness material, as a bind group.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use rainshadow_asset::mips::TexelKind;
use rainshadow_asset::model::{AlphaMode, PbrMaterial, TextureMap, WrapMode};
use rainshadow_gpu::{Binding, Gpu, TextureDesc, gpu_struct};

/// A blended surface casts a shadow where it is at least this opaque.
const BLENDED_CUTOFF: f32 = 0.5;

gpu_struct! {
    struct UvTransform = "UvTransform" in "objects/model.wgsl" {
        u: Vec4,
        v: Vec4,
        offset: Vec2,
        _padding: Vec2,
    }
}

gpu_struct! {
    struct MaterialUniform = "PbrMaterial" in "objects/model.wgsl" {
        colour: Vec4,
        emission: Vec3,
        cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        is_blended: u32,
        uv_transforms: [UvTransform; 4],
    }
}

/// By the texture's address.
pub(super) type MaterialTextures = HashMap<(usize, TexelKind), wgpu::TextureView>;

pub(super) struct MaterialBinder {
    pub layout: wgpu::BindGroupLayout,
    samplers: HashMap<([WrapMode; 2], bool), wgpu::Sampler>,
    anisotropy: u32,
    /// Stands in for an absent map.
    white: wgpu::TextureView,
}

impl MaterialBinder {
    pub fn new(gpu: &Gpu, anisotropy: u32) -> Self {
        let bindings =
            [&[Binding::Uniform][..], &[Binding::Texture; 4], &[Binding::Sampler; 4]].concat();
        let layout = gpu.layout("finish", wgpu::ShaderStages::FRAGMENT, &bindings);
        let desc = TextureDesc::new(
            [1, 1],
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureUsages::COPY_DST,
        );
        let white = gpu.texture("white", desc);
        gpu.write_layer(&white, 0, &[u32::MAX]);
        Self {
            layout,
            samplers: HashMap::new(),
            anisotropy,
            white: white.create_view(&Default::default()),
        }
    }

    pub fn bind(
        &mut self,
        gpu: &Gpu,
        material: &PbrMaterial,
        views: &MaterialTextures,
    ) -> wgpu::BindGroup {
        let cutoff = match material.alpha {
            AlphaMode::Opaque => f32::MIN,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => BLENDED_CUTOFF,
        };
        let maps = material.maps();
        let [a, b, c, d] = maps.map(|(map, content)| match map {
            Some(map) => {
                let view = views[&(map.texture.address(), content)].clone();
                (view, self.sampler(gpu, map.wrap, map.is_blocky))
            }
            None => (self.white.clone(), self.sampler(gpu, [WrapMode::Repeat; 2], false)),
        });
        let uniform = MaterialUniform {
            colour: material.colour,
            emission: material.emission,
            cutoff,
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: if material.normal_map.is_some() { material.normal_scale } else { 0.0 },
            is_blended: (material.alpha == AlphaMode::Blend).into(),
            uv_transforms: maps
                .map(|(map, _)| map.as_ref().map(UvTransform::of).unwrap_or_default()),
        };
        let uniform = gpu.buffer_with("finish", &[uniform], wgpu::BufferUsages::UNIFORM);
        gpu.bind(&self.layout, &[&uniform, &a.0, &b.0, &c.0, &d.0, &a.1, &b.1, &c.1, &d.1])
    }

    fn sampler(&mut self, gpu: &Gpu, wrap: [WrapMode; 2], is_blocky: bool) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
            WrapMode::Repeat => wgpu::AddressMode::Repeat,
            WrapMode::Clamp => wgpu::AddressMode::ClampToEdge,
            WrapMode::Mirror => wgpu::AddressMode::MirrorRepeat,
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

impl UvTransform {
    fn of(map: &TextureMap) -> Self {
        let row = |index| {
            let [x, y] = map.transform.matrix2.row(index).into();
            if map.uv_set == 0 { Vec4::new(x, y, 0.0, 0.0) } else { Vec4::new(0.0, 0.0, x, y) }
        };
        Self { u: row(0), v: row(1), offset: map.transform.translation, ..Self::default() }
    }
}
