//! The views of data, such as albedo or depth, which take the picture's place in the host's target.

use glam::Vec2;
use rainshadow_gpu::{Binding, Gpu, gpu_struct};
use wgpu::{TextureFormat, TextureView};

use super::cell_map::{CellGridUniform, CellMap};
use super::host_target::HostTargetPass;
use crate::error::Result;
use crate::frame_data::Output;
use crate::pass::{PassEncoder, ScreenPassDesc};

const DATA_VIEWS: ScreenPassDesc = ScreenPassDesc::new(
    "present",
    "post/data_views.wgsl",
    &[
        Binding::Uniform,
        Binding::Texture,
        Binding::TextureArray,
        Binding::UintTexture,
        Binding::Texture,
    ],
);

fn define(output: Output) -> &'static str {
    match output {
        Output::Lit | Output::Radiance => "OUTPUT_RADIANCE",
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
    struct DataViewUniform = "DataView" in "post/data_views.wgsl" {
        height_range: Vec2,
        far: f32,
        not_a_number: f32,
        cell_grid: CellGridUniform,
    }
}

pub(crate) struct DataViewInputs<'a> {
    pub output: Output,
    pub target: &'a TextureView,
    pub format: TextureFormat,
    pub lit: &'a TextureView,
    /// The albedo plane of the terrain's physical cache.
    pub cache: Option<&'a TextureView>,
    pub page_requests: &'a TextureView,
    pub clouds: &'a TextureView,
    /// These two scale the views of height and depth.
    pub heights: [f64; 2],
    pub far: f64,
    pub cells: Option<CellMap>,
}

pub(crate) struct DataViews {
    pass: HostTargetPass,
    uniform: wgpu::Buffer,
}

impl DataViews {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pass: HostTargetPass::new(gpu, DATA_VIEWS),
            uniform: gpu.uniform::<DataViewUniform>("data view"),
        }
    }

    pub fn prepare(&mut self, gpu: &Gpu, output: Output, format: TextureFormat) -> Result<()> {
        self.pass.pipeline(gpu, (Some(define(output)), format)).map(drop)
    }

    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: DataViewInputs<'_>,
    ) -> Result<()> {
        let DataViewInputs { output, target, format, lit, page_requests, clouds, .. } = inputs;
        let (gpu, DataViewInputs { cache, heights, far, cells, .. }) = (encoder.gpu, inputs);
        let uniform = DataViewUniform {
            height_range: heights.map(|height| height as f32).into(),
            far: far as f32,
            not_a_number: f32::NAN,
            cell_grid: cells.as_ref().map(|map| map.cell_grid).unwrap_or_default(),
        };
        gpu.write(&self.uniform, &uniform);
        let cells = cells.map_or_else(|| gpu.blank.clone(), |map| map.upload(gpu));
        let layers =
            if output == Output::VtCache { cache.unwrap_or(&gpu.blank_array) } else { clouds };
        let variant = (Some(define(output)), format);
        self.pass.draw(
            encoder,
            variant,
            target,
            &[&self.uniform, lit, layers, page_requests, &cells],
        )
    }
}
