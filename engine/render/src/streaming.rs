//! A frame's dealings with the streamer: saying what it sees, uploading what has arrived, and
//! taking what to draw.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rainshadow_world::internal::{Shown, Sight, Visit, scene};
use rainshadow_world::{StreamingStats, World};

use crate::error::Result;
use crate::gpu::Gpu;
use crate::stage::Stage;
use crate::temporal::USUAL_FRAME_SECONDS;
use crate::view::View;
use crate::viewpoint::Viewpoint;

/// How long a proxy and what it stands for take to change over.
const FADE_SECONDS: f64 = 0.35;
/// While nothing moves no hitch can show, so uploads may take this many times as long.
const RESTING_PATIENCE: u32 = 16;

/// The streamed content of one frame.
pub(crate) struct Cells {
    pub shown: Vec<Shown>,
    /// These change with what is shown: at all, as a caster, and by a switch of layers.
    pub picture_version: u64,
    pub caster_version: u64,
    pub layer_version: u64,
    pub is_settled: bool,
    pub visits: Vec<Arc<Visit>>,
    /// All that has been loaded is on the GPU.
    pub is_uploaded: bool,
    pub stats: StreamingStats,
    pub time: Duration,
}

pub(crate) fn follow(
    gpu: &Gpu,
    stage: &mut Stage,
    view: &mut View,
    world: &World,
    viewpoint: &Viewpoint,
) -> Result<Cells> {
    let (begun, terrain, mut streamer) = (Instant::now(), world.terrain(), scene(world).streamer());
    let spent_before = streamer.spent;
    let earlier = view.timeline.last().filter(|earlier| earlier.stage == stage.id);
    // The seconds since the last frame, or `None` if there is no motion to be smooth in.
    let step = earlier
        .filter(|then| !viewpoint.has_jumped_from(&then.viewpoint, terrain))
        .and_then(|then| {
            let elapsed =
                Some(world.clock().as_secs_f64() - then.moment.clock).filter(|step| *step > 0.0);
            elapsed.or((then.viewpoint.camera != viewpoint.camera).then_some(USUAL_FRAME_SECONDS))
        });
    let rests = step.is_none()
        && earlier.is_none_or(|then| {
            then.viewpoint.camera == viewpoint.camera && then.versions[0] == scene(world).revision()
        });

    let sight = Sight::new(&viewpoint.camera, viewpoint.size, terrain);
    streamer.look(&view.identity, sight);
    let deadline = if earlier.is_none() && streamer.is_small() {
        streamer.wait(terrain);
        None
    } else {
        streamer.update(terrain);
        Some(begun + streamer.frame_time() * if rests { RESTING_PATIENCE } else { 1 })
    };
    let models = &mut stage.objects.models;
    models.release_unused(gpu);
    let is_uploaded = models.stream(gpu, streamer.drawables(), deadline)?;
    let fade = step.map_or(1.0, |step| (step / FADE_SECONDS) as f32);
    let shown = streamer.cut(&mut view.cut, sight, fade, |drawable| models.has(drawable));

    if let Some(pages) = &mut stage.pages
        && stage.cell_revision != streamer.changes.revision()
    {
        let changes =
            streamer.changes.since(stage.cell_revision).map(|all| Vec::from_iter(all.copied()));
        pages.invalidate(changes.as_deref());
        stage.decals.release_unused();
    }
    (stage.cell_revision, streamer.spent) = (streamer.changes.revision(), Duration::ZERO);
    Ok(Cells {
        shown,
        picture_version: view.cut.picture_version.wrapping_add(stage.cell_revision),
        caster_version: view.cut.caster_version,
        layer_version: view.cut.layer_version,
        is_settled: streamer.stats.is_settled && is_uploaded && view.cut.is_settled,
        visits: streamer.visits().collect(),
        is_uploaded,
        stats: streamer.stats,
        time: spent_before + begun.elapsed(),
    })
}

impl Cells {
    /// Tells the prefetches that are ready so. `has_pages` answers for the ground.
    pub fn answer_visits(&self, has_pages: impl Fn(&Arc<Visit>) -> bool) {
        for visit in self.visits.iter().filter(|visit| !visit.is_ready.load(Ordering::Relaxed)) {
            let is_here = self.is_uploaded && visit.is_loaded.load(Ordering::Relaxed);
            visit.is_ready.fetch_or(is_here && has_pages(visit), Ordering::Relaxed);
        }
    }
}
