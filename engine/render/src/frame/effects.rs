//! The frame's steps for particles and for debug shapes.

use rainshadow_world::views::effects::EffectView;
use wgpu::TextureView;

use super::{FrameContext, FrameInputs};
use crate::debug_draw::DebugInputs;
use crate::error::Result;
use crate::frame_data::Output;
use crate::particles::{ParticleInputs, ParticleRuns};
use crate::pass::PassEncoder;
use crate::view::View;
use crate::water;

impl FrameContext<'_> {
    /// After TAA, which would smear them. Returns the picture with them in it.
    pub(super) fn draw_particles(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        clouds: &TextureView,
        picture: TextureView,
    ) -> Result<TextureView> {
        let FrameInputs { world, viewpoint, environment, .. } = self.inputs;
        let runs = &ParticleRuns::new(EffectView::of(world), viewpoint, environment);
        // From above, the water's depth hides what is under it. From below, it hides all the rest.
        if runs.particles == 0 || water::submersion(world, viewpoint).is_some() {
            return Ok(picture);
        }
        let lamp_shadows = &self.view.lamp_shadow_maps().clone();
        let View { targets, shadows, particles, .. } = self.view;
        let target = &targets.lit.view;
        if picture != *target {
            encoder.copy(&picture, target);
        }
        let scene_id = self.gpu_scene.id;
        particles.draw(
            encoder,
            ParticleInputs { runs, environment, shadows, lamp_shadows, clouds, target, scene_id },
        )?;
        Ok(target.clone())
    }

    /// After tone mapping, into the host's target. The views of data are left as they are.
    pub(super) fn draw_debug_shapes(&mut self, encoder: &mut PassEncoder<'_>) -> Result<()> {
        let FrameInputs { world, viewpoint, target, .. } = self.inputs;
        if self.view.output != Output::Lit {
            return Ok(());
        }
        let batches = &EffectView::of(world).debug_batches();
        let inputs = DebugInputs { batches, viewpoint, target, format: self.view.format };
        self.view.debug_draw.draw(encoder, inputs)
    }
}
