//! An array of depth maps, each layer with a projection of its own.

use glam::{DMat4, Mat4};
use rainshadow_gpu::{Gpu, Recorder, TextureDesc, array_view, depth_target, layer_view};

struct DepthLayer {
    target: wgpu::TextureView,
    projection: wgpu::Buffer,
    group: wgpu::BindGroup,
}

pub(crate) struct DepthMaps {
    pub array: wgpu::TextureView,
    layers: Vec<DepthLayer>,
}

impl DepthMaps {
    pub fn new(gpu: &Gpu, label: &str, resolution: u32, layers: u32) -> Self {
        let desc = TextureDesc {
            layers,
            ..TextureDesc::new(
                [resolution; 2],
                super::FORMAT,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            )
        };
        let texture = gpu.texture(label, desc);
        let layer = |index| {
            let projection = gpu.uniform::<Mat4>(label);
            DepthLayer {
                target: layer_view(&texture, index, 0),
                group: gpu.bind(&super::layout(gpu), &[&projection]),
                projection,
            }
        };
        Self { array: array_view(&texture), layers: (0..layers).map(layer).collect() }
    }

    /// Clears a layer and binds its projection as group 0, ready for casters to be drawn.
    pub fn begin<'a>(
        &self,
        gpu: &Gpu,
        recorder: &'a mut Recorder,
        name: &'static str,
        layer: usize,
        clip_from_relative: DMat4,
    ) -> wgpu::RenderPass<'a> {
        let layer = &self.layers[layer];
        gpu.write(&layer.projection, &clip_from_relative.as_mat4());
        let mut pass = recorder.render_pass(name, &[], depth_target(&layer.target));
        pass.set_bind_group(0, &layer.group, &[]);
        pass
    }
}

/// Depth maps as a pass samples them.
pub(crate) struct DepthMapView<'a> {
    /// From camera-relative positions to texture coordinates and depth.
    pub map_from_relative: Mat4,
    pub array: &'a wgpu::TextureView,
}
