//! Lighting the G-buffer.

mod shadows;

pub(crate) use shadows::{MAX_CASCADES, Shadows};

use crate::error::Result;
use crate::gbuffer::GBuffer;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec};

/// Pre-exposed light, with the sun's visibility in alpha.
pub(crate) const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// Its groups are the view, the G-buffer, the sky and the shadows.
pub(crate) fn pipeline(
    gpu: &Gpu,
    view: &wgpu::BindGroupLayout,
    sky: &wgpu::BindGroupLayout,
) -> Result<RenderPipeline> {
    let groups = [view, &GBuffer::layout(gpu), sky, &Shadows::layout(gpu)];
    gpu.render_pipeline(RenderSpec::new("lighting/deferred.wgsl", &[HDR_FORMAT]), &groups.map(Some))
}
