//! `rainshadow run`: the window.

mod controls;
mod live;
mod screen;

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::cli::{RenderArguments, SceneArguments, ViewName};
use crate::{Result, scene};
use controls::Controls;
use screen::Screen;

/// Written when there is no display.
const FALLBACK_PICTURE: &str = "rainshadow.png";

pub fn run(arguments: &SceneArguments, started: Instant) -> Result<()> {
    let Ok(event_loop) = EventLoop::new() else {
        let render = RenderArguments {
            scene: arguments.clone(),
            output: FALLBACK_PICTURE.into(),
            view: ViewName::Lit,
            frames: None,
            report: None,
        };
        crate::render::run(&render, started)?;
        log::info!("there is no display, so the picture is in {FALLBACK_PICTURE}");
        return Ok(());
    };
    let (world, camera) = scene::open(arguments)?;
    let mut app =
        App { arguments, controls: Controls::new(world, camera), screen: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    arguments: &'a SceneArguments,
    controls: Controls,
    screen: Option<Screen>,
    outcome: Result<()>,
}

impl App<'_> {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let outcome =
                Screen::new(event_loop, &self.controls.world, self.arguments).map(|screen| {
                    log::info!("{}", controls::HELP);
                    self.screen = Some(screen);
                });
            self.stop_on_error(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        let outcome = match event {
            WindowEvent::RedrawRequested => screen.draw(&mut self.controls, self.arguments),
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => {
                screen.window.request_redraw();
                Ok(())
            }
            event => self.controls.handle(&event, screen.window.inner_size().into()),
        };
        self.stop_on_error(event_loop, outcome);
        if self.controls.wants_to_quit {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the display is still connected.
        self.screen = None;
    }
}
