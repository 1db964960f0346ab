//! The last pass: tone mapping or a debug view, into the host's target.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::Vec2;
use rainshadow_gpu::{Binding, Gpu, RenderPipeline, RenderPipelineDesc, gpu_struct};
use rainshadow_world::Settings;
use wgpu::{TextureFormat, TextureView};

use super::cell_map::{CellGridUniform, CellMap};
use crate::error::Result;
use crate::frame_data::Output;
use crate::pass::{PassEncoder, ScreenPassDesc};

fn define(output: Output) -> &'static str {
    match output {
        Output::Lit => "OUTPUT_LIT",
        Output::Radiance => "OUTPUT_RADIANCE",
        Output::Albedo | Output::GroundAlbedo => "OUTPUT_ALBEDO",
        Output::Roughness => "OUTPUT_ROUGHNESS",
        Output::Normal => "OUTPUT_NORMAL",
        Output::Relief => "OUTPUT_RELIEF",
        Output::Flags => "OUTPUT_FLAGS",
        Output::Height => "OUTPUT_HEIGHT",
        Output::Depth => "OUTPUT_DEPTH",
        Output::Shadow => "OUTPUT_SHADOW",
        Output::Metallic => "OUTPUT_METALLIC",
        Output::Motion => "OUTPUT_MOTION",
        Output::VtMip => "OUTPUT_VT_MIP",
        Output::VtCache => "OUTPUT_VT_CACHE",
        Output::Lod => "OUTPUT_LOD",
        Output::CloudOpacity => "OUTPUT_CLOUD_OPACITY",
        Output::RainExposure => "OUTPUT_RAIN_EXPOSURE",
        Output::Wetness => "OUTPUT_WETNESS",
        Output::Cells => "OUTPUT_CELLS",
    }
}

gpu_struct! {
    struct PresentUniform = "Present" in "post/present.wgsl" {
        height_range: Vec2,
        far: f32,
        not_a_number: f32,
        bloom: f32,
        dither: f32,
        has_tone_map: u32,
        _padding: f32,
        cell_grid: CellGridUniform,
    }
}

const PRESENT: ScreenPassDesc = ScreenPassDesc::new(
    "present",
    "post/present.wgsl",
    &[
        Binding::Uniform,
        Binding::Texture,
        Binding::TextureArray,
        Binding::Uniform,
        Binding::Texture,
        Binding::UintTexture,
        Binding::Texture,
    ],
);
/// The share of the light that bloom spreads.
const BLOOM: f32 = 0.045;

pub(crate) struct PresentInputs<'a> {
    pub settings: &'a Settings,
    pub output: Output,
    pub target: &'a TextureView,
    /// As the host views the target, which may differ from its texture's by being sRGB.
    pub format: TextureFormat,
    pub lit: &'a TextureView,
    /// The albedo plane of the terrain's physical cache.
    pub cache: Option<&'a TextureView>,
    pub page_requests: &'a TextureView,
    pub exposure: &'a wgpu::Buffer,
    pub bloom: Option<&'a TextureView>,
    pub clouds: &'a TextureView,
    /// These two scale the views of height and depth.
    pub heights: [f64; 2],
    pub far: f64,
    pub cells: Option<CellMap>,
}

pub(crate) struct Presenter {
    /// The view's, the G-buffer's, the sky's and its own.
    layouts: [wgpu::BindGroupLayout; 4],
    pipelines: HashMap<(Output, TextureFormat), RenderPipeline>,
    uniform: wgpu::Buffer,
}

impl Presenter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            layouts: PRESENT.layouts(gpu),
            pipelines: HashMap::new(),
            uniform: gpu.uniform::<PresentUniform>("present"),
        }
    }

    pub fn pipeline(
        &mut self,
        gpu: &Gpu,
        output: Output,
        format: TextureFormat,
    ) -> Result<&RenderPipeline> {
        use TextureFormat::{
            R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float,
        };
        let entry = match self.pipelines.entry((output, format)) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let is_raw = matches!(
            format,
            R16Float | R32Float | Rg16Float | Rg32Float | Rg11b10Ufloat | Rgba16Float | Rgba32Float
        );
        let defines = [
            Some(define(output)),
            format.is_srgb().then_some("SRGB_TARGET"),
            is_raw.then_some("RAW_TARGET"),
        ];
        let desc = RenderPipelineDesc {
            defines: defines.into_iter().flatten().collect(),
            ..RenderPipelineDesc::new(PRESENT.file, &[format])
        };
        Ok(entry.insert(gpu.render_pipeline(desc, &self.layouts.each_ref().map(Some))?))
    }

    pub fn draw(&mut self, encoder: &mut PassEncoder<'_>, inputs: PresentInputs<'_>) -> Result<()> {
        let PresentInputs { settings, output, target, format, lit, exposure, clouds, .. } = inputs;
        let (gpu, PresentInputs { cache, page_requests, bloom, heights, far, cells, .. }) =
            (encoder.gpu, inputs);
        let uniform = PresentUniform {
            height_range: heights.map(|height| height as f32).into(),
            far: far as f32,
            not_a_number: f32::NAN,
            bloom: bloom.map_or(0.0, |_| BLOOM),
            dither: settings.dither.into(),
            has_tone_map: settings.tone_map.into(),
            _padding: 0.0,
            cell_grid: cells.as_ref().map(|map| map.cell_grid).unwrap_or_default(),
        };
        gpu.write(&self.uniform, &uniform);
        let (cache, bloom) = (cache.unwrap_or(&gpu.blank_array), bloom.unwrap_or(&gpu.blank));
        let cells = cells.map_or_else(|| gpu.blank.clone(), |map| map.upload(gpu));
        let layers = if output == Output::VtCache { cache } else { clouds };
        let own = gpu.bind(
            &self.layouts[3],
            &[&self.uniform, lit, layers, exposure, bloom, page_requests, &cells],
        );
        let groups = [&encoder.view_group, &encoder.gbuffer_group, &encoder.sky_group, &own];
        encoder.recorder.fullscreen_pass(
            PRESENT.name,
            target,
            self.pipeline(gpu, output, format)?,
            &groups,
        );
        Ok(())
    }
}
