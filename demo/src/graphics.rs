//! The device, and the window's surface on it.

use std::sync::Arc;
use std::time::Duration;

use rainshadow::wgpu;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::Result;
use crate::device::Device;

pub struct Graphics {
    /// Absent once it has been lost.
    surface: Option<wgpu::Surface<'static>>,
    /// `None` when the surface has to be configured again.
    configured: Option<[u32; 2]>,
    configuration: wgpu::SurfaceConfiguration,
    instance: wgpu::Instance,
    pub device: Device,
    window: Arc<Window>,
}

impl Graphics {
    pub fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone());
        let device = Device::new(&instance, surface.as_ref().ok())?;
        // A surface that is configured while it is being resized raises errors, which pass.
        device.device.on_uncaptured_error(Arc::new(|error| log::warn!("{error}")));
        let (surface, name) = (surface?, device.adapter.get_info().name);
        let mut configuration = (surface.get_default_config(&device.adapter, 1, 1))
            .ok_or_else(|| format!("the graphics adapter {name} cannot draw to this display"))?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        // egui blends encoded colours, and the engine encodes for such a target by itself.
        let formats = surface.get_capabilities(&device.adapter).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = formats.into_iter().find(|format| plain.contains(format));
        configuration.format = format.unwrap_or(configuration.format);
        let (surface, window) = (Some(surface), window.clone());
        Ok(Self { surface, configured: None, configuration, instance, device, window })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    /// `None` if this frame has to be skipped.
    pub fn next_frame(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture::{
            Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation,
        };
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(self.instance.create_surface(self.window.clone())?),
        };
        if self.configured.replace(size) != Some(size) {
            [self.configuration.width, self.configuration.height] = size;
            surface.configure(&self.device.device, &self.configuration);
        }
        // wgpu panics over a surface whose device has gone.
        let acquire = std::panic::AssertUnwindSafe(|| surface.get_current_texture());
        match std::panic::catch_unwind(acquire).unwrap_or(Lost) {
            Success(frame) => return Ok(Some(frame)),
            Suboptimal(frame) => {
                self.configured = None;
                return Ok(Some(frame));
            }
            Timeout | Occluded => {}
            Outdated => self.configured = None,
            Lost | Validation => (self.surface, self.configured) = (None, None),
        }
        std::thread::sleep(Duration::from_millis(20));
        Ok(None)
    }

    pub fn present(&self, frame: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        self.device.queue.present(frame);
    }
}
