//! Temporal anti-aliasing, or TAA (Karis 2014): reprojection by dilated motion vectors, with a
//! neighbourhood clamp and rejection by depth, while anything moves; and plain accumulation for a still.

use rainshadow_gpu::{Binding, Gpu, TextureDesc, array_view};
use wgpu::TextureView;

use crate::error::Result;
use crate::frame_data::{TemporalFrame, TemporalPhase};
use crate::pass::{HDR_FORMAT, HdrTarget, PassEncoder, ScreenPassDesc};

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

pub(super) fn history_target(gpu: &Gpu, size: [u32; 2]) -> TextureView {
    gpu.texture_view("history", TextureDesc::target(size, HDR_FORMAT))
}

/// A live frame resolves into the lit picture's scratch, and leaves the old history in its place. So three
/// textures do for four.
pub(crate) struct Taa {
    history: TextureView,
    /// The samples of a still, while they are being gathered.
    mean: Option<TextureView>,
    /// Each of those three, viewed as an array.
    arrays: Vec<TextureView>,
}

impl Taa {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self { history: history_target(gpu, size), mean: None, arrays: Vec::new() }
    }

    /// Returns the picture to show. While a still is being accumulated, that stays the last live one.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        lit: &mut HdrTarget,
        inputs: TaaInputs<'_>,
    ) -> Result<&TextureView> {
        let (gpu, temporal) = (encoder.gpu, inputs.temporal);
        match temporal.phase {
            TemporalPhase::Cut | TemporalPhase::Live => {
                self.mean.take().inspect(|mean| gpu.bind_group_cache().forget(mean));
                let old = self.history_array();
                self.history = lit.trade_scratch(gpu, self.history.clone());
                encoder.draw_numbered(
                    &RESOLVE,
                    &[&self.history],
                    &[&lit.view, &old],
                    inputs.frames(),
                )?;
            }
            TemporalPhase::Accumulating { index, .. } => {
                let size = [lit.view.texture().width(), lit.view.texture().height()];
                let (mean, none) = (
                    &*self.mean.get_or_insert_with(|| history_target(gpu, size)),
                    &gpu.blank_array,
                );
                encoder.draw_numbered(&ACCUMULATE, &[mean], &[&lit.view, none], index + 1)?;
                if temporal.is_settled() {
                    let history = &[&self.history];
                    encoder.draw_numbered(
                        &RESOLVE_STILL,
                        history,
                        &[mean, none],
                        HISTORY_FRAMES,
                    )?;
                }
            }
            TemporalPhase::Converged => {}
        }
        Ok(&self.history)
    }

    /// The views are kept, as new ones would need new bind groups.
    fn history_array(&mut self) -> TextureView {
        let texture = self.history.texture();
        let known = self.arrays.iter().find(|array| array.texture() == texture).cloned();
        known.unwrap_or_else(|| self.arrays.push_mut(array_view(texture)).clone())
    }
}
