//! One view's side of the terrain's virtual texture: its page table, and what it wants.

use std::sync::{Arc, Weak};

use glam::DQuat;
use rainshadow_world::Camera;
use rainshadow_world::internal::{Scene, Visit};

use super::prediction::{FEW_RAYS, MANY_RAYS, TURNS, predict};
use crate::gpu::{Gpu, Recorder};
use crate::viewpoint::Viewpoint;
use crate::virtual_texture::{Feedback, FeedbackPass, Order, PageCache, PageTable, Plan, Request};

/// Pages are baked for where the camera will be this many frames on. Feedback is two or three late.
const LOOK_AHEAD_FRAMES: f64 = 7.0;

pub(crate) struct Viewer {
    pub table: PageTable,
    pub(super) plan: Plan,
    feedback: Feedback,
    previous: Option<Viewpoint>,
    /// Rises whenever the picture may want other pages.
    epoch: u64,
    /// Reports from before this epoch are of another place.
    jump_epoch: u64,
    /// The latest report's requests, or the prediction since a jump.
    seen: Vec<Request>,
    seen_epoch: Option<u64>,
    /// What each turn of rays last foresaw, and whose turn that was.
    ahead: [Vec<Request>; TURNS as usize],
    turn: u32,
    /// What each prefetch would see.
    visits: Vec<(Weak<Visit>, Vec<Request>)>,
    pub sharp_share: Option<f32>,
}

impl Viewer {
    pub(super) fn new(gpu: &Gpu, cache: &PageCache) -> Self {
        Self {
            table: PageTable::new(gpu, cache),
            plan: Plan::new(Order::Largest),
            feedback: Feedback::new(gpu),
            previous: None,
            epoch: 0,
            jump_epoch: 0,
            seen: Vec::new(),
            seen_epoch: None,
            ahead: Default::default(),
            turn: 0,
            visits: Vec::new(),
            sharp_share: None,
        }
    }

    /// Says that something other than the camera has changed what is seen.
    pub fn scene_changed(&mut self) {
        self.epoch += 1;
    }

    /// Whether the plan rests on a report of exactly what is now in view.
    pub(super) fn is_current(&self) -> bool {
        self.seen_epoch == Some(self.epoch)
    }

    pub(super) fn take_feedback(&mut self, cache: &PageCache) {
        if let Some(report) =
            self.feedback.take(&cache.geometry).filter(|report| report.epoch >= self.jump_epoch)
        {
            (self.seen, self.seen_epoch, self.sharp_share) =
                (report.requests, Some(report.epoch), Some(report.sharp_share));
        }
    }

    pub(super) fn requests_of(&self, visit: &Arc<Visit>) -> Option<&[Request]> {
        let own = self.visits.iter().find(|(other, _)| other.as_ptr() == Arc::as_ptr(visit));
        own.map(|(_, requests)| &requests[..])
    }

    /// Plans for `capacity` pages of the cache.
    pub(super) fn update_plan(
        &mut self,
        cache: &PageCache,
        capacity: usize,
        scene: &Scene,
        texels_per_metre: f64,
        (viewpoint, visits): (&Viewpoint, &[Arc<Visit>]),
    ) {
        self.take_feedback(cache);
        let terrain = &scene.terrain;
        let guess = |camera: &Camera, focus, rays| {
            predict(terrain, (cache, texels_per_metre), (camera, viewpoint.size), focus, rays)
        };
        self.visits.retain(|(visit, _)| visit.strong_count() > 0);
        if let Some(visit) = visits.iter().find(|visit| self.requests_of(visit).is_none()) {
            // Imagery is at hand only around the present camera, and a page must not be baked blurred.
            let camera = visit.camera(&viewpoint.camera);
            let focus = if scene.imagery.is_some() { viewpoint.camera } else { camera }.position;
            let mut requests = guess(&camera, focus, (MANY_RAYS, None));
            requests.dedup();
            self.visits.push((Arc::downgrade(visit), requests));
        }
        let predict = |camera: Camera, turn| guess(&camera, camera.position, (FEW_RAYS, turn));
        let previous = self.previous.replace(*viewpoint);
        let mut foreseen = Vec::from_iter(self.visits.iter().flat_map(|(_, all)| all).copied());
        if previous != Some(*viewpoint) {
            self.epoch += 1;
            match previous.filter(|previous| !viewpoint.has_jumped_from(previous, terrain)) {
                Some(previous) => {
                    let camera = extrapolate(&previous.camera, &viewpoint.camera);
                    self.turn = (self.turn + 1) % TURNS;
                    self.ahead[self.turn as usize] = predict(camera, Some(self.turn));
                    foreseen.extend(self.ahead.iter().flatten());
                }
                None => {
                    (self.seen, self.jump_epoch) = (predict(viewpoint.camera, None), self.epoch);
                    self.ahead = Default::default();
                }
            }
        }
        let is_moving = !self.is_current();
        self.plan.update(
            &cache.geometry,
            &cache.coarsest_pages(),
            capacity,
            &self.seen,
            &foreseen,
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
