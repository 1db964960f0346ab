//! Making mips on the GPU. An sRGB texture's are averaged in linear light.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::device::{Binding, Gpu, layer_view};
use crate::error::Result;
use crate::handle::RenderPipeline;
use crate::pipeline::RenderPipelineDesc;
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

    /// Makes the pipeline for a format, if it has not been made.
    pub fn prepare(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) -> Result<()> {
        if let Entry::Vacant(entry) = self.pipelines.entry(format) {
            let desc = RenderPipelineDesc::new("common/downsample.wgsl", &[format]);
            entry.insert(gpu.render_pipeline(desc, &[Some(&self.layout)])?);
        }
        Ok(())
    }

    /// Fills every mip but the first, in a submission of its own that precedes the frame's.
    pub fn fill(&mut self, gpu: &Gpu, texture: &wgpu::Texture) -> Result<()> {
        if texture.mip_level_count() == 1 {
            return Ok(());
        }
        self.prepare(gpu, texture.format())?;
        let pipeline = &self.pipelines[&texture.format()];
        gpu.build_now(pipeline)?;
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
