//! A picture being drawn, frame after frame.

use std::sync::Arc;

use glam::{DVec3, Mat4};
use rainshadow_core::geometry::{Bounds, COORDINATES};
use rainshadow_gpu::{Gpu, PassTimes};
use rainshadow_world::Settings;
use rainshadow_world::views::cells::HlodCut;

use crate::atmosphere::{AtmospherePipelines, Sky};
use crate::clouds::Clouds;
use crate::debug_draw::DebugDraw;
use crate::depth::CascadedShadowMaps;
use crate::error::{Error, Result, checked};
use crate::fog::VolumetricFog;
use crate::frame_data::{Output, ScaleGovernor, TemporalState};
use crate::gbuffer::{GBuffer, GBufferTextures};
use crate::gi::IndirectLight;
use crate::lighting::{Gtao, LampShadows, LightClusters};
use crate::lightning::Lightning;
use crate::memory::check_picture_fits;
use crate::objects::ViewObjects;
use crate::particles::Particles;
use crate::pass::{HdrTarget, ViewUniform, view_layout};
use crate::post::{AutoExposure, Bloom, DepthOfField, LocalToneMap, MotionBlur, Taa, Upscaler};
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
    /// Of the host's target.
    pub(crate) size: [u32; 2],
    pub(crate) targets: ViewTargets,
    pub(crate) governor: ScaleGovernor,
    pub(crate) uniform: wgpu::Buffer,
    /// For `common/view.wgsl` and `lighting/punctual.wgsl`.
    pub(crate) group: wgpu::BindGroup,
    pub(crate) sky: Sky,
    pub(crate) shadows: CascadedShadowMaps,
    pub(crate) lights: LightClusters,
    pub(crate) lamp_shadows: LampShadows,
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
    pub(crate) objects: ViewObjects,
    /// Those that it was last drawn with, and how often they have changed.
    settings: Settings,
    pub(crate) settings_version: u64,
    /// Around what the host's passes draw into shadow maps.
    pub(crate) host_casters: Option<Bounds>,
    pub(crate) host_version: u64,
    /// Whose weather it shows.
    pub(crate) viewer: usize,
    pub(crate) clip_from_relative: Mat4,
}

/// All that has the size at which the picture is drawn.
pub(crate) struct ViewTargets {
    pub size: [u32; 2],
    pub gbuffer: GBuffer,
    pub lit: HdrTarget,
    /// These are made when they are first drawn.
    pub gtao: Option<Gtao>,
    pub gi: Option<IndirectLight>,
    pub fog: Option<VolumetricFog>,
    pub clouds: Option<Clouds>,
    pub taa: Option<Taa>,
    pub upscaler: Option<Upscaler>,
    pub bloom: Option<Bloom>,
    pub local_tone_map: Option<LocalToneMap>,
    pub depth_of_field: Option<DepthOfField>,
    pub motion_blur: Option<MotionBlur>,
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
                gtao: None,
                gi: None,
                fog: None,
                clouds: None,
                taa: None,
                upscaler: None,
                bloom: None,
                local_tone_map: None,
                depth_of_field: None,
                motion_blur: None,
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
            size: targets.size,
            targets,
            governor: ScaleGovernor::default(),
            group: gpu.bind(&view_layout(gpu), &[&uniform, &lights.list, &lights.masks]),
            uniform,
            sky: Sky::new(gpu, atmosphere),
            shadows: CascadedShadowMaps::new(gpu, &settings.shadows),
            lights,
            lamp_shadows: LampShadows::new(settings),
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
            objects: ViewObjects::new(gpu),
            settings: settings.clone(),
            settings_version: 0,
            host_casters: None,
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
        self.size
    }

    /// The size at which its last frame was drawn, which its G-buffer and the host's passes have. It is less than
    /// its own if [`Settings::scale`] or [`Settings::frame_time`] has it upscaled.
    pub fn drawn_size(&self) -> [u32; 2] {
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

    /// Has the host's passes called at [`PassPoint::Shadows`](crate::PassPoint::Shadows), for the maps that
    /// a box can cast a shadow into. `corners` are its least and its greatest, in the world. With `None`,
    /// as at first, they are never called there.
    pub fn set_host_casters(&mut self, corners: Option<[DVec3; 2]>) -> Result<()> {
        let is_within =
            |corner: DVec3| corner.to_array().iter().all(|value| COORDINATES.contains(value));
        if let Some([min, max]) = corners
            .filter(|[min, max]| !(is_within(*min) && is_within(*max) && min.cmple(*max).all()))
        {
            return Err(Error::Invalid(format!(
                "{min} and {max} are not the least and the greatest corner of a box in the world"
            )));
        }
        let bounds = corners.map(|[min, max]| Bounds { min, max });
        self.host_version += u64::from(std::mem::replace(&mut self.host_casters, bounds) != bounds);
        Ok(())
    }

    /// Drops what the renderer's settings no longer call for, or now want another of. Returns whether they have changed.
    pub(crate) fn follow_settings(&mut self, gpu: &Gpu, settings: &Settings) -> bool {
        if self.settings == *settings {
            return false;
        }
        let (old, targets) =
            (std::mem::replace(&mut self.settings, settings.clone()), &mut self.targets);
        self.settings_version += 1;
        if old.shadows != settings.shadows {
            (self.shadows, self.lightning) =
                (CascadedShadowMaps::new(gpu, &settings.shadows), None);
        }
        if old.shadows != settings.shadows || old.lamp_shadows != settings.lamp_shadows {
            self.lamp_shadows = LampShadows::new(settings);
        }
        targets.clouds.take_if(|_| old.cloud_pixel != settings.cloud_pixel);
        targets.gtao.take_if(|_| !settings.ao);
        targets.gi.take_if(|_| old.gi_cascades != settings.gi_cascades);
        targets.taa.take_if(|_| !settings.taa);
        targets.bloom.take_if(|_| !settings.bloom);
        targets.depth_of_field.take_if(|_| settings.aperture.is_none());
        targets.motion_blur.take_if(|_| settings.motion_blur == 0.0);
        self.page_requester.take_if(|_| !settings.vt.enabled);
        true
    }

    /// Until a lamp has a shadow, any depth array will do for the binding.
    pub(crate) fn lamp_shadow_maps(&self) -> &wgpu::TextureView {
        self.lamp_shadows.array().unwrap_or(&self.shadows.maps.array)
    }

    /// After a failed frame, nothing that it was to draw or read back can be counted on.
    pub(crate) fn forget_history(&mut self) {
        self.sky.invalidate();
        (self.targets.gi, self.targets.fog) = (None, None);
        self.lamp_shadows = LampShadows::new(&self.settings);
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
