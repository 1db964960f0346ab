//! The host's way in.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Weak};

use rainshadow_gpu::{Gpu, GpuTimer, TextureDesc};
use rainshadow_world::{Camera, Settings, World};

use crate::error::{Error, Result, checked};
use crate::frame::{FrameContext, FrameInputs, SharedPasses};
use crate::frame_data::{Environment, Output, Viewpoint, unique_id};
use crate::host::{Frame, PassLayout, PassPoint};
use crate::pass::ScreenPipelines;
use crate::pipeline_cache::PipelineCacheFile;
use crate::pools::MemoryBlock;
use crate::post::PageMap;
use crate::scene::{GpuScene, uses_block_compression};
use crate::shaders::SHADER_CONSTANTS;
use crate::stats::{FrameStats, Measurements};
use crate::terrain::TerrainVirtualTexture;
use crate::view::{View, ViewTargets};
use crate::warm_up::{WarmUp, WarmUpInputs, prepare_pipelines};

/// A view keeps its share of the page cache until it is dropped, or this many frames have been
/// drawn without it.
const VIEW_MEMORY: usize = 16;
/// Far more frames than the largest cache takes to fill at one page a frame.
const MAX_SETTLING_FRAMES: u32 = 100_000;
/// The shaders that make the mips and blocks of textures as they are uploaded.
const UPLOADERS: [&str; 2] = ["common/downsample.wgsl", "common/compress.wgsl"];

/// What to ask an adapter for. All of it is optional: the renderer also runs on wgpu's defaults.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Requirements {
    /// Block compression, control of depth clipping, timestamp queries and pipeline caches, where the
    /// adapter has them.
    pub features: wgpu::Features,
    /// The defaults, with the adapter's largest textures.
    pub limits: wgpu::Limits,
}

impl Requirements {
    /// A descriptor that asks for these and nothing else.
    pub fn device_descriptor(&self) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            required_features: self.features,
            required_limits: self.limits.clone(),
            ..Default::default()
        }
    }
}

/// Draws worlds on the host's device. It holds one world's textures and pages at a time, so keep a
/// renderer for each world that is drawn in turn.
pub struct Renderer {
    id: u64,
    gpu: Gpu,
    settings: Settings,
    shared: SharedPasses,
    screen_pipelines: ScreenPipelines,
    pipeline_cache: Option<Arc<PipelineCacheFile>>,
    gpu_scene: Option<GpuScene>,
    /// The views of the latest frames.
    recent_views: VecDeque<Weak<()>>,
}

impl Renderer {
    /// The features and limits that the renderer would make use of on `adapter`.
    pub fn requirements(adapter: &wgpu::Adapter) -> Requirements {
        let wanted = wgpu::Features::TEXTURE_COMPRESSION_BC
            | wgpu::Features::DEPTH_CLIP_CONTROL
            | wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::PIPELINE_CACHE;
        Requirements {
            features: adapter.features() & wanted,
            limits: wgpu::Limits::default().using_resolution(adapter.limits()),
        }
    }

    /// Makes a renderer. A world file's own settings are [`World::settings`].
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self> {
        settings.validate()?;
        let gpu = Gpu::new(device, queue, SHADER_CONSTANTS);
        uses_block_compression(&gpu, settings.vt.compression)?;
        let mut screen_pipelines = ScreenPipelines::default();
        let shared = checked(device, || {
            gpu.defer_pipelines(|| SharedPasses::new(&gpu, &mut screen_pipelines))
        })?;
        Ok(Self {
            id: unique_id(),
            gpu,
            settings,
            shared,
            screen_pipelines,
            pipeline_cache: None,
            gpu_scene: None,
            recent_views: VecDeque::new(),
        })
    }

