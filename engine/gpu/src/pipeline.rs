//! Pipelines that follow edits to their shaders.

use std::sync::{Arc, Mutex, PoisonError};

use crate::device::Gpu;
use crate::error::{Result, capture_errors};
use crate::shaders::{Reloadable, ShaderVariant};

/// A render pipeline that is hot-reloaded.
pub type RenderPipeline = Pipeline<wgpu::RenderPipeline>;
/// A compute pipeline that is hot-reloaded.
pub type ComputePipeline = Pipeline<wgpu::ComputePipeline>;

type Build<P> = Box<dyn Fn(&wgpu::Device, &wgpu::ShaderModule) -> P + Send + Sync>;

/// A pipeline that is rebuilt whenever its shader, or an import of that, is edited.
pub struct Pipeline<P>(Arc<PipelineState<P>>);

struct PipelineState<P> {
    variant: ShaderVariant,
    build: Build<P>,
    /// The pipeline, and how many times it has been replaced.
    current: Mutex<(P, u64)>,
}

impl<P: Clone + Send + 'static> Pipeline<P> {
    fn new(gpu: &Gpu, variant: ShaderVariant, build: Build<P>) -> Result<Self> {
        profiling::scope!("compile pipeline", variant.file);
        let mut shaders = gpu.shaders();
        let module = shaders.embedded_module(&gpu.device, &variant)?;
        let pipeline = capture_errors(&gpu.device, || build(&gpu.device, &module))?;
        let shared = Arc::new(PipelineState { variant, build, current: Mutex::new((pipeline, 0)) });
        let weak = Arc::downgrade(&shared);
        shaders.register(&gpu.device, weak);
        Ok(Self(shared))
    }

    /// Its latest good version.
    pub fn get(&self) -> P {
        self.0.current.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// Rises with each reload, so that what the pipeline made earlier can be made again.
    pub fn version(&self) -> u64 {
        self.0.current.lock().unwrap_or_else(PoisonError::into_inner).1
    }
}

impl<P: Send> Reloadable for PipelineState<P> {
    fn variant(&self) -> &ShaderVariant {
        &self.variant
    }

    fn reload(&self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> Result<()> {
        let pipeline = capture_errors(device, || (self.build)(device, module))?;
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        *current = (pipeline, current.1 + 1);
        Ok(())
    }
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
                cache: None,
            })
        };
        Pipeline::new(self, variant, Box::new(build))
    }

    /// Compiles a compute pipeline. `groups` may leave gaps.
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
        Pipeline::new(self, ShaderVariant { file, defines: Vec::new() }, Box::new(build))
    }
}
