//! Temporal upscaling (Yang, Liu and Salvi 2020): TAA whose history has more pixels than the frames that feed it.
//!
//! The passes after it go on at the drawn size, on a shrunken copy of the history. Whatever they change there,
//! such as rain and smoke, is laid over the large picture at the end.

use rainshadow_gpu::{Binding, Gpu, array_view};
use wgpu::{BlendComponent, BlendFactor, BlendState, TextureView};

use super::taa::{RESOLVE, TaaInputs, history_target};
use crate::error::Result;
use crate::frame_data::TemporalPhase;
use crate::pass::{PassEncoder, ScreenPassDesc};

const SUM: BlendComponent =
    BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
const UPSCALE: ScreenPassDesc = ScreenPassDesc { entry: "upscale", ..RESOLVE };
const FIRST_SAMPLE: ScreenPassDesc = ScreenPassDesc { entry: "weighted_sample", ..RESOLVE };
const NEXT_SAMPLE: ScreenPassDesc = ScreenPassDesc {
    blend: Some(BlendState { color: SUM, alpha: SUM }),
    blends_alpha: true,
    ..FIRST_SAMPLE
};
const UPSCALE_STILL: ScreenPassDesc = ScreenPassDesc { entry: "upscale_still", ..RESOLVE };
const SHRINK: ScreenPassDesc = ScreenPassDesc {
    entry: "shrink",
    ..ScreenPassDesc::new("taa", "post/overlay.wgsl", &[Binding::Texture; 3])
};
const OVERLAY: ScreenPassDesc = ScreenPassDesc { entry: "overlay", ..SHRINK };
pub(super) const PASSES: [ScreenPassDesc; 6] =
    [UPSCALE, FIRST_SAMPLE, NEXT_SAMPLE, UPSCALE_STILL, SHRINK, OVERLAY];

pub(crate) struct Upscaler {
    /// The history, and a spare. Each is viewed as a texture and as an array.
    histories: [[TextureView; 2]; 2],
    shrunken: TextureView,
    /// Made when something is first laid over the history.
    overlaid: Option<TextureView>,
}

impl Upscaler {
    pub fn new(gpu: &Gpu, drawn: [u32; 2], shown: [u32; 2]) -> Self {
        Self {
            histories: [(); 2]
                .map(|()| history_target(gpu, shown))
                .map(|view| [view.clone(), array_view(view.texture())]),
            shrunken: history_target(gpu, drawn),
            overlaid: None,
        }
    }

    /// Returns the picture at the drawn size.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        lit: &TextureView,
        inputs: TaaInputs<'_>,
    ) -> Result<&TextureView> {
        let (temporal, frames) = (inputs.temporal, inputs.frames());
        let [[history, history_array], [spare, spare_array]] = &self.histories;
        match temporal.phase {
            TemporalPhase::Cut | TemporalPhase::Live => {
                encoder.draw_numbered(&UPSCALE, &[spare], &[lit, history_array], frames)?;
                self.histories.swap(0, 1);
            }
            TemporalPhase::Accumulating { index, .. } => {
                let sample = if index == 0 { &FIRST_SAMPLE } else { &NEXT_SAMPLE };
                encoder.draw(sample, &[spare], &[lit, history_array])?;
                if temporal.is_settled() {
                    encoder.draw(&UPSCALE_STILL, &[history], &[lit, spare_array])?;
                }
            }
            TemporalPhase::Converged => return Ok(&self.shrunken),
        }
        encoder.draw(&SHRINK, &[&self.shrunken], &[&self.histories[0][0], lit, lit])?;
        Ok(&self.shrunken)
    }

    /// The large picture, with all that has been done to the small `picture` since [`Self::draw`] returned it.
    pub fn finish(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        picture: &TextureView,
    ) -> Result<&TextureView> {
        let history = &self.histories[0][0];
        if *picture == self.shrunken {
            return Ok(history);
        }
        let size = [history.texture().width(), history.texture().height()];
        let overlaid = self.overlaid.get_or_insert_with(|| history_target(encoder.gpu, size));
        encoder.draw(&OVERLAY, &[overlaid], &[history, &self.shrunken, picture])?;
        Ok(overlaid)
    }
}
