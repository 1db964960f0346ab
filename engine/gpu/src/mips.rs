//! Making mips on the GPU. An sRGB texture's are averaged in linear light.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::device::{Binding, Gpu, layer_view};
use crate::error::Result;
use crate::pipeline::{RenderPipeline, RenderPipelineDesc};
use crate::recorder::Recorder;

/// Downsamples textures with a box filter.
pub struct MipGenerator {
    layout: wgpu::BindGroupLayout,
    pipelines: HashMap<wgpu::TextureFormat, RenderPipeline>,
}

impl MipGenerator {
    /// Its pipeline for each format is made when first needed.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            layout: gpu.layout("mips", wgpu::ShaderStages::FRAGMENT, &[Binding::UnfilteredTexture]),
            pipelines: HashMap::new(),
        }
    }

    /// Fills every mip but the first, in a submission of its own that precedes the frame's.
    pub fn fill(&mut self, gpu: &Gpu, texture: &wgpu::Texture) -> Result<()> {
        if texture.mip_level_count() == 1 {
            return Ok(());
        }
        let pipeline = match self.pipelines.entry(texture.format()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let desc = RenderPipelineDesc::new("common/downsample.wgsl", &[texture.format()]);
                entry.insert(gpu.render_pipeline(desc, &[Some(&self.layout)])?)
            }
        };
        let mut recorder = Recorder::new(gpu, None);
        for layer in 0..texture.depth_or_array_layers() {
            for mip in 1..texture.mip_level_count() {
                let source = gpu.bind(&self.layout, &[&layer_view(texture, layer, mip - 1)]);
                recorder.fullscreen_pass(
                    "mips",
                    &layer_view(texture, layer, mip),
                    pipeline,
                    &[&source],
                );
            }
        }
        recorder.submit(gpu, None);
        Ok(())
    }
}
