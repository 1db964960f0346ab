//! The pipeline and the sampler of each shape of decal.

use rainshadow_gpu::{Binding, Gpu, RenderPipeline, RenderPipelineDesc, TextureDesc};
use wgpu::AddressMode::{ClampToEdge, Repeat};

use super::DecalShape;
use super::assets::DecalMesh;
use crate::depth;
use crate::error::Result;
use crate::pass::terrain_material_layout;
use crate::terrain::pages::baker::{BAKE_FORMATS, BATCH_PAGES};
use crate::virtual_texture::PAGE_SIDE;

pub(super) struct DecalPipelines {
    /// Flat, mesh, ribbon prepass and ribbon, each with its sampler.
    shapes: [(RenderPipeline, wgpu::BindGroup); 4],
    pub instances: wgpu::BindGroup,
    pub depth: wgpu::TextureView,
}

fn instance_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout("decal instances", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Binding::Storage])
}

impl DecalPipelines {
    pub fn new(
        gpu: &Gpu,
        instances: &wgpu::Buffer,
        material: &wgpu::BindGroupLayout,
    ) -> Result<Self> {
        let ground = &terrain_material_layout(gpu);
        let sampler =
            gpu.layout("decal sampler", wgpu::ShaderStages::FRAGMENT, &[Binding::Sampler]);
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = |write_mask| {
            BAKE_FORMATS
                .map(|format| Some(wgpu::ColorTargetState { format, blend, write_mask }))
                .to_vec()
        };
        let desc = |file, depth| RenderPipelineDesc {
            depth: Some(depth),
            targets: targets(wgpu::ColorWrites::ALL),
            ..RenderPipelineDesc::new(file, &[])
        };
        let shape = |desc, wrap| -> Result<_> {
            let pipeline = gpu.render_pipeline(
                desc,
                &[Some(&instance_layout(gpu)), Some(material), Some(&sampler), Some(ground)],
            )?;
            // A stretched decal, such as a painted line, needs anisotropy even from straight above.
            Ok((pipeline, gpu.bind(&sampler, &[&gpu.sampler(wrap, 8)])))
        };
        let untested = wgpu::DepthStencilState {
            depth_compare: Some(wgpu::CompareFunction::Always),
            ..depth::test(false)
        };
        let ribbon = |write| desc("decals/ribbon.wgsl", depth::test(write)).strip();
        let shapes = [
            shape(desc("decals/flat.wgsl", untested).strip(), [ClampToEdge; 2])?,
            shape(
                RenderPipelineDesc {
                    buffers: vec![DecalMesh::LAYOUT],
                    ..desc("decals/mesh.wgsl", depth::test(true))
                },
                [Repeat; 2],
            )?,
            shape(
                RenderPipelineDesc {
                    fragment: Some("depth_prepass"),
                    targets: targets(wgpu::ColorWrites::empty()),
                    ..ribbon(true)
                },
                [Repeat; 2],
            )?,
            shape(ribbon(false), [ClampToEdge, Repeat])?,
        ];
        let depth = TextureDesc::new(
            [BATCH_PAGES * PAGE_SIDE, PAGE_SIDE],
            depth::FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT,
        );
        Ok(Self {
            shapes,
            instances: gpu.bind(&instance_layout(gpu), &[instances]),
            depth: gpu.texture_view("decal depth", depth),
        })
    }

    pub fn bind_instances(&mut self, gpu: &Gpu, instances: &wgpu::Buffer) {
        self.instances = gpu.bind(&instance_layout(gpu), &[instances]);
    }

    pub fn version(&self) -> u64 {
        self.shapes.iter().map(|(pipeline, _)| pipeline.version()).sum()
    }

    pub fn set(&self, pass: &mut wgpu::RenderPass<'_>, shape: &DecalShape) {
        let [flat, mesh, prepass, ribbon] = &self.shapes;
        let (pipeline, sampler) = match shape {
            DecalShape::Flat => flat,
            DecalShape::Mesh(_) => mesh,
            DecalShape::RibbonPrepass => prepass,
            DecalShape::Ribbon => ribbon,
        };
        pass.set_pipeline(&pipeline.get());
        pass.set_bind_group(2, sampler, &[]);
    }
}
