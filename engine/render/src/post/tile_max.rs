//! The longest vector around each tile of a texture (McGuire et al. 2012), for blurs that gather.

use rainshadow_gpu::{Binding, Gpu, TextureDesc};
use wgpu::{TextureFormat, TextureView};

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc};

pub(super) const VECTOR_FORMAT: TextureFormat = TextureFormat::Rg16Float;
const ACROSS: ScreenPassDesc = ScreenPassDesc {
    entry: "across",
    formats: &[VECTOR_FORMAT],
    ..ScreenPassDesc::new("tile max", "post/tile_max.wgsl", &[Binding::Texture])
};
pub(super) const PASSES: [ScreenPassDesc; 3] = [
    ACROSS,
    ScreenPassDesc { entry: "down", ..ACROSS },
    ScreenPassDesc { entry: "neighbourhood", ..ACROSS },
];

pub(super) struct TileMax {
    /// Of a tile, in texels. No blur may reach further.
    pub side: u32,
    /// One for each pass.
    targets: [TextureView; 3],
}

impl TileMax {
    /// For vectors of `size`, which reach at most a `share` of its height.
    pub fn new(gpu: &Gpu, size: [u32; 2], share: f32) -> Self {
        let side = (size[1] as f32 * share).ceil() as u32;
        let tiles = size.map(|length| length.div_ceil(side));
        let target = |size| gpu.texture_view("tiles", TextureDesc::target(size, VECTOR_FORMAT));
        Self { side, targets: [[tiles[0], size[1]], tiles, tiles].map(target) }
    }

    /// `name` is that of the effect, which its time counts towards.
    pub fn draw(
        &self,
        encoder: &mut PassEncoder<'_>,
        name: &'static str,
        vectors: &TextureView,
    ) -> Result<()> {
        let mut source = vectors;
        for (pass, target) in PASSES.into_iter().zip(&self.targets) {
            encoder.draw_numbered(
                &ScreenPassDesc { name, ..pass },
                &[target],
                &[source],
                self.side,
            )?;
            source = target;
        }
        Ok(())
    }

    pub fn tiles(&self) -> &TextureView {
        &self.targets[2]
    }
}
