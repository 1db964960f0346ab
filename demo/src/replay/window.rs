//! The debugger's window. It draws only when something has changed.

use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::KeyCode;
use winit::window::{Window, WindowId};

use super::canvas::Canvas;
use super::session::Session;
use crate::Result;
use crate::cli::name_of;
use crate::graphics::Graphics;

pub fn run(session: Session, size: [u32; 2]) -> Result<()> {
    let event_loop = EventLoop::new()
        .map_err(|_| "there is no display; -o FILE.png writes a picture in place of a window")?;
    let mut debugger = Debugger { session, size, pane: None, outcome: Ok(()) };
    let ending = event_loop.run_app(&mut debugger);
    debugger.outcome.and(ending.map_err(Into::into))
}

struct Debugger {
    session: Session,
    size: [u32; 2],
    pane: Option<Pane>,
    outcome: Result<()>,
}

/// All that goes with the display.
struct Pane {
    canvas: Canvas,
    input: egui_winit::State,
    graphics: Graphics,
    window: Arc<Window>,
    title: String,
}

impl Pane {
    fn new(event_loop: &ActiveEventLoop, [width, height]: [u32; 2]) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("Rainshadow replay")
            .with_inner_size(LogicalSize::new(width, height));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let graphics = Graphics::new(event_loop, &window)?;
        let canvas = Canvas::new(&graphics.device.device, graphics.format());
        let (context, scale) = (canvas.context.clone(), Some(window.scale_factor() as f32));
        let input =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, None);
        window.request_redraw();
        Ok(Self { canvas, input, graphics, window, title: String::new() })
    }

    fn frame(&mut self, session: &mut Session) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        let Some(frame) = self.graphics.next_frame(size)? else {
            self.window.request_redraw();
            return Ok(());
        };
        let (input, device) = (self.input.take_egui_input(&self.window), &self.graphics.device);
        let target = frame.texture.create_view(&Default::default());
        let output = self.canvas.draw(device, session, input, &target)?;
        self.input.handle_platform_output(&self.window, output);
        self.graphics.present(frame);
        if session.is_playing || self.canvas.context.has_requested_repaint() {
            self.window.request_redraw();
        }
        let (lead, stage) = (session.lead(), name_of(session.look.stage));
        let title = format!("Rainshadow replay | {} | tick {} | {stage}", lead.name, lead.tick + 1);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }
}

impl ApplicationHandler for Debugger {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.pane.is_none() {
            self.outcome = Pane::new(event_loop, self.size).map(|pane| self.pane = Some(pane));
        }
        if self.outcome.is_err() {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(pane) = self.pane.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match &event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.physical_key == KeyCode::Escape
                    && event.state.is_pressed()
                    && !pane.canvas.context.text_edit_focused() =>
            {
                event_loop.exit()
            }
            WindowEvent::RedrawRequested => self.outcome = pane.frame(&mut self.session),
            event if pane.input.on_window_event(&pane.window, event).repaint => {
                pane.window.request_redraw()
            }
            _ => {}
        }
        if self.outcome.is_err() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the display is still connected.
        self.pane = None;
    }
}
