//! One frame of the window, and getting over its faults.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rainshadow::{Renderer, Settings, View, WarmUp};
use rainshadow_core::fs::unused;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::controls::Controls;
use super::inspector::{Inspector, Readings, memory};
use super::loading;
use super::overlay::Overlay;
use super::state::{Request, State};
use crate::cli::{Quality, RunArguments};
use crate::graphics::Graphics;
use crate::output::OutputFile;
use crate::{Result, scene};

/// The usual size on an adapter that runs on the CPU.
const SOFTWARE_SIZE: [u32; 2] = [640, 360];
const TITLE_INTERVAL: Duration = Duration::from_millis(500);
/// Between frames of the progress bar, which should leave the cores to the compiler.
const LOADING_INTERVAL: Duration = Duration::from_millis(50);
/// A stall does not throw the camera further than this many seconds of flight.
const LONGEST_STEP: f64 = 0.5;
/// Frames that may fail in a row, each with a fresh start, before the program gives up.
const MAX_FAILURES: u32 = 5;

/// All that goes with the device.
struct Screen {
    view: View,
    renderer: Renderer,
    /// Absent until the first frame with the renderer's present settings.
    warm_up: Option<WarmUp>,
    overlay: Overlay,
    graphics: Graphics,
}

impl Screen {
    fn new(graphics: Graphics, window: &Window, state: &State, size: [u32; 2]) -> Result<Self> {
        let mut renderer = graphics.device.renderer(&state.settings, &state.arguments)?;
        let view = renderer.create_view(size, graphics.format())?;
        let overlay = Overlay::new(window, &graphics.device.device, graphics.format());
        Ok(Self { view, renderer, warm_up: None, overlay, graphics })
    }

    fn follow_settings(&mut self, state: &mut State) -> Result<()> {
        let settings = std::mem::replace(&mut state.settings, self.renderer.settings().clone());
        self.renderer.set_settings(settings.clone())?;
        // The new settings may need pipelines that the old did not.
        (self.warm_up, state.settings) = (None, settings);
        Ok(())
    }

    fn grant(&mut self, request: Request, state: &mut State) -> Result<()> {
        match request {
            Request::LoseDevice => self.graphics.device.device.destroy(),
            Request::CopyCamera => {
                let options = scene::as_options(&state.world, &state.flight.camera);
                self.overlay.context.copy_text(options.clone());
                state.tell(
                    "the camera's options are on the clipboard and on standard output".into(),
                );
                writeln!(std::io::stdout(), "{options}")?;
            }
            Request::Screenshot => {
                let (path, target) =
                    (unused("screenshot.png".into()), self.renderer.create_target(&self.view)?);
                let file = OutputFile::check(&path)?;
                self.renderer.render(
                    &state.world,
                    &mut self.view,
                    &state.flight.camera,
                    &target,
                )?;
                file.write(&crate::render::encode(
                    &self.renderer,
                    &target,
                    image::ImageFormat::Png,
                )?)?;
                state.tell(format!("wrote {}", path.display()));
            }
        }
        Ok(())
    }
}

pub struct App {
    /// Absent after a fault, until the next frame makes it again.
    screen: Option<Screen>,
    window: Arc<Window>,
    pub state: State,
    controls: Controls,
    inspector: Inspector,
    failures: u32,
    /// Those of the last frame that was drawn.
    good_settings: Option<Settings>,
    last_frame: Instant,
    last_title: Option<Instant>,
}

