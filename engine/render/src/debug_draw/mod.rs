//! Lines and labels for debugging, as strokes over the finished picture: capsules in screen space,
//! anti-aliased by their distance field.

mod font;
mod strokes;

use std::sync::Arc;
use std::sync::OnceLock;

use rainshadow_gpu::{Gpu, GrowableBuffer, RenderPipeline, RenderPipelineDesc, colour_target};
use rainshadow_world::views::effects::DebugBatch;
use wgpu::{TextureFormat, TextureFormatFeatureFlags, TextureView};

use crate::error::Result;
use crate::frame_data::Viewpoint;
use crate::gbuffer::GBuffer;
use crate::pass::{PassEncoder, view_layout};
use strokes::ScreenStroke;

const PASS_NAME: &str = "debug shapes";

pub(crate) struct DebugInputs<'a> {
    pub batches: &'a [Arc<DebugBatch>],
    pub viewpoint: &'a Viewpoint,
    pub target: &'a TextureView,
    /// The view's, which never changes.
    pub format: TextureFormat,
}

/// One view's debug drawing. It holds nothing until it first has a shape to draw.
#[derive(Default)]
pub(crate) struct DebugDraw {
    pipeline: OnceLock<RenderPipeline>,
    strokes: Option<GrowableBuffer>,
}

impl DebugDraw {
    pub fn pipeline(&self, gpu: &Gpu, format: TextureFormat) -> Result<&RenderPipeline> {
        if let Some(pipeline) = self.pipeline.get() {
            return Ok(pipeline);
        }
        let features = format.guaranteed_format_features(gpu.device.features());
        let blends = features.flags.contains(TextureFormatFeatureFlags::BLENDABLE);
        let target = wgpu::ColorTargetState {
            format,
            blend: blends.then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::COLOR,
        };
        let desc = RenderPipelineDesc {
            buffers: vec![ScreenStroke::LAYOUT],
            targets: vec![Some(target)],
            ..RenderPipelineDesc::new("debug_draw/strokes.wgsl", &[])
        };
        let defines = [("HARD_EDGES", !blends), ("LINEAR_TARGET", takes_linear_light(format))];
        let groups = [Some(&view_layout(gpu)), Some(&GBuffer::layout(gpu))];
        let pipeline = gpu.render_pipeline(desc.defining(&defines).strip(), &groups)?;
        Ok(self.pipeline.get_or_init(|| pipeline))
    }

    pub fn draw(&mut self, encoder: &mut PassEncoder<'_>, inputs: DebugInputs<'_>) -> Result<()> {
        let (gpu, strokes) = (encoder.gpu, strokes::project(inputs.batches, inputs.viewpoint));
        if strokes.is_empty() {
            return Ok(());
        }
        let pipeline = self.pipeline(gpu, inputs.format)?.get();
        let create = || GrowableBuffer::new(gpu, PASS_NAME, wgpu::BufferUsages::VERTEX);
        let instances = self.strokes.get_or_insert_with(create);
        instances.write(gpu, &strokes);
        let targets = [colour_target(inputs.target, false)];
        let mut pass = encoder.recorder.render_pass(PASS_NAME, &targets, None);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &encoder.view_group, &[]);
        pass.set_bind_group(1, &encoder.gbuffer_group, &[]);
        pass.set_vertex_buffer(0, instances.buffer.slice(..));
        pass.draw(0..4, 0..strokes.len() as u32);
        Ok(())
    }
}

/// An sRGB target encodes by itself, and one of floats is not encoded at all.
fn takes_linear_light(format: TextureFormat) -> bool {
    use TextureFormat as F;
    let halves = [F::R16Float, F::Rg16Float, F::Rgba16Float, F::Rg11b10Ufloat];
    let singles = [F::R32Float, F::Rg32Float, F::Rgba32Float];
    format.is_srgb() || halves.contains(&format) || singles.contains(&format)
}
