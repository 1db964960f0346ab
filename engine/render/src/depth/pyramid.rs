//! The depth pyramid, against which `depth/occlusion.wgsl` culls what is hidden.

use rainshadow_gpu::{Binding, ComputePipeline, Gpu, GrowableBuffer, Recorder};
use wgpu::{BufferUsages, ShaderStages};

use crate::error::Result;

pub(crate) const PYRAMID_LEVELS: u32 = 5;
/// The side of the finest cell, in pixels.
pub(crate) const PYRAMID_CELL: u32 = 4;

/// It is of use only within the frame that builds it, so views share one.
pub(crate) struct DepthPyramid {
    pipeline: ComputePipeline,
    layout: wgpu::BindGroupLayout,
    occlusion_layout: wgpu::BindGroupLayout,
    cells: GrowableBuffer,
}

impl DepthPyramid {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let bindings = [Binding::Depth, Binding::WritableStorage];
        let layout = gpu.layout("depth pyramid", ShaderStages::COMPUTE, &bindings);
        Ok(Self {
            pipeline: gpu.compute_pipeline("depth/pyramid.wgsl", "reduce", &[Some(&layout)])?,
            layout,
            occlusion_layout: Self::occlusion_layout(gpu),
            cells: GrowableBuffer::new(gpu, "depth pyramid", BufferUsages::STORAGE),
        })
    }

    /// Of the group that [`Self::build`] returns.
    pub fn occlusion_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout("occlusion", ShaderStages::COMPUTE, &[Binding::Uniform, Binding::Storage])
    }

    /// Returns the group for `depth/occlusion.wgsl`. `view` is the uniform that `depth` was drawn with.
    pub fn build(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        view: &wgpu::Buffer,
        depth: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        const TILE_CELLS: u32 = 1 << (PYRAMID_LEVELS - 1);
        let size = [depth.texture().width(), depth.texture().height()];
        let tiles = size.map(|side| side.div_ceil(PYRAMID_CELL * TILE_CELLS));
        let cells = u64::from(tiles[0] * tiles[1]) * u64::from(TILE_CELLS.pow(2) * 4 / 3);
        self.cells.reserve(gpu, cells * size_of::<f32>() as u64);
        let group = gpu.bind_cached(&self.layout, &[depth, &self.cells.buffer]);
        recorder.compute_pass("depth pyramid", &self.pipeline, &[&group], tiles);
        gpu.bind_cached(&self.occlusion_layout, &[view, &self.cells.buffer])
    }
}
