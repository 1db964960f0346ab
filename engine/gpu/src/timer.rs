//! Timing passes with timestamp queries.
//!
//! Two things are done for Metal. A frame's timestamps are resolved only after its submission has
//! finished, since they may not have been written before. And all views share one query set, as
//! a ring, since a device is lost when it is asked for more than 32.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::device::Gpu;
use crate::readback::ReadbackRing;

/// Passes beyond this many in a frame are not timed.
const MAX_TIMED_PASSES: u32 = 256;
const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;
/// A frame's first query is a multiple of this, so that it resolves to its own place in a buffer.
const ALIGNMENT: u32 = wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT as u32 / wgpu::QUERY_SIZE;
/// Half of what Metal allows. The rest is for the host, and for sets that wgpu has yet to free.
const MAX_METAL_TIMERS: u32 = 16;

static METAL_TIMERS: AtomicU32 = AtomicU32::new(0);

/// Where the times of one stream of frames arrive.
#[derive(Clone, Default)]
pub struct PassTimes(Arc<Mutex<LatestTimes>>);

#[derive(Default)]
struct LatestTimes {
    passes: Vec<(&'static str, Duration)>,
    is_new: bool,
}

impl PassTimes {
    fn lock(&self) -> MutexGuard<'_, LatestTimes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those of the latest frame that has been read back, with passes of one name summed.
    pub fn latest(&self) -> Vec<(&'static str, Duration)> {
        self.lock().passes.clone()
    }

    /// Their sum, if they have arrived since the last call.
    pub fn take_new_total(&self) -> Option<Duration> {
        let LatestTimes { passes, is_new } = &mut *self.lock();
        std::mem::take(is_new).then(|| passes.iter().map(|(_, time)| *time).sum())
    }
}

/// One frame's share of the queries.
pub struct TimedFrame {
    pub(crate) queries: wgpu::QuerySet,
    first: u32,
    names: Vec<&'static str>,
    times: PassTimes,
    is_finished: Arc<AtomicBool>,
}

impl TimedFrame {
    /// The first of the two queries for a new pass.
    pub(crate) fn next_query(&mut self, name: &'static str) -> Option<u32> {
        let query = self.range().end;
        (self.names.len() < MAX_TIMED_PASSES as usize).then(|| self.names.push(name))?;
        Some(query)
    }

    fn range(&self) -> Range<u32> {
        self.first..self.first + 2 * self.names.len() as u32
    }

    fn deliver(self, ticks: &[[u64; 2]], nanoseconds_per_tick: f64) {
        let mut times = Vec::<(_, Duration)>::new();
        for (name, [start, end]) in self.names.into_iter().zip(&ticks[self.first as usize / 2..]) {
            let nanoseconds = end.saturating_sub(*start) as f64 * nanoseconds_per_tick;
            let time = Duration::from_nanos(nanoseconds as u64);
            match times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => *sum += time,
                None => times.push((name, time)),
            }
        }
        *self.times.lock() = LatestTimes { passes: times, is_new: true };
    }
}

#[derive(Default)]
struct FramesInFlight {
    /// Submitted, from the oldest.
    unresolved: VecDeque<TimedFrame>,
    readback: ReadbackRing<Vec<TimedFrame>>,
}

/// The timestamp queries of one renderer.
pub struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    frames: Mutex<FramesInFlight>,
    is_metal: bool,
}

impl GpuTimer {
    /// `None` if the device has no timestamp queries, or can spare none.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let is_metal = gpu.device.adapter_info().backend == wgpu::Backend::Metal;
        let one_more = |count| (count < MAX_METAL_TIMERS).then_some(count + 1);
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
            || is_metal
                && METAL_TIMERS
                    .fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more)
                    .is_err()
        {
            return None;
        }
        let queries = gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: Some("pass times"),
            ty: wgpu::QueryType::Timestamp,
            count: QUERIES,
        });
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.buffer("pass times", u64::from(QUERIES * wgpu::QUERY_SIZE), usage);
        Some(Self { queries, resolved, frames: Mutex::default(), is_metal })
    }

    fn frames(&self) -> MutexGuard<'_, FramesInFlight> {
        self.frames.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queries for the next frame, whose times will go to `times`. `None` if the ring is full.
    pub fn begin_frame(&self, times: &PassTimes) -> Option<TimedFrame> {
        let (unresolved, room) = (&self.frames().unresolved, 2 * MAX_TIMED_PASSES);
        let next = unresolved.back().map(|last| last.range().end.next_multiple_of(ALIGNMENT));
        let first = next.filter(|next| next + room <= QUERIES).unwrap_or(0);
        let is_apart = |other: Range<u32>| other.end <= first || first + room <= other.start;
        unresolved.iter().map(TimedFrame::range).all(is_apart).then(|| TimedFrame {
            queries: self.queries.clone(),
            first,
            names: Vec::new(),
            times: times.clone(),
            is_finished: Arc::default(),
        })
    }

    /// Call it just after the frame's submission.
    pub(crate) fn end_frame(&self, gpu: &Gpu, frame: TimedFrame) {
        let is_finished = frame.is_finished.clone();
        gpu.queue.on_submitted_work_done(move || is_finished.store(true, Ordering::Relaxed));
        self.frames().unresolved.extend((!frame.names.is_empty()).then_some(frame));
    }

    /// Hands out the times that have been read back.
    pub fn collect(&self, gpu: &Gpu) {
        let period = f64::from(gpu.queue.get_timestamp_period());
        self.frames().readback.take_each(|frames, ticks| {
            frames.into_iter().for_each(|frame| frame.deliver(ticks, period));
        });
    }

    /// Records the readback of the frames that the GPU has finished. Returns whether there were any.
    pub(crate) fn resolve(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> bool {
        self.collect(gpu);
        let FramesInFlight { unresolved, readback } = &mut *self.frames();
        let is_finished = |frame: &&TimedFrame| frame.is_finished.load(Ordering::Relaxed);
        let finished = unresolved.iter().take_while(is_finished).count();
        if finished == 0 || !readback.has_room() {
            return false;
        }
        let frames = Vec::from_iter(unresolved.drain(..finished));
        for frame in &frames {
            let offset = u64::from(frame.first * wgpu::QUERY_SIZE);
            encoder.resolve_query_set(&self.queries, frame.range(), &self.resolved, offset);
        }
        readback.request(gpu, encoder, &self.resolved, frames);
        true
    }

    /// Starts that readback now, and not with the next frame. Returns whether there was any.
    pub fn flush(&self, gpu: &Gpu) -> bool {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.resolve(gpu, &mut encoder).then(|| gpu.queue.submit([encoder.finish()])).is_some()
    }

    /// After a failed frame, nothing that was to be read back can be counted on.
    pub fn forget(&self) {
        *self.frames() = FramesInFlight::default();
    }
}

impl Drop for GpuTimer {
    fn drop(&mut self) {
        METAL_TIMERS.fetch_sub(self.is_metal.into(), Ordering::Relaxed);
    }
}
