//! Auto exposure with eye adaptation. It meters incident light, and the picture only corrects that.

use rainshadow_gpu::{Binding, Gpu, gpu_struct};
use wgpu::BufferUsages;

use crate::error::Result;
use crate::frame_data::{Environment, TemporalFrame, TemporalPhase, USUAL_FRAME_SECONDS};
use crate::pass::{PassEncoder, ScreenPassDesc};

pub(super) const MEASURE: ScreenPassDesc = ScreenPassDesc {
    entry: "measure",
    formats: &[],
    ..ScreenPassDesc::new(
        "exposure",
        "post/auto_exposure.wgsl",
        &[Binding::Uniform, Binding::Texture, Binding::WritableStorage],
    )
};
/// The time in which the eye goes most of the way to a new exposure.
const ADAPTATION_SECONDS: f64 = 0.6;

gpu_struct! {
    struct AutoExposureUniform = "AutoExposure" in "post/auto_exposure.wgsl" {
        adaptation_rate: f32,
        bias: f32,
    }
}

pub(crate) struct ExposureInputs<'a> {
    pub environment: &'a Environment,
    pub temporal: &'a TemporalFrame,
    pub picture: &'a wgpu::TextureView,
}

pub(crate) struct AutoExposure {
    uniform: wgpu::Buffer,
    /// For `post/exposure.wgsl`.
    pub exposure: wgpu::Buffer,
}

impl AutoExposure {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform::<AutoExposureUniform>("meter"),
            exposure: gpu.buffer("exposure", 16, BufferUsages::STORAGE | BufferUsages::UNIFORM),
        }
    }

    pub fn measure(&self, encoder: &mut PassEncoder<'_>, inputs: ExposureInputs<'_>) -> Result<()> {
        let ExposureInputs { environment, temporal, picture } = inputs;
        let elapsed = environment.clock - temporal.previous.environment.clock;
        let seconds = if elapsed > 0.0 { elapsed } else { USUAL_FRAME_SECONDS };
        let adaptation_rate = match temporal.phase {
            TemporalPhase::Live => 1.0 - (-seconds / ADAPTATION_SECONDS).exp() as f32,
            TemporalPhase::Accumulating { index, count } => 1.0 / (count - index) as f32,
            TemporalPhase::Cut | TemporalPhase::Converged => 1.0,
        };
        encoder.gpu.write(
            &self.uniform,
            &AutoExposureUniform { adaptation_rate, bias: environment.weather.exposure },
        );
        encoder.dispatch(&MEASURE, &[&self.uniform, picture, &self.exposure])
    }
}
