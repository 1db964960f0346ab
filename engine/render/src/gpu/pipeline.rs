//! Pipelines that follow edits to their shaders.

use std::sync::{Arc, Mutex, PoisonError};

use super::shaders::{Reloadable, Variant};
use super::{Gpu, checked};
use crate::error::Result;

pub(crate) type RenderPipeline = Pipeline<wgpu::RenderPipeline>;
pub(crate) type ComputePipeline = Pipeline<wgpu::ComputePipeline>;

type Build<P> = Box<dyn Fn(&wgpu::Device, &wgpu::ShaderModule) -> P + Send + Sync>;

pub(crate) struct Pipeline<P>(Arc<Shared<P>>);

struct Shared<P> {
    variant: Variant,
    build: Build<P>,
    /// The pipeline, and how many times it has been replaced.
    current: Mutex<(P, u64)>,
}

impl<P: Clone + Send + 'static> Pipeline<P> {
    fn new(gpu: &Gpu, variant: Variant, build: Build<P>) -> Result<Self> {
        let mut shaders = gpu.shaders();
        let module = shaders.embedded_module(&gpu.device, &variant)?;
        let pipeline = checked(&gpu.device, || Ok(build(&gpu.device, &module)))?;
        let shared = Arc::new(Shared { variant, build, current: Mutex::new((pipeline, 0)) });
        let weak = Arc::downgrade(&shared);
        shaders.register(&gpu.device, weak);
        Ok(Self(shared))
    }

    pub fn get(&self) -> P {
        self.0.current.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// Rises with each reload, so that what the pipeline made earlier can be made again.
    pub fn version(&self) -> u64 {
        self.0.current.lock().unwrap_or_else(PoisonError::into_inner).1
    }
}

impl<P: Send> Reloadable for Shared<P> {
    fn variant(&self) -> &Variant {
        &self.variant
    }

    fn reload(&self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> Result<()> {
        let pipeline = checked(device, || Ok((self.build)(device, module)))?;
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        *current = (pipeline, current.1 + 1);
        Ok(())
    }
}

/// A render pipeline whose vertex entry point is named `vertex`.
#[derive(Clone, Default)]
pub(crate) struct RenderSpec {
    pub file: &'static str,
    pub defines: Vec<&'static str>,
    pub fragment: Option<&'static str>,
    pub buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
}

impl RenderSpec {
    /// Triangles with no vertex buffer or depth, shaded by `fragment` into `formats`.
    pub fn new(file: &'static str, formats: &[wgpu::TextureFormat]) -> Self {
        let targets = formats.iter().map(|format| Some((*format).into())).collect();
        Self { file, fragment: Some("fragment"), targets, ..Self::default() }
    }

    /// Defines each name that is paired with `true`.
    pub fn defining(self, names: &[(&'static str, bool)]) -> Self {
        Self {
            defines: names
                .iter()
                .filter(|(_, is_wanted)| *is_wanted)
                .map(|(name, _)| *name)
                .collect(),
            ..self
        }
    }

    pub fn strip(self) -> Self {
        Self {
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..self.primitive
            },
            ..self
        }
    }
}

impl Gpu {
    fn pipeline_layout(
        &self,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        })
    }

    pub fn render_pipeline(
        &self,
        spec: RenderSpec,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<RenderPipeline> {
        let (layout, variant) = (
            self.pipeline_layout(groups),
            Variant { file: spec.file, defines: spec.defines.clone() },
        );
        let build = move |device: &wgpu::Device, module: &wgpu::ShaderModule| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(spec.file),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("vertex"),
                    compilation_options: Default::default(),
                    buffers: &Vec::from_iter(spec.buffers.iter().cloned().map(Some)),
                },
                primitive: spec.primitive,
                depth_stencil: spec.depth.clone(),
                multisample: Default::default(),
                fragment: spec.fragment.map(|entry_point| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &spec.targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Pipeline::new(self, variant, Box::new(build))
    }

    pub fn compute_pipeline(
        &self,
        file: &'static str,
        entry_point: &'static str,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<ComputePipeline> {
        let layout = self.pipeline_layout(groups);
        let build = move |device: &wgpu::Device, module: &wgpu::ShaderModule| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(file),
                layout: Some(&layout),
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        Pipeline::new(self, Variant { file, defines: Vec::new() }, Box::new(build))
    }
}
