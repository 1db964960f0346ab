//! A picture being drawn, frame after frame.

use std::sync::Arc;

use glam::Mat4;
use rainshadow_gpu::{Gpu, PassTimes};
use rainshadow_world::Settings;
use rainshadow_world::views::cells::HlodCut;

use crate::atmosphere::{AtmospherePipelines, Sky};
use crate::clouds::Clouds;
use crate::debug_draw::DebugDraw;
use crate::depth::CascadedShadowMaps;
use crate::error::{Error, Result, checked};
use crate::frame_data::{Output, TemporalState};
use crate::gbuffer::{GBuffer, GBufferTextures};
use crate::lighting::{LightClusters, Ssao};
use crate::lightning::Lightning;
use crate::memory::check_picture_fits;
use crate::objects::PreviousTransforms;
use crate::particles::Particles;
use crate::pass::{HdrTarget, ViewUniform, view_layout};
use crate::post::{AutoExposure, Bloom, Taa};
use crate::rain::Rain;
use crate::terrain::PageRequester;
use crate::water::Water;

/// The targets and the history of one picture. Views of one renderer share its page cache.
pub struct View {
    /// Its address tells views apart, and its end gives the view's share of the cache back.
    pub(crate) identity: Arc<()>,
    pub(crate) renderer: u64,
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) output: Output,
    pub(crate) targets: ViewTargets,
    pub(crate) uniform: wgpu::Buffer,
    /// For `common/view.wgsl` and `lighting/punctual.wgsl`.
    pub(crate) group: wgpu::BindGroup,
    pub(crate) sky: Sky,
    pub(crate) shadows: CascadedShadowMaps,
    pub(crate) lights: LightClusters,
    pub(crate) auto_exposure: AutoExposure,
    /// These are made when the world first calls for them.
    pub(crate) rain: Option<Rain>,
    pub(crate) lightning: Option<Lightning>,
    pub(crate) water: Option<Water>,
    pub(crate) particles: Particles,
    pub(crate) debug_draw: DebugDraw,
    pub(crate) pass_times: PassTimes,
    /// Absent until it has drawn with a virtual texture.
    pub(crate) page_requester: Option<PageRequester>,
    /// Which cells show their objects, and which an HLOD proxy.
    pub(crate) hlod_cut: HlodCut,
    pub(crate) temporal: TemporalState,
    pub(crate) previous_transforms: PreviousTransforms,
    pub(crate) host_version: u64,
    /// Whose weather it shows.
    pub(crate) viewer: usize,
    pub(crate) clip_from_relative: Mat4,
}

/// All that has the picture's size.
pub(crate) struct ViewTargets {
    pub size: [u32; 2],
    pub gbuffer: GBuffer,
    pub lit: HdrTarget,
    /// These are made when they are first drawn.
    pub ssao: Option<Ssao>,
    pub clouds: Option<Clouds>,
    pub taa: Option<Taa>,
    pub bloom: Option<Bloom>,
}

impl ViewTargets {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Invalid(format!(
                "a picture of {}×{} is out of range (1 to {limit} a side on this device)",
                size[0], size[1]
            )));
        }
        check_picture_fits(&gpu.device, size)?;
        checked(&gpu.device, || {
            Ok(Self {
                size,
                gbuffer: GBuffer::new(gpu, size),
                lit: HdrTarget::new(gpu, size),
                ssao: None,
                clouds: None,
                taa: None,
                bloom: None,
            })
        })
    }
}

impl View {
    pub(crate) fn new(
        gpu: &Gpu,
        renderer: u64,
        targets: ViewTargets,
        format: wgpu::TextureFormat,
        atmosphere: &AtmospherePipelines,
        settings: &Settings,
    ) -> Self {
        let (uniform, lights) = (gpu.uniform::<ViewUniform>("view"), LightClusters::new(gpu));
        Self {
            identity: Arc::new(()),
            renderer,
            format,
            output: Output::default(),
            targets,
            group: gpu.bind(&view_layout(gpu), &[&uniform, &lights.list, &lights.masks]),
            uniform,
            sky: Sky::new(gpu, atmosphere),
            shadows: CascadedShadowMaps::new(gpu, &settings.shadows),
            lights,
            auto_exposure: AutoExposure::new(gpu),
            rain: None,
            lightning: None,
            water: None,
            particles: Default::default(),
            debug_draw: Default::default(),
            pass_times: PassTimes::default(),
            page_requester: None,

            hlod_cut: HlodCut::default(),
            temporal: TemporalState::default(),
            previous_transforms: PreviousTransforms::default(),
            host_version: 0,
            viewer: 0,
            clip_from_relative: Mat4::IDENTITY,
        }
    }

    /// Shows the weather and the lightning of the [viewer](crate::World::viewer) at `index`. Until this
    /// is called, or if the world has no such viewer, it shows those of the first.
    pub fn set_viewer(&mut self, index: usize) {
        self.viewer = index;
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
        if let (Some(page_requester), true) = (&mut self.page_requester, self.output != output) {
            page_requester.scene_changed();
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
    pub(crate) fn forget_history(&mut self) {
        self.sky.invalidate();
        (self.rain, self.water, self.targets.clouds) = (None, None, None);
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
