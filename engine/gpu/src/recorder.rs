//! Recording passes, each timed under its name.

use crate::device::Gpu;
use crate::handle::{ComputePipeline, RenderPipeline};
use crate::timer::{GpuTimer, TimedFrame};

/// A command encoder that times each of its passes.
pub struct Recorder {
    /// For copies, which are not timed.
    pub encoder: wgpu::CommandEncoder,
    timed: Option<TimedFrame>,
}

impl Recorder {
    /// Without queries, nothing is timed.
    pub fn new(gpu: &Gpu, timed: Option<TimedFrame>) -> Self {
        Self { encoder: gpu.device.create_command_encoder(&Default::default()), timed }
    }

    /// Begins a render pass whose time is reported under `name`.
    pub fn render_pass(
        &mut self,
        name: &'static str,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
        depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
    ) -> wgpu::RenderPass<'_> {
        let timestamp_writes = next_query(&mut self.timed, name).map(|(query, query_set)| {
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
        pipeline: &RenderPipeline,
        groups: &[&wgpu::BindGroup],
    ) {
        let mut pass = self.render_pass(name, &[colour_target(target, true)], None);
        pass.set_pipeline(&pipeline.get());
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, *group, &[]));
        pass.draw(0..3, 0..1);
    }

    /// One dispatch, with `groups` bound from 0.
    pub fn compute_pass(
        &mut self,
        name: &'static str,
        pipeline: &ComputePipeline,
        groups: &[&wgpu::BindGroup],
        workgroups: [u32; 2],
    ) {
        self.sparse_compute_pass(name, pipeline, groups.iter().copied().map(Some), workgroups);
    }

    /// For a pipeline that leaves some groups out.
    pub fn sparse_compute_pass<'a>(
        &mut self,
        name: &'static str,
        pipeline: &ComputePipeline,
        groups: impl IntoIterator<Item = Option<&'a wgpu::BindGroup>>,
        [x, y]: [u32; 2],
    ) {
        self.begin_compute_pass(name, pipeline, groups).dispatch_workgroups(x, y, 1);
    }

    /// Begins a compute pass with everything bound, ready for its dispatches.
    pub fn begin_compute_pass<'a>(
        &mut self,
        name: &'static str,
        pipeline: &ComputePipeline,
        groups: impl IntoIterator<Item = Option<&'a wgpu::BindGroup>>,
    ) -> wgpu::ComputePass<'_> {
        let timestamp_writes = next_query(&mut self.timed, name).map(|(query, query_set)| {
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
        pass
    }

    /// Submits the commands. `timer` is the one that its queries came from.
    pub fn submit(mut self, gpu: &Gpu, timer: Option<&GpuTimer>) {
        profiling::function_scope!();
        if let Some(timer) = timer {
            timer.resolve(gpu, &mut self.encoder);
        }
        gpu.queue.submit([self.encoder.finish()]);
        if let Some((timer, timed)) = timer.zip(self.timed) {
            timer.end_frame(gpu, timed);
        }
    }
}

fn next_query<'a>(
    timed: &'a mut Option<TimedFrame>,
    name: &'static str,
) -> Option<(u32, &'a wgpu::QuerySet)> {
    let timed = timed.as_mut()?;
    Some((timed.next_query(name)?, &timed.queries))
}

/// A target that is cleared to zero, or else kept.
pub fn colour_target(
    view: &wgpu::TextureView,
    clear: bool,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let load =
        if clear { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// A depth target cleared to 0, which is farthest, as all our depths are reversed.
pub fn depth_target(
    view: &wgpu::TextureView,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
