//! Billboard impostors: a model's views from all around, baked into an atlas.

use std::sync::Arc;

use glam::Vec4;
use rainshadow_asset::model::is_leaf;
use rainshadow_gpu::{
    Binding, BlockCompressor, Gpu, MipGenerator, Recorder, RenderPipeline, RenderPipelineDesc,
    TextureDesc, colour_target, depth_target, layer_view, texture_bytes,
};
use wgpu::{ShaderStages, TextureFormat};

use crate::depth;
use crate::error::Result;
use crate::mesh::{GpuSubmesh, VERTEX_LAYOUT};

/// Columns and rows.
pub(crate) const IMPOSTOR_VIEWS: [u32; 2] = [8, 4];
/// Of the albedo, the normal and the relief.
const FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, TextureFormat::Rg8Unorm];
/// The side of a view in the last mip. Any smaller, and views would run into each other.
const SMALLEST_VIEW: u32 = 4;

pub(super) struct Impostor {
    /// For `foliage/impostor.wgsl`.
    pub group: wgpu::BindGroup,
    pub bytes: u64,
}

pub(super) struct ImpostorBaker {
    pipeline: RenderPipeline,
    bounds: wgpu::BindGroupLayout,
    compressor: Option<BlockCompressor>,
}

pub(super) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout(
        "impostor",
        ShaderStages::VERTEX_FRAGMENT,
        &[Binding::Texture, Binding::Texture, Binding::Texture, Binding::Sampler],
    )
}

impl ImpostorBaker {
    pub fn new(gpu: &Gpu, material: &wgpu::BindGroupLayout, is_compressed: bool) -> Result<Self> {
        let bounds =
            gpu.layout("impostor's bounds", ShaderStages::VERTEX_FRAGMENT, &[Binding::Uniform]);
        let desc = RenderPipelineDesc {
            buffers: vec![VERTEX_LAYOUT],
            depth: Some(depth::test(true)),
            ..RenderPipelineDesc::new("foliage/impostor_bake.wgsl", &FORMATS)
        };
        let pipeline = gpu.render_pipeline(desc, &[Some(&bounds), Some(material)])?;
        Ok(Self { pipeline, bounds, compressor: is_compressed.then(BlockCompressor::default) })
    }

    pub fn version(&self) -> u64 {
        self.pipeline.version()
    }

    /// In a submission of its own. `bounds` is as `foliage/impostor_bake.wgsl` has it, and `side`
    /// is that of one view.
    pub fn bake(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        submeshes: &[Arc<GpuSubmesh>],
        bounds: Vec4,
        side: u32,
    ) -> Result<Impostor> {
        let size = IMPOSTOR_VIEWS.map(|views| views * side);
        let descs = FORMATS.map(|format| TextureDesc {
            mips: (side / SMALLEST_VIEW).ilog2() + 1,
            ..TextureDesc::target(size, format)
        });
        let mut atlases = descs.map(|desc| gpu.texture_view("impostor", desc));
        let finest = atlases.each_ref().map(|atlas| layer_view(atlas.texture(), 0, 0));
        let depth = gpu.texture_view("impostor's depth", TextureDesc::target(size, depth::FORMAT));
        let uniform = gpu.buffer_with("impostor's bounds", &[bounds], wgpu::BufferUsages::UNIFORM);

        let mut recorder = Recorder::new(gpu, None);
        let mut pass = recorder.render_pass(
            "impostor",
            &finest.each_ref().map(|view| colour_target(view, true)),
            depth_target(&depth),
        );
        pass.set_pipeline(&self.pipeline.get());
        pass.set_bind_group(0, &gpu.bind(&self.bounds, &[&uniform]), &[]);
        for submesh in submeshes {
            submesh.bind(&mut pass);
            let views = IMPOSTOR_VIEWS[0] * IMPOSTOR_VIEWS[1];
            let first = views * u32::from(is_leaf(submesh.alpha, submesh.is_double_sided));
            for view in 0..views {
                let [x, y] = [view % IMPOSTOR_VIEWS[0], view / IMPOSTOR_VIEWS[0]]
                    .map(|place| (place * side) as f32);
                pass.set_viewport(x, y, side as f32, side as f32, 0.0, 1.0);
                pass.draw_indexed(
                    submesh.bound_indices(&submesh.lods[0].indices),
                    0,
                    first + view..first + view + 1,
                );
            }
        }
        drop(pass);
        recorder.submit(gpu, None);
        for (atlas, desc) in atlases.iter_mut().zip(descs) {
            mips.fill(gpu, atlas.texture())?;
            if let Some(compressor) = &mut self.compressor {
                let mut compressed = desc.compressed();
                if desc.format == TextureFormat::Rg8Unorm {
                    compressed.format = TextureFormat::Bc5RgUnorm;
                }
                let plain = std::mem::replace(atlas, gpu.texture_view("impostor", compressed));
                compressor.compress(gpu, plain.texture(), atlas.texture(), 0)?;
            }
        }
        let sampler = gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1);
        Ok(Impostor {
            group: gpu.bind(&layout(gpu), &[&atlases[0], &atlases[1], &atlases[2], &sampler]),
            bytes: atlases.iter().map(texture_bytes).sum::<u64>() * 4 / 3,
        })
    }
}
