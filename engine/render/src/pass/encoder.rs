//! Recording screen passes, with the groups that they share already bound.

use rainshadow_gpu::{Bindable, Gpu, Recorder, colour_target};
use wgpu::{BindGroup, TextureView};

use super::screen::{CompiledPass, ScreenPassDesc, ScreenPipelines};
use crate::error::Result;

/// A frame being recorded.
pub(crate) struct PassEncoder<'a> {
    pub gpu: &'a Gpu,
    pub recorder: Recorder,
    pub pipelines: &'a mut ScreenPipelines,
    /// Group 0.
    pub view_group: BindGroup,
    /// Group 1. After the rain pass it reads the wet surfaces.
    pub gbuffer_group: BindGroup,
    /// Group 2. It lacks clouds and ambient light until the sky has been finished.
    pub sky_group: BindGroup,
}

impl PassEncoder<'_> {
    /// Rises whenever the pass's shader is reloaded.
    pub fn version(&mut self, desc: &ScreenPassDesc) -> Result<u64> {
        Ok(self.pipelines.render(self.gpu, desc)?.pipeline.version())
    }

    /// Starts a pass with everything bound, ready for draw calls.
    pub fn begin(
        &mut self,
        desc: &ScreenPassDesc,
        targets: &[Option<wgpu::RenderPassColorAttachment<'_>>],
        depth: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
        own: &[&dyn Bindable],
    ) -> Result<wgpu::RenderPass<'_>> {
        let CompiledPass { pipeline, layout } = self.pipelines.render(self.gpu, desc)?;
        let own = self.gpu.bind_cached(layout, own);
        let mut pass = self.recorder.render_pass(desc.name, targets, depth);
        pass.set_pipeline(&pipeline.get());
        for (index, group) in
            (0..).zip([&self.view_group, &self.gbuffer_group, &self.sky_group, &own])
        {
            pass.set_bind_group(index, group, &[]);
        }
        Ok(pass)
    }

    /// One triangle over all of `targets`.
    pub fn draw(
        &mut self,
        desc: &ScreenPassDesc,
        targets: &[&TextureView],
        own: &[&dyn Bindable],
    ) -> Result<()> {
        self.draw_numbered(desc, targets, own, 0)
    }

    /// Hands the shader `number` as its instance index.
    pub fn draw_numbered(
        &mut self,
        desc: &ScreenPassDesc,
        targets: &[&TextureView],
        own: &[&dyn Bindable],
        number: u32,
    ) -> Result<()> {
        let targets: Vec<_> =
            targets.iter().map(|view| colour_target(view, desc.blend.is_none())).collect();
        self.begin(desc, &targets, None, own)?.draw(0..3, number..number + 1);
        Ok(())
    }

    /// Runs one workgroup of a compute pass.
    pub fn dispatch(&mut self, desc: &ScreenPassDesc, own: &[&dyn Bindable]) -> Result<()> {
        self.begin_compute(desc, own)?.dispatch_workgroups(1, 1, 1);
        Ok(())
    }

    /// Starts a compute pass with everything bound, ready for dispatches.
    pub fn begin_compute(
        &mut self,
        desc: &ScreenPassDesc,
        own: &[&dyn Bindable],
    ) -> Result<wgpu::ComputePass<'_>> {
        let gpu = self.gpu;
        let CompiledPass { pipeline, layout } = self.pipelines.compute(gpu, desc)?;
        let groups =
            [&self.view_group, &self.gbuffer_group, &self.sky_group, &gpu.bind_cached(layout, own)];
        Ok(self.recorder.begin_compute_pass(desc.name, pipeline, groups.map(Some)))
    }

    /// Records passes that bind `group` in place of the G-buffer.
    pub fn with_group_1(
        &mut self,
        group: &BindGroup,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let gbuffer = std::mem::replace(&mut self.gbuffer_group, group.clone());
        let outcome = record(self);
        self.gbuffer_group = gbuffer;
        outcome
    }

    pub fn copy(&mut self, from: &TextureView, to: &TextureView) {
        let (from, to) = (from.texture(), to.texture());
        self.recorder.encoder.copy_texture_to_texture(
            from.as_image_copy(),
            to.as_image_copy(),
            from.size(),
        );
    }
}
