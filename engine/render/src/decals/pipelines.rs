//! The pipeline and the sampler of each shape of decal.

use wgpu::AddressMode::{ClampToEdge, Repeat};

use super::Shape;
use super::assets::MeshBuffers;
use crate::depth;
use crate::error::Result;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec, Slot, TextureSpec};
use crate::ground::{BAKE_FORMATS, BATCH_PAGES};
use crate::virtual_texture::PAGE_SIDE;

pub(super) struct Pipelines {
    /// Flat, mesh, ribbon claim and ribbon, each with its sampler.
    shapes: [(RenderPipeline, wgpu::BindGroup); 4],
    pub stamps: wgpu::BindGroup,
    pub depth: wgpu::TextureView,
}

fn stamp_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout("decal stamps", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Slot::Storage])
}

impl Pipelines {
    pub fn new(
        gpu: &Gpu,
        stamps: &wgpu::Buffer,
        material: &wgpu::BindGroupLayout,
        ground: &wgpu::BindGroupLayout,
    ) -> Result<Self> {
        let sampler = gpu.layout("decal sampler", wgpu::ShaderStages::FRAGMENT, &[Slot::Sampler]);
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = |write_mask| {
            BAKE_FORMATS
                .map(|format| Some(wgpu::ColorTargetState { format, blend, write_mask }))
                .to_vec()
        };
        let spec = |file, depth| RenderSpec {
            depth: Some(depth),
            targets: targets(wgpu::ColorWrites::ALL),
            ..RenderSpec::new(file, &[])
        };
        let shape = |spec, wrap| -> Result<_> {
            let pipeline = gpu.render_pipeline(
                spec,
                &[Some(&stamp_layout(gpu)), Some(material), Some(&sampler), Some(ground)],
            )?;
            // A stretched decal, such as a painted line, needs anisotropy even from straight above.
            Ok((pipeline, gpu.bind(&sampler, &[&gpu.sampler(wrap, 8)])))
        };
        let untested = wgpu::DepthStencilState {
            depth_compare: Some(wgpu::CompareFunction::Always),
            ..depth::test(false)
        };
        let ribbon = |write| spec("decals/ribbon.wgsl", depth::test(write)).strip();
        let shapes = [
            shape(spec("decals/flat.wgsl", untested).strip(), [ClampToEdge; 2])?,
            shape(
                RenderSpec {
                    buffers: vec![MeshBuffers::LAYOUT],
                    ..spec("decals/mesh.wgsl", depth::test(true))
                },
                [Repeat; 2],
            )?,
            shape(
                RenderSpec {
                    fragment: Some("claim"),
                    targets: targets(wgpu::ColorWrites::empty()),
                    ..ribbon(true)
                },
                [Repeat; 2],
            )?,
            shape(ribbon(false), [ClampToEdge, Repeat])?,
        ];
        let depth = TextureSpec::new(
            [BATCH_PAGES * PAGE_SIDE, PAGE_SIDE],
            depth::FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT,
        );
        Ok(Self {
            shapes,
            stamps: gpu.bind(&stamp_layout(gpu), &[stamps]),
            depth: gpu.texture_view("decal depth", depth),
        })
    }

    pub fn bind_stamps(&mut self, gpu: &Gpu, stamps: &wgpu::Buffer) {
        self.stamps = gpu.bind(&stamp_layout(gpu), &[stamps]);
    }

    pub fn version(&self) -> u64 {
        self.shapes.iter().map(|(pipeline, _)| pipeline.version()).sum()
    }

    pub fn set(&self, pass: &mut wgpu::RenderPass<'_>, shape: &Shape) {
        let [flat, mesh, claim, ribbon] = &self.shapes;
        let (pipeline, sampler) = match shape {
            Shape::Flat => flat,
            Shape::Mesh(_) => mesh,
            Shape::RibbonClaim => claim,
            Shape::Ribbon => ribbon,
        };
        pass.set_pipeline(&pipeline.get());
        pass.set_bind_group(2, sampler, &[]);
    }
}
