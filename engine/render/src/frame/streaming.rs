//! A frame's dealings with the streamer: saying what it sees, uploading what has arrived, and
//! taking the HLOD cut to draw.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rainshadow_gpu::Gpu;
use rainshadow_world::views::cells::{CellView, PrefetchRequest, StreamingCamera, VisibleCell};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{StreamingStats, World};

use crate::error::Result;
use crate::frame_data::{FrameKey, FrameMotion, USUAL_FRAME_SECONDS};
use crate::objects::{ObjectRenderer, TableInputs};
use crate::scene::GpuScene;
use crate::view::View;

/// How long an HLOD proxy and what it stands for take to change over.
const FADE_SECONDS: f64 = 0.35;
/// While nothing moves no hitch can show, so uploads may take this many times as long.
const RESTING_BUDGET_FACTOR: u32 = 16;

/// The streamed content of one frame.
pub(super) struct StreamedCells {
    /// The HLOD cut.
    pub shown: Vec<VisibleCell>,
    /// These change with what is shown: at all, as a caster, and by a switch of layers.
    pub picture_version: u64,
    pub caster_version: u64,
    pub layer_version: u64,
    pub is_settled: bool,
    pub prefetches: Vec<Arc<PrefetchRequest>>,
    /// All that has been loaded is on the GPU.
    pub is_uploaded: bool,
    pub stats: StreamingStats,
    pub time: Duration,
}

pub(super) fn stream_cells(
    gpu: &Gpu,
    gpu_scene: &mut GpuScene,
    view: &mut View,
    world: &World,
    (key, motion): (&FrameKey, FrameMotion),
) -> Result<StreamedCells> {
    profiling::function_scope!();
    let FrameKey { viewpoint, environment, .. } = key;
    let previous = view.temporal.last().filter(|previous| previous.gpu_scene == gpu_scene.id);
    let (objects, terrain) = (ObjectView::of(world), world.terrain());
    let may_wait = previous.is_none() && CellView::lock(world).is_small();
    let ObjectRenderer { table, models, characters, .. } = &mut gpu_scene.objects;
    table.follow(
        TableInputs { gpu, objects, models, clock: environment.clock, may_wait },
        &mut gpu_scene.caster_log,
    )?;

    let (begun, mut streamer) = (Instant::now(), CellView::lock(world));
    let spent_before = streamer.take_time_spent();
    // The seconds since the last frame, or `None` if there is no motion to be smooth in.
    let step = previous.filter(|_| !motion.is_cut && !motion.is_at_rest).map(|then| {
        let has_moved = then.viewpoint.camera != viewpoint.camera;
        let elapsed = environment.clock - then.environment.clock;
        if elapsed <= 0.0 && has_moved { USUAL_FRAME_SECONDS } else { elapsed.max(0.0) }
    });
    let rests = previous.is_none() || motion.is_at_rest;

    let streaming_view = StreamingCamera::new(&viewpoint.camera, viewpoint.shown_size, terrain);
    streamer.look(&view.identity, streaming_view);
    let deadline = if may_wait {
        streamer.wait();
        None
    } else {
        streamer.update();
        Some(begun + streamer.frame_time() * if rests { RESTING_BUDGET_FACTOR } else { 1 })
    };
    models.release_unused(gpu);
    let wanted = table.wanted(objects.drawn()).chain(characters.wanted());
    let is_uploaded = models.stream(gpu, wanted.chain(streamer.drawables()), deadline)?;
    characters.begin_frame(gpu, models, may_wait);
    let fade = step.map_or(1.0, |step| (step / FADE_SECONDS) as f32);
    let shown =
        streamer.cut(&mut view.hlod_cut, streaming_view, fade, |drawable| models.has(drawable));

    if let Some(pages) = &mut gpu_scene.terrain.virtual_texture
        && gpu_scene.cell_revision != streamer.changes().revision()
    {
        let changes = streamer
            .changes()
            .since(gpu_scene.cell_revision)
            .map(|all| Vec::from_iter(all.copied()));
        pages.invalidate(changes.as_deref());
    }
    gpu_scene.cell_revision = streamer.changes().revision();
    // This frame's own updates are within its time already.
    streamer.take_time_spent();
    Ok(StreamedCells {
        shown,
        picture_version: view
            .hlod_cut
            .picture_version
            .wrapping_add(gpu_scene.cell_revision + u64::from(table.stamp) + characters.version),
        caster_version: view.hlod_cut.caster_version,
        layer_version: view.hlod_cut.layer_version,
        is_settled: streamer.stats().is_settled
            && is_uploaded
            && table.is_complete()
            && view.hlod_cut.is_settled,
        prefetches: streamer.prefetches().collect(),
        is_uploaded,
        stats: streamer.stats(),
        time: spent_before + begun.elapsed(),
    })
}

impl StreamedCells {
    /// Tells the prefetches that are ready so. `has_pages` answers for the ground.
    pub fn answer_prefetches(&self, has_pages: impl Fn(&Arc<PrefetchRequest>) -> bool) {
        for prefetch in
            self.prefetches.iter().filter(|prefetch| !prefetch.is_ready.load(Ordering::Relaxed))
        {
            let is_here = self.is_uploaded && prefetch.is_loaded.load(Ordering::Relaxed);
            prefetch.is_ready.fetch_or(is_here && has_pages(prefetch), Ordering::Relaxed);
        }
    }
}
