//! One whole picture of the debugger: the panels, and the viewport between them.

use std::ops::RangeInclusive;

use rainshadow::wgpu;

use super::display::DisplayList;
use super::markers;
use super::panels::Panels;
use super::session::{Look, Session};
use super::viewport::Viewport;
use crate::Result;
use crate::device::Device;
use crate::painter::Painter;

/// In pixels.
pub const SIDES: RangeInclusive<u32> = 64..=8192;

pub struct Canvas {
    pub context: egui::Context,
    panels: Panels,
    painter: Painter,
    viewport: Viewport,
    texture: egui::TextureId,
    /// All that the viewport's picture depends on. It is not drawn again for a hover or a scroll.
    drawn: Option<(u64, Look, [u32; 2])>,
}

impl Canvas {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let (context, viewport) = (egui::Context::default(), Viewport::new(device));
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| style.visuals.weak_text_alpha = 0.9);
        let mut painter = Painter::new(device, format);
        let texture = painter.register(device, &viewport.picture);
        Self { context, panels: Panels::default(), painter, viewport, texture, drawn: None }
    }

    pub fn draw(
        &mut self,
        device: &Device,
        session: &mut Session,
        input: egui::RawInput,
        target: &wgpu::TextureView,
    ) -> Result<egui::PlatformOutput> {
        let mut area = egui::Vec2::ZERO;
        let mut output =
            self.context.run_ui(input, |ui| area = self.panels.show(ui, session, self.texture));
        let scale = output.pixels_per_point;
        let size =
            [area.x, area.y].map(|side| ((side * scale).round() as u32).clamp(1, *SIDES.end()));
        let wanted = (session.edition, session.look, size);
        if self.drawn.replace(wanted) != Some(wanted) {
            let mut list = DisplayList::new(session);
            markers::add(&mut list, session);
            self.viewport.draw(device, list, size, scale);
            self.painter.replace(&device.device, self.texture, &self.viewport.picture);
            // The panels that came before a change have yet to show it.
            self.context.request_repaint();
        }
        let platform = std::mem::take(&mut output.platform_output);
        self.painter.paint(device, &self.context, output, target).map(|()| platform)
    }
}
