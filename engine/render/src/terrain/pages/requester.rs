//! One view's side of the terrain's virtual texture: its page table, its feedback and its plan.

use std::sync::{Arc, Weak};

use glam::DQuat;
use rainshadow_gpu::{Gpu, Recorder};
use rainshadow_world::Camera;
use rainshadow_world::views::cells::PrefetchRequest;

use super::BakeInputs;
use super::prediction::{FEW_RAYS, MANY_RAYS, PagePredictor, TURNS};
use crate::frame_data::{GeometryVersions, Viewpoint};
use crate::virtual_texture::{
    FeedbackBuffer, FeedbackPass, PagePriority, PageRequest, PageTable, PhysicalCache,
    ResidencyPlan,
};

/// Pages are baked for where the camera will be this many frames on. Feedback is two or three late.
const LOOK_AHEAD_FRAMES: f64 = 7.0;

pub(crate) struct PageRequester {
    /// Of the virtual texture that it asks.
    pub(super) texture_id: u64,
    geometry: GeometryVersions,
    pub table: PageTable,
    pub(super) plan: ResidencyPlan,
    feedback: FeedbackBuffer,
    previous: Option<Viewpoint>,
    /// Rises whenever the picture may want other pages.
    epoch: u64,
    /// Reports from before this epoch are of another place.
    jump_epoch: u64,
    /// The latest report's requests, or the prediction since a jump.
    visible: Vec<PageRequest>,
    visible_epoch: Option<u64>,
    /// What each turn of rays last foresaw, and whose turn that was.
    ahead: [Vec<PageRequest>; TURNS as usize],
    turn: u32,
    /// What each prefetch would see.
    prefetches: Vec<(Weak<PrefetchRequest>, Vec<PageRequest>)>,
    pub(super) sharp_share: Option<f32>,
}

impl PageRequester {
    pub(super) fn new(gpu: &Gpu, texture_id: u64, cache: &PhysicalCache) -> Self {
        Self {
            texture_id,
            geometry: GeometryVersions::default(),
            table: PageTable::new(gpu, cache),
            plan: ResidencyPlan::new(PagePriority::Largest),
            feedback: FeedbackBuffer::new(gpu),
            previous: None,
            epoch: 0,
            jump_epoch: 0,
            visible: Vec::new(),
            visible_epoch: None,
            ahead: Default::default(),
            turn: 0,
            prefetches: Vec::new(),
            sharp_share: None,
        }
    }

    /// Says that something other than the camera has changed what is seen.
    pub fn scene_changed(&mut self) {
        self.epoch += 1;
    }

    /// Notes any change to what may hide the ground. `comes_to_rest` says that the jitter has ended.
    pub fn follow_geometry(&mut self, geometry: GeometryVersions, comes_to_rest: bool) {
        if std::mem::replace(&mut self.geometry, geometry) != geometry || comes_to_rest {
            self.scene_changed();
        }
    }

    /// Whether the plan rests on a report of exactly what is now in view.
    pub(super) fn is_current(&self) -> bool {
        self.visible_epoch == Some(self.epoch)
    }

    pub(super) fn take_feedback(&mut self, cache: &PhysicalCache) {
        if let Some(report) =
            self.feedback.take(&cache.geometry).filter(|report| report.epoch >= self.jump_epoch)
        {
            (self.visible, self.visible_epoch, self.sharp_share) =
                (report.requests, Some(report.epoch), Some(report.sharp_share));
        }
    }

    pub(super) fn requests_of(&self, prefetch: &Arc<PrefetchRequest>) -> Option<&[PageRequest]> {
        let own = self.prefetches.iter().find(|(other, _)| other.as_ptr() == Arc::as_ptr(prefetch));
        own.map(|(_, requests)| &requests[..])
    }

    /// Plans for the view's share of the cache.
    pub(super) fn update_plan(
        &mut self,
        cache: &PhysicalCache,
        texels_per_metre: f64,
        inputs: BakeInputs<'_>,
    ) {
        let BakeInputs { terrain, viewpoint, prefetches, views, .. } = inputs;
        self.take_feedback(cache);
        let has_imagery = terrain.imagery().is_some();
        let (terrain, capacity) = (terrain.surface(), cache.residency.capacity() as usize / views);
        let predictor = PagePredictor { terrain, cache, texels_per_metre, size: viewpoint.size };
        self.prefetches.retain(|(prefetch, _)| prefetch.strong_count() > 0);
        if let Some(prefetch) =
            prefetches.iter().find(|prefetch| self.requests_of(prefetch).is_none())
        {
            // Imagery is at hand only around the present camera, and a page must not be baked blurred.
            let camera = prefetch.camera(&viewpoint.camera);
            let focus = if has_imagery { viewpoint.camera } else { camera }.position;
            let mut requests = predictor.predict(&camera, focus, MANY_RAYS, None);
            requests.dedup();
            self.prefetches.push((Arc::downgrade(prefetch), requests));
        }
        let predict =
            |camera: Camera, turn| predictor.predict(&camera, camera.position, FEW_RAYS, turn);
        let previous = self.previous.replace(*viewpoint);
        let mut predicted =
            Vec::from_iter(self.prefetches.iter().flat_map(|(_, all)| all).copied());
        if previous != Some(*viewpoint) {
            self.epoch += 1;
            match previous.filter(|previous| !viewpoint.has_jumped_from(previous, terrain)) {
                Some(previous) => {
                    let camera = extrapolate(&previous.camera, &viewpoint.camera);
                    self.turn = (self.turn + 1) % TURNS;
                    self.ahead[self.turn as usize] = predict(camera, Some(self.turn));
                    predicted.extend(self.ahead.iter().flatten());
                }
                None => {
                    (self.visible, self.jump_epoch) = (predict(viewpoint.camera, None), self.epoch);
                    self.ahead = Default::default();
                }
            }
        }
        let is_moving = !self.is_current();
        self.plan.update(
            &cache.geometry,
            &cache.coarsest_pages(),
            capacity,
            &self.visible,
            &predicted,
            is_moving,
        );
    }

    pub fn record_feedback(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        pass: &FeedbackPass,
        requests: &wgpu::TextureView,
    ) {
        self.feedback.record(gpu, recorder, pass, requests, self.table.focus_page, self.epoch);
    }
}

fn extrapolate(before: &Camera, now: &Camera) -> Camera {
    let turn = now.orientation * before.orientation.inverse();
    let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
    let mut ahead = *now;
    ahead.position += (now.position - before.position) * LOOK_AHEAD_FRAMES;
    ahead.orientation =
        DQuat::from_scaled_axis((turn * LOOK_AHEAD_FRAMES).clamp_length_max(1.0)) * now.orientation;
    ahead
}
