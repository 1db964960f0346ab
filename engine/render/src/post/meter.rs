//! Automatic exposure.

use wgpu::BufferUsages;

use crate::canvas::{Canvas, Effect};
use crate::error::Result;
use crate::gpu::{Gpu, Slot, gpu_struct};
use crate::moment::Moment;
use crate::temporal::{Beat, Phase, USUAL_FRAME_SECONDS};

const MEASURE: Effect = Effect {
    entry: "measure",
    formats: &[],
    ..Effect::new(
        "exposure",
        "post/meter.wgsl",
        &[Slot::Uniform, Slot::Texture, Slot::WritableStorage],
    )
};
/// The time in which the eye goes most of the way to a new exposure.
const ADAPTATION_SECONDS: f64 = 0.6;

gpu_struct! {
    struct MeterUniform = "Meter" in "post/meter.wgsl" {
        pace: f32,
        bias: f32,
    }
}

pub(crate) struct Meter {
    uniform: wgpu::Buffer,
    /// For `post/exposure.wgsl`.
    pub exposure: wgpu::Buffer,
}

impl Meter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform::<MeterUniform>("meter"),
            exposure: gpu.buffer("exposure", 16, BufferUsages::STORAGE | BufferUsages::UNIFORM),
        }
    }

    pub fn measure(
        &self,
        canvas: &mut Canvas<'_>,
        moment: &Moment,
        beat: &Beat,
        picture: &wgpu::TextureView,
    ) -> Result<()> {
        let elapsed = moment.clock - beat.earlier.moment.clock;
        let seconds = if elapsed > 0.0 { elapsed } else { USUAL_FRAME_SECONDS };
        let pace = match beat.phase {
            Phase::Live => 1.0 - (-seconds / ADAPTATION_SECONDS).exp() as f32,
            Phase::Refining { index, count } => 1.0 / (count - index) as f32,
            Phase::Cut | Phase::Final => 1.0,
        };
        canvas.gpu.write(&self.uniform, &MeterUniform { pace, bias: moment.weather.exposure });
        canvas.dispatch(&MEASURE, &[&self.uniform, picture, &self.exposure])
    }
}
