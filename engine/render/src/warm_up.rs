//! Compiling pipelines before the frames that need them.

use std::sync::Arc;
use std::time::Duration;

use rainshadow_gpu::{BatchProgress, BlockCompressor, Gpu};
use rainshadow_world::views::characters::CharacterView;
use rainshadow_world::views::effects::EffectView;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::water::WaterView;
use rainshadow_world::{Settings, World};
use wgpu::TextureFormat;

use crate::error::Result;
use crate::frame::SharedPasses;
use crate::frame_data::Output;
use crate::pass::ScreenPipelines;
use crate::scene::GpuScene;
use crate::view::View;
use crate::{atmosphere, clouds, fog, gi, lighting, lightning, particles, post, rain, water};

/// Of colours, of surfaces, of impostors' relief and of masks.
const MIPPED_FORMATS: [TextureFormat; 4] = [
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rg8Unorm,
    TextureFormat::R8Unorm,
];

/// Pipelines being compiled on other threads, from [`Renderer::warm_up`](crate::Renderer::warm_up).
/// They carry on if it is dropped.
#[derive(Clone, Debug)]
pub struct WarmUp(pub(crate) Arc<BatchProgress>);

impl WarmUp {
    /// The share that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.0.share()
    }

    /// Whether a frame would no longer have to wait for it.
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// Waits until it is done, calling `progress` now and then, and last of all with 1.
    pub fn wait(&self, mut progress: impl FnMut(f32)) {
        while let share @ ..1.0 = self.progress() {
            progress(share);
            std::thread::sleep(Duration::from_millis(20));
        }
        progress(1.0);
    }
}

/// The owners of pipelines, and what decides which of them a frame can need.
pub(crate) struct WarmUpInputs<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub view: &'a View,
    pub shared: &'a mut SharedPasses,
    pub screen_pipelines: &'a mut ScreenPipelines,
    pub gpu_scene: &'a mut GpuScene,
}

/// Makes every pipeline that would otherwise wait for its first use.
pub(crate) fn prepare_pipelines(gpu: &Gpu, inputs: WarmUpInputs<'_>) -> Result<()> {
    let WarmUpInputs { world, settings, view, shared, screen_pipelines, gpu_scene } = inputs;
    let has_water = !WaterView::of(world).bodies().is_empty();
    let effects = EffectView::of(world);
    let passes = [atmosphere::AMBIENT]
        .into_iter()
        .chain(rain::PASSES)
        .chain(lightning::PASSES)
        .chain(clouds::passes().filter(|_| settings.clouds))
        .chain(settings.ao.then_some(lighting::GTAO))
        .chain(gi::PASSES.into_iter().filter(|_| settings.gi))
        .chain((settings.fog && settings.volumetric_fog).then_some(fog::FROXELS))
        .chain(settings.reflections.then_some(lighting::SSR))
        .chain(water::PASSES.into_iter().filter(|_| has_water))
        .chain(particles::PASSES.into_iter().filter(|_| effects.has_emitters()))
        .chain(post::passes(settings));
    for pass in passes {
        screen_pipelines.prepare(gpu, &pass)?;
    }
    if settings.gi {
        gi::GiPipelines::get_or_create(&mut shared.gi, gpu)?;
    }
    if view.output != Output::Lit {
        shared.data_views.prepare(gpu, view.output, view.format)?;
    }
    if effects.has_emitters() {
        view.particles.prepare(gpu)?;
    }
    if !effects.debug_batches().is_empty() {
        view.debug_draw.pipeline(gpu, view.format)?;
    }
    for format in MIPPED_FORMATS {
        shared.mips.prepare(gpu, format)?;
    }
    if gpu_scene.is_compressed {
        BlockCompressor::prepare(gpu)?;
    }
    if let Some(pages) = &mut gpu_scene.terrain.virtual_texture {
        pages.prepare_pipelines(gpu)?;
    }
    if ObjectView::of(world).bounds().is_some() {
        gpu_scene.objects.prepare_pipelines(
            gpu,
            CharacterView::of(world).has_any(),
            settings.gi,
        )?;
    }
    gpu_scene.foliage.as_mut().map_or(Ok(()), |foliage| foliage.prepare_pipelines(gpu, settings.gi))
}
