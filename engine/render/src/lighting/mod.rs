//! Deferred shading of the G-buffer, with GTAO before it and SSR after it.

mod gtao;
mod lamp_shadows;
mod punctual;
mod ssr;
mod windows;

use rainshadow_gpu::Binding;
use wgpu::TextureView;

pub(crate) use gtao::{GTAO, Gtao};
pub(crate) use lamp_shadows::{LampShadowInputs, LampShadows};
pub(crate) use punctual::{LIGHT_BINS, Lamp, LightClusters};
pub(crate) use ssr::{SSR, draw_ssr};
pub(crate) use windows::window_lights;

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
