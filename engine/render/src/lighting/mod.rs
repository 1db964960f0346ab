//! Lighting the G-buffer.

mod lamps;
mod shadows;

use wgpu::TextureView;

pub(crate) use lamps::{LAMP_BANDS, Lamps};
pub(crate) use shadows::{Cascade, MAX_CASCADES, Shadows};

use crate::canvas::{Canvas, Effect, HDR_FORMAT};
use crate::error::Result;
use crate::gpu::{Bindable, Gpu, Slot, TextureSpec};

pub(crate) const LIGHTING: Effect = Effect::new(
    "lighting",
    "lighting/deferred.wgsl",
    &[Slot::Uniform, Slot::DepthArray, Slot::ComparisonSampler, Slot::Texture, Slot::TextureArray],
);
const OCCLUSION: Effect = Effect {
    formats: &[wgpu::TextureFormat::Rg16Float],
    ..Effect::new("ao", "lighting/occlusion.wgsl", &[])
};
const REFLECTIONS: Effect =
    Effect::new("reflections", "lighting/reflections.wgsl", &[Slot::Texture]);

/// The last group of [`LIGHTING`], and of whatever else imports `lighting/shade.wgsl`.
pub(crate) fn inputs<'a>(
    shadows: &'a Shadows,
    occlusion: &'a TextureView,
    clouds: &'a TextureView,
) -> [&'a dyn Bindable; 5] {
    [&shadows.uniform, &shadows.maps.array, &shadows.sampler, occlusion, clouds]
}

/// The targets of the lighting that is worked out from the picture, each made when first drawn.
#[derive(Default)]
pub(crate) struct ScreenLighting {
    occlusion: Option<TextureView>,
    spare: Option<TextureView>,
}

impl ScreenLighting {
    pub fn occlusion(&mut self, canvas: &mut Canvas<'_>, size: [u32; 2]) -> Result<TextureView> {
        let spec = TextureSpec::target(size.map(|side| side.div_ceil(2)), OCCLUSION.formats[0]);
        let target =
            self.occlusion.get_or_insert_with(|| canvas.gpu.texture_view("occlusion", spec));
        canvas.draw(&OCCLUSION, &[target], &[])?;
        Ok(target.clone())
    }

    /// A second picture, whose contents last no longer than a pass or two.
    pub fn spare(&mut self, gpu: &Gpu, size: [u32; 2]) -> &mut TextureView {
        self.spare
            .get_or_insert_with(|| gpu.texture_view("lit", TextureSpec::target(size, HDR_FORMAT)))
    }

    /// Replaces `lit` with a picture that has them.
    pub fn add_reflections(
        &mut self,
        canvas: &mut Canvas<'_>,
        size: [u32; 2],
        lit: &mut TextureView,
    ) -> Result<()> {
        let spare = self.spare(canvas.gpu, size);
        std::mem::swap(lit, spare);
        canvas.draw(&REFLECTIONS, &[lit], &[&*spare])
    }
}
