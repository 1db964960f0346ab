//! What the frame's steps work on. No feature sees these types: each gets a struct of its own inputs.

use rainshadow_gpu::{Gpu, GpuTimer, MipGenerator, Recorder};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::{Settings, World};
use wgpu::TextureView;

use super::streaming::StreamedCells;
use super::visibility::DrawLists;
use crate::atmosphere::AtmospherePipelines;
use crate::clouds::CloudNoise;
use crate::depth::DepthRecorder;
use crate::error::Result;
use crate::foliage::Foliage;
use crate::frame_data::{ContentVersions, Environment, FrameKey, Viewpoint};
use crate::gi::GiPipelines;
use crate::host::{Frame, LightViews, PassPoint};
use crate::lighting::DEFERRED;
use crate::pass::{PassEncoder, ScreenPipelines};
use crate::post::{DataViews, PageMaps, Presenter};
use crate::scene::GpuScene;
use crate::stats::FrameStats;
use crate::view::View;
use crate::virtual_texture::FeedbackPass;

/// The passes that depend on neither the world nor the view.
pub(crate) struct SharedPasses {
    pub mips: MipGenerator,
    pub atmosphere: AtmospherePipelines,
    pub depth: DepthRecorder,
    pub light_views: LightViews,
    pub presenter: Presenter,
    pub data_views: DataViews,
    pub cloud_noise: Option<CloudNoise>,
    pub gi: Option<GiPipelines>,
    pub page_maps: PageMaps,
    pub feedback: FeedbackPass,
    pub timer: Option<GpuTimer>,
}

impl SharedPasses {
    pub fn new(gpu: &Gpu, pipelines: &mut ScreenPipelines) -> Result<Self> {
        pipelines.prepare(gpu, &DEFERRED)?;
        Ok(Self {
            mips: MipGenerator::new(gpu),
            atmosphere: AtmospherePipelines::new(gpu)?,
            depth: DepthRecorder::new(gpu)?,
            light_views: LightViews::default(),
            presenter: Presenter::new(gpu),
            data_views: DataViews::new(gpu),
            cloud_noise: None,
            gi: None,
            page_maps: PageMaps::default(),
            feedback: FeedbackPass::new(gpu)?,
            timer: GpuTimer::new(gpu),
        })
    }
}

/// What one frame draws, and where.
pub(crate) struct FrameInputs<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub viewpoint: Viewpoint,
    pub environment: Environment,
    /// How many views share the page cache.
    pub views: usize,
    pub target: &'a TextureView,
}

/// A frame being drawn.
pub(crate) struct FrameContext<'a> {
    pub gpu: &'a Gpu,
    pub shared: &'a mut SharedPasses,
    pub gpu_scene: &'a mut GpuScene,
    pub view: &'a mut View,
    pub inputs: &'a FrameInputs<'a>,
}

impl<'a> FrameContext<'a> {
    pub(super) fn create_encoder(&self, pipelines: &'a mut ScreenPipelines) -> PassEncoder<'a> {
        let (gpu, timer) = (self.gpu, self.shared.timer.as_ref());
        PassEncoder {
            gpu,
            recorder: Recorder::new(
                gpu,
                timer.and_then(|timer| timer.begin_frame(&self.view.pass_times)),
            ),
            pipelines,
            view_group: self.view.group.clone(),
            gbuffer_group: self.view.targets.gbuffer.group.clone(),
            sky_group: self.view.sky.clear_group.clone(),
        }
    }

    /// `streamed` is the version of what has streamed in.
    pub(super) fn key(&self, streamed: u64) -> FrameKey {
        FrameKey {
            viewpoint: self.inputs.viewpoint,
            environment: self.inputs.environment,
            output: self.view.output,
            gpu_scene: self.gpu_scene.id,
            versions: ContentVersions {
                world: WorldVersion::of(self.inputs.world).revision,
                terrain: self.gpu_scene.shape_version,
                streamed,
                settings: self.view.settings_version,
                host: self.view.host_version,
            },
        }
    }

    /// The frame as the host's passes see it.
    pub(super) fn lend<'f>(&'f self, point: PassPoint, recorder: &'f mut Recorder) -> Frame<'f> {
        let View { targets, group, .. } = &*self.view;
        Frame {
            point,
            recorder,
            gbuffer: &targets.gbuffer,
            lit: &targets.lit.view,
            view: group,
            shadow: None,
        }
    }

    pub(super) fn stats(
        &mut self,
        cells: &StreamedCells,
        lists: &DrawLists,
        terrain_draws: u32,
        is_settled: bool,
    ) -> FrameStats {
        let GpuScene { terrain, objects, foliage, .. } = &*self.gpu_scene;
        let (object_triangles, object_draws) = self.view.objects.count(&lists.objects);
        let plants = foliage.as_ref().map(Foliage::usage).unwrap_or_default();
        let meshes = objects.models.pool.usage();
        FrameStats {
            streaming: cells.stats,
            streaming_time: cells.time,
            mesh_bytes: meshes.used,
            mesh_pool_bytes: meshes.held,
            is_settled,
            pipelines_compiled: 0,
            pages: terrain.virtual_texture.as_ref().map(|pages| pages.stats),
            terrain_triangles: lists.patches.triangles(),
            terrain_draws,
            object_triangles,
            object_draws,
            characters: objects.characters.stats(),
            plants_resident: plants.plants,
            plants_considered: lists.plants.considered,
            foliage_bytes: plants.bytes,
            cloud_bytes: self.view.targets.clouds.as_ref().map_or(0, |clouds| clouds.bytes),
        }
    }
}
