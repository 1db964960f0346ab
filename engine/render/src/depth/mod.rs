//! Depth-only rendering which shadow maps, rain occlusion and wakes share.

mod cache;
mod cascade;
mod cascades;
mod cube_face;
mod maps;
mod projection;
mod pyramid;
mod receivers;
mod region;
mod schedule;
mod splits;
mod steps;
mod target;

use rainshadow_gpu::{Binding, Gpu};

pub(crate) use cache::DepthCache;
pub(crate) use cascade::ShadowInputs;
pub(crate) use cascades::{CascadedShadowMaps, MAX_CASCADES};
pub(crate) use cube_face::{CUBE_FILL_PERCENT, CUBE_NEAR_CM, CubeFace};
pub(crate) use maps::{DepthMapView, DepthMaps};
pub(crate) use projection::DepthProjection;
pub(crate) use pyramid::{DepthPyramid, PYRAMID_CELL, PYRAMID_LEVELS};
pub(crate) use receivers::Receivers;
pub(crate) use steps::{DepthDraw, DepthMapDesc, DepthRecorder, DepthStep, DepthSteps, SwayZone};
pub(crate) use target::{CASTER_BIAS_TEXELS, CasterTarget, can_pancake};

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Depth is reversed, so the greater is the nearer.
pub(crate) fn test(write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// For `depth/projection.wgsl`.
pub(crate) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout("depth projection", wgpu::ShaderStages::VERTEX, &[Binding::Uniform])
}
