//! The last pass: the picture or a data view, into the host's target.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::Vec2;
use rainshadow_world::Settings;
use wgpu::{TextureFormat, TextureView};

use super::cell_map::{CellMap, Lattice};
use crate::canvas::{Canvas, Effect};
use crate::error::Result;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec, Slot, gpu_struct};

/// What a view shows. A single value is repeated in red, green and blue.
///
/// A floating-point target takes values as they are, with colours linear. Any other holds 0 to 1,
/// with colours sRGB-encoded and all else not, whether or not its format is an sRGB one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The picture, exposed and tone-mapped.
    #[default]
    Lit,
    /// The picture in cd/m², before exposure.
    Radiance,
    /// The G-buffer's albedo.
    Albedo,
    /// The G-buffer's roughness.
    Roughness,
    /// The G-buffer's metalness.
    Metallic,
    /// The world-space normal × 0.5 + 0.5.
    Normal,
    /// The materials' small-scale height: 0 in cracks, 1 on bumps.
    Relief,
    /// The specular-and-flags byte ÷ 255.
    Flags,
    /// World Y, and NaN for sky; or scaled to the terrain's range.
    Height,
    /// Metres along the view axis, and NaN for sky; or scaled to the terrain's far corner.
    Depth,
    /// 1 in sunlight and 0 in shadow.
    Shadow,
    /// Pixels moved since the last frame, right in red and down in green; or that ÷ 64 + 0.5.
    Motion,
    /// A hue for each mip of the virtual texture, dark where the page is not yet resident.
    VtMip,
    /// The albedo of every page in the cache.
    VtCache,
    /// The terrain's mesh, with a hue for each level of detail.
    Lod,
    /// 0 for clear sky and 1 for opaque cloud.
    CloudOpacity,
    /// 1 where rain reaches, and 0 under shelter.
    RainExposure,
    /// How wet the surface is, 0 to 1.
    Wetness,
    /// A colour for each cell's state: green if loaded, yellow if loading, orange if leaving, blue
    /// for its own proxy, violet for a block's, grey if its layers are off, and red if damaged.
    Cells,
}

impl Output {
    /// Whether it is the picture, and not a view of data.
    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Lit | Self::Radiance)
    }

    pub(crate) fn needs_light(self) -> bool {
        self.is_picture() || matches!(self, Self::Shadow | Self::CloudOpacity)
    }

    fn define(self) -> &'static str {
        match self {
            Self::Lit => "OUTPUT_LIT",
            Self::Radiance => "OUTPUT_RADIANCE",
            Self::Albedo => "OUTPUT_ALBEDO",
            Self::Roughness => "OUTPUT_ROUGHNESS",
            Self::Normal => "OUTPUT_NORMAL",
            Self::Relief => "OUTPUT_RELIEF",
            Self::Flags => "OUTPUT_FLAGS",
            Self::Height => "OUTPUT_HEIGHT",
            Self::Depth => "OUTPUT_DEPTH",
            Self::Shadow => "OUTPUT_SHADOW",
            Self::Metallic => "OUTPUT_METALLIC",
            Self::Motion => "OUTPUT_MOTION",
            Self::VtMip => "OUTPUT_VT_MIP",
            Self::VtCache => "OUTPUT_VT_CACHE",
            Self::Lod => "OUTPUT_LOD",
            Self::CloudOpacity => "OUTPUT_CLOUD_OPACITY",
            Self::RainExposure => "OUTPUT_RAIN_EXPOSURE",
            Self::Wetness => "OUTPUT_WETNESS",
            Self::Cells => "OUTPUT_CELLS",
        }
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
        lattice: Lattice,
    }
}

const PRESENT: Effect = Effect::new(
    "present",
    "post/present.wgsl",
    &[
        Slot::Uniform,
        Slot::Texture,
        Slot::TextureArray,
        Slot::Uniform,
        Slot::Texture,
        Slot::TextureArray,
        Slot::Texture,
    ],
);
/// The share of the light that bloom spreads.
const BLOOM: f32 = 0.045;

/// What the pass may show, besides the G-buffer.
pub(crate) struct Sources<'a> {
    pub lit: &'a TextureView,
    pub cache: Option<&'a TextureView>,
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
            Some(output.define()),
            format.is_srgb().then_some("SRGB_TARGET"),
            is_raw.then_some("RAW_TARGET"),
        ];
        let spec = RenderSpec {
            defines: defines.into_iter().flatten().collect(),
            ..RenderSpec::new(PRESENT.file, &[format])
        };
        Ok(entry.insert(gpu.render_pipeline(spec, &self.layouts.each_ref().map(Some))?))
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        settings: &Settings,
        (output, format, target): (Output, TextureFormat, &TextureView),
        sources: Sources<'_>,
    ) -> Result<()> {
        let (gpu, Sources { lit, cache, exposure, bloom, clouds, heights, far, cells }) =
            (canvas.gpu, sources);
        let uniform = PresentUniform {
            height_range: heights.map(|height| height as f32).into(),
            far: far as f32,
            not_a_number: f32::NAN,
            bloom: bloom.map_or(0.0, |_| BLOOM),
            dither: settings.dither.into(),
            has_tone_map: settings.tone_map.into(),
            _padding: 0.0,
            lattice: cells.as_ref().map(|map| map.lattice).unwrap_or_default(),
        };
        gpu.write(&self.uniform, &uniform);
        let (cache, bloom) = (cache.unwrap_or(&gpu.blank_array), bloom.unwrap_or(&gpu.blank));
        let cells = cells.map_or_else(|| gpu.blank.clone(), |map| map.upload(gpu));
        let own = gpu
            .bind(&self.layouts[3], &[&self.uniform, lit, cache, exposure, bloom, clouds, &cells]);
        let groups = [&canvas.view, &canvas.subject, &canvas.sky, &own];
        canvas.recorder.fullscreen_pass(
            PRESENT.name,
            target,
            self.pipeline(gpu, output, format)?,
            &groups,
        );
        Ok(())
    }
}
