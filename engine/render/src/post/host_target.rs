//! A screen pass into the host's target, which needs a pipeline for each format.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rainshadow_gpu::{Bindable, Gpu, RenderPipeline, RenderPipelineDesc};
use wgpu::{TextureFormat, TextureView};

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc};

/// A define for the shader, and the format as the host views the target, which may differ from its
/// texture's by being sRGB.
type TargetVariant = (Option<&'static str>, TextureFormat);

pub(super) struct HostTargetPass {
    desc: ScreenPassDesc,
    /// The view's, the G-buffer's, the sky's and its own.
    layouts: [wgpu::BindGroupLayout; 4],
    pipelines: HashMap<TargetVariant, RenderPipeline>,
}

impl HostTargetPass {
    pub fn new(gpu: &Gpu, desc: ScreenPassDesc) -> Self {
        Self { desc, layouts: desc.layouts(gpu), pipelines: HashMap::new() }
    }

    pub fn pipeline(
        &mut self,
        gpu: &Gpu,
        (define, format): TargetVariant,
    ) -> Result<&RenderPipeline> {
        use TextureFormat::{
            R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float,
        };
        let entry = match self.pipelines.entry((define, format)) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let is_raw = matches!(
            format,
            R16Float | R32Float | Rg16Float | Rg32Float | Rg11b10Ufloat | Rgba16Float | Rgba32Float
        );
        let defines =
            [define, format.is_srgb().then_some("SRGB_TARGET"), is_raw.then_some("RAW_TARGET")];
        let desc = RenderPipelineDesc {
            defines: defines.into_iter().flatten().collect(),
            ..RenderPipelineDesc::new(self.desc.file, &[format])
        };
        Ok(entry.insert(gpu.render_pipeline(desc, &self.layouts.each_ref().map(Some))?))
    }

    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        variant: TargetVariant,
        target: &TextureView,
        own: &[&dyn Bindable],
    ) -> Result<()> {
        let (gpu, name) = (encoder.gpu, self.desc.name);
        let own = gpu.bind_cached(&self.layouts[3], own);
        let groups = [&encoder.view_group, &encoder.gbuffer_group, &encoder.sky_group, &own];
        encoder.recorder.fullscreen_pass(name, target, self.pipeline(gpu, variant)?, &groups);
        Ok(())
    }
}
