//! Temporal anti-aliasing, or TAA (Karis 2014): reprojection by dilated motion vectors, with a
//! neighbourhood clamp and rejection by depth, while anything moves; and plain accumulation for a still.

use rainshadow_gpu::{Binding, Gpu, TextureDesc, array_view};
use wgpu::TextureView;

use crate::error::Result;
use crate::frame_data::{TemporalFrame, TemporalPhase};
use crate::pass::{HDR_FORMAT, PassEncoder, ScreenPassDesc};

pub(super) const RESOLVE: ScreenPassDesc = ScreenPassDesc {
    entry: "resolve",
    ..ScreenPassDesc::new("taa", "post/taa.wgsl", &[Binding::Texture, Binding::TextureArray])
};
const ACCUMULATE: ScreenPassDesc = ScreenPassDesc {
    entry: "accumulate",
    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
    ..RESOLVE
};
const RESOLVE_STILL: ScreenPassDesc = ScreenPassDesc { entry: "resolve_still", ..RESOLVE };
pub(super) const PASSES: [ScreenPassDesc; 3] = [RESOLVE, ACCUMULATE, RESOLVE_STILL];
/// A live picture is roughly the mean of this many frames.
const HISTORY_FRAMES: u32 = 10;

#[derive(Clone, Copy)]
pub(crate) struct TaaInputs<'a> {
    pub temporal: &'a TemporalFrame,
    pub lit: &'a TextureView,
    /// Lightning would linger in a long history.
    pub is_flashing: bool,
}

impl TaaInputs<'_> {
    /// The most that a live picture is the mean of.
    pub(super) fn frames(&self) -> u32 {
        match self.temporal.phase {
            TemporalPhase::Cut => 1,
            _ if self.is_flashing => 2,
            _ => HISTORY_FRAMES,
        }
    }
}

/// The history, and a spare. Each is viewed as a texture and as an array.
pub(super) type Histories = [[TextureView; 2]; 2];

pub(super) fn history_target(gpu: &Gpu, size: [u32; 2]) -> TextureView {
    gpu.texture_view("history", TextureDesc::target(size, HDR_FORMAT))
}

pub(super) fn histories(gpu: &Gpu, size: [u32; 2]) -> Histories {
    [(); 2]
        .map(|()| history_target(gpu, size))
        .map(|view| [view.clone(), array_view(view.texture())])
}

pub(crate) struct Taa(Histories);

impl Taa {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self(histories(gpu, size))
    }

    /// Returns the picture to show. While a still is being accumulated, that stays the last live one.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: TaaInputs<'_>,
    ) -> Result<&TextureView> {
        let (TaaInputs { temporal, lit, .. }, frames) = (inputs, inputs.frames());
        let ([[history, history_array], [spare, _]], none) = (&self.0, &encoder.gpu.blank_array);
        match temporal.phase {
            TemporalPhase::Cut | TemporalPhase::Live => {
                encoder.draw_numbered(&RESOLVE, &[spare], &[lit, history_array], frames)?;
                self.0.swap(0, 1);
            }
            TemporalPhase::Accumulating { index, .. } => {
                encoder.draw_numbered(&ACCUMULATE, &[spare], &[lit, none], index + 1)?;
                if temporal.is_settled() {
                    encoder.draw_numbered(
                        &RESOLVE_STILL,
                        &[history],
                        &[spare, none],
                        HISTORY_FRAMES,
                    )?;
                }
            }
            TemporalPhase::Converged => {}
        }
        Ok(&self.0[0][0])
    }
}
