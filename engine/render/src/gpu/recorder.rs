//! Recording passes, each timed under its name.

use std::time::Duration;

use super::{Gpu, Readback};

/// Passes beyond this many in a frame are not timed.
const MAX_TIMED_PASSES: u32 = 256;

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: Readback<Vec<&'static str>>,
    latest: Vec<(&'static str, Duration)>,
}

impl Timer {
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
                readback: Readback::default(),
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
}

pub(crate) struct Recorder {
    pub encoder: wgpu::CommandEncoder,
    queries: Option<wgpu::QuerySet>,
    names: Vec<&'static str>,
}

impl Recorder {
    pub fn new(gpu: &Gpu, timer: Option<&Timer>) -> Self {
        let encoder = gpu.device.create_command_encoder(&Default::default());
        Self { encoder, queries: timer.map(|timer| timer.queries.clone()), names: Vec::new() }
    }

    /// The first of the two queries for a new pass.
    fn next_query(&mut self, name: &'static str) -> Option<u32> {
        let index = self.names.len() as u32;
        (self.queries.is_some() && index < MAX_TIMED_PASSES).then(|| {
            self.names.push(name);
            2 * index
        })
    }

    pub fn render_pass(
        &mut self,
        name: &'static str,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
        depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
    ) -> wgpu::RenderPass<'_> {
        let timestamp_writes =
            self.next_query(name).zip(self.queries.as_ref()).map(|(query, query_set)| {
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(query),
                    end_of_pass_write_index: Some(query + 1),
                }
            });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments,
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        })
    }

    /// One triangle over all of `target`.
    pub fn fullscreen_pass(
        &mut self,
        name: &'static str,
        target: &wgpu::TextureView,
        pipeline: &super::RenderPipeline,
        groups: &[&wgpu::BindGroup],
    ) {
        let mut pass = self.render_pass(name, &[colour_target(target, true)], None);
        pass.set_pipeline(&pipeline.get());
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, *group, &[]));
        pass.draw(0..3, 0..1);
    }

    pub fn compute_pass(
        &mut self,
        name: &'static str,
        pipeline: &super::ComputePipeline,
        groups: &[&wgpu::BindGroup],
        workgroups: [u32; 2],
    ) {
        self.sparse_compute_pass(name, pipeline, groups.iter().copied().map(Some), workgroups);
    }

    /// For a pipeline that leaves some groups out.
    pub fn sparse_compute_pass<'a>(
        &mut self,
        name: &'static str,
        pipeline: &super::ComputePipeline,
        groups: impl IntoIterator<Item = Option<&'a wgpu::BindGroup>>,
        [x, y]: [u32; 2],
    ) {
        let timestamp_writes =
            self.next_query(name).zip(self.queries.as_ref()).map(|(query, query_set)| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(query),
                    end_of_pass_write_index: Some(query + 1),
                }
            });
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        });
        pass.set_pipeline(&pipeline.get());
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(x, y, 1);
    }

    pub fn submit(mut self, gpu: &Gpu, timer: Option<&mut Timer>) {
        if let Some(timer) = timer.filter(|_| !self.names.is_empty()) {
            timer.latest(gpu);
            self.encoder.resolve_query_set(
                &timer.queries,
                0..2 * self.names.len() as u32,
                &timer.resolved,
                0,
            );
            timer.readback.request(gpu, &mut self.encoder, &timer.resolved, self.names);
        }
        gpu.queue.submit([self.encoder.finish()]);
    }
}

/// A target that is cleared to zero, or else kept.
pub(crate) fn colour_target(
    view: &wgpu::TextureView,
    clear: bool,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let load =
        if clear { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// A depth target cleared to 0, which is farthest, as all our depths are reversed.
pub(crate) fn depth_target(
    view: &wgpu::TextureView,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
