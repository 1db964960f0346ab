//! The tick's side of a recording: it gathers one tick, and hands it to the writing thread.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

use rainshadow_core::codec::Parsed;
use rainshadow_core::error::{Error, Result};
use rapier3d_f64::prelude::{ColliderHandle, PhysicsWorld};

use super::capture::{BodyCapture, BodyLabel};
use super::contacts;
use super::data::RecordedEvent;
use super::query_log::QueryLog;
use super::writer::{CapturedTick, RecordingWriter};

/// With more ticks waiting, the next waits for the disk. So memory is bounded and no tick is lost.
const QUEUED_TICKS: usize = 8;

pub struct Recorder {
    path: PathBuf,
    /// Absent once a write has failed.
    queue: Option<SyncSender<CapturedTick>>,
    thread: Option<JoinHandle<Parsed<()>>>,
    bodies: BodyCapture,
    tick: CapturedTick,
    is_tick_open: bool,
    pub queries: QueryLog,
    /// At the end of the latest step.
    time: Duration,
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
            is_tick_open: false,
            queries: QueryLog::default(),
            time: Duration::ZERO,
        })
    }

    pub fn before_step(
        &mut self,
        solver: &PhysicsWorld,
        label: impl Fn(ColliderHandle) -> BodyLabel,
    ) {
        profiling::function_scope!();
        if self.queue.is_some() {
            // A tick that failed after its step was never ended.
            if self.is_tick_open {
                self.end_tick(Vec::new());
            }
            self.tick.bodies = self.bodies.before_step(solver, label);
            self.is_tick_open = true;
        }
    }

    /// `time` is the simulation's. It goes back when a save is restored, and a recording's does not.
    pub fn after_step(&mut self, solver: &PhysicsWorld, step: Duration, time: Duration) {
        profiling::function_scope!();
        self.time = time.max(self.time + step);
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

    pub fn end_tick(&mut self, events: Vec<RecordedEvent>) {
        let (seconds, queries) = (self.time.as_secs_f64(), self.queries.take());
        self.is_tick_open = false;
        let tick = CapturedTick { seconds, queries, events, ..std::mem::take(&mut self.tick) };
        if self.queue.take_if(|queue| queue.send(tick).is_err()).is_some() {
            log::warn!("{}: a write failed, so the run goes on unrecorded", self.path.display());
        }
    }

    /// Waits until all is written, and says if a write has failed at any time.
    pub fn finish(&mut self) -> Result<()> {
        // Queries after the last tick get one more, in which nothing moves.
        if self.is_tick_open || !self.queries.is_empty() {
            self.end_tick(Vec::new());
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
