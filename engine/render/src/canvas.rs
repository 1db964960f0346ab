//! The passes that follow the G-buffer. They all bind the view, the G-buffer and the sky, so each is
//! described by a constant, and its pipeline is made when it is first drawn.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wgpu::{BindGroup, BlendState, ShaderStages, TextureFormat, TextureView};

use crate::atmosphere::Sky;
use crate::error::Result;
use crate::gbuffer::GBuffer;
use crate::gpu::{
    Bindable, ComputePipeline, Gpu, Recorder, RenderPipeline, RenderSpec, Slot, colour_target,
};
use crate::view::View;

/// Pre-exposed light. In the lit picture, alpha is the sun's visibility.
pub(crate) const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

pub(crate) const ADDED: BlendState = BlendState::PREMULTIPLIED_ALPHA_BLENDING;

#[derive(Clone, Copy)]
pub(crate) struct Effect {
    /// What its time is reported as.
    pub name: &'static str,
    pub file: &'static str,
    pub entry: &'static str,
    /// Group 1.
    pub subject: fn(&Gpu) -> wgpu::BindGroupLayout,
    /// Group 3.
    pub slots: &'static [Slot],
    pub formats: &'static [TextureFormat],
    /// If there is one, it applies to colour alone, and the target is not cleared.
    pub blend: Option<BlendState>,
    /// If it is tested against the scene's depth: whether it writes that too.
    pub depth: Option<bool>,
}

impl Effect {
    pub const fn new(name: &'static str, file: &'static str, slots: &'static [Slot]) -> Self {
        Self {
            name,
            file,
            entry: "fragment",
            subject: GBuffer::layout,
            slots,
            formats: &[HDR_FORMAT],
            blend: None,
            depth: None,
        }
    }

    pub fn layout(&self, gpu: &Gpu) -> wgpu::BindGroupLayout {
        let stages = if self.formats.is_empty() {
            ShaderStages::COMPUTE
        } else {
            ShaderStages::VERTEX_FRAGMENT
        };
        gpu.layout(self.name, stages, self.slots)
    }

    pub fn layouts(&self, gpu: &Gpu) -> [wgpu::BindGroupLayout; 4] {
        [View::layout(gpu), (self.subject)(gpu), Sky::layout(gpu), self.layout(gpu)]
    }

    fn spec(&self) -> RenderSpec {
        let write_mask =
            if self.blend.is_some() { wgpu::ColorWrites::COLOR } else { wgpu::ColorWrites::ALL };
        let target = |format: &TextureFormat| {
            Some(wgpu::ColorTargetState { format: *format, blend: self.blend, write_mask })
        };
        RenderSpec {
            file: self.file,
            fragment: Some(self.entry),
            targets: self.formats.iter().map(target).collect(),
            depth: self.depth.map(crate::depth::test),
            ..Default::default()
        }
        .strip()
    }
}

type Made<P> = HashMap<[&'static str; 2], (P, wgpu::BindGroupLayout)>;

/// The pipelines of the effects drawn so far.
#[derive(Default)]
pub(crate) struct Effects {
    render: Made<RenderPipeline>,
    compute: Made<ComputePipeline>,
}

fn find<'a, P>(
    made: &'a mut Made<P>,
    gpu: &Gpu,
    effect: &Effect,
    make: impl FnOnce(&[Option<&wgpu::BindGroupLayout>]) -> Result<P>,
) -> Result<&'a (P, wgpu::BindGroupLayout)> {
    Ok(match made.entry([effect.file, effect.entry]) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => {
            entry.insert((make(&effect.layouts(gpu).each_ref().map(Some))?, effect.layout(gpu)))
        }
    })
}

impl Effects {
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        effect: &Effect,
    ) -> Result<&(RenderPipeline, wgpu::BindGroupLayout)> {
        find(&mut self.render, gpu, effect, |groups| gpu.render_pipeline(effect.spec(), groups))
    }
}

/// A frame being recorded.
pub(crate) struct Canvas<'a> {
    pub gpu: &'a Gpu,
    pub recorder: Recorder,
    pub effects: &'a mut Effects,
    /// Groups 0 to 2.
    pub view: BindGroup,
    pub subject: BindGroup,
    pub sky: BindGroup,
}

impl Canvas<'_> {
    /// Rises whenever the effect's shader is reloaded.
    pub fn version(&mut self, effect: &Effect) -> Result<u64> {
        Ok(self.effects.prepare(self.gpu, effect)?.0.version())
    }

    /// Starts a pass with everything bound, ready for draw calls.
    pub fn begin(
        &mut self,
        effect: &Effect,
        targets: &[Option<wgpu::RenderPassColorAttachment<'_>>],
        depth: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
        own: &[&dyn Bindable],
    ) -> Result<wgpu::RenderPass<'_>> {
        let (pipeline, layout) = self.effects.prepare(self.gpu, effect)?;
        let own = self.gpu.bind_again(layout, own);
        let mut pass = self.recorder.render_pass(effect.name, targets, depth);
        pass.set_pipeline(&pipeline.get());
        for (index, group) in (0..).zip([&self.view, &self.subject, &self.sky, &own]) {
            pass.set_bind_group(index, group, &[]);
        }
        Ok(pass)
    }

    pub fn draw(
        &mut self,
        effect: &Effect,
        targets: &[&TextureView],
        own: &[&dyn Bindable],
    ) -> Result<()> {
        self.draw_numbered(effect, targets, own, 0)
    }

    /// Hands the shader `number` as its instance index.
    pub fn draw_numbered(
        &mut self,
        effect: &Effect,
        targets: &[&TextureView],
        own: &[&dyn Bindable],
        number: u32,
    ) -> Result<()> {
        let targets: Vec<_> =
            targets.iter().map(|view| colour_target(view, effect.blend.is_none())).collect();
        self.begin(effect, &targets, None, own)?.draw(0..3, number..number + 1);
        Ok(())
    }

    /// Runs one workgroup of an effect that has no formats.
    pub fn dispatch(&mut self, effect: &Effect, own: &[&dyn Bindable]) -> Result<()> {
        let gpu = self.gpu;
        let (pipeline, layout) = find(&mut self.effects.compute, gpu, effect, |groups| {
            gpu.compute_pipeline(effect.file, effect.entry, groups)
        })?;
        let groups = [&self.view, &self.subject, &self.sky, &gpu.bind_again(layout, own)];
        self.recorder.compute_pass(effect.name, pipeline, &groups, [1, 1]);
        Ok(())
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
