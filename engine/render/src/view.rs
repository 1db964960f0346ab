//! A picture being drawn, frame after frame.

use std::sync::Arc;

use glam::Mat4;
use rainshadow_world::Settings;
use rainshadow_world::internal::Cut;

use crate::atmosphere::{Atmosphere, Sky};
use crate::canvas::HDR_FORMAT;
use crate::clouds::Clouds;
use crate::error::{Error, Result};
use crate::gbuffer::{GBuffer, GBufferTextures};
use crate::gpu::{Gpu, Slot, TextureSpec, Timer, checked};
use crate::ground::Viewer;
use crate::lighting::{Lamps, ScreenLighting, Shadows};
use crate::lightning::Lightning;
use crate::objects::ObjectHistory;
use crate::post::{Antialiasing, Bloom, Meter, Output};
use crate::rain::Rain;
use crate::temporal::Timeline;
use crate::viewpoint::ViewUniform;
use crate::water::Water;

/// The targets and the history of one picture. Views of one renderer share its page cache.
pub struct View {
    /// Its address tells views apart, and its end gives the view's share of the cache back.
    pub(crate) identity: Arc<()>,
    pub(crate) renderer: u64,
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) output: Output,
    pub(crate) targets: Targets,
    pub(crate) uniform: wgpu::Buffer,
    /// For `common/view.wgsl` and `lighting/lamps.wgsl`.
    pub(crate) group: wgpu::BindGroup,
    pub(crate) sky: Sky,
    pub(crate) shadows: Shadows,
    pub(crate) lamps: Lamps,
    pub(crate) meter: Meter,
    /// These are made when the world first calls for them.
    pub(crate) rain: Option<Rain>,
    pub(crate) lightning: Option<Lightning>,
    pub(crate) water: Option<Water>,
    pub(crate) timer: Option<Timer>,
    /// With the id of the stage whose page cache it looks into.
    pub(crate) viewer: Option<(u64, Viewer)>,
    /// The versions of the terrain, the objects and the cells when the view was last drawn.
    pub(crate) shape_version: [u64; 3],
    pub(crate) cut: Cut,
    pub(crate) timeline: Timeline,
    pub(crate) objects: ObjectHistory,
    pub(crate) host_version: u64,
    pub(crate) clip_from_relative: Mat4,
}

/// All that has the picture's size.
pub(crate) struct Targets {
    pub size: [u32; 2],
    pub gbuffer: GBuffer,
    pub lit: wgpu::TextureView,
    pub screen_lighting: ScreenLighting,
    /// These are made when they are first drawn.
    pub clouds: Option<Clouds>,
    pub antialiasing: Option<Antialiasing>,
    pub bloom: Option<Bloom>,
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

        checked(&gpu.device, || {
            Ok(Self {
                size,
                gbuffer: GBuffer::new(gpu, size),
                lit: gpu.texture_view("lit", TextureSpec::target(size, HDR_FORMAT)),
                screen_lighting: ScreenLighting::default(),
                clouds: None,
                antialiasing: None,
                bloom: None,
            })
        })
    }
}

impl View {
    pub(crate) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(
            "view",
            wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE,
            &[Slot::Uniform, Slot::Storage, Slot::Storage],
        )
    }

    pub(crate) fn new(
        gpu: &Gpu,
        renderer: u64,
        targets: Targets,
        format: wgpu::TextureFormat,
        atmosphere: &Atmosphere,
        settings: &Settings,
    ) -> Self {
        let (uniform, lamps) = (gpu.uniform::<ViewUniform>("view"), Lamps::new(gpu));
        Self {
            identity: Arc::new(()),
            renderer,
            format,
            output: Output::default(),
            targets,
            group: gpu.bind(&Self::layout(gpu), &[&uniform, &lamps.list, &lamps.masks]),
            uniform,
            sky: Sky::new(gpu, atmosphere),
            shadows: Shadows::new(gpu, &settings.shadows),
            lamps,
            meter: Meter::new(gpu),
            rain: None,
            lightning: None,
            water: None,
            timer: Timer::new(gpu),
            viewer: None,
            shape_version: [0; 3],
            cut: Cut::default(),
            timeline: Timeline::default(),
            objects: ObjectHistory::default(),
            host_version: 0,
            clip_from_relative: Mat4::IDENTITY,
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

    /// The G-buffer and the depth of its last frame.
    pub fn gbuffer(&self) -> GBufferTextures {
        self.targets.gbuffer.textures()
    }

    /// Its last frame's projection of positions that are relative to the camera, jitter included.
    pub fn clip_from_relative(&self) -> Mat4 {
        self.clip_from_relative
    }

    /// Says that the host's passes will draw something else. While the camera, the world and its
    /// clock all stand still, the view otherwise keeps showing its finished picture.
    pub fn mark_changed(&mut self) {
        self.host_version += 1;
    }

    /// After a failed frame, nothing that it was to draw or read back can be counted on.
    pub(crate) fn forget_history(&mut self, gpu: &Gpu) {
        self.sky.forget();
        (self.rain, self.water, self.targets.clouds) = (None, None, None);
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
