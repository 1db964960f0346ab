//! Bloom, by a chain of downsamples and upsamples with no threshold (after Jimenez 2014).

use rainshadow_gpu::{Binding, Gpu, TextureDesc};
use wgpu::TextureView;

use crate::error::Result;
use crate::pass::{HDR_FORMAT, PassEncoder, ScreenPassDesc};

const PREFILTER: ScreenPassDesc = ScreenPassDesc {
    entry: "prefilter",
    ..ScreenPassDesc::new("bloom", "post/bloom.wgsl", &[Binding::Texture])
};
const DOWNSAMPLE: ScreenPassDesc = ScreenPassDesc { entry: "downsample", ..PREFILTER };
const UPSAMPLE: ScreenPassDesc = ScreenPassDesc {
    entry: "upsample",
    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
    ..PREFILTER
};
pub(super) const PASSES: [ScreenPassDesc; 3] = [PREFILTER, DOWNSAMPLE, UPSAMPLE];
/// Halving stops at about this many texels, so the glow's reach is a share of the picture.
const SMALLEST_SIDE: u32 = 12;

/// From a quarter of the picture's size down.
pub(crate) struct Bloom(Vec<TextureView>);

impl Bloom {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let shrink = |size: [u32; 2], factor| size.map(|side| side.div_ceil(factor));
        let sizes = std::iter::successors(Some(shrink(size, 4)), |size| {
            (size[0].min(size[1]) > SMALLEST_SIDE).then(|| shrink(*size, 2))
        });
        Self(
            sizes
                .map(|size| gpu.texture_view("bloom", TextureDesc::target(size, HDR_FORMAT)))
                .collect(),
        )
    }

    pub fn draw(
        &self,
        encoder: &mut PassEncoder<'_>,
        picture: &TextureView,
    ) -> Result<&TextureView> {
        encoder.draw(&PREFILTER, &[&self.0[0]], &[picture])?;
        self.0
            .windows(2)
            .try_for_each(|pair| encoder.draw(&DOWNSAMPLE, &[&pair[1]], &[&pair[0]]))?;
        self.0
            .windows(2)
            .rev()
            .try_for_each(|pair| encoder.draw(&UPSAMPLE, &[&pair[0]], &[&pair[1]]))?;
        Ok(&self.0[0])
    }
}
