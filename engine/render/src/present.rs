//! The last pass: the picture or a data view, into the host's target.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::Vec2;
use wgpu::TextureFormat;

use crate::error::Result;
use crate::gbuffer::GBuffer;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec, Slot, TextureSpec, array_view, gpu_struct};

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
}

impl Output {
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
        }
    }
}

gpu_struct! {
    struct PresentUniform = "Present" in "post/present.wgsl" {
        height_range: Vec2,
        far: f32,
        not_a_number: f32,
    }
}

pub(crate) struct Presenter {
    /// The view's, the G-buffer's, the sky's and its own.
    layouts: [wgpu::BindGroupLayout; 4],
    pipelines: HashMap<(Output, TextureFormat), RenderPipeline>,
    uniform: wgpu::Buffer,
    no_cache: wgpu::TextureView,
}

impl Presenter {
    pub fn new(gpu: &Gpu, view: wgpu::BindGroupLayout, sky: wgpu::BindGroupLayout) -> Self {
        let own = gpu.layout(
            "present",
            wgpu::ShaderStages::FRAGMENT,
            &[Slot::Uniform, Slot::Texture, Slot::TextureArray],
        );
        let no_cache = gpu.texture(
            "no cache",
            TextureSpec::new([1, 1], TextureFormat::Rgba8Unorm, wgpu::TextureUsages::empty()),
        );
        Self {
            layouts: [view, GBuffer::layout(gpu), sky, own],
            pipelines: HashMap::new(),
            uniform: gpu.uniform::<PresentUniform>("present"),
            no_cache: array_view(&no_cache),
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
            ..RenderSpec::new("post/present.wgsl", &[format])
        };
        Ok(entry.insert(gpu.render_pipeline(spec, &self.layouts.each_ref().map(Some))?))
    }

    /// The pass's last group. `heights` and `far` scale the views of height and depth.
    pub fn bind(
        &self,
        gpu: &Gpu,
        lit: &wgpu::TextureView,
        cache: Option<&wgpu::TextureView>,
        heights: [f64; 2],
        far: f64,
    ) -> wgpu::BindGroup {
        let height_range = heights.map(|height| height as f32).into();
        gpu.write(
            &self.uniform,
            &PresentUniform { height_range, far: far as f32, not_a_number: f32::NAN },
        );
        gpu.bind(&self.layouts[3], &[&self.uniform, lit, cache.unwrap_or(&self.no_cache)])
    }
}
