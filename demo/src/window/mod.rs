//! `rainshadow run`: the window.

mod app;
mod controls;
mod guest;
mod inspector;
mod keys;
mod loading;
mod overlay;
mod state;
mod ticker;
mod tools;
mod turns;
mod walking;

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::Result;
use crate::cli::{RenderArguments, RunArguments, SceneArguments, ViewName};
use app::App;

/// Written when there is no display.
const FALLBACK_PICTURE: &str = "rainshadow.png";

pub fn run(arguments: &RunArguments, started: Instant) -> Result<()> {
    let Ok(event_loop) = EventLoop::new() else {
        if arguments.join.is_some() {
            return Err("there is no display, and joining a game needs a window".into());
        }
        let render = RenderArguments {
            scene: SceneArguments { path: None, ..arguments.scene.clone() },
            output: FALLBACK_PICTURE.into(),
            view: ViewName::Lit,
            frames: None,
            tour: false,
            fps: 1,
            resume: false,
            report: None,
        };
        crate::render::run(&render, started)?;
        log::info!("there is no display, so the picture is in {FALLBACK_PICTURE}");
        return Ok(());
    };
    let mut handler =
        Handler { arguments, proxy: event_loop.create_proxy(), app: None, outcome: Ok(()) };
    let ending = event_loop.run_app(&mut handler);
    handler.outcome.and(ending.map_err(Into::into))
}

struct Handler<'a> {
    arguments: &'a RunArguments,
    proxy: EventLoopProxy<()>,
    app: Option<App>,
    outcome: Result<()>,
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            self.outcome = App::new(event_loop, self.arguments).map(|app| self.app = Some(app));
            if self.outcome.is_err() {
                return event_loop.exit();
            }
            // Ctrl+C and the like quit as Esc does, keeping unsaved edits. A second does not wait.
            let mut proxy = Some(self.proxy.clone());
            let on_signal = move || match proxy.take() {
                Some(proxy) => _ = proxy.send_event(()),
                None => crate::abandon(),
            };
            if let Err(error) = ctrlc::set_handler(on_signal) {
                log::warn!("an interrupt will not keep unsaved edits: {error}");
            }
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        event_loop.exit();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else { return };
        app.state.world.hold();
        self.outcome = app.handle(event_loop, &event);
        if self.outcome.is_err() || app.state.wants_to_quit {
            event_loop.exit();
        }
    }

    /// On Wayland it is here that the window waits for the display, so the ticks can have the world.
    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        self.app.iter_mut().for_each(|app| app.state.world.release());
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the display is still connected.
        if let Some(mut app) = self.app.take() {
            app.state.world.hold();
            let closed = app.state.close_world();
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(closed);
        }
    }
}
