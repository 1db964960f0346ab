//! Deferred shading of the G-buffer, with GTAO before it and SSR after it.

mod gtao;
mod lamp_shadows;
mod punctual;
mod ssr;
mod windows;

use wgpu::TextureView;

pub(crate) use gtao::{GTAO, Gtao};
pub(crate) use lamp_shadows::{LampShadowInputs, LampShadows};
pub(crate) use punctual::{LIGHT_BINS, Lamp, LightClusters};
pub(crate) use ssr::{SSR, draw_ssr};
pub(crate) use windows::window_lights;

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc, ShadingInputs};

pub(crate) const DEFERRED: ScreenPassDesc =
    ScreenPassDesc::new("lighting", "lighting/deferred.wgsl", ShadingInputs::WITH_PROBES);

/// Lights every surface, and fills the rest of `lit` with sky.
pub(crate) fn draw(
    encoder: &mut PassEncoder<'_>,
    lit: &TextureView,
    inputs: ShadingInputs<'_>,
    indirect: &TextureView,
) -> Result<()> {
    encoder.draw(&DEFERRED, &[lit], &[&inputs.resources()[..], &[indirect]].concat())
}
