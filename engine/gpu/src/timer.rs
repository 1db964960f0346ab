//! Timing passes with timestamp queries.

use std::time::Duration;

use crate::device::Gpu;
use crate::readback::ReadbackRing;

/// Passes beyond this many in a frame are not timed.
pub(crate) const MAX_TIMED_PASSES: u32 = 256;

/// The timestamp queries of one stream of frames, and their latest results.
pub struct GpuTimer {
    pub(crate) queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: ReadbackRing<Vec<&'static str>>,
    latest: Vec<(&'static str, Duration)>,
}

impl GpuTimer {
    /// `None` if the device has no timestamp queries.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let count = 2 * MAX_TIMED_PASSES;
            let descriptor = wgpu::QuerySetDescriptor {
                label: Some("pass times"),
                ty: wgpu::QueryType::Timestamp,
                count,
            };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = gpu.buffer("pass times", u64::from(count * wgpu::QUERY_SIZE), usage);
            Self {
                queries: gpu.device.create_query_set(&descriptor),
                resolved,
                readback: ReadbackRing::default(),
                latest: Vec::new(),
            }
        })
    }

    /// The times of the latest finished frame, with passes of one name summed.
    pub fn latest(&mut self, gpu: &Gpu) -> &[(&'static str, Duration)] {
        let nanoseconds_per_tick = f64::from(gpu.queue.get_timestamp_period());
        self.readback.take_latest(|names, ticks: &[[u64; 2]]| {
            self.latest.clear();
            for (name, [start, end]) in names.into_iter().zip(ticks) {
                let time = Duration::from_nanos(
                    (end.saturating_sub(*start) as f64 * nanoseconds_per_tick) as u64,
                );
                match self.latest.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, sum)) => *sum += time,
                    None => self.latest.push((name, time)),
                }
            }
        });
        &self.latest
    }

    /// Starts reading back the timestamps of the passes that `encoder` has recorded.
    pub fn resolve(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        names: Vec<&'static str>,
    ) {
        self.latest(gpu);
        encoder.resolve_query_set(&self.queries, 0..2 * names.len() as u32, &self.resolved, 0);
        self.readback.request(gpu, encoder, &self.resolved, names);
    }
}
