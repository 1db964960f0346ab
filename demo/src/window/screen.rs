//! The window's surface, and drawing to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rainshadow::{Renderer, View, World, wgpu};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::controls::Controls;
use super::live::Live;
use crate::Result;
use crate::cli::SceneArguments;
use crate::device::Device;

/// The usual size on an adapter that runs on the CPU.
const SOFTWARE_SIZE: [u32; 2] = [640, 360];
const TITLE_INTERVAL: Duration = Duration::from_millis(500);
/// A stall does not throw the camera further than this many seconds of flight.
const LONGEST_STEP: f64 = 0.5;

pub struct Screen {
    view: View,
    renderer: Renderer,
    surface: wgpu::Surface<'static>,
    /// `None` when the surface has to be configured again.
    configured: Option<[u32; 2]>,
    configuration: wgpu::SurfaceConfiguration,
    instance: wgpu::Instance,
    device: Device,
    pub window: Arc<Window>,
    live: Live,
    last_frame: Instant,
    last_title: Option<Instant>,
}

impl Screen {
    pub fn new(
        event_loop: &ActiveEventLoop,
        world: &World,
        arguments: &SceneArguments,
    ) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(
            Window::default_attributes().with_title("Rainshadow").with_visible(false),
        )?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone());
        let device = Device::new(&instance, surface.as_ref().ok())?;
        let (surface, adapter) = (surface?, device.adapter.get_info());

        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        if is_software {
            log::info!("drawing on the CPU, with {}: expect a few frames a second", adapter.name);
        }
        let size = arguments.size.unwrap_or(if is_software {
            SOFTWARE_SIZE
        } else {
            crate::scene::USUAL_SIZE
        });
        let mut configuration = (surface.get_default_config(&device.adapter, size[0], size[1]))
            .ok_or_else(|| {
                format!("the graphics adapter {} cannot draw to this display", adapter.name)
            })?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        // A float surface would be taken for a target of raw values.
        let formats = surface.get_capabilities(&device.adapter).formats;
        configuration.format =
            formats.into_iter().find(wgpu::TextureFormat::is_srgb).unwrap_or(configuration.format);

        let mut renderer = device.renderer(world, arguments)?;
        let view = renderer
            .create_view(size, configuration.format)
            .map_err(|error| format!("--size: {error}"))?;
        // The size that it really gets is read at each frame.
        let _ = window.request_inner_size(PhysicalSize::new(size[0], size[1]));
        window.set_visible(true);
        window.request_redraw();
        Ok(Self {
            view,
            renderer,
            surface,
            configured: None,
            configuration,
            instance,
            device,
            window,
            live: Live::default(),
            last_frame: Instant::now(),
            last_title: None,
        })
    }

    pub fn draw(&mut self, controls: &mut Controls, arguments: &SceneArguments) -> Result<()> {
        if self.live.poll(&mut controls.world)
            && controls.world.settings() != self.renderer.settings()
            && let Err(error) = self.follow_settings(&controls.world, arguments)
        {
            log::error!("{error}; the last good settings stay");
            self.live.fault = Some(error.to_string());
        }
        let seconds =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        controls.advance(seconds.min(LONGEST_STEP))?;
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        let Some(frame) = self.next_frame(size)? else { return Ok(()) };
        self.view.set_output(controls.view.into());
        self.renderer.render(
            &controls.world,
            &mut self.view,
            &controls.flight.camera,
            &frame.texture.create_view(&Default::default()),
        )?;
        self.window.pre_present_notify();
        self.device.queue.present(frame);

        if self.last_title.is_none_or(|last| last.elapsed() > TITLE_INTERVAL) {
            let shader = self.renderer.shader_error().map(|_| "shader error: see the terminal");
            let fault = self.live.fault.as_deref().or(shader);
            let fault = fault.map(|fault| format!(" | {fault}")).unwrap_or_default();
            self.window.set_title(&format!(
                "Rainshadow | {:.0} ms | {}{fault}",
                seconds * 1000.0,
                controls.status()
            ));
            self.last_title = Some(Instant::now());
        }
        Ok(())
    }

    fn follow_settings(&mut self, world: &World, arguments: &SceneArguments) -> Result<()> {
        let mut renderer = self.device.renderer(world, arguments)?;
        self.view = renderer.create_view(self.view.size(), self.configuration.format)?;
        self.renderer = renderer;
        Ok(())
    }

    fn next_frame(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture::{
            Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation,
        };
        if self.configured.replace(size) != Some(size) {
            self.renderer.resize_view(&mut self.view, size)?;
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.device.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            Success(frame) => return Ok(Some(frame)),
            Suboptimal(frame) => {
                self.configured = None;
                return Ok(Some(frame));
            }
            Timeout | Occluded => std::thread::sleep(Duration::from_millis(20)),
            Outdated => self.configured = None,
            Lost => {
                (self.surface, self.configured) =
                    (self.instance.create_surface(self.window.clone())?, None)
            }
            Validation => return Err("the window's surface cannot be drawn to".into()),
        }
        Ok(None)
    }
}
