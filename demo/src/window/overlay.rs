//! egui, on the window and the device.

use rainshadow::{PageMap, Renderer, View, wgpu};
use winit::event::WindowEvent;
use winit::keyboard::KeyCode;
use winit::window::Window;

use crate::Result;
use crate::device::Device;
use crate::painter::Painter;

pub const PAGE_MAP_SIZE: [u32; 2] = [280, 180];

pub struct Overlay {
    pub context: egui::Context,
    cursor: egui::Pos2,
    input: egui_winit::State,
    painter: Painter,
    page_maps: [(PageMap, wgpu::TextureView, egui::TextureId); 2],
}

impl Overlay {
    pub fn new(window: &Window, device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            style.visuals.weak_text_color = Some(egui::Color32::from_gray(150));
            style.spacing.scroll = egui::style::ScrollStyle::solid();
        });
        // Only the monospaced font has arrows and other signs.
        let mut fonts = egui::FontDefinitions::default();
        let signs = fonts.families[&egui::FontFamily::Monospace].clone();
        fonts.families.entry(egui::FontFamily::Proportional).or_default().extend(signs);
        context.set_fonts(fonts);
        let input = egui_winit::State::new(
            context.clone(),
            egui::ViewportId::ROOT,
            window,
            scale,
            None,
            None,
        );
        let mut painter = Painter::new(device, format);
        let page_maps = [PageMap::Cache, PageMap::Table].map(|map| {
            let [width, height] = PAGE_MAP_SIZE.map(|side| 2 * side);
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("inspector"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let view = texture.create_view(&Default::default());
            let id = painter.register(device, &view);
            (map, view, id)
        });
        Self { context, cursor: egui::Pos2::ZERO, input, painter, page_maps }
    }

    /// Returns whether the event was meant for the inspector. With `expects_text`, a field is about to get the keys.
    pub fn handle(&mut self, window: &Window, event: &WindowEvent, expects_text: bool) -> bool {
        let is_typing = expects_text || self.context.text_edit_focused();
        let has_popup = egui::Popup::is_any_open(&self.context);
        match event {
            WindowEvent::KeyboardInput { event, .. }
                if !(is_typing || has_popup && event.physical_key == KeyCode::Escape) =>
            {
                false
            }
            WindowEvent::KeyboardInput { .. } => {
                let _ = self.input.on_window_event(window, event);
                true
            }
            WindowEvent::CursorMoved { position, .. } => {
                let scale = egui_winit::pixels_per_point(&self.context, window);
                self.cursor = egui::pos2(position.x as f32, position.y as f32) / scale;
                self.input.on_window_event(window, event).consumed
            }
            // egui knows where the pointer was at the last frame, which may be long ago.
            WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. } => {
                let _ = self.input.on_window_event(window, event);
                let layer = self.context.layer_id_at(self.cursor);
                // A click that ends typing must not also take away the field that it was typed in.
                layer.is_some_and(|layer| layer.order != egui::Order::Background)
                    || has_popup
                    || self.context.text_edit_focused()
            }
            event => self.input.on_window_event(window, event).consumed,
        }
    }

    /// The pictures of the cache and of the table.
    pub fn page_maps(&self) -> [egui::TextureId; 2] {
        self.page_maps.each_ref().map(|(.., id)| *id)
    }

    pub fn update_page_maps(&self, renderer: &mut Renderer, view: &View) -> Result<()> {
        for (map, target, _) in &self.page_maps {
            renderer.draw_page_map(view, *map, target)?;
        }
        Ok(())
    }

    /// Runs `contents`, and paints the result over `target`.
    pub fn draw(
        &mut self,
        window: &Window,
        device: &Device,
        target: &wgpu::TextureView,
        contents: impl FnMut(&egui::Context),
    ) -> Result<()> {
        let mut output = self.context.run_pass(self.input.take_egui_input(window), contents);
        self.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        self.painter.paint(device, &self.context, output, target)
    }
}
