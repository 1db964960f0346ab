//! The frame's steps that stand for a camera: its lens, its shutter and its film.

use glam::Vec3Swizzles;
use rainshadow_world::views::cells::CellView;
use wgpu::TextureView;

use super::{FrameContext, FrameInputs};
use crate::error::Result;
use crate::frame_data::{FrameKey, Output, TemporalFrame};
use crate::pass::PassEncoder;
use crate::post::{
    Bloom, CellMap, DataViewInputs, DepthOfField, DepthOfFieldInputs, ExposureInputs, LocalToneMap,
    MotionBlur, MotionBlurInputs, PresentInputs,
};
use crate::view::{View, ViewTargets};

impl FrameContext<'_> {
    /// Before TAA, where colour and depth still agree, and which then averages its noise.
    pub(super) fn defocus(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
    ) -> Result<()> {
        let FrameInputs { settings, viewpoint, environment, .. } = self.inputs;
        let Some(f_number) = settings.aperture.filter(|_| !viewpoint.is_orthographic) else {
            return Ok(());
        };
        let ViewTargets { size, gbuffer, lit, depth_of_field, .. } = &mut self.view.targets;
        let (focus, depth) = (settings.focus, &gbuffer.depth);
        let inputs =
            DepthOfFieldInputs { f_number, focus, viewpoint, environment, temporal, depth, lit };
        depth_of_field
            .get_or_insert_with(|| DepthOfField::new(self.gpu, *size))
            .draw(encoder, inputs)
    }

    /// After TAA, whose history must stay sharp. Returns the picture.
    pub(super) fn blur_motion(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        key: &FrameKey,
        temporal: &TemporalFrame,
        picture: TextureView,
    ) -> Result<TextureView> {
        let shutter = self.inputs.settings.motion_blur;
        if shutter == 0.0 {
            return Ok(picture);
        }
        let ViewTargets { size, lit, motion_blur, .. } = &mut self.view.targets;
        let inputs = MotionBlurInputs { shutter, key, temporal, picture, lit };
        motion_blur.get_or_insert_with(|| MotionBlur::new(self.gpu, *size)).draw(encoder, inputs)
    }

    /// Exposure, bloom and tone mapping; or a view of data.
    pub(super) fn present(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
        picture: &TextureView,
        clouds: &TextureView,
    ) -> Result<()> {
        profiling::function_scope!();
        if self.view.output != Output::Lit {
            return self.present_data(encoder, picture, clouds);
        }
        let FrameInputs { settings, environment, target, .. } = self.inputs;
        let View { targets, auto_exposure, format, .. } = &mut *self.view;
        auto_exposure.measure(encoder, ExposureInputs { environment, temporal, picture })?;
        let (mut local_stops, mut bloom) = (None, None);
        if LocalToneMap::is_on(settings) {
            let grid = targets.local_tone_map.get_or_insert_with(|| LocalToneMap::new(self.gpu));
            local_stops = Some(grid.draw(encoder, auto_exposure, settings.local_tone_map)?);
        }
        if settings.bloom {
            let chain = targets.bloom.get_or_insert_with(|| Bloom::new(self.gpu, targets.size));
            bloom = Some(chain.draw(encoder, picture)?);
        }
        let lit =
            targets.upscaler.as_mut().map_or(Ok(picture), |own| own.finish(encoder, picture))?;
        let inputs = PresentInputs {
            settings,
            target,
            format: *format,
            lit,
            exposure: &auto_exposure.exposure,
            bloom,
            local_stops,
            grade: environment.weather.grade,
        };
        self.shared.presenter.draw(encoder, inputs)
    }

    fn present_data(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        lit: &TextureView,
        clouds: &TextureView,
    ) -> Result<()> {
        let FrameInputs { world, viewpoint, environment, target, .. } = self.inputs;
        let (view, pages) = (&*self.view, self.gpu_scene.terrain.virtual_texture.as_ref());
        let inputs = DataViewInputs {
            output: view.output,
            target,
            format: view.format,
            lit,
            cache: pages.map(|pages| pages.albedo_plane()),
            page_requests: view.targets.gbuffer.page_requests(),
            clouds,
            heights: environment.heights,
            far: viewpoint.world_depths[1],
            cells: (view.output == Output::Cells)
                .then(|| CellMap::new(&CellView::lock(world), viewpoint.camera.position.xz())),
        };
        self.shared.data_views.draw(encoder, inputs)
    }
}
