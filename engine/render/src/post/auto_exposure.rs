//! Auto exposure with eye adaptation. It meters incident light, and histograms of the picture
//! only correct that.

use rainshadow_gpu::{Binding, Gpu, gpu_struct};
use wgpu::BufferUsages;

use super::easing::easing_rate;
use crate::error::Result;
use crate::frame_data::{Environment, TemporalFrame};
use crate::pass::{PassEncoder, ScreenPassDesc};

const COUNT: ScreenPassDesc = ScreenPassDesc {
    entry: "count",
    formats: &[],
    ..ScreenPassDesc::new(
        "exposure",
        "post/histogram.wgsl",
        &[Binding::Texture, Binding::WritableStorage],
    )
};
const MEASURE: ScreenPassDesc = ScreenPassDesc {
    entry: "measure",
    file: "post/auto_exposure.wgsl",
    bindings: &[Binding::Uniform, Binding::Storage, Binding::WritableStorage],
    ..COUNT
};
pub(super) const PASSES: [ScreenPassDesc; 2] = [COUNT, MEASURE];
/// The picture's cells across and down, and the bins of each one's histogram.
pub(crate) const METER_GRID: [u32; 3] = [16, 9, 24];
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
    /// These two are for `post/exposure.wgsl`.
    pub histograms: wgpu::Buffer,
    pub exposure: wgpu::Buffer,
}

impl AutoExposure {
    pub fn new(gpu: &Gpu) -> Self {
        let bins = u64::from(METER_GRID.iter().product::<u32>());
        Self {
            histograms: gpu.buffer("histograms", 4 * bins, BufferUsages::STORAGE),
            uniform: gpu.uniform::<AutoExposureUniform>("meter"),
            exposure: gpu.buffer("exposure", 16, BufferUsages::STORAGE | BufferUsages::UNIFORM),
        }
    }

    pub fn measure(&self, encoder: &mut PassEncoder<'_>, inputs: ExposureInputs<'_>) -> Result<()> {
        let ExposureInputs { environment, temporal, picture } = inputs;
        let adaptation_rate = easing_rate(environment, temporal, ADAPTATION_SECONDS);
        encoder.gpu.write(
            &self.uniform,
            &AutoExposureUniform { adaptation_rate, bias: environment.weather.exposure },
        );
        let [columns, rows, _] = METER_GRID;
        encoder
            .begin_compute(&COUNT, &[picture, &self.histograms])?
            .dispatch_workgroups(columns, rows, 1);
        encoder.dispatch(&MEASURE, &[&self.uniform, &self.histograms, &self.exposure])
    }
}
