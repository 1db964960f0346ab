//! Deferred shading of the G-buffer, with SSAO before it and SSR after it.

mod punctual;
mod ssao;
mod ssr;

use rainshadow_gpu::Binding;
use wgpu::TextureView;

pub(crate) use punctual::{LIGHT_BINS, LightClusters};
pub(crate) use ssao::{SSAO, Ssao};
pub(crate) use ssr::{SSR, draw_ssr};

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc, ShadingInputs};

/// Those of all shading, and then the probes' light.
const BINDINGS: [Binding; ShadingInputs::BINDINGS.len() + 1] = {
    let mut all = [Binding::Texture; _];
    all.split_at_mut(ShadingInputs::BINDINGS.len()).0.copy_from_slice(ShadingInputs::BINDINGS);
    all
};

pub(crate) const DEFERRED: ScreenPassDesc =
    ScreenPassDesc::new("lighting", "lighting/deferred.wgsl", &BINDINGS);

/// Lights every surface, and fills the rest of `lit` with sky.
pub(crate) fn draw(
    encoder: &mut PassEncoder<'_>,
    lit: &TextureView,
    inputs: ShadingInputs<'_>,
    indirect: &TextureView,
) -> Result<()> {
    encoder.draw(&DEFERRED, &[lit], &[&inputs.resources()[..], &[indirect]].concat())
}
