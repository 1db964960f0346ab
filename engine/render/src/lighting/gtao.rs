//! Ground-truth ambient occlusion (GTAO; Jimenez et al. 2016) with bent normals, at half size.

use rainshadow_gpu::{Gpu, TextureDesc};
use wgpu::TextureView;

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc};

pub(crate) const GTAO: ScreenPassDesc = ScreenPassDesc::new("ao", "lighting/gtao.wgsl", &[]);

pub(crate) struct Gtao {
    /// Occlusion, the view depth by which lighting upsamples it, and the bend of the normal.
    target: TextureView,
}

impl Gtao {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let desc = TextureDesc::target(size.map(|side| side.div_ceil(2)), GTAO.formats[0]);
        Self { target: gpu.texture_view("occlusion", desc) }
    }

    pub fn draw(&self, encoder: &mut PassEncoder<'_>) -> Result<&TextureView> {
        encoder.draw(&GTAO, &[&self.target], &[])?;
        Ok(&self.target)
    }
}
