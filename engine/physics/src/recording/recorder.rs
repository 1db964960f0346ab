//! The tick's side of a recording: it gathers one tick, and hands it to the writing thread.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use rainshadow_core::codec::Parsed;
use rainshadow_core::error::{Error, Result};
use rapier3d_f64::prelude::{ColliderHandle, PhysicsWorld, SharedShape};

use super::capture::{BodyCapture, BodyLabel};
use super::contacts;
use super::data::{RecordedEvent, RecordedQuery};
use super::writer::{CapturedTick, RecordingWriter};

/// With more ticks waiting, the next waits for the disk. So memory is bounded and no tick is lost.
const QUEUED_TICKS: usize = 8;
const MAX_QUERIES_A_TICK: usize = 4096;

pub struct Recorder {
    path: PathBuf,
    /// Absent once a write has failed.
    queue: Option<SyncSender<CapturedTick>>,
    thread: Option<JoinHandle<Parsed<()>>>,
    bodies: BodyCapture,
    tick: CapturedTick,
    /// Those since the latest step, and how many more there were. Any thread may make them.
    queries: Mutex<(Vec<(RecordedQuery, Option<SharedShape>)>, u32)>,
    seconds: f64,
}

impl Recorder {
    pub fn new(path: &Path) -> Result<Self> {
        let (queue, ticks) = sync_channel(QUEUED_TICKS);
        let thread = File::create(path).and_then(RecordingWriter::new).and_then(|writer| {
            std::thread::Builder::new().name("recorder".into()).spawn(move || writer.run(ticks))
        });
        Ok(Self {
            path: path.into(),
            queue: Some(queue),
            thread: Some(thread.map_err(|error| unwritable(path, error))?),
            bodies: BodyCapture::default(),
            tick: CapturedTick::default(),
            queries: Mutex::default(),
            seconds: 0.0,
        })
    }

    pub fn note_query(&self, query: RecordedQuery, shape: Option<SharedShape>) {
        let (queries, left_out) = &mut *self.queries.lock().unwrap_or_else(PoisonError::into_inner);
        if queries.len() < MAX_QUERIES_A_TICK {
            queries.push((query, shape));
        } else {
            *left_out = left_out.saturating_add(1);
        }
    }

    pub fn before_step(
        &mut self,
        solver: &PhysicsWorld,
        label: impl Fn(ColliderHandle) -> BodyLabel,
    ) {
        profiling::function_scope!();
        if self.queue.is_some() {
            self.tick.bodies = self.bodies.before_step(solver, label);
            self.take_queries();
        }
    }

    pub fn after_step(&mut self, solver: &PhysicsWorld) {
        profiling::function_scope!();
        if self.queue.is_none() {
            return;
        }
        self.tick.bodies.changes.after = self.bodies.after_step(solver);
        let mut is_awake = Vec::new();
        for (_, body) in solver.active_bodies() {
            self.tick.awake += 1;
            for slot in body.colliders().iter().map(|handle| handle.into_raw_parts().0 as usize) {
                is_awake.resize(is_awake.len().max(slot + 1), false);
                is_awake[slot] = true;
            }
        }
        if !is_awake.is_empty() {
            self.tick.batches = contacts::capture(&solver.narrow_phase, &is_awake);
        }
    }

    /// `seconds` is the simulation's time.
    pub fn end_tick(&mut self, seconds: f64, events: Vec<RecordedEvent>) {
        self.seconds = seconds;
        let tick = CapturedTick { seconds, events, ..std::mem::take(&mut self.tick) };
        if self.queue.take_if(|queue| queue.send(tick).is_err()).is_some() {
            log::warn!("{}: a write failed, so the run goes on unrecorded", self.path.display());
        }
    }

    fn take_queries(&mut self) {
        let queries = self.queries.get_mut().unwrap_or_else(PoisonError::into_inner);
        (self.tick.queries, self.tick.queries_left_out) = std::mem::take(queries);
    }

    /// Waits until all is written, and says if a write has failed at any time.
    pub fn finish(&mut self) -> Result<()> {
        // Queries after the last step get a tick in which nothing moves.
        self.take_queries();
        if !self.tick.queries.is_empty() {
            self.end_tick(self.seconds, Vec::new());
        }
        self.queue = None;
        let Some(thread) = self.thread.take() else { return Ok(()) };
        let outcome = thread.join().unwrap_or_else(|_| Err("its thread panicked".into()));
        outcome.map_err(|cause| unwritable(&self.path, cause))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            log::error!("{error}");
        }
    }
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path, format!("cannot write the recording: {cause}"))
}
