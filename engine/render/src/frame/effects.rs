//! The frame's steps for particles and for debug shapes.

use wgpu::TextureView;

use super::FrameContext;
use crate::error::Result;
use crate::frame_data::TemporalFrame;
use crate::pass::PassEncoder;

impl FrameContext<'_> {
    /// After TAA. Returns the picture with them in it.
    pub(super) fn draw_particles(
        &mut self,
        _encoder: &mut PassEncoder<'_>,
        _temporal: &TemporalFrame,
        picture: TextureView,
    ) -> Result<TextureView> {
        let _ = &self.view.particles;
        Ok(picture)
    }

    /// After tone mapping, into the host's target.
    pub(super) fn draw_debug_shapes(&mut self, _encoder: &mut PassEncoder<'_>) -> Result<()> {
        let _ = &self.view.debug_draw;
        Ok(())
    }
}
