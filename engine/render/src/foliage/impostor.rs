//! Impostors: a model's views from all around, baked into an atlas.

use std::sync::Arc;

use glam::Vec4;
use wgpu::{ShaderStages, TextureFormat};

use crate::depth;
use crate::error::Result;
use crate::gpu::{
    Compressor, Gpu, MipMaker, Recorder, RenderPipeline, RenderSpec, Slot, TextureSpec, bytes_of,
    colour_target, depth_target, layer_view,
};
use crate::objects::{GpuPart, VERTEX_LAYOUT};

/// Columns and rows.
pub(crate) const IMPOSTOR_VIEWS: [u32; 2] = [8, 4];
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm];
/// The side of a view in the last mip. Any smaller, and views would run into each other.
const SMALLEST_VIEW: u32 = 4;

pub(super) struct Impostor {
    /// For `foliage/impostor.wgsl`.
    pub group: wgpu::BindGroup,
    pub bytes: u64,
}

pub(super) struct ImpostorBaker {
    pipeline: RenderPipeline,
    subject: wgpu::BindGroupLayout,
    compressor: Option<Compressor>,
}

pub(super) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout(
        "impostor",
        ShaderStages::VERTEX_FRAGMENT,
        &[Slot::Texture, Slot::Texture, Slot::Sampler],
    )
}

impl ImpostorBaker {
    pub fn new(gpu: &Gpu, finish: &wgpu::BindGroupLayout, is_compressed: bool) -> Result<Self> {
        let subject =
            gpu.layout("impostor's subject", ShaderStages::VERTEX_FRAGMENT, &[Slot::Uniform]);
        let spec = RenderSpec {
            buffers: vec![VERTEX_LAYOUT],
            depth: Some(depth::test(true)),
            ..RenderSpec::new("foliage/bake.wgsl", &FORMATS)
        };
        let pipeline = gpu.render_pipeline(spec, &[Some(&subject), Some(finish)])?;
        Ok(Self { pipeline, subject, compressor: is_compressed.then(Compressor::default) })
    }

    pub fn version(&self) -> u64 {
        self.pipeline.version()
    }

    /// In a submission of its own. `subject` is as `foliage/bake.wgsl` has it, and `side` is that of one view.
    pub fn bake(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipMaker,
        parts: &[Arc<GpuPart>],
        subject: Vec4,
        side: u32,
    ) -> Result<Impostor> {
        let size = IMPOSTOR_VIEWS.map(|views| views * side);
        let specs = FORMATS.map(|format| TextureSpec {
            mips: (side / SMALLEST_VIEW).ilog2() + 1,
            ..TextureSpec::target(size, format)
        });
        let mut atlases = specs.map(|spec| gpu.texture_view("impostor", spec));
        let finest = atlases.each_ref().map(|atlas| layer_view(atlas.texture(), 0, 0));
        let depth = gpu.texture_view("impostor's depth", TextureSpec::target(size, depth::FORMAT));
        let uniform =
            gpu.buffer_with("impostor's subject", &[subject], wgpu::BufferUsages::UNIFORM);

        let mut recorder = Recorder::new(gpu, None);
        let mut pass = recorder.render_pass(
            "impostor",
            &finest.each_ref().map(|view| colour_target(view, true)),
            depth_target(&depth),
        );
        pass.set_pipeline(&self.pipeline.get());
        pass.set_bind_group(0, &gpu.bind(&self.subject, &[&uniform]), &[]);
        for part in parts {
            part.bind(&mut pass);
            for view in 0..IMPOSTOR_VIEWS[0] * IMPOSTOR_VIEWS[1] {
                let [x, y] = [view % IMPOSTOR_VIEWS[0], view / IMPOSTOR_VIEWS[0]]
                    .map(|place| (place * side) as f32);
                pass.set_viewport(x, y, side as f32, side as f32, 0.0, 1.0);
                pass.draw_indexed(part.bound_indices(&part.lods[0].1), 0, view..view + 1);
            }
        }
        drop(pass);
        recorder.submit(gpu, None);
        for (atlas, spec) in atlases.iter_mut().zip(specs) {
            mips.fill(gpu, atlas.texture())?;
            if let Some(compressor) = &mut self.compressor {
                let plain =
                    std::mem::replace(atlas, gpu.texture_view("impostor", spec.compressed()));
                compressor.compress(gpu, plain.texture(), atlas.texture(), 0)?;
            }
        }
        let sampler = gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1);
        Ok(Impostor {
            group: gpu.bind(&layout(gpu), &[&atlases[0], &atlases[1], &sampler]),
            bytes: atlases.iter().map(bytes_of).sum::<u64>() * 4 / 3,
        })
    }
}
