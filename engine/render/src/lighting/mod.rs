//! Deferred shading of the G-buffer, with SSAO before it and SSR after it.

mod punctual;
mod ssao;
mod ssr;

use wgpu::TextureView;

pub(crate) use punctual::{LIGHT_BINS, LightClusters};
pub(crate) use ssao::{SSAO, Ssao};
pub(crate) use ssr::{SSR, draw_ssr};

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc, ShadingInputs};

pub(crate) const DEFERRED: ScreenPassDesc =
    ScreenPassDesc::new("lighting", "lighting/deferred.wgsl", ShadingInputs::BINDINGS);

/// Lights every surface, and fills the rest of `lit` with sky.
pub(crate) fn draw(
    encoder: &mut PassEncoder<'_>,
    lit: &TextureView,
    inputs: ShadingInputs<'_>,
) -> Result<()> {
    encoder.draw(&DEFERRED, &[lit], &inputs.resources())
}
