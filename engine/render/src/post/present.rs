//! The lit picture's last pass: exposure, the grade and the tone curve, into the host's target.

use glam::Vec3;
use rainshadow_gpu::{Binding, Gpu, gpu_struct};
use rainshadow_world::Settings;
use rainshadow_world::views::environment::Grade;
use wgpu::{TextureFormat, TextureView};

use super::host_target::HostTargetPass;
use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc};

const PRESENT: ScreenPassDesc = ScreenPassDesc::new(
    "present",
    "post/present.wgsl",
    &[
        Binding::Uniform,
        Binding::Texture,
        Binding::Uniform,
        Binding::Texture,
        Binding::TextureArray,
    ],
);
/// The share of the light that bloom spreads.
const BLOOM: f32 = 0.045;

gpu_struct! {
    struct GradeUniform = "Grade" in "post/grade.wgsl" {
        shadow_tint: Vec3,
        saturation: f32,
        highlight_tint: Vec3,
        contrast: f32,
    }
}

impl GradeUniform {
    const NEUTRAL: Self =
        Self { shadow_tint: Vec3::ONE, saturation: 1.0, highlight_tint: Vec3::ONE, contrast: 1.0 };

    fn new(Grade { tint, shadow_tint, highlight_tint, saturation, contrast }: Grade) -> Self {
        Self {
            shadow_tint: tint * shadow_tint,
            saturation,
            highlight_tint: tint * highlight_tint,
            contrast,
        }
    }
}

gpu_struct! {
    struct PresentUniform = "Present" in "post/present.wgsl" {
        grade: GradeUniform,
        bloom: f32,
        dither: f32,
        has_tone_map: u32,
        has_local_tone_map: u32,
    }
}

pub(crate) struct PresentInputs<'a> {
    pub settings: &'a Settings,
    pub target: &'a TextureView,
    pub format: TextureFormat,
    pub lit: &'a TextureView,
    pub exposure: &'a wgpu::Buffer,
    pub bloom: Option<&'a TextureView>,
    /// The grid of local tone mapping.
    pub local_stops: Option<&'a TextureView>,
    pub grade: Grade,
}

pub(crate) struct Presenter {
    pass: HostTargetPass,
    uniform: wgpu::Buffer,
}

impl Presenter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pass: HostTargetPass::new(gpu, PRESENT),
            uniform: gpu.uniform::<PresentUniform>("present"),
        }
    }

    pub fn prepare(&mut self, gpu: &Gpu, format: TextureFormat) -> Result<()> {
        self.pass.pipeline(gpu, (None, format)).map(drop)
    }

    pub fn draw(&mut self, encoder: &mut PassEncoder<'_>, inputs: PresentInputs<'_>) -> Result<()> {
        let PresentInputs { settings, target, format, lit, exposure, bloom, local_stops, grade } =
            inputs;
        let uniform = PresentUniform {
            grade: if settings.grade { GradeUniform::new(grade) } else { GradeUniform::NEUTRAL },
            bloom: bloom.map_or(0.0, |_| BLOOM),
            dither: settings.dither.into(),
            has_tone_map: settings.tone_map.into(),
            has_local_tone_map: local_stops.is_some().into(),
        };
        encoder.gpu.write(&self.uniform, &uniform);
        let (bloom, grid) =
            (bloom.unwrap_or(&encoder.gpu.blank), local_stops.unwrap_or(&encoder.gpu.blank_array));
        self.pass.draw(
            encoder,
            (None, format),
            target,
            &[&self.uniform, lit, exposure, bloom, grid],
        )
    }
}
