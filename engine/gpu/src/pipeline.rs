//! Describing and making pipelines.

use crate::device::Gpu;
use crate::error::Result;
use crate::handle::{ComputePipeline, Pipeline, RenderPipeline};
use crate::shaders::ShaderVariant;

/// What a compute shader's `var<workgroup>`s hold at its start.
#[derive(Clone, Copy, PartialEq)]
pub enum WorkgroupMemory {
    /// As WGSL promises.
    Zeroed,
    /// For a shader that writes all that it reads. DirectX's FXC compiles the zeroing of a large
    /// array very slowly.
    Undefined,
}

/// A render pipeline whose vertex entry point is named `vertex`.
#[derive(Clone, Default)]
pub struct RenderPipelineDesc {
    /// The shader's path, such as `post/bloom.wgsl`.
    pub file: &'static str,
    /// The names that the shader's `#ifdef`s should find.
    pub defines: Vec<&'static str>,
    /// The fragment entry point, if there is one.
    pub fragment: Option<&'static str>,
    /// The layouts of its vertex buffers.
    pub buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    /// Topology and culling.
    pub primitive: wgpu::PrimitiveState,
    /// The depth test, if there is one.
    pub depth: Option<wgpu::DepthStencilState>,
    /// The colour targets.
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
}

impl RenderPipelineDesc {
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

    /// Draws triangle strips in place of lists.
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
    /// Queues the pipelines that `describe` makes, in place of compiling them. None may be used until
    /// [`ShaderLibrary::finish_queued`](crate::ShaderLibrary::finish_queued).
    pub fn defer_pipelines<T>(&self, describe: impl FnOnce() -> T) -> T {
        self.shaders().is_deferring = true;
        let outcome = describe();
        self.shaders().is_deferring = false;
        outcome
    }

    /// For a pipeline that an upload needs while others are being deferred.
    pub(crate) fn build_now<P: Clone + Send + 'static>(
        &self,
        pipeline: &Pipeline<P>,
    ) -> Result<()> {
        self.shaders().build_now(&self.device, pipeline.buildable())
    }

    fn add_pipeline<P: Clone + Send + 'static>(
        &self,
        pipeline: Pipeline<P>,
    ) -> Result<Pipeline<P>> {
        self.shaders().add(&self.device, pipeline.buildable()).map(|()| pipeline)
    }

    fn pipeline_layout(
        &self,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        })
    }

    /// Compiles a render pipeline. `groups` may leave gaps.
    pub fn render_pipeline(
        &self,
        desc: RenderPipelineDesc,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<RenderPipeline> {
        let (layout, variant) = (
            self.pipeline_layout(groups),
            ShaderVariant { file: desc.file, defines: desc.defines.clone() },
        );
        let cache = self.pipeline_cache.clone();
        let build = move |device: &wgpu::Device, module: &wgpu::ShaderModule| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(desc.file),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("vertex"),
                    compilation_options: Default::default(),
                    buffers: &Vec::from_iter(desc.buffers.iter().cloned().map(Some)),
                },
                primitive: desc.primitive,
                depth_stencil: desc.depth.clone(),
                multisample: Default::default(),
                fragment: desc.fragment.map(|entry_point| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &desc.targets,
                }),
                multiview_mask: None,
                cache: cache.get(),
            })
        };
        self.add_pipeline(Pipeline::unbuilt(variant, Box::new(build)))
    }

    /// Compiles a compute pipeline. `groups` may leave gaps.
    pub fn compute_pipeline(
        &self,
        file: &'static str,
        entry_point: &'static str,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<ComputePipeline> {
        self.compute_pipeline_with(file, entry_point, groups, WorkgroupMemory::Zeroed)
    }

    /// The same, with a choice of workgroup memory.
    pub fn compute_pipeline_with(
        &self,
        file: &'static str,
        entry_point: &'static str,
        groups: &[Option<&wgpu::BindGroupLayout>],
        memory: WorkgroupMemory,
    ) -> Result<ComputePipeline> {
        self.compute_variant(
            ShaderVariant { file, defines: Vec::new() },
            entry_point,
            groups,
            memory,
        )
    }

    /// The same, with names for its `#ifdef`s to find.
    pub fn compute_pipeline_defining(
        &self,
        file: &'static str,
        entry_point: &'static str,
        defines: Vec<&'static str>,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<ComputePipeline> {
        self.compute_variant(
            ShaderVariant { file, defines },
            entry_point,
            groups,
            WorkgroupMemory::Zeroed,
        )
    }

    fn compute_variant(
        &self,
        variant: ShaderVariant,
        entry_point: &'static str,
        groups: &[Option<&wgpu::BindGroupLayout>],
        memory: WorkgroupMemory,
    ) -> Result<ComputePipeline> {
        let (layout, cache) = (self.pipeline_layout(groups), self.pipeline_cache.clone());
        let file = variant.file;
        let build = move |device: &wgpu::Device, module: &wgpu::ShaderModule| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(file),
                layout: Some(&layout),
                module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: memory == WorkgroupMemory::Zeroed,
                    ..Default::default()
                },
                cache: cache.get(),
            })
        };
        self.add_pipeline(Pipeline::unbuilt(variant, Box::new(build)))
    }
}