    /// The settings that it draws with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Draws with other settings from the next frame on, in every view. Only what a setting touches is
    /// rebuilt: `docs/embedding.md` lists what that is. On an error nothing changes.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.validate()?;
        uses_block_compression(&self.gpu, settings.vt.compression)?;
        self.settings = settings;
        Ok(())
    }

    /// Makes a view that draws into targets of `size` and `format`.
    pub fn create_view(&mut self, size: [u32; 2], format: wgpu::TextureFormat) -> Result<View> {
        let gpu = &self.gpu;
        let targets = ViewTargets::new(gpu, size)?;
        checked(&gpu.device, || {
            self.shared.presenter.prepare(gpu, format)?;
            Ok(View::new(gpu, self.id, targets, format, &self.shared.atmosphere, &self.settings))
        })
    }

    /// Changes the size of a view's targets. On an error it keeps its old size.
    pub fn resize_view(&self, view: &mut View, size: [u32; 2]) -> Result<()> {
        self.check_view(view)?;
        if size != view.size() {
            self.replace_targets(view, size)?;
            view.size = size;
        }
        Ok(())
    }

    fn replace_targets(&self, view: &mut View, size: [u32; 2]) -> Result<()> {
        (view.targets, view.temporal) = (ViewTargets::new(&self.gpu, size)?, Default::default());
        self.gpu.bind_group_cache().clear();
        Ok(())
    }

    /// Views of data are never upscaled, as their values must not be mixed.
    fn follow_scale(&self, view: &mut View) -> Result<()> {
        let upscales = self.settings.taa && view.output == Output::Lit;
        if let Some(allowed) =
            self.settings.frame_time.filter(|_| upscales && view.temporal.is_live())
        {
            self.collect_times(wgpu::PollType::Poll)?;
            if let Some(time) = view.pass_times.take_new_total() {
                view.governor.record(time, allowed);
            }
        }
        let size =
            if upscales { view.governor.drawn_size(view.size, &self.settings) } else { view.size };
        if size == view.targets.size { Ok(()) } else { self.replace_targets(view, size) }
    }

    /// Makes a target for `view` that can be sampled, copied from and read back.
    pub fn create_target(&self, view: &View) -> Result<wgpu::TextureView> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        checked(&self.gpu.device, || {
            Ok(self.gpu.texture_view("target", TextureDesc::new(view.size(), view.format(), usage)))
        })
    }

    /// Keeps compiled pipelines in a file in `folder`, so that the next run starts sooner. Call it
    /// once, before [`Self::create_view`]. It does nothing unless the device has
    /// [`wgpu::Features::PIPELINE_CACHE`], and a file that is damaged or cannot be written is no error.
    pub fn cache_pipelines(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        self.pipeline_cache = PipelineCacheFile::open(&self.gpu, folder.as_ref())?.map(Arc::new);
        Ok(())
    }

    /// Uploads the terrain, and starts compiling on other threads every pipeline that `view` can need
    /// for `world`, anywhere and in any weather. Without it, each is compiled by the first frame that
    /// needs it. The next frame waits for any that are not done, and returns their errors.
    ///
    /// Call it again after changing the settings or the view's output, or giving the world another
    /// terrain, other species, or its first objects, water, emitter or debug shape. It compiles only what is missing.
    pub fn warm_up(&mut self, world: &World, view: &View) -> Result<WarmUp> {
        self.check_view(view)?;
        let Self { gpu, settings, shared, screen_pipelines, gpu_scene: kept, .. } = self;
        gpu.shaders().wait_for_started(&gpu.device);
        let describe = || {
            let mut resumed =
                GpuScene::resume(kept.take(), gpu, &mut shared.mips, world, settings)?;
            let gpu_scene = &mut resumed;
            let inputs =
                WarmUpInputs { world, settings, view, shared, screen_pipelines, gpu_scene };
            prepare_pipelines(gpu, inputs).map(|()| resumed)
        };
        *kept = Some(checked(&gpu.device, || gpu.defer_pipelines(describe))?);
        let file = self.pipeline_cache.clone();
        let save = move || file.iter().for_each(|file| file.save());
        Ok(WarmUp(gpu.shaders().start_queued(&gpu.device, save)))
    }

    /// Draws one frame into `target` and submits it. It does not wait for the GPU, so the ground
    /// sharpens and cells arrive over the frames that follow a jump.
    pub fn render(
        &mut self,
        world: &World,
        view: &mut View,
        camera: &Camera,
        target: &wgpu::TextureView,
    ) -> Result<FrameStats> {
        self.render_with(world, view, camera, target, |_| {})
    }

    /// [`Self::render`], calling `passes` at each [`PassPoint`] so that it can record its own.
    pub fn render_with(
        &mut self,
        world: &World,
        view: &mut View,
        camera: &Camera,
        target: &wgpu::TextureView,
        mut passes: impl FnMut(&mut Frame<'_>),
    ) -> Result<FrameStats> {
        profiling::function_scope!();
        camera.validate()?;
        self.check_view(view)?;
        view.check_target(target)?;
        self.follow_scale(view)?;
        let gpu = &self.gpu;
        gpu.poll(wgpu::PollType::Poll)?;
        let built_before = gpu.shaders().built_in_place();
        gpu.shaders().finish_queued(&gpu.device)?;
        gpu.shaders().poll(&gpu.device);
        let rebuilt = gpu.shaders().take_rebuilt();
        self.gpu_scene.take_if(|_| UPLOADERS.iter().any(|file| rebuilt.contains(file)));

        if self.recent_views.iter().any(|identity| identity.strong_count() == 0) {
            self.recent_views.retain(|identity| identity.strong_count() > 0);
            // They would keep a dropped view's targets alive.
            gpu.bind_group_cache().clear();
        }
        self.recent_views.truncate(VIEW_MEMORY - 1);
        self.recent_views.push_front(Arc::downgrade(&view.identity));
        let views = BTreeSet::from_iter(self.recent_views.iter().map(Weak::as_ptr)).len();
        gpu.bind_group_cache().next_frame(views);
        let viewpoint = Viewpoint {
            shown_size: view.size,
            ..Viewpoint::new(camera, view.drawn_size(), world.bounds())
        };

        // A frame that fails may leave pages mapped but not baked, so its scene is not kept.
        let (kept, settings) = (self.gpu_scene.take(), &self.settings);
        let (gpu_scene, stats) = checked(&gpu.device, || {
            if view.follow_settings(gpu, settings) {
                // They would keep what has just been dropped alive.
                gpu.bind_group_cache().clear();
            }
            let mut gpu_scene =
                GpuScene::resume(kept, gpu, &mut self.shared.mips, world, settings)?;
            if !rebuilt.is_empty() {
                gpu_scene.spoil_depth_maps();
            }
            let environment = Environment::new(world, view.viewer, settings);
            let inputs = &FrameInputs { world, settings, viewpoint, environment, views, target };
            let frame = FrameContext {
                gpu,
                shared: &mut self.shared,
                gpu_scene: &mut gpu_scene,
                view,
                inputs,
            };
            let stats = frame.draw(&mut self.screen_pipelines, &mut passes)?;
            Ok((gpu_scene, stats))
        })
        .inspect_err(|_| {
            view.forget_history();
            self.shared.timer.iter().for_each(GpuTimer::forget);
            gpu.bind_group_cache().clear();
            self.shared.cloud_noise = None;
        })?;
        self.gpu_scene = Some(gpu_scene);
        Ok(FrameStats {
            pipelines_compiled: gpu.shaders().built_in_place() - built_before,
            ..stats
        })
    }

    /// Draws frames, waiting for each, until the picture is final. It is for stills and tests.
    pub fn render_settled(
        &mut self,
        world: &World,
        view: &mut View,
        camera: &Camera,
        target: &wgpu::TextureView,
    ) -> Result<FrameStats> {
        for _ in 0..MAX_SETTLING_FRAMES {
            // A still must not depend on the machine's speed.
            view.governor = Default::default();
            view.temporal.hurry();
            let stats = self.render(world, view, camera, target)?;
            self.gpu.wait()?;
            if stats.is_settled {
                return Ok(stats);
            }
            world.wait_for_cells();
        }
        Err(Error::Gpu(format!("the picture did not settle in {MAX_SETTLING_FRAMES} frames")))
    }

    /// Waits until the GPU has finished, and returns what it reported of the view's last frame.
    pub fn measure(&self, view: &mut View) -> Result<Measurements> {
        self.measure_after(wgpu::PollType::wait_indefinitely(), view)
    }

    /// The same without waiting, and so of a few frames before the last.
    pub fn latest_measurements(&self, view: &mut View) -> Result<Measurements> {
        self.measure_after(wgpu::PollType::Poll, view)
    }

    fn collect_times(&self, poll: wgpu::PollType) -> Result<()> {
        self.gpu.poll(poll.clone())?;
        if let Some(timer) = &self.shared.timer {
            if checked(&self.gpu.device, || Ok(timer.flush(&self.gpu)))? {
                self.gpu.poll(poll)?;
            }
            timer.collect(&self.gpu);
        }
        Ok(())
    }

    fn measure_after(&self, poll: wgpu::PollType, view: &mut View) -> Result<Measurements> {
        self.check_view(view)?;
        self.collect_times(poll)?;
        let pages = self
            .gpu_scene
            .as_ref()
            .and_then(|gpu_scene| gpu_scene.terrain.virtual_texture.as_ref());
        let sharp_share = pages
            .zip(view.page_requester.as_mut())
            .and_then(|(pages, page_requester)| pages.sharp_share(page_requester));
        Ok(Measurements { passes: view.pass_times.latest(), sharp_share })
    }

    /// Waits for the GPU and returns a target's pixels, row by row with no padding. Its texture
    /// must allow `COPY_SRC`.
    pub fn read_pixels(&self, target: &wgpu::TextureView) -> Result<Vec<u8>> {
        checked(&self.gpu.device, || Ok(self.gpu.read_texture(target.texture())?))
    }

    /// What a pipeline needs to draw at `point`.
    pub fn pass_layout(&self, point: PassPoint) -> PassLayout {
        PassLayout::new(&self.gpu, point)
    }

    /// Compiles WGSL that may import from `rainshadow::host`.
    pub fn create_shader_module(&self, source: &str) -> Result<wgpu::ShaderModule> {
        Ok(self.gpu.shaders().host_module(&self.gpu.device, source, &[])?)
    }

    /// Draws a picture of the terrain's virtual texture, as `view` last saw it, over all of `target`.
    /// It returns false, and draws nothing, if the view has drawn no pages.
    pub fn draw_page_map(
        &mut self,
        view: &View,
        map: PageMap,
        target: &wgpu::TextureView,
    ) -> Result<bool> {
        self.check_view(view)?;
        let Some(page_requester) = &view.page_requester else { return Ok(false) };
        let (gpu, maps) = (&self.gpu, &mut self.shared.page_maps);
        checked(&gpu.device, || maps.draw(gpu, map, &page_requester.table, target).map(|()| true))
    }

    /// The blocks of its pools of meshes and plants, with the owner of each range. It looks at every
    /// allocation, so it is for a tool, and not for every frame of a game.
    pub fn memory_blocks(&self, world: &World) -> Vec<MemoryBlock> {
        let Some(scene) = &self.gpu_scene else { return Vec::new() };
        let names = rainshadow_world::views::editing::EditableWorld::model_names(world);
        let name = |model: &rainshadow_world::Model| {
            names.get(&std::sync::Arc::as_ptr(model.data()).addr()).cloned()
        };
        let plants = scene.foliage.iter().flat_map(|foliage| foliage.blocks());
        scene.objects.models.blocks("meshes", name).into_iter().chain(plants).collect()
    }

    /// Empties the page cache. Nothing is lost, as every page can be baked again.
    pub fn flush_pages(&mut self) {
        self.gpu_scene
            .iter_mut()
            .flat_map(|gpu_scene| &mut gpu_scene.terrain.virtual_texture)
            .for_each(TerrainVirtualTexture::flush);
    }

    /// Takes WGSL from `folder`, laid out as the project's `shaders/`, and reloads it whenever it
    /// changes. Files that it lacks stay as built in, and one that matches no shader is logged. So is
    /// a shader with an error, whose last good version stays in use. It needs the `hot-reload` feature.
    pub fn watch_shaders(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        Ok(self.gpu.shaders().watch(&self.gpu.device, folder.as_ref())?)
    }

    /// Why a watched shader is not in use, with its file, line and source.
    pub fn shader_error(&self) -> Option<String> {
        self.gpu.shaders().error()
    }

    fn check_view(&self, view: &View) -> Result<()> {
        if view.renderer == self.id {
            Ok(())
        } else {
            Err(Error::Invalid("the view belongs to another renderer".into()))
        }
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("settings", &self.settings).finish_non_exhaustive()
    }
}
