//! Turns on the spot, in a window of the host's own.
//!
//! `cargo run --release --example window [WORLD]`

use std::sync::Arc;
use std::time::Instant;

use rainshadow::glam::DQuat;
use rainshadow::{Camera, Renderer, View, World, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    view: View,
}

impl Screen {
    fn new(event_loop: &ActiveEventLoop, world: &World) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes())?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let needs = Renderer::requirements(&adapter);
        let (device, queue) =
            pollster::block_on(adapter.request_device(&needs.device_descriptor()))?;

        // The first frame gives them their real size.
        let configuration =
            surface.get_default_config(&adapter, 1, 1).ok_or("no surface format")?;
        surface.configure(&device, &configuration);
        let mut renderer = Renderer::new(&device, &queue, world.settings().clone())?;
        let view = renderer.create_view([1, 1], configuration.format)?;
        Ok(Self { window, surface, configuration, device, queue, renderer, view })
    }

    fn draw(&mut self, world: &World, camera: &Camera) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        if size != self.view.size() {
            self.renderer.resize_view(&mut self.view, size)?;
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.device, &self.configuration);
        }
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else {
            self.surface.configure(&self.device, &self.configuration);
            return Ok(());
        };
        let target = frame.texture.create_view(&Default::default());
        self.renderer.render(world, &mut self.view, camera, &target)?;
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    world: World,
    camera: Camera,
    last_frame: Instant,
    screen: Option<Screen>,
}

impl App {
    fn frame(&mut self) -> Result<()> {
        let step = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.camera.orientation =
            DQuat::from_rotation_y(0.05 * step.as_secs_f64()) * self.camera.orientation;
        self.world.advance(step, &[self.camera.position])?;
        self.screen.as_mut().map_or(Ok(()), |screen| screen.draw(&self.world, &self.camera))
    }
}

fn stop_on_error(event_loop: &ActiveEventLoop, outcome: Result<()>) {
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let screen = Screen::new(event_loop, &self.world);
        stop_on_error(event_loop, screen.map(|screen| self.screen = Some(screen)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => stop_on_error(event_loop, self.frame()),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

fn main() -> Result<()> {
    let world = std::env::args_os().nth(1).map_or_else(World::built_in, World::open)?;
    let mut app =
        App { camera: world.default_camera(), world, last_frame: Instant::now(), screen: None };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
