//! The kinds of depth map that need pipelines of their own, and their formats.
//!
//! Shadow maps are the largest textures of a view, so they have 16 bits where the device allows. A cascade
//! then spans only the depths around its slice, and casters nearer to the light are flattened onto its near
//! plane. That is known as pancaking.

use rainshadow_gpu::{Gpu, RenderPipelineDesc};
use wgpu::TextureFormat;

use crate::frame_data::DepthMapKind;

pub(crate) const CASTER_BIAS_TEXELS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum CasterTarget {
    Cascade,
    Lamp,
    /// For shelter from rain and for wakes, whose depths are read as heights.
    Overhead,
}

/// Clamping in the vertex stage would bend large triangles, so it takes the rasteriser's own clamp.
pub(crate) fn can_pancake(gpu: &Gpu) -> bool {
    gpu.device.features().contains(wgpu::Features::DEPTH_CLIP_CONTROL)
}

impl CasterTarget {
    pub const ALL: [Self; 3] = [Self::Cascade, Self::Lamp, Self::Overhead];

    pub fn new(kind: DepthMapKind, is_for_lamp: bool) -> Self {
        match kind {
            DepthMapKind::Shadow if is_for_lamp => Self::Lamp,
            DepthMapKind::Shadow => Self::Cascade,
            _ => Self::Overhead,
        }
    }

    /// Cascades and lamps share one, so that a host needs one pipeline for both.
    pub fn format(self, gpu: &Gpu) -> TextureFormat {
        if self != Self::Overhead && can_pancake(gpu) {
            TextureFormat::Depth16Unorm
        } else {
            super::FORMAT
        }
    }

    /// It pushes casters back by their slope over a filter's reach, and by the format's rounding.
    pub fn test(self, gpu: &Gpu) -> wgpu::DepthStencilState {
        let format = self.format(gpu);
        let bias = wgpu::DepthBiasState {
            constant: if format == super::FORMAT { -4 } else { -1 },
            slope_scale: -(CASTER_BIAS_TEXELS as f32),
            clamp: 0.0,
        };
        wgpu::DepthStencilState { format, bias, ..super::test(true) }
    }

    /// Makes a pipeline draw into it.
    pub fn adapt(self, gpu: &Gpu, mut desc: RenderPipelineDesc) -> RenderPipelineDesc {
        desc.primitive.unclipped_depth = self == Self::Cascade && can_pancake(gpu);
        RenderPipelineDesc { depth: Some(self.test(gpu)), ..desc }
    }
}
