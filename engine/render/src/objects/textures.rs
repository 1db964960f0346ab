//! A model's textures, in the format that the adapter samples best: BC3 and BC5 where pages are
//! compressed too, and otherwise RGBA8. Whatever the file held, its mips are made by us.

use rainshadow_world::Texture;
use rainshadow_world::internal::{Content, mip_chain};
use wgpu::{TextureFormat, TextureUsages};

use crate::error::Result;
use crate::gpu::{ComputePipeline, Gpu, Recorder, Slot, TextureSpec, extent, layer_view};

/// Its blocks fit the smallest limit on storage buffers.
const MAX_SIDE: u32 = 8192;
/// Smaller textures are often palettes, whose colours blocks would mix.
const LEAST_COMPRESSED_SIDE: u32 = 128;
const BLOCK_BYTES: u32 = 16;

pub(super) struct Uploader {
    is_compressed: bool,
    /// For colours and for pairs of numbers.
    encoders: Option<(wgpu::BindGroupLayout, [ComputePipeline; 2])>,
}

impl Uploader {
    pub fn new(is_compressed: bool) -> Self {
        Self { is_compressed, encoders: None }
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        texture: &Texture,
        content: Content,
    ) -> Result<wgpu::TextureView> {
        let is_pair = matches!(content, Content::Pair(_));
        let compresses =
            self.is_compressed && texture.size().iter().all(|side| *side >= LEAST_COMPRESSED_SIDE);
        let size = texture
            .size()
            .map(|side| side.min(MAX_SIDE).next_multiple_of(if compresses { 4 } else { 1 }));
        let mips = mip_chain(texture, size, content);
        let spec = |format| TextureSpec {
            mips: mips.len() as u32,
            ..TextureSpec::new(size, format, TextureUsages::COPY_DST)
        };
        // The encoder has to read sRGB values as they are stored.
        let plain = gpu.texture(
            "model",
            spec(if is_pair || compresses {
                TextureFormat::Rgba8Unorm
            } else {
                TextureFormat::Rgba8UnormSrgb
            }),
        );
        for (mip_level, texels) in (0..).zip(&mips) {
            let size = size.map(|side| (side >> mip_level).max(1));
            gpu.write_rows(
                wgpu::TexelCopyTextureInfo { mip_level, ..plain.as_image_copy() },
                size,
                texels,
                size[0],
            );
        }
        if !compresses {
            return Ok(plain.create_view(&Default::default()));
        }
        let compressed = gpu.texture(
            "model",
            spec(if is_pair { TextureFormat::Bc5RgUnorm } else { TextureFormat::Bc3RgbaUnormSrgb }),
        );
        self.compress(gpu, &plain, &compressed, is_pair)?;
        Ok(compressed.create_view(&Default::default()))
    }

    fn compress(
        &mut self,
        gpu: &Gpu,
        from: &wgpu::Texture,
        to: &wgpu::Texture,
        is_pair: bool,
    ) -> Result<()> {
        const WORKGROUP_SIDE: u32 = 8;
        let (layout, encoders) = match &mut self.encoders {
            Some(made) => made,
            none => {
                let layout = gpu.layout(
                    "compress texture",
                    wgpu::ShaderStages::COMPUTE,
                    &[Slot::Texture, Slot::WritableStorage],
                );
                let [colour, pair] = ["colour", "pair"].map(|entry| {
                    gpu.compute_pipeline("objects/compress.wgsl", entry, &[Some(&layout)])
                });
                none.insert((layout, [colour?, pair?]))
            }
        };
        let row_bytes = |blocks: u32| {
            (blocks * BLOCK_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
        };
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let buffer = gpu.buffer(
            "texture blocks",
            u64::from(row_bytes(from.width() / 4) * from.height() / 4),
            usage,
        );
        let mut recorder = Recorder::new(gpu, None);
        for mip_level in 0..from.mip_level_count() {
            let blocks =
                [from.width(), from.height()].map(|side| (side >> mip_level).max(1).div_ceil(4));
            let group = gpu.bind(layout, &[&layer_view(from, 0, mip_level), &buffer]);
            recorder.compute_pass(
                "compress texture",
                &encoders[usize::from(is_pair)],
                &[&group],
                blocks.map(|count| count.div_ceil(WORKGROUP_SIDE)),
            );
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(row_bytes(blocks[0])),
                ..Default::default()
            };
            let to = wgpu::TexelCopyTextureInfo { mip_level, ..to.as_image_copy() };
            recorder.encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                to,
                extent(blocks.map(|count| 4 * count)),
            );
        }
        recorder.submit(gpu, None);
        Ok(())
    }
}
