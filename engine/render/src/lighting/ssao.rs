//! Screen-space ambient occlusion (SSAO) at half size, from pairs of opposite depth samples.

use rainshadow_gpu::{Gpu, TextureDesc};
use wgpu::TextureView;

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc};

pub(crate) const SSAO: ScreenPassDesc = ScreenPassDesc {
    formats: &[wgpu::TextureFormat::Rg16Float],
    ..ScreenPassDesc::new("ao", "lighting/ssao.wgsl", &[])
};

pub(crate) struct Ssao {
    /// Occlusion, and the view depth by which lighting upsamples it.
    target: TextureView,
}

impl Ssao {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let desc = TextureDesc::target(size.map(|side| side.div_ceil(2)), SSAO.formats[0]);
        Self { target: gpu.texture_view("occlusion", desc) }
    }

    pub fn draw(&self, encoder: &mut PassEncoder<'_>) -> Result<&TextureView> {
        encoder.draw(&SSAO, &[&self.target], &[])?;
        Ok(&self.target)
    }
}