impl App {
    pub fn new(
        event_loop: &ActiveEventLoop,
        RunArguments { scene: arguments, join }: &RunArguments,
    ) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("Rainshadow").with_visible(false);
        let window = Arc::new(event_loop.create_window(attributes)?);
        let (graphics, mut arguments) = (Graphics::new(event_loop, &window)?, arguments.clone());
        if graphics.device.is_software() {
            let [width, height] = *arguments.size.get_or_insert(SOFTWARE_SIZE);
            let quality = crate::cli::name_of(*arguments.quality.get_or_insert(Quality::Low));
            let outlook =
                format!("expect a few frames a second at {width}x{height} and {quality} quality");
            graphics.device.announce_software(&outlook);
        }
        let size = arguments.size.unwrap_or(scene::USUAL_SIZE);
        let mut state = match join {
            Some(invite) => State::joined(arguments, invite)?,
            None => State::new(arguments)?,
        };
        let screen = Screen::new(graphics, &window, &state, size)?;
        // The size that it really gets is read at each frame.
        let _ = window.request_inner_size(LogicalSize::new(size[0], size[1]));
        window.set_visible(true);
        window.request_redraw();
        state.tell(
            "W A S D (as on a US keyboard) moves, and dragging looks. Try F to walk, R for the next weather, N for the next shot and X for a blast. A click selects, Tab hides the panels, and H lists the keys".into(),
        );
        Ok(Self {
            screen: Some(screen),
            window,
            state,
            controls: Controls::default(),
            inspector: Inspector::default(),
            failures: 0,
            good_settings: None,
            last_frame: Instant::now(),
            last_title: None,
        })
    }

    /// An error ends the program.
    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let (window, screen) = (&self.window, self.screen.as_mut());
        let is_taken = screen.is_some_and(|screen| {
            screen.overlay.handle(window, event, self.state.search.is_some())
        });
        let size = window.inner_size().into();
        (self.state.cursor.size, self.state.cursor.scale) = (size, window.scale_factor());
        match event {
            WindowEvent::RedrawRequested => {
                return self.frame(event_loop, size).or_else(|error| self.recover(error));
            }
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => window.request_redraw(),
            event => self.state.attempt(|state| self.controls.handle(state, event, is_taken)),
        }
        Ok(())
    }

    /// Starts again on a new device. If the old one was not lost it most likely ran out of memory,
    /// so the next tries settings that ask for less.
    fn recover(&mut self, error: Box<dyn std::error::Error>) -> Result<()> {
        self.failures += 1;
        if self.failures > MAX_FAILURES {
            return Err(error);
        }
        let mut remedy = "making a new device";
        if !matches!(error.downcast_ref(), Some(rainshadow::Error::DeviceLost)) {
            let earlier = self.good_settings.take().filter(|good| *good != self.state.settings);
            remedy = if earlier.is_some() {
                "going back to the last settings"
            } else {
                "trying low quality"
            };
            self.state.settings = earlier.unwrap_or(Settings::preset(rainshadow::Quality::Low));
        }
        self.screen = None;
        self.state.attempt(|_| Err(format!("{error}; {remedy}").into()));
        // A driver that is resetting needs a moment.
        std::thread::sleep(Duration::from_millis(500) * (self.failures - 1));
        self.window.request_redraw();
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, size: [u32; 2]) -> Result<()> {
        let Self { window, state, inspector, .. } = self;
        let interval = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let seconds = interval.as_secs_f64().min(LONGEST_STEP);
        if size.contains(&0) {
            return Ok(());
        }
        window.request_redraw();
        let screen = match &mut self.screen {
            Some(screen) => screen,
            lost => {
                lost.insert(Screen::new(Graphics::new(event_loop, window)?, window, state, size)?)
            }
        };
        if state.settings != *screen.renderer.settings()
            && !screen.overlay.context.egui_is_using_pointer()
        {
            state.attempt(|state| screen.follow_settings(state));
        }
        for request in std::mem::take(&mut state.requests) {
            state.attempt(|state| screen.grant(request, state));
        }
        let Screen { view, renderer, warm_up, overlay, graphics } = screen;
        // It comes first, as it is what finds out that the device is lost.
        let measurements = renderer.latest_measurements(view)?;
        renderer.resize_view(view, size)?;
        // The ticks have the world whenever a frame waits.
        let frame = state.world.lend(|| graphics.next_frame(size))?;
        state.advance(seconds);
        let Some(frame) = frame else {
            state.start_ticks(seconds);
            return Ok(());
        };
        let target = frame.texture.create_view(&Default::default());
        view.set_output(state.view.into());
        let warm_up = match warm_up {
            Some(started) => started,
            none => none.insert(renderer.warm_up(&state.world, view)?),
        };
        if !warm_up.is_done() {
            let show = |context: &egui::Context| loading::show(context, warm_up.progress());
            overlay.draw(window, &graphics.device, &target, show)?;
            state.start_ticks(seconds);
            graphics.present(frame);
            state.world.lend(|| std::thread::sleep(LOADING_INTERVAL));
            return Ok(());
        }
        let stats = renderer.render(&state.world, view, &state.flight.camera, &target)?;
        if state.shows_inspector && inspector.shows_pages() {
            overlay.update_page_maps(renderer, view)?;
        }
        let readings = Readings {
            device: &graphics.device,
            stats,
            measurements,
            interval,
            shader_error: renderer.shader_error(),
            page_maps: overlay.page_maps(),
            blocks: match state.shows_inspector && inspector.shows_memory() {
                true => memory::Block::all(renderer, &state.world, &graphics.device.device),
                false => Vec::new(),
            },
        };
        inspector.record(&readings);
        overlay.draw(window, &graphics.device, &target, |context| {
            inspector.show(context, state, &readings)
        })?;
        state.start_ticks(seconds);
        state.world.lend(|| graphics.present(frame));
        (self.failures, self.good_settings) = (0, Some(renderer.settings().clone()));

        if self.last_title.is_none_or(|last| last.elapsed() > TITLE_INTERVAL) {
            let shader = readings.shader_error.map(|_| " | shader error").unwrap_or_default();
            let file = state.editor.fault().map(|_| " | file error").unwrap_or_default();
            let (milliseconds, status) = (interval.as_millis(), state.status());
            window.set_title(&format!("Rainshadow | {milliseconds} ms | {status}{shader}{file}"));
            self.last_title = Some(Instant::now());
        }
        Ok(())
    }
}
