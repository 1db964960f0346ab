//! Shadow caching, for any depth map. Still casters are drawn once, and again only in the regions
//! where they change. While there are movers, the still casters are kept in a second map, and each
//! frame copies that and draws the movers over it.

use rainshadow_core::geometry::Bounds;
use rainshadow_gpu::Gpu;

use super::maps::DepthLayer;
use super::projection::DepthProjection;
use super::receivers::Receivers;
use super::region::TexelRegion;
use super::steps::{DepthClear, DepthDraw, DepthMapDesc, DepthSteps};
use crate::frame_data::{Casters, Mobility, Roles};

/// The second map is freed after this many frames without a mover.
const IDLE_FRAMES: u32 = 120;

/// A map with movers over its still casters.
pub(super) struct OverlaidMap {
    /// The one that is sampled.
    live: DepthLayer,
    /// The still casters alone. Without it, the live map holds nothing else.
    kept: Option<DepthLayer>,
    /// The kept map is sampled too, and so is never freed.
    is_kept_for_good: bool,
    has_movers: bool,
    /// The kept map has changed since it was copied.
    is_behind: bool,
    idle_frames: u32,
}

impl OverlaidMap {
    pub fn new(live: DepthLayer, kept: Option<DepthLayer>) -> Self {
        let is_kept_for_good = kept.is_some();
        Self { live, kept, is_kept_for_good, has_movers: false, is_behind: false, idle_frames: 0 }
    }

    pub fn twin(&self, gpu: &Gpu) -> DepthLayer {
        self.live.twin(gpu)
    }

    pub fn redraw(&mut self, desc: DepthMapDesc, region: TexelRegion, steps: &mut DepthSteps) {
        steps.draw(DepthDraw::still(self.kept.as_ref().unwrap_or(&self.live), desc, region));
        self.is_behind = self.kept.is_some();
    }

    /// Redraws the regions that `changes` touch, and returns whether there were any.
    pub fn patch(
        &mut self,
        desc: DepthMapDesc,
        changes: &[Bounds],
        steps: &mut DepthSteps,
    ) -> bool {
        let regions = touched_regions(&desc.projection, changes);
        regions.iter().for_each(|region| self.redraw(desc, *region, steps));
        !regions.is_empty()
    }

    /// Takes its still casters from `spare`, whose contents are then of no use.
    pub fn adopt(&mut self, spare: &mut DepthLayer, steps: &mut DepthSteps) {
        match &mut self.kept {
            Some(kept) => std::mem::swap(kept, spare),
            None => steps.copy(spare, &self.live),
        }
        self.is_behind = self.kept.is_some();
    }

    /// Makes the second map ahead of need. Making several in the frame in which things start to move
    /// would be a hitch.
    pub fn expect_movers(&mut self, gpu: &Gpu, steps: &mut DepthSteps) {
        self.idle_frames = 0;
        if self.kept.is_none() {
            steps.copy(&self.live, self.kept.insert(self.live.twin(gpu)));
        }
    }

    /// Call it last in each frame. `movers` is the region in which any are to be drawn.
    pub fn overlay(
        &mut self,
        gpu: &Gpu,
        desc: DepthMapDesc,
        movers: Option<(TexelRegion, Option<Receivers>)>,
        has_changed: bool,
        steps: &mut DepthSteps,
    ) {
        self.idle_frames = if movers.is_some() { 0 } else { self.idle_frames.saturating_add(1) };
        if self.has_movers && movers.is_some() && !has_changed && !self.is_behind {
            return;
        }
        match &self.kept {
            Some(kept) if self.has_movers || self.is_behind => steps.copy(kept, &self.live),
            None if movers.is_some() => {
                steps.copy(&self.live, self.kept.insert(self.live.twin(gpu)))
            }
            _ => {}
        }
        (self.has_movers, self.is_behind) = (movers.is_some(), false);
        if let Some((region, receivers)) = movers {
            let (mobility, clear) = (Mobility::Moving, DepthClear::Nothing);
            steps.draw(DepthDraw {
                target: self.live.clone(),
                desc,
                region,
                mobility,
                clear,
                receivers,
            });
        }
        self.kept.take_if(|_| self.idle_frames > IDLE_FRAMES && !self.is_kept_for_good);
    }

    /// For a map that is out of use, and will be redrawn before it is used again.
    pub fn release(&mut self) {
        (self.kept, self.has_movers, self.is_behind) = (None, false, false);
    }
}

pub(super) fn touched_regions(
    projection: &DepthProjection,
    changes: &[Bounds],
) -> Vec<TexelRegion> {
    TexelRegion::merge(changes.iter().filter_map(|bounds| projection.region_of(*bounds)))
}

/// A map that is small enough to be redrawn within a frame whenever its projection changes.
pub(crate) struct DepthCache {
    map: OverlaidMap,
    /// What it shows, and of which versions of the casters.
    shown: Option<(DepthMapDesc, [u64; 2])>,
    /// How much of the log of changes has been taken in.
    revision: u64,
}

impl DepthCache {
    /// With `kept`, the still casters alone can be sampled there.
    pub fn new(live: DepthLayer, kept: Option<DepthLayer>) -> Self {
        Self { map: OverlaidMap::new(live, kept), shown: None, revision: 0 }
    }

    /// Brings the still casters up to date. It returns the projection that they are drawn with, which
    /// may differ from the wanted one in its depths.
    pub fn update_still(
        &mut self,
        wanted: DepthMapDesc,
        casters: Casters<'_>,
        steps: &mut DepthSteps,
    ) -> DepthProjection {
        let versions = [casters.version, casters.streamed_version];
        let serves = |(old, old_versions): &(DepthMapDesc, _)| {
            let is_near_enough = old.projection.can_stand_for(&wanted.projection);
            *old_versions == versions && (*old == wanted || is_near_enough && !casters.is_at_rest)
        };
        let changes = casters.take_changes(&mut self.revision, wanted.kind);
        if let (Some((old, _)), Some(changes)) = (self.shown.filter(serves), changes) {
            self.map.patch(old, &changes, steps);
            return old.projection;
        }
        self.map.redraw(wanted, wanted.projection.whole(), steps);
        self.shown = Some((wanted, versions));
        wanted.projection
    }

    /// The same, with the movers over them.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        wanted: DepthMapDesc,
        casters: Casters<'_>,
        steps: &mut DepthSteps,
    ) -> DepthProjection {
        let projection = self.update_still(wanted, casters, steps);
        let mut movers = casters.movers.with_role(Roles::of(wanted.kind, Mobility::Moving));
        let has_movers = movers.any(|bounds| projection.region_of(bounds).is_some());
        let (desc, region) = (DepthMapDesc { projection, ..wanted }, projection.whole());
        self.map.overlay(
            gpu,
            desc,
            has_movers.then_some((region, None)),
            casters.has_changed,
            steps,
        );
        projection
    }
}
