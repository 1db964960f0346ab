//! Passes of the host's own, within the engine's frame.

use rainshadow_gpu::{Gpu, Recorder, colour_target};
use wgpu::{BindGroup, BindGroupLayout, ColorTargetState, RenderPass, TextureView};

use crate::depth::{self, CasterTarget, DepthDraw};
use crate::gbuffer::{self, GBuffer, GBufferTextures};
use crate::pass::{HDR_FORMAT, PREMULTIPLIED, view_layout};

/// Where in the frame a host's pass goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PassPoint {
    /// Surfaces that are drawn here get rain, light and anti-aliasing like any other.
    AfterGBuffer,
    /// After lighting, water and blended objects, and before anti-aliasing, bloom and tone mapping.
    /// It is left out of views of data.
    AfterLighting,
    /// Before the G-buffer, once for each shadow map that has to be drawn, and only for a view that has
    /// been given [`View::set_host_casters`](crate::View::set_host_casters). There are no targets but
    /// depth, and `clip_position` projects into the map.
    Shadows,
}

/// What a pipeline needs to draw within [`Frame::begin_pass`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassLayout {
    /// The groups that are bound for it, from 0. The host's own follow them.
    pub bind_group_layouts: Vec<BindGroupLayout>,
    /// The G-buffer's targets; or the lit picture, blending premultiplied colour over it; or, for
    /// shadows, none.
    pub targets: Vec<Option<ColorTargetState>>,
    /// The test against the scene's depth or a shadow map's. It does not write after lighting.
    pub depth: wgpu::DepthStencilState,
}

impl PassLayout {
    pub(crate) fn new(gpu: &Gpu, point: PassPoint) -> Self {
        match point {
            PassPoint::AfterGBuffer => Self {
                bind_group_layouts: vec![view_layout(gpu)],
                targets: gbuffer::FORMATS.map(|format| Some(format.into())).into(),
                depth: depth::test(true),
            },
            PassPoint::AfterLighting => Self {
                bind_group_layouts: vec![view_layout(gpu), GBuffer::layout(gpu)],
                targets: vec![Some(ColorTargetState {
                    format: HDR_FORMAT,
                    blend: Some(PREMULTIPLIED),
                    write_mask: wgpu::ColorWrites::COLOR,
                })],
                depth: depth::test(false),
            },
            PassPoint::Shadows => Self {
                bind_group_layouts: vec![view_layout(gpu)],
                targets: Vec::new(),
                depth: CasterTarget::Cascade.test(gpu),
            },
        }
    }
}

/// A frame being recorded, as [`Renderer::render_with`](crate::Renderer::render_with) lends it.
pub struct Frame<'a> {
    pub(crate) point: PassPoint,
    pub(crate) recorder: &'a mut Recorder,
    pub(crate) gbuffer: &'a GBuffer,
    pub(crate) lit: &'a TextureView,
    pub(crate) view: &'a BindGroup,
    /// The map that is being drawn, and the group that looks along its light.
    pub(crate) shadow: Option<(&'a DepthDraw, &'a BindGroup)>,
}

impl Frame<'_> {
    /// How far the frame has come.
    pub fn point(&self) -> PassPoint {
        self.point
    }

    /// Begins a pass with the targets and groups of this point's [`PassLayout`]. Its time is
    /// reported under `name`.
    pub fn begin_pass(&mut self, name: &'static str) -> RenderPass<'_> {
        let (gbuffer, lit) = (self.gbuffer, self.lit);
        let mut pass = if let Some((draw, _)) = self.shadow {
            draw.resume(self.recorder, name)
        } else if self.point == PassPoint::AfterGBuffer {
            gbuffer.resume(self.recorder, name)
        } else {
            let targets = [colour_target(lit, false)];
            let mut pass = self.recorder.render_pass(name, &targets, gbuffer.depth_test());
            pass.set_bind_group(1, gbuffer.latest_group(), &[]);
            pass
        };
        pass.set_bind_group(0, self.shadow.map_or(self.view, |(_, group)| group), &[]);
        pass
    }

    /// For passes into the host's own targets.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.recorder.encoder
    }

    /// The groups of the layout after lighting. At any point, a pass into the host's own
    /// targets may bind them.
    pub fn bind_groups(&self) -> Vec<BindGroup> {
        vec![self.view.clone(), self.gbuffer.latest_group().clone()]
    }

    /// The G-buffer as it now is.
    pub fn gbuffer(&self) -> GBufferTextures {
        self.gbuffer.textures()
    }

    /// After lighting, the picture in linear, pre-exposed light.
    pub fn lit(&self) -> Option<TextureView> {
        (self.point == PassPoint::AfterLighting).then(|| self.lit.clone())
    }
}

impl std::fmt::Debug for Frame<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Frame").field("point", &self.point).finish_non_exhaustive()
    }
}
