//! Screen-space reflections (SSR), marched through the depth buffer (McGuire and Mara 2014).

use rainshadow_gpu::Binding;

use crate::error::Result;
use crate::pass::{HdrTarget, PassEncoder, ScreenPassDesc};

pub(crate) const SSR: ScreenPassDesc =
    ScreenPassDesc::new("reflections", "lighting/ssr.wgsl", &[Binding::Texture; 2]);

/// Replaces the sky that smooth surfaces mirror with whatever the picture shows in its way.
pub(crate) fn draw_ssr(
    encoder: &mut PassEncoder<'_>,
    lit: &mut HdrTarget,
    indirect: &wgpu::TextureView,
) -> Result<()> {
    let source = lit.flip(encoder.gpu);
    encoder.draw(&SSR, &[&lit.view], &[&source, indirect])
}
