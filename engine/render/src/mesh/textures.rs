//! A model's textures, in the format that the adapter samples best: BC3 and BC5 where pages are
//! compressed too, and otherwise RGBA8. Whatever the file held, its mips are made by us.

use std::collections::VecDeque;

use rainshadow_asset::mips::{TexelKind, mip_chain};
use rainshadow_gpu::{BlockCompressor, Gpu, TextureDesc};
use rainshadow_world::Texture;
use wgpu::{TextureFormat, TextureUsages};

use super::upload::{UploadOp, WRITE_BYTES};

/// Smaller textures are often palettes, whose colours blocks would mix.
const LEAST_COMPRESSED_SIDE: u32 = 128;

/// A cut-out's last mip has at least this many texels. Fewer could not keep its coverage, and tiled
/// netting would turn solid or vanish once a tile is under a pixel.
const LEAST_CUT_OUT_TEXELS: usize = 256;

/// A texture's mips, made off the frame and cut into bands of rows.
pub(super) struct PreparedTexture {
    size: [u32; 2],
    mips: u32,
    is_pair: bool,
    compresses: bool,
    /// Each with its mip and its first row.
    bands: Vec<(u32, u32, Vec<[u8; 4]>)>,
}

impl PreparedTexture {
    pub fn new(texture: &Texture, content: TexelKind, is_compressed: bool) -> Self {
        let compresses =
            is_compressed && texture.size().iter().all(|side| *side >= LEAST_COMPRESSED_SIDE);
        let size = texture.size().map(|side| {
            side.min(BlockCompressor::MAX_SIDE).next_multiple_of(if compresses { 4 } else { 1 })
        });
        let mut chain = mip_chain(texture, size, content);
        if let TexelKind::CutOut(cutoff) = content
            && chain[0].iter().any(|texel| texel[3] < cutoff)
        {
            chain.truncate(chain.partition_point(|mip| mip.len() >= LEAST_CUT_OUT_TEXELS).max(1));
        }
        let (mips, mut bands) = (chain.len() as u32, Vec::new());
        for (mip, texels) in (0..).zip(chain) {
            let width = (size[0] >> mip).max(1) as usize;
            let rows = WRITE_BYTES / 4 / width;
            let firsts = (0..).step_by(rows);
            bands.extend(
                firsts.zip(texels.chunks(rows * width)).map(|(row, band)| (mip, row, band.into())),
            );
        }
        Self { size, mips, is_pair: matches!(content, TexelKind::Pair(_)), compresses, bands }
    }

    /// Makes its texture, which is empty until `writes` have been done.
    pub fn create(self, gpu: &Gpu, writes: &mut VecDeque<UploadOp>) -> wgpu::TextureView {
        let Self { size, mips, is_pair, compresses, bands } = self;
        let create = |format| {
            let desc = TextureDesc::new(size, format, TextureUsages::COPY_DST);
            gpu.texture("model", TextureDesc { mips, ..desc })
        };
        // The encoder has to read sRGB values as they are stored.
        let is_raw = is_pair || compresses;
        let plain =
            create(if is_raw { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba8UnormSrgb });
        let band = |(mip, row, texels)| UploadOp::Rows { to: plain.clone(), mip, row, texels };
        writes.extend(bands.into_iter().map(band));
        if !compresses {
            return plain.create_view(&Default::default());
        }
        let to = create(if is_pair {
            TextureFormat::Bc5RgUnorm
        } else {
            TextureFormat::Bc3RgbaUnormSrgb
        });
        writes.push_back(UploadOp::Compress { from: plain, to: to.clone() });
        to.create_view(&Default::default())
    }
}

/// Whether any of it is cut away. Only such a texture lacks its last mips.
pub(super) fn is_cut_out(view: &wgpu::TextureView) -> bool {
    let texture = view.texture();
    texture.mip_level_count() < texture.size().max_mips(texture.dimension())
}
