//! Motion blur, reconstructed from motion vectors and their tiles' maxima (after McGuire et al. 2012).

use rainshadow_gpu::{Binding, Gpu, TextureDesc, gpu_struct};
use wgpu::TextureView;

use super::tile_max::TileMax;
use crate::error::Result;
use crate::frame_data::{FrameKey, TemporalFrame, TemporalPhase};
use crate::pass::{HDR_FORMAT, HdrTarget, PassEncoder, ScreenPassDesc};

const GATHER: ScreenPassDesc = ScreenPassDesc {
    entry: "gather",
    ..ScreenPassDesc::new(
        "motion blur",
        "post/motion_blur.wgsl",
        &[Binding::Uniform, Binding::Texture, Binding::Texture, Binding::Texture],
    )
};
const MEASURE: ScreenPassDesc = ScreenPassDesc { entry: "measure", ..GATHER };
pub(super) const PASSES: [ScreenPassDesc; 2] = [MEASURE, GATHER];
/// How far a streak can reach each way, as a share of the picture's height.
const LONGEST_REACH: f32 = 0.05;

gpu_struct! {
    struct ShutterUniform = "Shutter" in "post/motion_blur.wgsl" {
        share: f32,
        reach: f32,
    }
}

pub(crate) struct MotionBlurInputs<'a> {
    /// The share of a frame for which the shutter is open.
    pub shutter: f64,
    pub key: &'a FrameKey,
    pub temporal: &'a TemporalFrame,
    /// It may be `lit`'s own.
    pub picture: TextureView,
    pub lit: &'a mut HdrTarget,
}

pub(crate) struct MotionBlur {
    uniform: wgpu::Buffer,
    streaks: TextureView,
    tile_max: TileMax,
    /// Whether the world's clock had moved when the streaks were measured.
    spans_time: bool,
}

impl MotionBlur {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self {
            uniform: gpu.uniform::<ShutterUniform>("shutter"),
            streaks: gpu.texture_view("streaks", TextureDesc::target(size, HDR_FORMAT)),
            tile_max: TileMax::new(gpu, size, LONGEST_REACH),
            spans_time: false,
        }
    }

    /// Returns the picture to show. A cut and a finished still are sharp.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: MotionBlurInputs<'_>,
    ) -> Result<TextureView> {
        let MotionBlurInputs { shutter, key, temporal, picture, lit } = inputs;
        if temporal.phase == TemporalPhase::Cut || temporal.is_settled() {
            self.spans_time = false;
            return Ok(picture);
        }
        let (gpu, blank, then) = (encoder.gpu, &encoder.gpu.blank, &temporal.previous);
        let uniform = ShutterUniform { share: shutter as f32, reach: self.tile_max.side as f32 };
        gpu.write(&self.uniform, &uniform);

        // A film draws one moment again while its ground sharpens, and so does a host that draws
        // faster than it ticks. Such a frame has no motion of its own, and keeps the streaks.
        let has_ticked = key.environment.clock != then.environment.clock;
        let is_repeat = !has_ticked
            && key.viewpoint == then.viewpoint
            && key.versions.world == then.versions.world;
        if !(is_repeat && self.spans_time) {
            self.spans_time = has_ticked;
            encoder.draw(&MEASURE, &[&self.streaks], &[&self.uniform, blank, blank, blank])?;
            self.tile_max.draw(encoder, GATHER.name, &self.streaks)?;
        }
        let sharp = if picture == lit.view { lit.flip(gpu) } else { picture };
        encoder.draw(
            &GATHER,
            &[&lit.view],
            &[&self.uniform, &sharp, &self.streaks, self.tile_max.tiles()],
        )?;
        Ok(lit.view.clone())
    }
}
