//! Block compression (BC3 and BC5) of textures on the GPU, to a quarter of their size.

use std::sync::PoisonError;

use wgpu::{Texture, TextureFormat, TextureUsages};

use crate::device::{Binding, Gpu, TextureDesc, copy_target, extent, layer_view};
use crate::error::Result;
use crate::handle::ComputePipeline;
use crate::recorder::Recorder;

const BLOCK_BYTES: u32 = 16;
const WORKGROUP_SIDE: u32 = 8;
/// For colours as they are stored, for sRGB ones, and for pairs of numbers.
const ENCODERS: [&str; 3] = ["colour", "srgb_colour", "pair"];

impl TextureDesc {
    /// The BC3 twin of an RGBA8 texture, for a [`BlockCompressor`] to fill.
    pub fn compressed(self) -> Self {
        let format = if self.format.is_srgb() {
            TextureFormat::Bc3RgbaUnormSrgb
        } else {
            TextureFormat::Bc3RgbaUnorm
        };
        Self { format, usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING, ..self }
    }
}

/// Encodes RGBA8 textures as BC3 or BC5 in a compute pass.
#[derive(Default)]
#[non_exhaustive]
pub struct BlockCompressor;

fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let slots = [Binding::Texture, Binding::WritableStorage];
    gpu.layout("compress texture", wgpu::ShaderStages::COMPUTE, &slots)
}

fn encoder(gpu: &Gpu, kind: usize) -> Result<ComputePipeline> {
    let mut encoders = gpu.block_encoders.lock().unwrap_or_else(PoisonError::into_inner);
    let groups = [Some(&layout(gpu))];
    let create = || gpu.compute_pipeline("common/compress.wgsl", ENCODERS[kind], &groups);
    let encoder = encoders[kind].clone().map_or_else(create, Ok)?;
    Ok(encoders[kind].insert(encoder).clone())
}

impl BlockCompressor {
    /// The blocks of a texture this large fit the smallest limit on storage buffers.
    pub const MAX_SIDE: u32 = 8192;

    /// Makes its pipelines ahead of their first use.
    pub fn prepare(gpu: &Gpu) -> Result<()> {
        (0..ENCODERS.len()).try_for_each(|kind| encoder(gpu, kind).map(drop))
    }

    /// Fills every mip of one layer of `to`, in a submission of its own.
    pub fn compress(&mut self, gpu: &Gpu, from: &Texture, to: &Texture, layer: u32) -> Result<()> {
        let is_pair = to.format() == TextureFormat::Bc5RgUnorm;
        let kind = if is_pair { 2 } else { from.format().is_srgb().into() };
        let (layout, encoder) = (layout(gpu), &encoder(gpu, kind)?);
        gpu.build_now(encoder)?;
        let row_bytes = |blocks: u32| {
            (blocks * BLOCK_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
        };
        let buffer = gpu.buffer(
            "texture blocks",
            u64::from(row_bytes(from.width() / 4) * from.height() / 4),
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        );
        let mut recorder = Recorder::new(gpu, None);
        for mip_level in 0..from.mip_level_count() {
            let blocks =
                [from.width(), from.height()].map(|side| (side >> mip_level).max(1).div_ceil(4));
            let group = gpu.bind(&layout, &[&layer_view(from, 0, mip_level), &buffer]);
            let workgroups = blocks.map(|count| count.div_ceil(WORKGROUP_SIDE));
            recorder.compute_pass("compress texture", encoder, &[&group], workgroups);
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(row_bytes(blocks[0])),
                ..Default::default()
            };
            recorder.encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::TexelCopyTextureInfo { mip_level, ..copy_target(to, [0, 0, layer]) },
                extent(blocks.map(|count| 4 * count)),
            );
        }
        recorder.submit(gpu, None);
        Ok(())
    }
}
