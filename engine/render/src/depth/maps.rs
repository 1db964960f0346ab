//! The textures of depth maps.

use glam::Mat4;
use rainshadow_gpu::{Gpu, TextureDesc, array_view, layer_view};

/// One map: a layer of some texture.
#[derive(Clone)]
pub(crate) struct DepthLayer {
    pub view: wgpu::TextureView,
    pub(super) index: u32,
}

impl DepthLayer {
    /// Another map of its size, in a texture of its own.
    pub(super) fn twin(&self, gpu: &Gpu) -> Self {
        let texture = self.view.texture();
        DepthMaps::new(gpu, "kept depth map", texture.format(), texture.width(), 1).layer(0)
    }
}

pub(crate) struct DepthMaps {
    pub array: wgpu::TextureView,
}

impl DepthMaps {
    pub fn new(
        gpu: &Gpu,
        label: &str,
        format: wgpu::TextureFormat,
        resolution: u32,
        layers: u32,
    ) -> Self {
        let desc = TextureDesc { layers, ..TextureDesc::target([resolution; 2], format) };
        Self { array: array_view(&gpu.texture(label, desc)) }
    }

    pub fn layer(&self, index: u32) -> DepthLayer {
        DepthLayer { view: layer_view(self.array.texture(), index, 0), index }
    }
}

/// Depth maps as a pass samples them.
pub(crate) struct DepthMapView<'a> {
    /// From camera-relative positions to texture coordinates and depth.
    pub map_from_relative: Mat4,
    pub array: &'a wgpu::TextureView,
}
