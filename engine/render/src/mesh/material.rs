//! A submesh's glTF metallic-roughness material, as a bind group.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use rainshadow_asset::mips::TexelKind;
use rainshadow_asset::model::{AlphaMode, PbrMaterial, TextureMap, WrapMode};
use rainshadow_asset::texture::WeakTexture;
use rainshadow_gpu::{Binding, Gpu, TextureDesc, gpu_struct};

use super::textures::is_cut_out;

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
        uv_transforms: [UvTransform; 5],
        occlusion_strength: f32,
        is_lit_at_night: u32,
        has_colour_map: u32,
        has_rough_metal_map: u32,
    }
}

/// A texture's address, and what it is used as.
pub(super) type TextureKey = (usize, TexelKind);
pub(super) type MaterialTextures = HashMap<TextureKey, (WeakTexture, wgpu::TextureView)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Filter {
    Blocky,
    /// For cut-outs. A mean of several taps would fall short of the cutoff wherever they are sparse.
    Trilinear,
    Anisotropic,
}

pub(super) struct MaterialBinder {
    pub layout: wgpu::BindGroupLayout,
    samplers: HashMap<([WrapMode; 2], Filter), wgpu::Sampler>,
    anisotropy: u32,
    /// Stands in for an absent map.
    white: wgpu::TextureView,
}

impl MaterialBinder {
    pub fn new(gpu: &Gpu, anisotropy: u32) -> Self {
        let bindings =
            [&[Binding::Uniform][..], &[Binding::Texture; 5], &[Binding::Sampler; 5]].concat();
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
        let [a, b, c, d, e] = maps.map(|(map, content)| match map {
            Some(map) => {
                let view = views[&(map.texture.address(), content)].1.clone();
                let filter = match map.is_blocky {
                    true => Filter::Blocky,
                    false if is_cut_out(&view) => Filter::Trilinear,
                    false => Filter::Anisotropic,
                };
                (view, self.sampler(gpu, map.wrap, filter))
            }
            None => {
                (self.white.clone(), self.sampler(gpu, [WrapMode::Repeat; 2], Filter::Anisotropic))
            }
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
            occlusion_strength: material
                .occlusion_map
                .as_ref()
                .map_or(0.0, |_| material.occlusion_strength),
            is_lit_at_night: material.is_lit_at_night.into(),
            has_colour_map: material.colour_map.is_some().into(),
            has_rough_metal_map: material.metal_rough_map.is_some().into(),
        };
        let uniform = gpu.buffer_with("finish", &[uniform], wgpu::BufferUsages::UNIFORM);
        gpu.bind(
            &self.layout,
            &[&uniform, &a.0, &b.0, &c.0, &d.0, &e.0, &a.1, &b.1, &c.1, &d.1, &e.1],
        )
    }

    fn sampler(&mut self, gpu: &Gpu, wrap: [WrapMode; 2], filter: Filter) -> wgpu::Sampler {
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
        let create = || match filter {
            Filter::Blocky => gpu.device.create_sampler(&blocky),
            Filter::Trilinear => gpu.sampler([address_mode_u, address_mode_v], 1),
            Filter::Anisotropic => gpu.sampler([address_mode_u, address_mode_v], self.anisotropy),
        };
        self.samplers.entry((wrap, filter)).or_insert_with(create).clone()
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
