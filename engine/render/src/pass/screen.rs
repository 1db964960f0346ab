//! Screen passes: those that follow the G-buffer. They all bind the view, the G-buffer and the sky,
//! so each is described by a constant, and its pipeline is made when it is first drawn, if the
//! warm-up has not made it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rainshadow_gpu::{
    Binding, ComputePipeline, Gpu, RenderPipeline, RenderPipelineDesc, WorkgroupMemory,
};
use wgpu::{BindGroupLayout, BlendState, ShaderStages, TextureFormat};

use super::bindings::{sky_layout, view_layout};
use super::hdr::HDR_FORMAT;
use crate::depth;
use crate::error::Result;
use crate::gbuffer::GBuffer;

#[derive(Clone, Copy)]
pub(crate) struct ScreenPassDesc {
    /// What its time is reported as.
    pub name: &'static str,
    pub file: &'static str,
    pub entry: &'static str,
    /// The layout of group 1, which is the G-buffer's unless the pass replaces that.
    pub group_1: fn(&Gpu) -> wgpu::BindGroupLayout,
    /// Group 3, which is the pass's own.
    pub bindings: &'static [Binding],
    /// Of its targets. A compute pass has none.
    pub formats: &'static [TextureFormat],
    /// If there is one, it applies to colour alone, and the target is not cleared.
    pub blend: Option<BlendState>,
    /// Otherwise a pass that blends leaves its target's alpha alone.
    pub blends_alpha: bool,
    /// If it is tested against the scene's depth: whether it writes that too.
    pub depth: Option<bool>,
    pub workgroup_memory: WorkgroupMemory,
}

impl ScreenPassDesc {
    pub const fn new(name: &'static str, file: &'static str, bindings: &'static [Binding]) -> Self {
        Self {
            name,
            file,
            entry: "fragment",
            group_1: GBuffer::layout,
            bindings,
            formats: &[HDR_FORMAT],
            blend: None,
            blends_alpha: false,
            depth: None,
            workgroup_memory: WorkgroupMemory::Zeroed,
        }
    }

    pub fn layout(&self, gpu: &Gpu) -> wgpu::BindGroupLayout {
        let stages = if self.formats.is_empty() {
            ShaderStages::COMPUTE
        } else {
            ShaderStages::VERTEX_FRAGMENT
        };
        gpu.layout(self.name, stages, self.bindings)
    }

    pub fn layouts(&self, gpu: &Gpu) -> [wgpu::BindGroupLayout; 4] {
        [view_layout(gpu), (self.group_1)(gpu), sky_layout(gpu), self.layout(gpu)]
    }

    fn pipeline_desc(&self) -> RenderPipelineDesc {
        let write_mask = if self.blend.is_some() && !self.blends_alpha {
            wgpu::ColorWrites::COLOR
        } else {
            wgpu::ColorWrites::ALL
        };
        let target = |format: &TextureFormat| {
            Some(wgpu::ColorTargetState { format: *format, blend: self.blend, write_mask })
        };
        RenderPipelineDesc {
            file: self.file,
            fragment: Some(self.entry),
            targets: self.formats.iter().map(target).collect(),
            depth: self.depth.map(depth::test),
            ..Default::default()
        }
        .strip()
    }
}

/// A pass's pipeline, and the layout of its own group.
pub(super) struct CompiledPass<P> {
    pub pipeline: P,
    pub layout: BindGroupLayout,
}

/// By file and entry point, and whether it blends.
type CompiledPasses<P> = HashMap<([&'static str; 2], bool), CompiledPass<P>>;

/// The pipelines of the passes drawn so far.
#[derive(Default)]
pub(crate) struct ScreenPipelines {
    render: CompiledPasses<RenderPipeline>,
    compute: CompiledPasses<ComputePipeline>,
}

impl ScreenPipelines {
    /// Makes a pass's pipeline ahead of its first use.
    pub fn prepare(&mut self, gpu: &Gpu, desc: &ScreenPassDesc) -> Result<()> {
        if desc.formats.is_empty() {
            self.compute(gpu, desc).map(drop)
        } else {
            self.render(gpu, desc).map(drop)
        }
    }

    pub(super) fn render(
        &mut self,
        gpu: &Gpu,
        desc: &ScreenPassDesc,
    ) -> Result<&CompiledPass<RenderPipeline>> {
        get_or_compile(&mut self.render, gpu, desc, |groups| {
            Ok(gpu.render_pipeline(desc.pipeline_desc(), groups)?)
        })
    }

    pub(super) fn compute(
        &mut self,
        gpu: &Gpu,
        desc: &ScreenPassDesc,
    ) -> Result<&CompiledPass<ComputePipeline>> {
        get_or_compile(&mut self.compute, gpu, desc, |groups| {
            Ok(gpu.compute_pipeline_with(desc.file, desc.entry, groups, desc.workgroup_memory)?)
        })
    }
}

fn get_or_compile<'a, P>(
    compiled: &'a mut CompiledPasses<P>,
    gpu: &Gpu,
    desc: &ScreenPassDesc,
    compile: impl FnOnce(&[Option<&BindGroupLayout>]) -> Result<P>,
) -> Result<&'a CompiledPass<P>> {
    Ok(match compiled.entry(([desc.file, desc.entry], desc.blend.is_some())) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => {
            let pipeline = compile(&desc.layouts(gpu).each_ref().map(Some))?;
            entry.insert(CompiledPass { pipeline, layout: desc.layout(gpu) })
        }
    })
}
