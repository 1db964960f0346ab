//! A picture being drawn, frame after frame.

use std::sync::Arc;

use rainshadow_world::ShadowSettings;

use crate::atmosphere::Sky;
use crate::error::{Error, Result};
use crate::gbuffer::GBuffer;
use crate::gpu::{Gpu, Slot, TextureSpec, Timer, checked};
use crate::ground::Viewer;
use crate::lighting::{HDR_FORMAT, Shadows};
use crate::objects::ObjectHistory;
use crate::present::Output;
use crate::viewpoint::{ViewUniform, Viewpoint};

/// The targets and the history of one picture. Views of one renderer share its page cache.
pub struct View {
    /// Its address tells views apart, and its end gives the view's share of the cache back.
    pub(crate) identity: Arc<()>,
    pub(crate) renderer: u64,
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) output: Output,
    pub(crate) targets: Targets,
    pub(crate) uniform: wgpu::Buffer,
    /// For `common/view.wgsl`.
    pub(crate) group: wgpu::BindGroup,
    pub(crate) sky: Sky,
    pub(crate) shadows: Shadows,
    pub(crate) timer: Option<Timer>,
    /// With the id of the stage whose page cache it looks into.
    pub(crate) viewer: Option<(u64, Viewer)>,
    /// The versions of the terrain and of the objects when the view was last drawn.
    pub(crate) shape_version: [u64; 2],
    /// The last frame's, for motion vectors.
    pub(crate) earlier: Option<Viewpoint>,
    pub(crate) objects: ObjectHistory,
}

pub(crate) struct Targets {
    pub size: [u32; 2],
    pub gbuffer: GBuffer,
    pub lit: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Invalid(format!(
                "a picture of {}×{} is out of range (1 to {limit} a side on this device)",
                size[0], size[1]
            )));
        }
        let lit = TextureSpec::new(size, HDR_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
        checked(&gpu.device, || {
            Ok(Self { size, gbuffer: GBuffer::new(gpu, size), lit: gpu.texture_view("lit", lit) })
        })
    }
}

impl View {
    pub(crate) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout("view", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Slot::Uniform])
    }

    pub(crate) fn new(
        gpu: &Gpu,
        renderer: u64,
        targets: Targets,
        format: wgpu::TextureFormat,
        sky: Sky,
        shadows: &ShadowSettings,
    ) -> Self {
        let uniform = gpu.uniform::<ViewUniform>("view");
        Self {
            identity: Arc::new(()),
            renderer,
            format,
            output: Output::default(),
            targets,
            group: gpu.bind(&Self::layout(gpu), &[&uniform]),
            uniform,
            sky,
            shadows: Shadows::new(gpu, shadows),
            timer: Timer::new(gpu),
            viewer: None,
            shape_version: [0; 2],
            earlier: None,
            objects: ObjectHistory::default(),
        }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.targets.size
    }

    /// The format that its targets must have.
    pub fn format(&self) -> wgpu::TextureFormat {
        self.format
    }

    /// What it shows.
    pub fn output(&self) -> Output {
        self.output
    }

    /// Chooses what it shows from the next frame on.
    pub fn set_output(&mut self, output: Output) {
        // The view of the mesh asks for no pages.
        if let (Some((_, viewer)), true) = (&mut self.viewer, self.output != output) {
            viewer.scene_changed();
        }
        self.output = output;
    }

    /// After a failed frame, nothing that it was to draw or read back can be counted on.
    pub(crate) fn forget_history(&mut self, gpu: &Gpu) {
        self.sky.forget();
        self.timer = Timer::new(gpu);
    }

    pub(crate) fn check_target(&self, target: &wgpu::TextureView) -> Result<()> {
        let size = [target.texture().width(), target.texture().height()];
        let format = target.texture().format();
        if size != self.size() || format.remove_srgb_suffix() != self.format.remove_srgb_suffix() {
            return Err(Error::Invalid(format!(
                "the target is {size:?} of {format:?}, but the view is {:?} of {:?}",
                self.size(),
                self.format
            )));
        }
        Ok(())
    }
}

impl std::fmt::Debug for View {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("View")
            .field("size", &self.size())
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}
