//! Depth of field: a thin lens, and a gather of near and far fields at half size (after Jimenez 2014).

use rainshadow_gpu::{Binding, Gpu, TextureDesc, gpu_struct};
use wgpu::{BufferUsages, TextureView};

use super::easing::easing_rate;
use super::tile_max::{TileMax, VECTOR_FORMAT};
use crate::error::Result;
use crate::frame_data::{Environment, TemporalFrame, Viewpoint};
use crate::pass::{HDR_FORMAT, HdrTarget, PassEncoder, ScreenPassDesc};

const NAME: &str = "depth of field";
const FOCUS_PULL: ScreenPassDesc = ScreenPassDesc {
    entry: "focus",
    formats: &[],
    ..ScreenPassDesc::new(
        NAME,
        "post/focus.wgsl",
        &[Binding::Uniform, Binding::Depth, Binding::WritableStorage],
    )
};
const COMPOSITE: ScreenPassDesc = ScreenPassDesc {
    entry: "composite",
    ..ScreenPassDesc::new(
        NAME,
        "post/depth_of_field.wgsl",
        &[Binding::Uniform, Binding::Uniform, Binding::Texture, Binding::Texture, Binding::Texture],
    )
};
const REDUCE: ScreenPassDesc =
    ScreenPassDesc { entry: "reduce", formats: &[HDR_FORMAT, VECTOR_FORMAT], ..COMPOSITE };
const GATHER: ScreenPassDesc =
    ScreenPassDesc { entry: "gather", formats: &[HDR_FORMAT; 2], ..COMPOSITE };
pub(super) const PASSES: [ScreenPassDesc; 4] = [FOCUS_PULL, REDUCE, GATHER, COMPOSITE];

/// In metres: that of a full-frame camera. With the field of view it gives the focal length.
const SENSOR_HEIGHT: f64 = 0.024;
/// Of a circle of confusion, as a share of the picture's height.
const LARGEST_RADIUS: f32 = 0.03;
/// The time in which autofocus goes most of the way to a new distance.
const FOCUS_SECONDS: f64 = 0.25;

gpu_struct! {
    struct LensUniform = "Lens" in "post/lens.wgsl" {
        focal_length: f32,
        blur: f32,
        largest_radius: f32,
        fixed_dioptres: f32,
        focus_rate: f32,
    }
}

pub(crate) struct DepthOfFieldInputs<'a> {
    pub f_number: f64,
    /// In metres. `None` is automatic.
    pub focus: Option<f64>,
    pub viewpoint: &'a Viewpoint,
    pub environment: &'a Environment,
    pub temporal: &'a TemporalFrame,
    pub depth: &'a TextureView,
    pub lit: &'a mut HdrTarget,
}

pub(crate) struct DepthOfField {
    lens: wgpu::Buffer,
    /// The inverse of the focus distance, which stays on the GPU.
    dioptres: wgpu::Buffer,
    has_focused: bool,
    /// These have half the picture's size.
    halved: TextureView,
    near_radii: TextureView,
    far_field: TextureView,
    near_field: TextureView,
    tile_max: TileMax,
}

impl DepthOfField {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let size = size.map(|side| side.div_ceil(2));
        let target = |format| gpu.texture_view(NAME, TextureDesc::target(size, format));
        Self {
            lens: gpu.uniform::<LensUniform>("lens"),
            dioptres: gpu.buffer("focus", 16, BufferUsages::STORAGE | BufferUsages::UNIFORM),
            has_focused: false,
            halved: target(HDR_FORMAT),
            near_radii: target(VECTOR_FORMAT),
            far_field: target(HDR_FORMAT),
            near_field: target(HDR_FORMAT),
            tile_max: TileMax::new(gpu, size, LARGEST_RADIUS),
        }
    }

    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: DepthOfFieldInputs<'_>,
    ) -> Result<()> {
        let DepthOfFieldInputs { f_number, focus, viewpoint, environment, temporal, depth, lit } =
            inputs;
        let focal_length = SENSOR_HEIGHT / 2.0 / viewpoint.half_extent.y;
        let pixels_per_metre = f64::from(viewpoint.size[1]) / SENSOR_HEIGHT;
        let is_eased = std::mem::replace(&mut self.has_focused, true) && focus.is_none();
        let uniform = LensUniform {
            focal_length: focal_length as f32,
            blur: (focal_length.powi(2) / (2.0 * f_number) * pixels_per_metre) as f32,
            largest_radius: 2.0 * self.tile_max.side as f32,
            fixed_dioptres: focus.map_or(0.0, |metres| metres.recip() as f32),
            focus_rate: if is_eased {
                easing_rate(environment, temporal, FOCUS_SECONDS)
            } else {
                1.0
            },
        };
        let Self { lens, dioptres, halved, near_radii, far_field, near_field, tile_max, .. } =
            &*self;
        let (gpu, blank) = (encoder.gpu, &encoder.gpu.blank);
        gpu.write(lens, &uniform);
        let sharp = &lit.flip(gpu);
        encoder.dispatch(&FOCUS_PULL, &[lens, depth, dioptres])?;
        encoder.draw(&REDUCE, &[halved, near_radii], &[lens, dioptres, sharp, blank, blank])?;
        tile_max.draw(encoder, NAME, near_radii)?;
        encoder.draw(
            &GATHER,
            &[far_field, near_field],
            &[lens, dioptres, blank, halved, tile_max.tiles()],
        )?;
        encoder.draw(&COMPOSITE, &[&lit.view], &[lens, dioptres, sharp, far_field, near_field])
    }
}
