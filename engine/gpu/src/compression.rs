//! Block compression (BC3 and BC5) of textures on the GPU, to a quarter of their size.

use wgpu::{Texture, TextureFormat, TextureUsages};

use crate::device::{Binding, Gpu, TextureDesc, copy_target, extent, layer_view};
use crate::error::Result;
use crate::pipeline::ComputePipeline;
use crate::recorder::Recorder;

const BLOCK_BYTES: u32 = 16;
const WORKGROUP_SIDE: u32 = 8;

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
pub struct BlockCompressor {
    /// For colours as they are stored, for sRGB ones, and for pairs of numbers.
    encoders: [Option<ComputePipeline>; 3],
}

impl BlockCompressor {
    /// The blocks of a texture this large fit the smallest limit on storage buffers.
    pub const MAX_SIDE: u32 = 8192;

    /// Fills every mip of one layer of `to`, in a submission of its own.
    pub fn compress(&mut self, gpu: &Gpu, from: &Texture, to: &Texture, layer: u32) -> Result<()> {
        let slots = [Binding::Texture, Binding::WritableStorage];
        let layout = gpu.layout("compress texture", wgpu::ShaderStages::COMPUTE, &slots);
        let is_pair = to.format() == TextureFormat::Bc5RgUnorm;
        let kind = if is_pair { 2 } else { from.format().is_srgb().into() };
        let encoder = match &mut self.encoders[kind] {
            Some(made) => made,
            none => {
                let entry = ["colour", "srgb_colour", "pair"][kind];
                none.insert(gpu.compute_pipeline(
                    "common/compress.wgsl",
                    entry,
                    &[Some(&layout)],
                )?)
            }
        };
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
